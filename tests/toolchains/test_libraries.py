import re
from pathlib import Path

import pytest

from tests.toolchains.commands import run
from torchwheel.wheel.elf import read_binary


def test_nvcc_compiles_from_the_compile_groups_alone(stage):
    clang, cuda = stage("clang", "compile"), stage("cuda_cu126", "compile", "nvcc", "run")
    Path("kernel.cu").write_text(
        "#include <cudnn.h>\n#include <nccl.h>\n#include <nv/target>\n"
        "__global__ void twice(float* x) { x[threadIdx.x] *= 2; }\n"
    )

    run(cuda["nvcc"], f"-ccbin {clang['cxx']} -arch=sm_86 -c kernel.cu")

    assert "sm_86.cubin" in run(cuda["cuobjdump"], "--list-elf kernel.o")


def test_no_nvidia_library_that_a_wheel_may_hold_searches_the_working_folder(stage):
    libraries = (stage("cuda_cu126", "bundle")["root"] / "bundle").iterdir()
    entries = {entry for file in libraries for entry in read_binary(file).search_path}
    assert {entry.partition("/")[0] for entry in entries} == {"$ORIGIN"}


def test_mkl_takes_its_threads_from_the_bundled_runtime(stage):
    clang, mkl = stage("clang", "link"), stage("mkl", "compile", "link")["root"]
    layers = "-lmkl_intel_lp64 -lmkl_gnu_thread -lmkl_core"

    run(clang["cc"], f"-fopenmp -I{mkl}/include gemm.c -L{mkl}/lib {layers} -lm -ldl -o gemm")

    assert run("./gemm", LD_LIBRARY_PATH=clang["root"] / "bundle") == "512 3"


@pytest.mark.parametrize(
    "name, groups, program",
    [
        ("clang", ["compile"], "compile/bin/clang-18"),
        ("cmake", ["run"], "bin/cmake"),
        ("cuda_cu126", ["nvcc", "run"], "bin/nvcc"),
        ("cuda_cu126", ["nvcc", "run"], "nvvm/bin/cicc"),
        ("gcc", ["run"], "bin/ld"),
    ],
)
def test_programs_load_no_library_of_the_host_but_glibc(stage, name, groups, program):
    root = stage(name, *groups)["root"]

    loaded = re.findall(r"(\w[^.\s]*)\S* => (\S+)", run(root / program, LD_TRACE_LOADED_OBJECTS=1))

    home = next(root.iterdir()).resolve().parent
    host = {library for library, path in loaded if not Path(path).resolve().is_relative_to(home)}
    assert "libc" in host
    assert host <= {"libc", "libdl", "libm", "libpthread", "libresolv", "librt"}
