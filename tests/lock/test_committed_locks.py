"""A matrix takes from the rules whatever has a lock there, so each lock must be registered."""

import re
from pathlib import Path

import pytest

from torchwheel.matrix import platforms
from torchwheel.matrix.accelerators import LOCKED_ROCMS, ROCM

TOOLCHAINS = Path(__file__).resolve().parents[2] / "toolchains"


def locked(kind):
    return {path.name.split(".")[0] for path in (TOOLCHAINS / kind).glob("*.lock.json")}


def registered(name):
    line = re.search(rf"(?m)^{name} = .*", (TOOLCHAINS / "versions.bzl").read_text())[0]
    return set(re.findall(r'"(\w+)"', line))


@pytest.mark.parametrize("kind", ["python", "cuda"])
def test_versions(kind):
    assert registered(f"{kind.upper()}_TAGS") == {name for name in locked(kind) if "_" not in name}


def test_rocms():
    tags = {ROCM.tag(version) + ending for version in LOCKED_ROCMS for ending in ("", "_maths")}
    assert registered("ROCM_TAGS") >= locked("rocm") - {"compiler", "compiler7"} == tags


def test_targets():
    linux = platforms.TARGETS.keys() - {"x86_64"}
    assert registered("TARGETS") == linux
    assert registered("MACOS") == {platforms.MACOS_TARGET}
    assert registered("WITH_GCC") == {platforms.GCC_TARGET}
    assert locked("clang") == linux | {platforms.MACOS_TARGET, "macos_system", platforms.GCC_TARGET}
