"""Sends the worker image to a registry, with crane."""

import argparse
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from torchwheel.errors import TorchwheelError, exit_status, printable

TRIES = 3
FIRST_DELAY = 5.0


def push(crane: Path, image: Path, reference: str, insecure: bool) -> str:
    """Gives the image's name with its digest."""
    with tempfile.TemporaryDirectory() as layout, tarfile.open(image) as archive:
        archive.extractall(layout, filter="data")
        command = [str(crane), "push", *(["--insecure"] if insecure else [])]
        for attempt in range(1, TRIES + 1):
            result = subprocess.run(
                [*command, "--", layout, reference], capture_output=True, text=True, check=False
            )
            if not result.returncode:
                return result.stdout.strip()
            said = printable(result.stderr.strip().rpartition("\n")[2].removeprefix("Error: "))
            if "could not parse reference" in said:
                raise TorchwheelError(f"{reference!r} is not a name such as HOST/team/worker:1.")
            if attempt < TRIES:
                print(f"Try {attempt} of {TRIES} failed: {said}", file=sys.stderr)
                time.sleep(FIRST_DELAY * attempt)
    raise TorchwheelError(
        f"Cannot push to {reference} in {TRIES} tries: {said}. Check the name, and the "
        "credentials that `docker login` or `podman login` stores."
    )


def main(crane: Path, image: Path, arguments: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="bazel run //toolchains:push --", description=__doc__)
    parser.add_argument("reference", type=_reference, metavar="HOST/NAME[:TAG]")
    parser.add_argument("--insecure", action="store_true", help="allow a registry without TLS")
    options = parser.parse_args(arguments)
    return exit_status(lambda: print(push(crane, image, options.reference, options.insecure)))


def _reference(text: str) -> str:
    """crane would send a name without a host to Docker's public registry."""
    host, slash, _ = text.partition("/")
    if "://" in text or not slash or not (host == "localhost" or {".", ":"} & set(host)):
        raise argparse.ArgumentTypeError(
            f"{text!r} must start with a registry's host, and no scheme"
        )
    return text
