"""Assembles a toolchain: `python -m torchwheel.toolchains KIND PACKAGES OUTPUT`."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from torchwheel.errors import TorchwheelError, exit_status
from torchwheel.toolchains import clang, cmake, cuda, gcc, mkl, python
from torchwheel.toolchains.manifest import Manifest
from torchwheel.toolchains.packages import Packages

_ASSEMBLERS: dict[str, Callable[[Packages, Path], Manifest]] = {
    "clang": clang.assemble,
    "cmake": cmake.assemble,
    "cuda": cuda.assemble,
    "gcc": gcc.assemble,
    "mkl": mkl.assemble,
    "python": python.assemble,
}


def assemble(kind: str, packages: Path, output: Path) -> None:
    """Writes `root` and `toolchain.json` into the output folder, or neither."""
    if not packages.is_dir():
        raise TorchwheelError(f"{packages} is not a folder. Name the folder of unpacked packages.")
    if (output / "root").exists():
        raise TorchwheelError(f"{output / 'root'} exists. Remove it, or name another output.")
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output) as scratch:
        root = Path(scratch).resolve() / "root"
        root.mkdir()
        manifest = _ASSEMBLERS[kind](Packages(packages.resolve()), root)
        root.rename(output / "root")
    (output / "toolchain.json").write_text(manifest.to_json(), encoding="utf-8")


def main() -> int:
    """Runs the command line."""
    parser = argparse.ArgumentParser(prog="python -m torchwheel.toolchains")
    parser.add_argument("kind", choices=_ASSEMBLERS)
    parser.add_argument("packages", type=Path, help="has a subfolder for each unpacked package")
    parser.add_argument("output", type=Path, help="gets root/ and toolchain.json")
    arguments = parser.parse_args()
    return exit_status(lambda: assemble(arguments.kind, arguments.packages, arguments.output))


if __name__ == "__main__":
    sys.exit(main())
