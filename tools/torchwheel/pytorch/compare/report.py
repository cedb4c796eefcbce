"""Prints how two wheels differ, apart from what is expected."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from torchwheel.host.errors import printable
from torchwheel.pytorch.compare.differences import Difference, differences
from torchwheel.pytorch.compare.expected import SIDES, Expected, read_expected
from torchwheel.pytorch.compare.installation import check_argument, describe


def report(wheels: Sequence[Path], expectations: Sequence[Path], limit: int | None) -> int:
    """Takes our wheel and theirs, and gives the number of unexpected differences."""
    expected = [each for file in expectations for each in read_expected(file)]
    for wheel in wheels:
        check_argument(wheel)
    with tempfile.TemporaryDirectory(prefix="torchwheel-compare-") as scratch:
        ours, theirs = (
            describe(w, Path(scratch, side)) for w, side in zip(wheels, SIDES, strict=True)
        )
        found = list(differences(ours, theirs))
    lines = [f"ours: torch {ours['version']}", f"theirs: torch {theirs['version']}"]
    (settings,) = (d.shared + d.ours for d in found if d.kind == "configuration")
    expected = [each for each in expected if each.setting in (None, *settings)]
    unexpected = 0
    for difference in found:
        known, unknown = _sorted_out(difference, expected)
        lines += _section(difference, known, unknown, limit)
        lines += _too_wide(difference, expected)
        unexpected += sum(map(len, unknown.values()))
    lines.append(f"Unexpected differences: {unexpected}")
    print(*map(printable, lines), sep="\n")
    return unexpected


def _sorted_out(
    difference: Difference, expected: Sequence[Expected]
) -> tuple[Counter[str], dict[str, list[str]]]:
    """Gives how many each reason explains, and each side's remainder."""
    known: Counter[str] = Counter()
    unknown: dict[str, list[str]] = {side: [] for side in SIDES}
    for side in SIDES:
        for name in getattr(difference, side):
            reasons = (each.reason for each in expected if each.covers(side, difference.kind, name))
            if (reason := next(reasons, None)) is None:
                unknown[side].append(name)
            else:
                known[reason] += 1
    return known, unknown


def _too_wide(difference: Difference, expected: Sequence[Expected]) -> Iterator[str]:
    """A pattern that matches what both have today would hide its loss tomorrow."""
    if difference.kind == "configuration":  # Its lines change, and are not lost.
        return
    for each in expected:
        if hidden := [n for n in difference.shared if each.covers("theirs", difference.kind, n)]:
            yield f"  too wide: {each.reason}"
            yield f"    would excuse the loss of {len(hidden)} that both have, such as {hidden[0]}"


def _section(
    difference: Difference, known: Counter[str], unknown: dict[str, list[str]], limit: int | None
) -> Iterator[str]:
    yield (
        f"{difference.kind}: {len(difference.shared)} in both, "
        f"{len(difference.ours)} only in ours, {len(difference.theirs)} only in theirs"
    )
    yield from (f"  {count} expected: {reason}" for reason, count in known.most_common())
    for side, names in unknown.items():
        yield from (f"  only in {side}: {name}" for name in names[:limit])
        if limit and len(names) > limit:
            yield f"  only in {side}: {len(names) - limit} more, which --all lists"
