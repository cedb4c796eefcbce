"""The locks that a matrix needs, in the `locks` folder beside it."""

from pathlib import Path

from torchwheel.lock.request import CondaRequest, PypiRequest, Request
from torchwheel.matrix.model import CondaPackage, DebianPackage, DebianSet, Matrix


def locks_folder(matrix: Matrix) -> Path:
    return matrix.path.parent / "locks"


def source_lock(matrix: Matrix) -> tuple[Path, Request]:
    """The packages of every Debian set. An archive or a commit is pinned by the matrix itself."""
    origins = [source.origin for source in matrix.sources.values()]
    packages = {
        p.package for origin in origins if isinstance(origin, DebianSet) for p in origin.parts
    }
    conda = sorted(f"{p.name}=={p.version}" for p in packages if isinstance(p, CondaPackage))
    request = Request(
        conda=CondaRequest(tuple(conda), dependencies=False) if conda else None,
        debian=tuple(sorted(p for p in packages if isinstance(p, DebianPackage))),
    )
    return locks_folder(matrix) / "source.lock.json", request


def matrix_locks(matrix: Matrix) -> dict[Path, Request]:
    folder = locks_folder(matrix)
    locks = dict([source_lock(matrix)])
    for row in matrix.rows:
        variant = row.variant
        for name, requirements in {
            f"build.{row.python_tag}": matrix.build_requirements,
            f"test.{row.name}": (
                matrix.test_requirements + variant.requirements + variant.test_requirements
            ),
        }.items():
            pypi = PypiRequest(row.python, tuple(sorted(set(requirements))))
            locks[folder / f"{name}.lock.json"] = Request(pypi=pypi)
    return locks
