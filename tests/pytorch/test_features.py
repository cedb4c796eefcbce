"""What the recipe does with the constructs of releases after 2.6."""

import os
import subprocess
import sys

import pytest

from tests.cmake_project import toolchain, write_files
from tests.pytorch.test_options import MATRIX
from torchwheel.matrix import load
from torchwheel.matrix.specs import RowSpec
from torchwheel.recipe import ROOT, Build
from wheels.pytorch.recipe import PyTorch

WITH_NVSHMEM = {"CMakeLists.txt": 'cmake_dependent_option(USE_NVSHMEM "" ON "USE_CUDA" OFF)'}


def recipe(source, row, version, files):
    write_files(source, {"version.txt": f"{version}a0\n"} | files)
    return PyTorch(Build(source, RowSpec.of(load(MATRIX), row), False, ".so", {"cuda": source}))


def test_nvshmem_is_built_in_and_must_then_be_found(tmp_path):
    made = recipe(tmp_path, "cp312_cu130", "2.9.0", WITH_NVSHMEM | {"include/nvshmem.h": ""})
    assert made.cmake_options()["USE_NVSHMEM"] == "ON"
    assert made.cmake_environment()["NVSHMEM_HOME"] == f"{ROOT}/tools/cuda"
    assert "NVSHMEM_DEVICE_LIB" in made.feature_evidence()["USE_NVSHMEM"]
    assert "USE_NVSHMEM" not in made.omissions()


def test_only_a_release_that_has_a_feature_misses_it(tmp_path):
    new = recipe(tmp_path / "new", "cp312_cu130", "2.9.0", WITH_NVSHMEM).omissions()
    old = recipe(tmp_path / "old", "cp312_cu130", "2.6.0", {}).omissions()
    assert new.keys() - old.keys() == {"USE_NVSHMEM", "USE_CUFILE"}
    assert "nvshmem wheel to the variant's requirements" in new["USE_NVSHMEM"]


def test_cufile_is_on_from_2_7_and_cudss_where_it_is_locked(tmp_path):
    headers = {"include/cufile.h": "", "include/cudss.h": ""}
    for version, expected in (("2.6.0", "OFF"), ("2.7.0", "ON")):
        options = recipe(tmp_path, "cp312_cu128", version, headers).cmake_options()
        assert (options["USE_CUFILE"], options["USE_CUDSS"]) == (expected, "ON")


def test_nnpack_is_told_where_the_locked_six_is(tmp_path):
    made = recipe(tmp_path, "cp312_cpu", "2.6.0", {"third_party/NNPACK/CMakeLists.txt": ""})
    assert made.cmake_options()["PYTHON_SIX_SOURCE_DIR"] == f"{ROOT}/tools/site"
    assert "six" in load(MATRIX).build_requirements


def test_xnnpack_follows_the_releases_default(tmp_path):
    for default in ("ON", "OFF"):
        lists = {"CMakeLists.txt": f'option(USE_XNNPACK "Use XNNPACK" {default})'}
        made = recipe(tmp_path, "cp312_cpu", "2.13.0", lists)
        assert made.cmake_options()["USE_XNNPACK"] == default
        assert "USE_XNNPACK" not in made.omissions()


def test_aarch64_needs_no_script_of_gnu_ld(tmp_path):
    made = recipe(tmp_path, "cp312_cpu_aarch64", "2.10.0", {})
    assert made.cmake_options()["USE_PRIORITIZED_TEXT_FOR_LD"] == "OFF"
    assert "Arm Compute Library" in made.omissions()["USE_MKLDNN_ACL"]


def test_a_wheel_without_lapack_says_so(tmp_path):
    rows = ("cp312_cpu", "cp312_cpu_aarch64", "cp312_cpu_loongarch64", "cp312_macos_arm64")
    lacking = [r for r in rows if "USE_LAPACK" in recipe(tmp_path, r, "2.6.0", {}).omissions()]
    assert lacking == ["cp312_cpu_loongarch64"]


def test_only_cuda_13_compresses_for_size(tmp_path):
    flags = {
        row: recipe(tmp_path, row, "2.9.0", {}).cmake_options().get("TORCH_NVCC_FLAGS")
        for row in ("cp312_cu128", "cp312_cu130")
    }
    assert flags == {"cp312_cu128": None, "cp312_cu130": "-compress-mode=size"}


def test_kernels_that_upstream_adds_after_the_build_are_named(tmp_path):
    made = recipe(tmp_path, "cp312_cu130", "2.15.0", {"tools/native_aot/build_stage2.py": ""})
    assert "native AOT" in made.omissions()


def test_cupti_stubs_are_named_until_their_tools_are_locked(tmp_path):
    script = {"tools/gen_cupti_stubs.py": ""}
    assert (
        "libclang" in recipe(tmp_path, "cp312_cu130", "2.14.0", script).omissions()["CUPTI stubs"]
    )
    tools = {"clang/cindex.py": "", "nvidia/cu13/include/cupti_activity.h": ""}
    assert "CUPTI stubs" not in recipe(tmp_path, "cp312_cu130", "2.14.0", tools).omissions()


def test_the_environment_has_the_architectures_that_switch_mslk_on(tmp_path):
    made = recipe(tmp_path, "cp312_cu130", "2.14.0", {})
    assert "10.0" in made.cmake_environment()["TORCH_CUDA_ARCH_LIST"].split(";")


@pytest.mark.parametrize(
    ("row", "pin", "expected"),
    [
        ("cp312_cu126", "3.8.0", ["triton~=3.8.0; python_version < '3.15'"]),
        ("cp313t_cu126", "3.8.0", ["triton~=3.8.0; python_version < '3.15'"]),
        ("cp313t_cu126", "3.2.0", []),
    ],
)
def test_triton_is_required_as_the_release_script_says(tmp_path, row, pin, expected):
    script = """
        TRITON_CONSTRAINT="python_version < '3.15'"
        TRITON_REQUIREMENT="triton~=${TRITON_VERSION}; ${TRITON_CONSTRAINT}"
    """
    files = {".ci/docker/triton_version.txt": pin, ".ci/pytorch/binary_populate_env.sh": script}
    requirements = recipe(tmp_path, row, "2.14.0", files).requirements()
    assert [text for text in requirements if "triton" in text] == expected


def test_xpu_takes_a_folder_of_operators_that_has_no_git(tmp_path):
    lists = "".join(
        f"execute_process(\n  COMMAND git {words}\n  COMMAND_ERROR_IS_FATAL ANY)\n"
        for words in ("clone --quiet nowhere here", "fetch --quiet", "checkout --quiet 1234")
    )
    files = {"third_party/torch-xpu-ops/CMakeLists.txt": "", "caffe2/CMakeLists.txt": lists}
    source = tmp_path / "source"
    conversion = recipe(source, "cp312_xpu", "2.9.0", files).source_conversion()
    command = [toolchain("cmake") / "root/bin/cmake", "-P", "caffe2/CMakeLists.txt"]
    options = {"cwd": source, "env": {"PATH": os.path.dirname(os.path.realpath(sys.executable))}}
    assert subprocess.call(command, **options) == 1
    subprocess.run(conversion, shell=True, check=True, **options)
    assert subprocess.call(command, **options) == 0


def test_a_unit_on_record_books_its_peak_with_a_margin(tmp_path):
    made = recipe(tmp_path, "cp312_cu126", "2.6.0", {})
    kernels = "source/aten/src/ATen/native/transformers/cuda/flash_attn/kernels"
    assert made.unit_memory(f"{kernels}/flash_bwd_hdim256_bf16_sm80.cu") == 6300
    assert made.unit_memory("source/c10/core/Device.cpp") is None


def test_only_a_row_that_cannot_run_setup_py_lacks_its_last_steps(tmp_path):
    files = {"setup.py": "GUARD = 'TORCH_STABLE_ONLY'\nmirror_inductor_external_kernels()"}
    steps = {"stable-ABI guards", "Inductor's grouped GEMM"}
    assert steps <= recipe(tmp_path, "cp312_cpu_aarch64", "2.10.0", files).omissions().keys()
    assert steps.isdisjoint(recipe(tmp_path, "cp312_cpu", "2.10.0", files).omissions())


def test_rocm_downloads_no_aotriton_and_says_what_it_lacks(tmp_path):
    made = recipe(tmp_path, "cp312_rocm64", "2.14.0", {})
    for option in ("USE_FLASH_ATTENTION", "USE_MEM_EFF_ATTENTION"):
        assert made.cmake_options()[option] == "OFF" and "AOTriton" in made.omissions()[option]


def test_rccl_is_on_where_the_toolchain_has_it(tmp_path):
    lacking = recipe(tmp_path / "old", "cp312_rocm64", "2.6.0", {"include/nccl.h": ""})
    assert lacking.cmake_options()["USE_NCCL"] == "OFF"
    assert "has no RCCL" in lacking.omissions()["USE_NCCL"]
    having = recipe(tmp_path / "new", "cp312_rocm72", "2.11.0", {"include/rccl/rccl.h": ""})
    assert having.cmake_options()["USE_NCCL"] == "ON"
    assert "USE_NCCL" not in having.omissions()


def test_the_bundled_nccl_is_neither_cloned_nor_built(tmp_path):
    options = recipe(tmp_path, "cp312_cu130", "2.14.0", {}).cmake_options()
    assert options["USE_SYSTEM_NCCL"] == "1" and "USE_NCCL_EP" not in options
