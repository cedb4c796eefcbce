"""Records what this process reads, so that a result can be made again when any of that changes."""

import os
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from torchwheel.host.errors import TorchwheelError

_SYSTEM = ("/dev", "/proc", "/sys", sys.prefix, os.path.realpath(sys.prefix))
# Python lists these to find our modules, and a new module matters only once another imports it.
_OWN_CODE = str(Path(__file__).parents[2])
_EVENTS = ("open", "os.listdir", "os.scandir", "tempfile.mkdtemp")


@dataclass
class Reads:
    """Paths are absolute. `opened` counts every try, also of a file that is absent."""

    opened: Counter[str] = field(default_factory=Counter)
    written: set[str] = field(default_factory=set)
    listed: set[str] = field(default_factory=set)
    declared: set[str] = field(default_factory=set)
    variables: set[str] = field(default_factory=set)
    scratch: set[Path] = field(default_factory=set)  # Temporary folders, which hold no input.

    def under(self, folder: Path) -> dict[str, int]:
        prefix = f"{folder}/"
        return {p.removeprefix(prefix): n for p, n in self.opened.items() if p.startswith(prefix)}

    def files_outside(self, folders: Iterable[Path]) -> list[str]:
        """Includes the loaded modules, since Python need not open one that it has compiled."""
        modules = (getattr(module, "__file__", None) for module in list(sys.modules.values()))
        files = {*self.opened, *(os.path.abspath(file) for file in modules if file)} - self.written
        kept = (file for file in files if "/__pycache__/" not in file)
        return _outside(kept, [*folders, *self.scratch])

    def listed_outside(self, folders: Iterable[Path]) -> list[str]:
        return _outside(self.listed, [*folders, *self.scratch, Path(_OWN_CODE)])


_active: list[Reads] = []


@contextmanager
def recording() -> Iterator[Reads]:
    _listen()
    _active.append(Reads())
    try:
        yield _active[-1]
    finally:
        _active.pop()


@contextmanager
def unrecorded() -> Iterator[None]:
    paused = _active[:]
    _active.clear()
    try:
        yield
    finally:
        _active.extend(paused)


def declare(files: Iterable[Path]) -> None:
    """Records files that a child process read, or that count although their folder does not."""
    paths = set(map(os.path.abspath, files))
    for reads in _active:
        reads.declared |= paths


def is_present(file: Path) -> bool:
    """Asks by opening it, since that is recorded and `stat` is not."""
    try:
        file.open("rb").close()
    except FileNotFoundError:
        return False
    return True


def variable(name: str) -> str:
    for reads in _active:
        reads.variables.add(name)
    return os.environ.get(name, "")


def require_unchanged(paths: Iterable[str | Path], since: Path) -> None:
    """Fails if a file or a listing is gone, or has changed after the file `since` was written."""
    started = since.stat().st_ctime_ns
    for path in paths:
        # A time still to come is that of a file server's clock, and shows no edit.
        with suppress(OSError):
            if not started < os.stat(path).st_ctime_ns <= time.time_ns():
                continue
        real = os.path.realpath(path)
        raise TorchwheelError(f"{real} changed while it was being read. Build again.")


def _outside(paths: Iterable[str], folders: Iterable[Path]) -> list[str]:
    spellings = [spelt for folder in folders for spelt in (folder.absolute(), folder.resolve())]
    prefixes = tuple(f"{folder}/" for folder in (*spellings, *_SYSTEM))
    return sorted(path for path in paths if not f"{path}/".startswith(prefixes))


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or isinstance(arguments[0], int):
        return
    for reads in _active:
        path = os.path.abspath(os.fsdecode(arguments[0] or "."))
        if event == "tempfile.mkdtemp":
            reads.scratch.add(Path(path))
        elif event != "open" or arguments[2] & os.O_DIRECTORY:
            reads.listed.add(path)
        elif arguments[2] & os.O_ACCMODE == os.O_RDONLY:
            reads.opened[path] += 1
        else:
            reads.written.add(path)
