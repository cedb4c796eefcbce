"""The work folder and the environment in which CMake and the generators run."""

import codecs
import itertools
import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence, Set
from pathlib import Path

from torchwheel.common.paths import ROOT, Relocation
from torchwheel.host.errors import TorchwheelError

# Where the toolchains keep their programs, and the libraries that programs built here load.
PATH = ":".join(f"{ROOT}/tools/{kind}/bin" for kind in ("cmake", "python", "site", "clang/macos"))
LIBRARY_PATH = ":".join(
    f"{ROOT}/tools/{kind}/{folder}"
    for kind in ("build_clang", "clang")
    for folder in ("run", "bundle")
)
# Where a build may leave a file that a compile or a link reads.
TREE_FOLDERS = ("source/", "build/", "install/", "tmp/")
_LINES_SHOWN, _LINES_BEFORE_ERROR = 60, 15
_SOURCE_TIME = 1_000_000_000


class WorkFolder:
    """A real folder that stands for `ROOT`, with a link to each toolchain under `tools/`."""

    def __init__(self, path: Path, tools: Mapping[str, Path]) -> None:
        self.path = path.resolve()
        for name in ("tools", "tmp", "build"):
            (self.path / name).mkdir(parents=True, exist_ok=True)
        self.tools: dict[str, Path] = {}
        self.use_tools(tools)

    def use_tools(self, tools: Mapping[str, Path]) -> None:
        for kind, root in tools.items():
            link = self.path / "tools" / kind
            link.unlink(missing_ok=True)
            link.symlink_to(root.absolute())
        self.tools |= tools
        self.relocation = Relocation(self.path, self.tools)

    def places(self) -> list[Path]:
        return [self.path, *(root.resolve() for root in self.tools.values())]

    def add_source(self, files: Mapping[str, str], executables: Set[str]) -> None:
        """A build writes into the source tree, so it gets its own."""
        for folder in {os.path.dirname(path) for path in files}:
            (self.path / folder).mkdir(parents=True, exist_ok=True)
        for path, original in files.items():
            shutil.copyfile(original, copy := f"{self.path}/{path}")
            if path == "source/pyproject.toml":  # Back ends refuse the mark that Notepad adds.
                Path(copy).write_bytes(Path(copy).read_bytes().removeprefix(codecs.BOM_UTF8))
            os.chmod(copy, 0o755 if path in executables else 0o644)
            # Times must not depend on the checkout. Cython then always translates afresh.
            time = _SOURCE_TIME + path.endswith((".pyx", ".pxd", ".pxi"))
            os.utime(copy, (time, time))

    def add_links(self, links: Mapping[str, str]) -> None:
        for path, target in links.items():
            link = self.path / path
            link.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(link, ignore_errors=True)
            link.unlink(missing_ok=True)
            link.symlink_to(self.relocation.real_text(target))

    def run(self, what: str, arguments: Sequence[str], environment: Mapping[str, str]) -> str:
        """Runs a program in `build/`, and gives its output. `ROOT` may stand in any text."""
        real = self.relocation.real_text
        variables = {
            "HOME": f"{ROOT}/tmp",
            "LC_ALL": "C",
            "LD_LIBRARY_PATH": LIBRARY_PATH,
            "PATH": PATH,
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONHASHSEED": "0",
            "PYTHONNOUSERSITE": "1",
            "PYTHONPATH": f"{ROOT}/tools/site",
            "PYTHONUTF8": "1",
            "SOURCE_DATE_EPOCH": "315532800",
            "TMPDIR": f"{ROOT}/tmp",
            "TZ": "UTC",
            **environment,
        }
        result = subprocess.run(
            [real(argument) for argument in arguments],
            cwd=self.path / "build",
            env={name: real(value) for name, value in variables.items()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            umask=0o022,
            check=False,
        )
        output = self.relocation.portable_text(result.stdout)
        if result.returncode:
            raise TorchwheelError(
                f"{what} failed with status {result.returncode}:\n{_gist(output)}"
            )
        return output


def _gist(output: str) -> str:
    """CMake goes on after an error, so the first one can lie far from the end."""
    before, error, after = output.partition("CMake Error")
    if not error:
        return "\n".join(output.splitlines()[-_LINES_SHOWN:])
    # A program that CMake ran gives its reason after CMake's last line of status.
    reason = itertools.takewhile(lambda line: line[:3] != "-- ", reversed(before.splitlines()))
    lines = [*reason][:_LINES_BEFORE_ERROR][::-1] + (error + after).splitlines()[:_LINES_SHOWN]
    return "\n".join(lines)
