"""Takes a stage's result from a shelf, or runs the stage and puts its result there.

A key leads to a few entries. Each has the inputs of one run, and names an archive of its result.
"""

import io
import json
import os
import tarfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import zstandard

from torchwheel.common import reads
from torchwheel.common.progress import tell
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.cache.inputs import Inputs
from torchwheel.importer.cache.shelf import Shelf
from torchwheel.importer.request import Request
from torchwheel.importer.scan.tree import Tree

# With any value, each stage runs, and its result goes before those that the shelf has.
AFRESH = "TORCHWHEEL_AFRESH"
READ = "read.json"


@dataclass(frozen=True)
class Read:
    """The source files that a stage read, and the scan of those that it saw in no other way."""

    files: Sequence[str]
    scanned: Mapping[str, Tree] = field(default_factory=dict)


@dataclass(frozen=True)
class Stage:
    shelf: Shelf | None
    request_file: Path
    before: reads.Reads  # What loading the request read, such as a recipe's data.
    keyed: Sequence[Path] = ()  # More folders, whose content the key holds.

    def result(self, key: str, request: Request, folder: Path, run: Callable[[], Read]) -> None:
        """`run` fills `folder`. Either way, Bazel is told of all that the result depends on."""
        if self.shelf and not reads.variable(AFRESH) and _recall(self.shelf, key, request, folder):
            request.source.watch(json.loads((folder / READ).read_bytes()))
            return
        with reads.recording() as during:
            read = run()
        (folder / READ).write_text(json.dumps(read.files))
        request.source.watch(read.files)
        if self.shelf:
            with reads.unrecorded():
                if inputs := self._inputs(request, read, during):
                    _keep(self.shelf, key, inputs, folder)

    def _inputs(self, request: Request, read: Read, during: reads.Reads) -> Inputs | None:
        """Gives None if one has changed since the request was written."""
        roots = (path for tool in request.tools.values() for path in (tool.repository, tool.root))
        # We run in the stage's own repository. What rmtree opens seems to lie there too.
        followed = [request.source.repository, *roots, *self.keyed, *request.files, Path.cwd()]
        others = {
            path
            for seen in (self.before, during)
            for path in (*seen.files_outside(followed), *seen.listed_outside(followed))
        }
        try:
            inputs = Inputs.of(request, read.files, read.scanned, others, during.variables)
            # A file that is absent may have been there, which its folder's time would show.
            present = (_nearest(Path(path)) for path in others)
            in_source = (request.source.repository / path for path in read.files)
            reads.require_unchanged([*in_source, *present], self.request_file)
        except (OSError, TorchwheelError) as error:
            tell(f"The plan cache does not keep {request.spec.row.name}: {error}")
            return None
        return inputs


def _nearest(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if each.exists())


def _recall(shelf: Shelf, key: str, request: Request, folder: Path) -> bool:
    with reads.unrecorded():
        for name in shelf.entries(key):
            if not (packed := shelf.read(name)):
                continue
            entry = json.loads(zstandard.decompress(packed))
            inputs = Inputs(**entry["inputs"])
            holds = inputs.hold_outside_source(request) and inputs.hold_in_source(request)
            if holds and (archive := shelf.read(entry["result"])):
                break
        else:
            return False
        with (
            zstandard.open(io.BytesIO(archive)) as stream,
            tarfile.open(fileobj=stream, mode="r|") as members,
        ):
            members.extractall(folder, filter="data")
        shelf.put_first(key, name)
        shelf.export(key, [entry["result"], name])
    inputs.hold_outside_source(request)
    return True


def _keep(shelf: Shelf, key: str, inputs: Inputs, folder: Path) -> None:
    archive = io.BytesIO()
    with (
        zstandard.open(archive, "wb", closefd=False) as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as members,
    ):
        for name in sorted(os.listdir(folder)):
            members.add(folder / name, name, filter=_anonymous)
    result = shelf.add(archive.getvalue())
    entry = shelf.add(
        zstandard.compress(json.dumps({"inputs": vars(inputs), "result": result}).encode())
    )
    shelf.put_first(key, entry)
    shelf.export(key, [result, entry])
    shelf.trim()


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    """Equal results are then stored once."""
    return member.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False)
