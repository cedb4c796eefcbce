# mypy: disable-error-code="import-not-found"
"""What several of the smoke test's files share."""

from collections.abc import Callable
from pathlib import Path

import torch

TORCH_FOLDER = Path(torch.__file__).resolve().parent


def loaded_files() -> set[Path]:
    lines = Path("/proc/self/maps").read_text(encoding="utf-8").splitlines()
    return {Path(line[line.index("/") :]) for line in lines if "/" in line}


def error_of(function: Callable[..., object], *arguments: object) -> Exception:
    try:
        function(*arguments)
    except Exception as error:
        return error
    raise AssertionError(f"{function} raised nothing")
