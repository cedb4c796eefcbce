"""Reads a file of the differences that are known, each with its reason."""

import re
from dataclasses import dataclass
from pathlib import Path

from torchwheel.matrix import document

KINDS = ("files", "requirements", "configuration", "operators", "kernels", "bindings", "symbols")
SIDES = ("ours", "theirs")


@dataclass(frozen=True)
class Expected:
    reason: str
    patterns: dict[tuple[str, str], list[list[str]]]  # For a side and a kind, split at each `*`.
    setting: str | None  # The reason holds only if our configuration has this line.

    def covers(self, side: str, kind: str, name: str) -> bool:
        return any(_matches(parts, name) for parts in self.patterns.get((side, kind), ()))


def read_expected(path: Path) -> list[Expected]:
    result = []
    for item in document.read(path, 1).fields(["format", "differences"])["differences"].items():
        fields = item.fields(["reason"], [*SIDES, "if_ours_has"])
        patterns = {
            (side, kind): [re.split(r"\*+", glob.text()) for glob in globs.items()]
            for side in SIDES
            if side in fields
            for kind, globs in fields[side].fields([], KINDS).items()
        }
        setting = fields["if_ours_has"].text() if "if_ours_has" in fields else None
        result.append(Expected(fields["reason"].text(), patterns, setting))
    return result


def _matches(parts: list[str], name: str) -> bool:
    """Only `*` is special: schemas and C++ names are full of brackets and question marks."""
    if len(parts) == 1:
        return name == parts[0]
    if not name.startswith(parts[0]):
        return False
    rest = name.removeprefix(parts[0])
    for part in parts[1:-1]:
        if part not in rest:
            return False
        rest = rest[rest.index(part) + len(part) :]
    return rest.endswith(parts[-1])
