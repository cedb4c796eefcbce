"""The program behind each wheel's `_test` target."""

import argparse
import os
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from torchwheel.host.errors import TorchwheelError, exit_status
from torchwheel.wheel.smoke.environment import Environment, emulated

_ARM = "ld-linux-aarch64.so.1"
_PASSED_ON = ("archive", "cmake", "cuobjdump", "cxx", "ninja", "nvcc")


def _existing(text: str) -> Path:
    if not os.path.exists(text):
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return Path(text).absolute()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="smoke", description="Installs a wheel into a clean environment and runs a script."
    )
    for flag, meaning in {
        "--python": "the interpreter that the wheels were built for",
        "--script": "the test",
        "--expectations": "a JSON file, the script's one argument",
    }.items():
        parser.add_argument(flag, type=_existing, required=True, help=meaning)
    for flag, meaning in {
        "--wheel": "a wheel to install",
        "--site": "a folder of the wheels' dependencies, unpacked",
        "--data": "a file to put beside the script",
        "--library-dir": "a folder that stands for the system's libraries",
    }.items():
        parser.add_argument(flag, type=_existing, action="append", default=[], help=meaning)
    parser.add_argument("--emulator", type=_existing, help="runs Python as on another system")
    for name in _PASSED_ON:
        parser.add_argument(f"--{name}", type=_existing, help=f"the script's ${name.upper()}")
    return parser


def _emulated_processor(arguments: argparse.Namespace) -> str | None:
    """On qemu's default aarch64, which has every extension, NumPy's matrix product is wrong."""
    is_arm = arguments.emulator and arguments.emulator.with_name("lib").joinpath(_ARM).exists()
    return "neoverse-n1" if is_arm else None


def _variables(arguments: argparse.Namespace) -> dict[str, str]:
    # Under Bazel the inherited ones come from --test_env, which is how to point to a GPU driver.
    library_dirs = [*map(str, arguments.library_dir), os.environ.get("LD_LIBRARY_PATH")]
    variables = {
        "CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES"),
        **{name.upper(): getattr(arguments, name) for name in _PASSED_ON},
        "LD_LIBRARY_PATH": ":".join(filter(None, library_dirs)) or None,
        "OMP_NUM_THREADS": 2,
        "QEMU_CPU": _emulated_processor(arguments),
    }
    return {name: str(value) for name, value in variables.items() if value is not None}


def _smoke_test(arguments: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory(dir=os.environ.get("TEST_TMPDIR")) as name:
        folder = Path(name).resolve()
        python = arguments.python
        if arguments.emulator:
            python = emulated(python, arguments.emulator, folder / "emulated")
        environment = Environment(folder, python, _variables(arguments))
        if arguments.emulator:
            environment.search_last(arguments.python.resolve().parents[1] / "site")
        if arguments.wheel:
            environment.install(arguments.wheel, arguments.site)
        for wheel in arguments.wheel:
            print(f"ok: {wheel.name} installs, and its requirements are met", flush=True)

        # Python imports from the script's folder, where a checkout could hide the wheel.
        scripts = folder / "scripts"
        scripts.mkdir()
        for file in (arguments.script, *arguments.data):
            shutil.copyfile(file, scripts / file.name)
        status = environment.run(scripts / arguments.script.name, [arguments.expectations])
    if status:
        ending = f"exit status {status}" if status > 0 else f"signal {-status}"
        raise TorchwheelError(f"{arguments.script.name} ended with {ending}. Its output is above.")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    return exit_status(lambda: _smoke_test(arguments))


if __name__ == "__main__":
    sys.exit(main())
