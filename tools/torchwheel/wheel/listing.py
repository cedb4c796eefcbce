"""Compares the members of two wheels by kind: `python -m torchwheel.wheel.listing A B`."""

import argparse
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence, Set
from pathlib import Path

from torchwheel.errors import TorchwheelError, exit_status

# The first that matches names a member's kind.
_KINDS = {
    "metadata and licences": re.compile(r"^\*\.dist-info/"),
    "Python files": re.compile(r"\.py$"),
    "stubs": re.compile(r"\.pyi$|(^|/)py\.typed$"),
    "headers": re.compile(r"\.(h|hh|hpp|cuh)$"),
    "CMake files": re.compile(r"\.cmake$"),
    "libraries": re.compile(r"\.so(\.\d+)*$|\.a$"),
    "programs": re.compile(r"(^|/)(bin|scripts)/[^/]+$"),
    "other files": re.compile(""),
}
_VERSIONED_FOLDER = re.compile(r"^[^/]+(\.dist-info/|\.data/)")
_EXTENSION_SUFFIX = re.compile(r"\.cpython-[^/]+\.so$")


def member_names(wheel: Path) -> set[str]:
    """Gives the files, with `*` for the parts that hold the wheel's version or its Python."""
    try:
        with zipfile.ZipFile(wheel) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
    except (OSError, ValueError, zipfile.BadZipFile) as error:
        raise TorchwheelError(f"Cannot read {wheel}: {error}. Give a whole .whl file.") from None
    return {_EXTENSION_SUFFIX.sub(".*.so", _VERSIONED_FOLDER.sub(r"*\1", name)) for name in names}


def comparison(first: Set[str], second: Set[str]) -> Iterator[str]:
    """Gives a line of counts for each kind, and under it the names that only one side has."""
    remaining = {*first, *second}
    for kind, pattern in _KINDS.items():
        names = set(filter(pattern.search, remaining))
        remaining -= names
        if names:
            only_a, only_b = sorted(names - second), sorted(names - first)
            both = len(names) - len(only_a) - len(only_b)
            yield f"{kind}: {both} in both, {len(only_a)} only in A, {len(only_b)} only in B"
            yield from (f"  A {name}" for name in only_a)
            yield from (f"  B {name}" for name in only_b)


def _compare(first: Path, second: Path) -> int:
    names = member_names(first), member_names(second)
    print(f"A: {first.name}", f"B: {second.name}", *comparison(*names), sep="\n")
    return 0 if names[0] == names[1] else 1


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="listing", description="Compares two wheels' listings. Exits with 1 if they differ."
    )
    parser.add_argument("first", metavar="A", type=Path)
    parser.add_argument("second", metavar="B", type=Path)
    arguments = parser.parse_args(argv)
    return exit_status(lambda: _compare(arguments.first, arguments.second))


if __name__ == "__main__":
    sys.exit(main())
