"""Times builds of the quick cp312_cpu that the disk cache holds, beside CMake, Ninja and ccache."""

import statistics
import sys
from collections import Counter
from functools import cached_property
from pathlib import Path

from benchmarks.checkout import Checkout, parser
from benchmarks.edits import UNIT, edited
from benchmarks.peer import Peer
from torchwheel.host.errors import exit_status

_TARGET = ("--config=quick", "//wheels:cp312_cpu")
_NIGHTLY = "--repo_env=TORCHWHEEL_VERSION=2.6.0.dev2025010{day}"
_REPEATS = 5
_FUNCTION = "long edit_{new}();\nlong edit_{new}() {{ return 7; }}\n"
# Each edit names another header, or the plan cache would know it.
_INCLUDE = "#if __has_include(<edit_{new}.h>)\n#include <edit_{new}.h>\n#endif\n"
_EDITS = {
    "a function's body": "{old}\n" + _FUNCTION,
    "an #include": "{old}\n" + _INCLUDE + _FUNCTION,
}


class Cases:
    def __init__(self, checkout: Checkout, ccache: Path) -> None:
        self._checkout, self._ccache = checkout, ccache
        self._unit = checkout.use_local_source() / UNIT

    @cached_property
    def _peer(self) -> Peer:
        return Peer(self._checkout, "quick", self._ccache)

    def empty(self) -> None:
        checkout, theirs = self._checkout, self._peer.empty_seconds()
        print(f"upstream, empty build folder and warm ccache: at least {theirs:.0f} s", flush=True)

        def afresh(what: str, *flags: str) -> None:
            checkout.bazel("clean", "--expunge")
            build = checkout.build(*_TARGET, *flags, log="empty")
            ran = Counter(step.mnemonic for step in build.ran())
            print(
                f"empty output base, {what}: {build.wall:.0f} s, ratio {build.wall / theirs:.2f}; "
                f"ran {', '.join(f'{n} {kind}' for kind, n in ran.items()) or 'nothing'}",
                flush=True,
            )

        checkout.build(*_TARGET)
        afresh("nothing changed")
        with edited(self._unit, _EDITS["a function's body"]):
            afresh("one unit edited")
        checkout.build(*_TARGET, _NIGHTLY.format(day=1))
        afresh("the next nightly", _NIGHTLY.format(day=2))

    def unchanged(self) -> None:
        theirs = self._peer.unchanged_seconds(_REPEATS)
        self._checkout.build(*_TARGET)
        ours = statistics.median(self._checkout.build(*_TARGET).wall for _ in range(_REPEATS))
        print(f"nothing changed: {ours:.1f} s; upstream at least {theirs:.1f} s", flush=True)

    def edits(self) -> None:
        self._checkout.build(*_TARGET)
        log = self._checkout.repository("cp312_cpu_quick_default_configure") / "cmake.log"
        configured = log.stat().st_mtime_ns
        for name, text in _EDITS.items():
            with edited(self._unit, text):
                build = self._checkout.build(*_TARGET, log="edit")
            self._checkout.build(*_TARGET)
            with edited(self._unit, text):  # Writing the log takes seconds.
                wall = self._checkout.build(*_TARGET).wall
            needed = sum(step.seconds for step in build.ran("Compile") + build.ran("Link"))
            print(
                f"{name} edited: {wall:.0f} s, of which {needed:.0f} s compile and link; "
                f"CMake ran again: {log.stat().st_mtime_ns != configured}",
                flush=True,
            )


_CASES = {case.__name__: case for case in (Cases.empty, Cases.unchanged, Cases.edits)}


def main() -> None:
    ccache = Path(sys.argv[1], "bin/ccache").resolve()
    arguments = parser(__doc__)
    arguments.add_argument("cases", nargs="*", choices=[*_CASES, []], help="default: all")
    options = arguments.parse_args(sys.argv[2:])
    cases = Cases(Checkout(options.work), ccache)
    for name in options.cases or _CASES:
        _CASES[name](cases)


if __name__ == "__main__":
    sys.exit(exit_status(main))
