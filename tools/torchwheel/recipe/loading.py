"""Finds the recipe that a matrix names."""

import importlib
import sys
import types

from torchwheel.errors import TorchwheelError
from torchwheel.matrix import Matrix
from torchwheel.recipe.base import Build, Recipe

_PACKAGE = "torchwheel_recipe"


def load_recipe(matrix: Matrix, build: Build) -> Recipe:
    """A recipe is a folder beside the matrix, whose recipe.py sets `RECIPE` to a `Recipe` class."""
    if matrix.recipe is None:
        return Recipe(build)
    folder = matrix.path.parent / matrix.recipe
    if not (folder / "recipe.py").is_file():
        raise TorchwheelError(
            f"{matrix.path} names the recipe {matrix.recipe!r}, but {folder} has no recipe.py."
        )
    package = types.ModuleType(_PACKAGE)
    package.__path__ = [str(folder)]
    sys.modules[_PACKAGE] = package
    recipe: Recipe = importlib.import_module(f"{_PACKAGE}.recipe").RECIPE(build)
    return recipe
