"""Sets two installed wheels side by side."""

import re
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement

from torchwheel.pytorch.compare.files import neutral_names
from torchwheel.pytorch.compare.symbols import exported_symbols

_SETTINGS = "Build settings: "


@dataclass(frozen=True)
class Difference:
    kind: str
    shared: list[str]
    ours: list[str]
    theirs: list[str]


def differences(ours: Mapping[str, Any], theirs: Mapping[str, Any]) -> Iterator[Difference]:
    """Each argument is what probe.py wrote."""
    first, second = _facts(ours), _facts(theirs)
    for kind in first:
        yield _difference(kind, first[kind], second[kind])
    yield _symbol_difference(ours, theirs)


def _difference(kind: str, ours: Set[str], theirs: Set[str]) -> Difference:
    return Difference(kind, sorted(ours & theirs), sorted(ours - theirs), sorted(theirs - ours))


def _facts(answer: Mapping[str, Any]) -> dict[str, set[str]]:
    return {
        "files": set(neutral_names(answer["files"])),
        "requirements": {str(Requirement(text)) for text in answer["requirements"]},
        "configuration": set(_configuration(answer["configuration"])),
        "operators": set(answer["operators"]),
        "kernels": {f"{name} for {key}" for name, key in answer["kernels"]},
        "bindings": set(answer["bindings"]),
    }


def _configuration(text: str) -> Iterator[str]:
    """Gives each line, and of the long last one each setting and each compiler flag."""
    for line in filter(None, (line.strip().removeprefix("- ") for line in text.splitlines())):
        if not line.startswith(_SETTINGS):
            yield line
            continue
        for setting in re.split(r", (?=\w+=)", line.removeprefix(_SETTINGS).rstrip(",")):
            name, _, value = setting.partition("=")
            values = value.split() if name.endswith("_FLAGS") else [value]
            yield from (f"{name}={ {'1': 'ON', '0': 'OFF'}.get(each, each) }" for each in values)


def _symbol_difference(*answers: Mapping[str, Any]) -> Difference:
    """A library that only one wheel has counts among the files, and not here."""
    ours, theirs = (
        exported_symbols(
            {
                name: Path(answer["site"], path)
                for name, path in neutral_names(answer["files"]).items()
            }
        )
        for answer in answers
    )
    first: set[str] = set()
    second: set[str] = set()
    for name in ours.keys() & theirs.keys():
        first |= ours[name].promised | (ours[name].incidental & theirs[name].promised)
        second |= theirs[name].promised | (theirs[name].incidental & ours[name].promised)
    return _difference("symbols", first, second)
