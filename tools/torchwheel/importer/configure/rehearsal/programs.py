"""Really builds a program when the build runs its placeholder."""

import os
import posixpath
import re
from concurrent.futures import ThreadPoolExecutor

from torchwheel.common.paths import ROOT, logical
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.configure.environment import WorkFolder
from torchwheel.importer.configure.rehearsal.commands import PART
from torchwheel.importer.configure.trace import Trace
from torchwheel.importer.configure.tracing import Tracer
from torchwheel.importer.graph import native
from torchwheel.importer.graph.model import Archive, Graph, Link, Unit
from torchwheel.importer.request.toolset import Toolset

_REAL = "real"  # Apart, so that the placeholders keep their places.
_SONAME = re.compile(r"-Wl,-?-soname[,=](.+)")


class RealPrograms:
    def __init__(self, tools: Toolset, work: WorkFolder, tracer: Tracer, graph: Graph) -> None:
        self._work, self._tracer, self._graph = work, tracer, graph
        self._archiver = tools.program("clang", "ar")
        self._is_foreign = tools.native_clang == native.KIND
        self.built: set[str] = set()
        self.traces: list[Trace] = []

    def build(self, output: str) -> str | None:
        """Gives the program, or None if it cannot be built."""
        graph, wanted = self._graph, self._graph.built_from([output]) - self.built
        try:
            with ThreadPoolExecutor(os.cpu_count()) as pool:
                list(pool.map(self._compile, (u for u in graph.units if u.output in wanted)))
            for archive in (each for each in graph.archives if each.output in wanted):
                self._archive(archive)
            for link in (each for each in graph.links if each.output in wanted):
                self._link(link)
        except TorchwheelError:
            return None
        return _real(output)

    def _compile(self, unit: Unit) -> None:
        source = f"{ROOT}/{unit.source}"
        self._run(unit.output, [*unit.arguments, "-c", source, "-o", _real(unit.output)])

    def _archive(self, archive: Archive) -> None:
        files = map(_real, [archive.output, *archive.objects])
        self._run(archive.output, [self._archiver, "qcsD", *files])

    def _link(self, link: Link) -> None:
        libraries = f"{ROOT}/{_REAL}/libraries"

        def moved(part: re.Match[str]) -> str:
            return _real(logical(part[0])) if logical(part[0]) in self.built else part[0]

        driver, *rest = (w if _SONAME.match(w) else PART.sub(moved, w) for w in link.arguments)
        first = [f"-L{libraries}", "-Xlinker", f"-rpath={libraries}"]
        self._run(link.output, [driver, *first, *rest, "-o", _real(link.output)])
        sonames = [match[1] for match in map(_SONAME.fullmatch, link.arguments) if match]
        names = {posixpath.basename(link.output), *sonames}
        self._work.add_links({f"{_REAL}/libraries/{name}": _real(link.output) for name in names})

    def _run(self, output: str, command: list[str]) -> None:
        (self._work.path / _REAL / output).parent.mkdir(parents=True, exist_ok=True)
        command = native.native_command(command) if self._is_foreign else command
        trace = self._tracer.attempt(f"Building {output}", command, {})
        self.traces.append(trace)  # A failed one too, so that mending its files configures again.
        if trace.failure:
            raise TorchwheelError(trace.failure)
        self.built.add(output)


def _real(path: str) -> str:
    return f"{ROOT}/{_REAL}/{path}"
