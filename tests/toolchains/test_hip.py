from pathlib import Path

from tests.cmake_project import write_files
from tests.toolchains.commands import run

PROJECT = """\
cmake_minimum_required(VERSION 3.24)
project(kernels CXX)
list(APPEND CMAKE_MODULE_PATH "${CMAKE_HIP_COMPILER_ROCM_ROOT}/lib/cmake/hip")
find_package(HIP 1.0 REQUIRED)
set(HIP_CLANG_FLAGS -DCOMMON --offload-arch=gfx906)
set_source_files_properties(kernel.cc PROPERTIES HIP_SOURCE_PROPERTY_FORMAT 1)
hip_add_library(kernels kernel.cc SHARED HIPCC_OPTIONS -DOWN NVCC_OPTIONS -DFOR_NVCC)
"""
KERNEL = """\
#include <hip/hip_runtime.h>
#if !defined(COMMON) || !defined(OWN) || defined(FOR_NVCC)
#error The options are wrong.
#endif
__global__ void fill(int* out) { out[threadIdx.x] = 1; }
"""


def test_hip_add_library_takes_its_arguments_as_amds_does(stage):
    clang, cmake = stage("clang", "link"), stage("cmake", "run")
    rocm = stage("rocm_rocm64", "compile", "hipcc", "link")["root"].absolute()
    write_files(Path("kernels"), {"CMakeLists.txt": PROJECT, "kernel.cc": KERNEL})
    flags = f"--rocm-path={rocm}/hipcc -resource-dir={rocm}/hipcc -B{rocm}/hipcc/bin"
    options = {
        "CXX_COMPILER": clang["cxx"].absolute(),
        "HIP_COMPILER": clang["cxx_for_hip"].absolute(),
        "HIP_COMPILER_ROCM_ROOT": rocm,
        "HIP_PLATFORM": "amd",
        "HIP_ARCHITECTURES": "gfx90a",
        "HIP_FLAGS": f"{flags} --hip-path={rocm} --hip-version=6.4.0",
        "MAKE_PROGRAM": cmake["ninja"].absolute(),
    }
    settings = " ".join(f"'-DCMAKE_{name}={value}'" for name, value in options.items())

    run(cmake["cmake"], f"-GNinja -S kernels -B build {settings}")
    run(cmake["cmake"], "--build build")

    library = Path("build/libkernels.so").read_bytes()
    assert b"amdhsa--gfx90a" in library
    assert b"gfx906" not in library
