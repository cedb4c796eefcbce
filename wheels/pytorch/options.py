"""PyTorch's CMake options for each profile and variant."""

from torchwheel.errors import TorchwheelError
from torchwheel.graph.paths import ROOT
from torchwheel.recipe.base import Build

_CUDA = f"{ROOT}/tools/cuda"
_SYSTEM_LIBRARIES = f"{ROOT}/tools/clang/link/target"
_OPENMP = f"{ROOT}/tools/clang/bundle/libomp.so"
_MKL_PARTS = ("intel_lp64", "gnu_thread", "core")

_ALWAYS_ON = ("BUILD_PYTHON", "BUILD_FUNCTORCH", "USE_NUMPY", "USE_OPENMP")
_ALWAYS_OFF = (
    "BUILD_TEST",
    "INSTALL_TEST",
    "USE_CCACHE",
    "USE_CUDSS",
    "USE_CUFILE",
    "USE_MPI",
    "USE_NUMA",
    "USE_ROCM",
    "USE_XPU",
)
# The optional back ends, which the quick profile leaves out.
_BACK_ENDS = (
    "USE_DISTRIBUTED",
    "USE_GLOO",
    "USE_TENSORPIPE",
    "USE_KINETO",
    "USE_MKLDNN",
    "USE_PYTORCH_QNNPACK",
    "USE_XNNPACK",
)
_CUDA_BACK_ENDS = (
    "USE_CUDNN",
    "USE_CUSPARSELT",
    "USE_MAGMA",
    "USE_NCCL",
    "USE_FLASH_ATTENTION",
    "USE_MEM_EFF_ATTENTION",
)
# Back ends that only some sources hold, each with the file that shows it.
_SUBMODULES = {
    "USE_FBGEMM": "third_party/fbgemm/CMakeLists.txt",
    "USE_ITT": "third_party/ittapi/CMakeLists.txt",
    "USE_NNPACK": "third_party/NNPACK/CMakeLists.txt",
}
# Back ends that need a library from a toolchain, each with the header that shows it.
_LIBRARIES = {
    "USE_CUDNN": "include/cudnn.h",
    "USE_CUSPARSELT": "include/cusparseLt.h",
    "USE_MAGMA": "include/magma_v2.h",
    "USE_NCCL": "include/nccl.h",
    "USE_GLOO_WITH_OPENSSL": "include/openssl/ssl.h",
}

# A failed probe often leaves the option on, and switches one of these off.
EVIDENCE = {
    "USE_CUDA": ("CUDA_FOUND",),
    "USE_CUDNN": ("CAFFE2_USE_CUDNN",),
    "USE_CUSPARSELT": ("CAFFE2_USE_CUSPARSELT",),
    "USE_MKLDNN": ("MKLDNN_FOUND",),
    "USE_OPENMP": ("OpenMP_CXX_FOUND",),
    "USE_STATIC_MKL": ("CAFFE2_USE_MKL", "USE_LAPACK"),
}


def omissions(build: Build) -> dict[str, str]:
    missing = {
        option: f"the source has no {path}"
        for option, path in _SUBMODULES.items()
        if not (build.source / path).is_file()
    }
    for option, header in _LIBRARIES.items():
        if not any((root / header).is_file() for root in build.tool_roots.values()):
            missing[option] = f"no locked toolchain has {header}"
    return {name: why for name, why in missing.items() if build.cuda or name not in _CUDA_BACK_ENDS}


def cmake_options(build: Build, version: str) -> dict[str, str]:
    if build.rocm:
        raise TorchwheelError(
            f"{build.row.name}: PyTorch's recipe does not hipify its source, so it cannot build "
            "for ROCm. Build a CPU or CUDA variant."
        )
    release, missing = not build.quick, omissions(build)
    switches = dict.fromkeys(_ALWAYS_ON, True) | dict.fromkeys(_ALWAYS_OFF, False)
    switches |= dict.fromkeys(_BACK_ENDS, release)
    switches |= {name: release and name not in missing for name in (*_SUBMODULES, *_LIBRARIES)}
    switches |= {n: release and build.cuda and n not in missing for n in _CUDA_BACK_ENDS}
    switches["USE_CUDA"] = build.cuda
    switches["USE_STATIC_MKL"] = build.row.variant.mkl
    options = {name: "ON" if on else "OFF" for name, on in switches.items()} | {
        "TORCH_BUILD_VERSION": version,
        "EXTENSION_SUFFIX": build.extension_suffix,
        "GLIBCXX_USE_CXX11_ABI": str(int(build.row.variant.cxx11_abi)),
        "BLAS": "MKL" if build.row.variant.mkl else "Eigen",
        "INTEL_MKL_DIR": f"{ROOT}/tools/mkl",
        # sleef would clone TLFloat, and turns bare library names into paths that do not exist.
        "SLEEF_ENABLE_TLFLOAT": "OFF",
        **{f"SLEEF_DISABLE_{name}": "1" for name in ("SSL", "MPFR", "FFTW")},
        "LIBM": f"{_SYSTEM_LIBRARIES}/libm.so",
        "LIBRT": f"{_SYSTEM_LIBRARIES}/librt.so",
    }
    if build.row.variant.mkl:
        # With clang, FindMKL would look only for Intel's OpenMP.
        parts = [f"{ROOT}/tools/mkl/lib/libmkl_{name}.a" for name in _MKL_PARTS]
        options |= {
            "MKL_LIBRARIES": ";".join([*parts, _OPENMP, "pthread", "m", "dl"]),
            "MKL_OPENMP_TYPE": "GNU",
            "MKL_OPENMP_LIBRARY": _OPENMP,
        }
    if build.quick:
        # Each vector kernel would otherwise be compiled three times.
        options |= {
            f"{language}_HAS_{extension}_{attempt}": "0"
            for language in ("C", "CXX")
            for extension in ("AVX2", "AVX512")
            for attempt in (1, 2, 3)
        }
    if build.cuda:
        options |= {
            "TORCH_CUDA_ARCH_LIST": ";".join(build.architectures),
            "USE_SYSTEM_NCCL": "1",
            "USE_STATIC_NCCL": "OFF",
            "USE_STATIC_CUDNN": "OFF",
            "USE_CUPTI_SO": "1",
            **dict.fromkeys(("CUDNN_ROOT", "CUSPARSELT_ROOT", "NCCL_ROOT"), _CUDA),
        }
    return options
