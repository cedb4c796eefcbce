"""Estimates a cold build's CPU time from a sample of units, beside CMake, Ninja and ccache."""

import hashlib
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from benchmarks.checkout import Build, Checkout, parser
from benchmarks.peer import ROW, UNNEEDED, Peer, Strata
from benchmarks.sample import interval, total
from torchwheel.host.errors import exit_status
from torchwheel.importer.graph.model import Unit


def name_of(unit: Unit) -> str:
    return unit.source.removeprefix("source/")


class Comparison:
    def __init__(self, checkout: Checkout, profile: str, ccache: Path) -> None:
        self._checkout, self._profile = checkout, profile
        self._flags = (f"--//rules:profile={profile}", "--disk_cache=")
        self._row = f"{ROW}_{profile}_default"
        self._peer = Peer(checkout, profile, ccache)
        self._units = [unit for unit in self._peer.units if unit.output in self._peer.needed]

    def run(self) -> None:
        peer = self._peer
        ninja = peer.upstream.build(peer.outputs)
        theirs = peer.upstream.seconds()
        # Only whole runs have a CPU time. Each command gets the share that its wall time has.
        share = ninja.cpu / sum(theirs.values())
        theirs = {output: seconds * share for output, seconds in theirs.items()}
        their_fixed = peer.configure.cpu + peer.generators(theirs)

        self._checkout.forget(f"{self._row}*")  # The tools stay unpacked.
        analysis = self._checkout.build("--nobuild", f"//wheels:{ROW}", *self._flags)
        build = self._build("sample", self._units)
        share = build.child_cpu / sum(step.seconds for step in build.steps)
        ours: dict[str, list[float]] = defaultdict(list)
        for step in build.steps:
            kind = step.name if step.mnemonic.endswith("Compile") else step.mnemonic
            ours[kind].append(step.seconds * share)
        actions = self._checkout.plan(f"{self._row}_plan")["actions"]
        headers = sum(action["mnemonic"] == "TorchPrecompileHeader" for action in actions)
        fixed = {
            "configure, scan and analysis": analysis.bazel_cpu + analysis.child_cpu,
            "generators": sum(ours["Generate"]),
            f"{headers} precompiled headers": headers * statistics.mean(ours["PrecompileHeader"]),
            f"Bazel, for {len(actions)} actions": len(actions) * build.bazel_cpu / len(build.steps),
        }

        def our_cost(unit: Unit) -> float:
            return statistics.mean(ours[name_of(unit)]) if unit.output in peer.needed else 0

        def their_total(strata: Strata) -> float:
            return their_fixed + total(strata, lambda unit: theirs[unit.output])

        def ratio(strata: Strata) -> float:
            return (sum(fixed.values()) + total(strata, our_cost)) / their_total(strata)

        for name, stratum in peer.strata.items():
            one = {name: stratum}
            print(
                f"{name}: {len(stratum.members)} of {stratum.population} units; ours "
                f"{total(one, our_cost):.0f} s, upstream {their_total(one) - their_fixed:.0f} s"
            )
        for name, seconds in fixed.items():
            print(f"ours, {name}: {seconds:.0f} s")
        print(f"upstream, configure and generators: {their_fixed:.0f} s")
        shared = {name: s for name, s in peer.strata.items() if name != UNNEEDED}
        for name, strata in (("all of Ninja's build", peer.strata), ("the same units", shared)):
            low, high = interval(strata, ratio)
            print(
                f"{self._profile}, against {name} ({their_total(strata) / 3600:.2f} h): "
                f"{ratio(strata):.2f}, from {low:.2f} to {high:.2f}"
            )
        self._compare_objects(build)

    def _compare_objects(self, build: Build) -> None:
        """An object that equals upstream's was not changed by a precompiled header."""
        units, ours = self._units, self._digests(build)
        precompiled = {s.name for s in build.steps if any(i.endswith(".pch") for i in s.inputs)}
        root = self._peer.upstream.work.path
        other = [u for u in units if _digest(root / u.output) not in ours[name_of(u)]]
        print(f"{len(units) - len(other)} of {len(units)} objects equal upstream's")
        print(f"{sum(name_of(u) in precompiled for u in units)} use a precompiled header")
        suspects = [unit for unit in other if name_of(unit) in precompiled]
        plain = {}
        if suspects and self._profile == "release":
            plain = self._digests(self._build("plain", suspects, "--no//rules:precompiled_headers"))
        for name in map(name_of, other):
            changed = name in plain and plain[name] != ours[name]
            print(f"  {name}{': the precompiled header changes it' if changed else ''}")

    def _build(self, name: str, units: list[Unit], *flags: str) -> Build:
        name = f"{name}_{self._profile}"
        arguments = (self._checkout.part(name, ROW, map(name_of, units)), *self._flags, *flags)
        self._checkout.build("--nobuild", *arguments)
        return self._checkout.build(*arguments, log=name)

    def _digests(self, build: Build) -> dict[str, set[str]]:
        digests = defaultdict(set)
        for step in build.ran("Compile"):
            digests[step.name].add(_digest(self._checkout.root / step.outputs[0]))
        return digests


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


def main() -> None:
    ccache = Path(sys.argv[1], "bin/ccache").resolve()
    arguments = parser(__doc__)
    arguments.add_argument("--profile", choices=("release", "quick"), default="release")
    arguments.add_argument(
        "--warm", action="store_true", help="time upstream's warm builds instead"
    )
    options = arguments.parse_args(sys.argv[2:])
    checkout = Checkout(options.work)
    if options.warm:
        peer = Peer(checkout, options.profile, ccache)
        print(f"upstream, nothing changed: {peer.unchanged_seconds(repeats=5):.1f} s")
        print(f"upstream, empty build folder and warm ccache: {peer.empty_seconds():.0f} s")
    else:
        Comparison(checkout, options.profile, ccache).run()


if __name__ == "__main__":
    sys.exit(exit_status(main))
