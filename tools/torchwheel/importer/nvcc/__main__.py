"""`nvcc SHARE RESULT [EARLIER...] -- NVCC ARGS... -o OBJECT`: one action of a split compile.

SHARE is `front`, `K/N` for every Nth architecture from the Kth, or `rest`, whose RESULT is the
object. Any other RESULT is a ZIP file of what the steps wrote, and so is each EARLIER.
If the steps are not understood, only `rest` does anything: it runs nvcc as usual.

It imports nothing else of ours, since a change to any such file compiles these units again.
"""

import os
import re
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from torchwheel.importer.nvcc.steps import Steps, parse


def main(share: str, result: str, *more: str) -> None:
    cut = more.index("--")
    command, output = more[cut + 1 :], Path(more[-1])
    dryrun = subprocess.run([*command, "--dryrun"], capture_output=True, check=False)
    steps = None if dryrun.returncode else parse(os.fsdecode(dryrun.stderr))
    earlier = _members(more[:cut])
    if steps is None or earlier is None:
        if share == "rest":
            _require(subprocess.call(command))
        else:
            _pack(Path(result), [])
        return
    for name, content in earlier.items():
        # With no sandbox, another architecture's action may be reading it.
        with tempfile.NamedTemporaryFile(dir=output.parent, delete=False) as file:
            file.write(content)
        os.replace(file.name, output.with_name(name))
    chosen = _chosen(steps, share)
    for step in chosen:
        _require(subprocess.call(step, shell=True, env=os.environ | steps.variables))
    names = set(re.findall(re.escape(output.name) + r"\.[\w.]+", " ".join(chosen)))
    if share != "rest":
        made = [output.with_name(name) for name in sorted(names - earlier.keys())]
        _pack(Path(result), [file for file in made if file.suffix != ".ii" and file.exists()])


def _chosen(steps: Steps, share: str) -> list[str]:
    if share in ("front", "rest"):
        return steps.front if share == "front" else steps.rest
    first, stride = map(int, share.split("/"))
    return [step for chain in steps.architectures[first::stride] for step in chain]


def _members(archives: Sequence[str]) -> dict[str, bytes] | None:
    """Gives None if two disagree on a file, which can only be the unit's id."""
    members: dict[str, bytes] = {}
    for path in archives:
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if members.setdefault(name, content := archive.read(name)) != content:
                    return None
    return members


def _pack(result: Path, files: Iterable[Path]) -> None:
    with zipfile.ZipFile(result, "w") as archive:
        for file in files:
            archive.writestr(zipfile.ZipInfo(file.name), file.read_bytes(), zipfile.ZIP_DEFLATED, 1)


def _require(status: int) -> None:
    if status:
        sys.exit(status if status > 0 else 128 - status)


if __name__ == "__main__":
    main(*sys.argv[1:])
