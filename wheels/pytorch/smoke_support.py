# mypy: disable-error-code="import-not-found"
"""What several of the smoke test's files share."""

import importlib.metadata
from collections.abc import Callable
from pathlib import Path

import torch

TORCH_FOLDER = Path(torch.__file__).resolve().parent


def loaded_files() -> set[Path]:
    lines = Path("/proc/self/maps").read_text(encoding="utf-8").splitlines()
    return {Path(line[line.index("/") :]) for line in lines if "/" in line}


def files_of(prefix: str) -> set[Path]:
    """Gives the files of each installed package whose name begins with `prefix`."""
    return {
        Path(file.locate()).resolve()
        for distribution in importlib.metadata.distributions()
        if distribution.metadata["Name"].startswith(prefix)
        for file in distribution.files or ()
    }


def error_of(function: Callable[..., object], *arguments: object) -> Exception:
    try:
        function(*arguments)
    except Exception as error:
        return error
    raise AssertionError(f"{function} raised nothing")


def check_refuses_gpu() -> None:
    error = error_of(torch.zeros(1).cuda)
    assert isinstance(error, RuntimeError), repr(error)
