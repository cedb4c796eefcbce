from pathlib import Path

import pytest

from tests.cmake_project import write_files
from torchwheel.host.errors import TorchwheelError
from torchwheel.matrix import load
from torchwheel.matrix.specs import RowSpec
from torchwheel.recipe import Build
from wheels.pytorch.recipe import PyTorch

MATRIX = Path(__file__).parents[2] / "wheels/matrix.yaml"
# PyTorch's CMake switches these off where there is no GPU.
GPU_ONLY = {
    "USE_CUDNN",
    "USE_CUSPARSELT",
    "USE_NCCL",
    "USE_FLASH_ATTENTION",
    "USE_MEM_EFF_ATTENTION",
}


def recipe(source, row, quick=False):
    (source / "version.txt").write_text("2.6.0a0\n")
    return PyTorch(Build(source, RowSpec.of(load(MATRIX), row), quick, ".so", {"cuda": source}))


@pytest.mark.parametrize(("row", "expected"), [("cp312_cpu", set()), ("cp312_cu126", GPU_ONLY)])
def test_only_a_cuda_release_asks_for_the_gpus_back_ends(tmp_path, row, expected):
    write_files(tmp_path / "include", dict.fromkeys(["cudnn.h", "cusparseLt.h", "nccl.h"], ""))
    options = recipe(tmp_path, row).cmake_options()
    assert {name for name in GPU_ONLY if options[name] == "ON"} == expected


def test_a_back_end_that_the_cuda_lacks_is_off_and_named(tmp_path):
    write_files(tmp_path / "include", {"cudnn.h": ""})
    made = recipe(tmp_path, "cp312_cu126")
    assert (made.cmake_options()["USE_CUDNN"], made.cmake_options()["USE_NCCL"]) == ("ON", "OFF")
    assert "nccl.h" in made.omissions()["USE_NCCL"]
    assert "USE_NCCL" not in recipe(tmp_path, "cp312_cpu").omissions()


def test_only_cutlass_keeps_the_device_optimiser(tmp_path):
    quick = recipe(tmp_path, "cp312_cu126", quick=True)
    assert quick.needs_device_optimiser({"source/third_party/cutlass/include/cute/layout.hpp"})
    assert not quick.needs_device_optimiser({"source/aten/src/ATen/native/cuda/Loops.cuh"})


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("cp312_rocm62", "supply a ROCm that has them"),
        ("cp312_macos_arm64", "TORCHWHEEL_CLANG_MACOS_ARM64="),
        ("cp312_xpu", "Add Intel's torch-xpu-ops"),
    ],
)
def test_a_row_that_lacks_a_part_says_so_before_anything_runs(tmp_path, row, expected):
    with pytest.raises(TorchwheelError, match=expected):
        recipe(tmp_path, row).source_conversion()


def test_only_rocm_is_hipified(tmp_path):
    write_files(tmp_path / "include", {"miopen/miopen.h": ""})
    assert "build_amd.py" in recipe(tmp_path, "cp312_rocm64").source_conversion()
    assert recipe(tmp_path, "cp312_cu126").source_conversion() == ""


def test_a_back_end_that_a_machine_lacks_is_off_and_not_missed(tmp_path):
    made = recipe(tmp_path, "cp312_cpu_loongarch64")
    assert made.cmake_options()["USE_XNNPACK"] == "OFF"
    assert "USE_XNNPACK" not in made.omissions()
    assert recipe(tmp_path, "cp312_cpu_aarch64").cmake_options()["USE_XNNPACK"] == "ON"


def test_a_macos_release_has_the_official_back_ends_and_calling_convention(tmp_path):
    options = recipe(tmp_path, "cp312_macos_arm64").cmake_options()
    assert (options["USE_MPS"], options["USE_COREML_DELEGATE"]) == ("ON", "ON")
    assert options["USE_PYTORCH_QNNPACK"] == "ON"
    assert (options["BLAS_F2C"], options["BLAS_USE_CBLAS_DOT"]) == ("1", "1")
    assert "USE_MPS" not in recipe(tmp_path, "cp312_cpu").cmake_options()
