"""A progress bar, shown only on a terminal, and lines for a repository's long phases.

tqdm is imported late, so that a build's actions and a piped `repair` do not pay for loading it.
"""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from torchwheel.host.errors import printable

_SECONDS_BEFORE_SHOWING = 0.2
_SECONDS_BETWEEN_LINES = 20
# rules/private/run_tool.bzl puts in it a descriptor that leads to Bazel's console.
_CONSOLE = "TORCHWHEEL_PROGRESS"


class Phases:
    """While it is open, it names the current phase now and then. Short work prints nothing."""

    def __init__(self, subject: str) -> None:
        self._current, self._subject = "starting", subject
        self._done = threading.Event()

    def begin(self, phase: str) -> None:
        self._current = phase

    def __enter__(self) -> "Phases":
        threading.Thread(target=self._report, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()

    def _report(self) -> None:
        start = time.monotonic()
        while not self._done.wait(_SECONDS_BETWEEN_LINES):
            tell(f"{self._subject}, after {time.monotonic() - start:.0f} s: {self._current}")


def tell(line: str) -> None:
    """Prints on Bazel's console, if a repository rule has given this process a way there."""
    if console := os.environ.get(_CONSOLE):
        os.write(int(console), f"{printable(line)}\n".encode())


def say(line: str, stream: TextIO) -> None:
    """Prints a whole line from any thread, above the bar."""
    from tqdm import tqdm

    tqdm.write(line, file=stream)
    stream.flush()


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function, safe in any thread, that counts bytes towards `total`."""
    if not (total and sys.stderr.isatty()):
        yield lambda _: None
        return
    from tqdm import tqdm

    lock = threading.Lock()
    with tqdm(
        desc=what,
        total=total,
        unit="B",
        unit_scale=True,
        leave=False,
        delay=_SECONDS_BEFORE_SHOWING,
    ) as bar:

        def advance(amount: int) -> None:
            with lock:
                bar.update(amount)

        yield advance
