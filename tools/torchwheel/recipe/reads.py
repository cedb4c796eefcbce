"""Notes the source files that this process opens, so that Bazel can watch them."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path


@contextlib.contextmanager
def noting_reads(repository: Path) -> Iterator[set[str]]:
    """Gives a set that fills with the logical paths opened under `repository`."""
    prefix = f"{repository}/"
    read: set[str] = set()
    listening = True

    def note(event: str, arguments: tuple[object, ...]) -> None:
        if listening and event == "open" and isinstance(arguments[0], (str, os.PathLike)):
            path = str(arguments[0])
            if path.startswith(prefix):
                read.add(os.path.normpath(path.removeprefix(prefix)))

    sys.addaudithook(note)
    try:
        yield read
    finally:
        listening = False  # An audit hook cannot be removed.
