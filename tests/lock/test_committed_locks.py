"""The versions that a matrix accepts are those that have a toolchain."""

from pathlib import Path

from torchwheel.matrix.names import cuda_tag, python_tag
from torchwheel.matrix.reader import PYTHONS
from torchwheel.matrix.variant_reader import CUDA_ARCHITECTURES

TOOLCHAINS = Path(__file__).resolve().parents[2] / "toolchains"


def locked(kind):
    return {path.name.split(".")[0] for path in (TOOLCHAINS / kind).glob("*.lock.json")}


def test_pythons():
    assert locked("python") == set(map(python_tag, PYTHONS))


def test_cudas():
    assert locked("cuda") == set(map(cuda_tag, CUDA_ARCHITECTURES))
