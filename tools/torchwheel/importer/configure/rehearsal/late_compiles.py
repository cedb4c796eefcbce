"""The compiles that a back end adds to those of its CMake build, as `setup.py` does for a stub."""

from collections.abc import Sequence

from torchwheel.common.paths import ROOT
from torchwheel.importer.configure.trace import WRITE, Trace
from torchwheel.importer.configure.tracing import Tracer
from torchwheel.importer.graph.model import Unit


def unplanned_input(
    units: Sequence[Unit], tracer: Tracer, trace: Trace, moment: int
) -> tuple[str, set[str]]:
    """Gives why a unit cannot be compiled in the tree as it was at `moment`, and what it read."""
    later = {e.real for e in trace.events if e.kind == WRITE and e.moment >= moment}
    for unit in units:
        command = [*unit.arguments, "-M", f"{ROOT}/{unit.source}", "-o", f"{ROOT}/tmp/late.d"]
        own = tracer.attempt(f"Preprocessing {unit.source}", command, {})
        if own.failure:
            why = "is compiled after its CMake build, from files that do not last"
        elif found := later & (own.read | own.probed) - own.written:
            why = f"needs {min(found)}, which is written after its CMake build"
        else:
            continue
        return f"{unit.source} {why}", own.read
    return "", set()
