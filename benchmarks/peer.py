"""The seeded sample of a row's units that CMake, Ninja and ccache build, as our peer."""

import os
import random
import statistics
from collections.abc import Iterable, Mapping
from pathlib import Path

from benchmarks.checkout import Checkout
from benchmarks.sample import Stratum, draw, total
from benchmarks.upstream import Upstream
from torchwheel.importer.graph.model import Graph, Unit
from torchwheel.importer.plan.project import Project
from torchwheel.importer.request import Request

ROW = "cp312_cpu"
UNNEEDED = "not in the wheel"
_SEED = 1
_SIZES = {"C++": 135, "C and assembly": 15, UNNEEDED: 10}

Strata = Mapping[str, Stratum[Unit]]


class Peer:
    """It builds only the sample, and neither links nor packs: its times are lower bounds."""

    def __init__(self, checkout: Checkout, profile: str, ccache: Path) -> None:
        checkout.build("--nobuild", f"//wheels:{ROW}", f"--//rules:profile={profile}")
        configured = checkout.repository(f"{ROW}_{profile}_default_configure")
        request = Request.load(configured / "request.json")
        self.upstream = Upstream(request, checkout.work / "upstream", ccache)
        self.configure = self.upstream.configure()
        project = Project(request, configured)
        self._graph = project.graph
        self.needed = {unit.output for unit in project.units} | _programs(self._graph)
        built = self.upstream.default_targets() | self.needed
        self.strata = _stratify((u for u in self._graph.units if u.output in built), self.needed)
        self.units = [unit for stratum in self.strata.values() for unit in stratum.members]
        self.outputs = [unit.output for unit in self.units]

    def generators(self, seconds: Mapping[str, float]) -> float:
        compiled = self._graph.parts()
        return sum(time for output, time in seconds.items() if output not in compiled)

    def unchanged_seconds(self, repeats: int) -> float:
        self.upstream.build(self.outputs)
        return statistics.median(self.upstream.build(self.outputs).wall for _ in range(repeats))

    def empty_seconds(self) -> float:
        """Estimates the wall time from an empty build folder, with every object in ccache."""
        self.upstream.build(self.outputs)
        configure = self.upstream.configure().wall
        self.upstream.build(self.outputs)
        seconds = self.upstream.seconds()
        work = self.generators(seconds) + total(self.strata, lambda unit: seconds[unit.output])
        return configure + work / len(os.sched_getaffinity(0))


def _stratify(units: Iterable[Unit], needed: set[str]) -> Strata:
    groups: dict[str, list[Unit]] = {name: [] for name in _SIZES}
    for unit in sorted(units, key=lambda unit: (unit.target, unit.output)):
        kind = "C++" if unit.language == "CXX" else "C and assembly"
        groups[kind if unit.output in needed else UNNEEDED].append(unit)
    generator = random.Random(_SEED)
    return {name: draw(groups[name], size, generator) for name, size in _SIZES.items()}


def _programs(graph: Graph) -> set[str]:
    """Gives what the generators that are themselves compiled are made of."""
    parts = graph.parts()
    return graph.built_from(path for g in graph.generators for path in g.inputs if path in parts)
