"""A virtual environment of a row's wheels and their locked dependencies, made with no network."""

import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from torchwheel.host.errors import TorchwheelError

_FIND_SITE = "import sysconfig; print(sysconfig.get_path('platlib'))"
# The pip that comes with an interpreter is sure to support it, and runs from its wheel.
_FIND_PIP = """
import ensurepip, pathlib
print(*pathlib.Path(ensurepip.__file__).parent.glob("_bundled/pip-*.whl"))
"""


class Environment:
    """Its programs get `variables`, and nothing else of this process's environment."""

    def __init__(self, folder: Path, base_python: Path, variables: Mapping[str, str]) -> None:
        self._folder = folder
        self.python = folder / "venv/bin/python"
        self.variables = {
            "HOME": str(folder),
            "PATH": str(self.python.parent),
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_DISABLE_PIP_VERSION_CHECK": "1",
            "PIP_NO_CACHE_DIR": "1",
            "PYTHONDONTWRITEBYTECODE": "1",  # The dependencies are links to Bazel's own files.
            "PYTHONUNBUFFERED": "1",
            "PYTHONUTF8": "1",
            "TMPDIR": str(folder),
            **variables,
        }
        self._output(
            [base_python.resolve(), "-m", "venv", "--without-pip", folder / "venv"],
            f"{base_python} cannot make a virtual environment.",
        )

    def install(self, wheels: Sequence[Path], sites: Sequence[Path]) -> None:
        """Installs `wheels` with pip, beside the unpacked wheels in the folders `sites`."""
        names = " and ".join(wheel.name for wheel in wheels)
        pip = [self.python, Path(self._ask(_FIND_PIP), "pip")]
        # The wheels go first, so that pip cannot write through a link.
        self._output(
            [*pip, "install", "--no-index", "--no-deps", "--no-compile", *wheels],
            f"pip cannot install {names}.",
        )
        for site in sites:
            self.link(site)
        self._output(
            [*pip, "check"],
            f"The locked packages do not meet the requirements of {names}. Add what is "
            "missing to test_requirements in matrix.yaml, and run `./bazelw run //tools:lock`.",
        )

    def link(self, unpacked: Path) -> None:
        """Adds a folder of unpacked wheels."""
        _link_contents(unpacked.resolve(), Path(self._ask(_FIND_SITE)))
        if (unpacked / "lib").is_dir():  # Intel's wheels install into the environment's own.
            _link_contents(unpacked.resolve() / "lib", self._folder / "venv/lib")

    def search_last(self, packages: Path) -> None:
        """Adds packages that give way to all others. Python ignores a folder that is missing."""
        Path(self._ask(_FIND_SITE), "last.pth").write_text(f"{packages}\n", encoding="utf-8")

    def run(self, script: Path, arguments: Sequence[str | Path]) -> int:
        """Runs a script from an empty folder, and gives its exit status."""
        empty = self._folder / "empty"
        empty.mkdir(exist_ok=True)
        command = [self.python, "-X", "faulthandler", script, *arguments]
        with self.for_a_script() as variables:
            return subprocess.run(command, cwd=empty, env=variables, check=False).returncode

    @contextmanager
    def for_a_script(self) -> Iterator[dict[str, str]]:
        """Gives the variables with a short TMPDIR, since a socket's path has at most 107 bytes."""
        with tempfile.TemporaryDirectory() as short:
            link = Path(short, "tmp")  # The system's folder may be small, or forbid programs.
            link.symlink_to(self._folder)
            yield self.variables | {"TMPDIR": str(link)}

    def _ask(self, code: str) -> str:
        return self._output([self.python, "-c", code], f"{self.python} does not run.").strip()

    def _output(self, command: Sequence[str | Path], failure: str) -> str:
        result = subprocess.run(
            command,
            cwd=self._folder,
            env=self.variables,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if result.returncode:
            raise TorchwheelError(f"{failure}\n{result.stdout}{result.stderr}".rstrip())
        return result.stdout


def emulated(python: Path, emulator: Path, folder: Path) -> Path:
    """Gives a script that passes for that interpreter, to itself and to a virtual environment."""
    script, real = folder / "bin" / python.name, python.resolve()
    script.parent.mkdir(parents=True)
    (folder / "lib").symlink_to(real.parents[1] / "lib")
    libraries, start, program = (shlex.quote(str(p)) for p in (folder / "lib", emulator, real))
    script.write_text(
        "#!/bin/sh\n"
        f'LD_LIBRARY_PATH="$LD_LIBRARY_PATH":{libraries} exec {start} --argv0 "$0" {program} "$@"\n'
    )
    script.chmod(0o755)
    return script


def _link_contents(source: Path, site: Path) -> None:
    """Links instead of copying: the nvidia wheels unpack to gigabytes."""
    for original in source.iterdir():
        link = site / original.name
        if not link.exists():
            link.symlink_to(original)
        elif link.is_dir() and original.is_dir():
            if link.is_symlink():  # Into another of Bazel's folders, which must stay as it is.
                earlier = link.resolve()
                link.unlink()
                link.mkdir()
                _link_contents(earlier, link)
            _link_contents(original, link)
        else:
            raise TorchwheelError(
                f"Both the wheel and a locked dependency install {original.name} in {site.name}. "
                "Take it out of the wheel, or that dependency out of matrix.yaml."
            )
