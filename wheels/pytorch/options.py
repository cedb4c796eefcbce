"""PyTorch's CMake options for each profile and variant."""

from torchwheel.recipe import ROOT, Build, TorchwheelError

from . import features
from .features import has_header

_CUDA = f"{ROOT}/tools/cuda"
_SYSTEM_LIBRARIES = f"{ROOT}/tools/clang/link/target"
_OPENMP = f"{ROOT}/tools/clang/bundle/libomp.so"
_FRAMEWORKS = "compile/sysroot/System/Library/Frameworks"
_ACCELERATE = "Accelerate.framework/Headers/Accelerate.h"
_XPU_OPERATORS = "third_party/torch-xpu-ops/CMakeLists.txt"
_FIRST_CUDA_THAT_COMPRESSES_FOR_SIZE = 13  # Drivers before its own cannot unpack the result.
_MKL_PARTS = ("intel_lp64", "gnu_thread", "core")

_ALWAYS_ON = ("BUILD_PYTHON", "BUILD_FUNCTORCH", "USE_NUMPY", "USE_OPENMP")
_ALWAYS_OFF = ("BUILD_TEST", "INSTALL_TEST", "USE_CCACHE", "USE_MPI", "USE_NUMA")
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
_APPLE_BACK_ENDS = ("USE_COREML_DELEGATE", "USE_MPS", "USE_PYTORCH_METAL_EXPORT")

# A failed probe often leaves the option on, and switches one of these off.
EVIDENCE = {
    "USE_CUDA": ("CUDA_FOUND",),
    "USE_CUDNN": ("CAFFE2_USE_CUDNN",),
    "USE_CUFILE": ("CAFFE2_USE_CUFILE",),
    "USE_CUSPARSELT": ("CAFFE2_USE_CUSPARSELT",),
    "USE_MKLDNN": ("MKLDNN_FOUND",),
    "USE_NVSHMEM": ("NVSHMEM_HOST_LIB", "NVSHMEM_DEVICE_LIB", "NVSHMEM_INCLUDE_DIR"),
    "USE_OPENMP": ("OpenMP_CXX_FOUND",),
    "USE_ROCM": ("PYTORCH_FOUND_HIP",),
    "USE_STATIC_MKL": ("CAFFE2_USE_MKL", "USE_LAPACK"),
}


def require_parts(build: Build) -> None:
    variant, lack = build.row.variant, ""
    if build.rocm and not has_header(build, "miopen/miopen.h"):
        lack = "ROCm's maths libraries. Set `rocm_maths: true`, or supply a ROCm that has them"
    elif variant.runs_on.macos and not has_header(build, _ACCELERATE, _FRAMEWORKS):
        lack = "Apple's SDK. Pass --repo_env=TORCHWHEEL_CLANG_MACOS_ARM64=/path/to/MacOSX.sdk"
    elif variant.xpu and not (build.source / _XPU_OPERATORS).is_file():
        lack = f"{_XPU_OPERATORS}. Add Intel's torch-xpu-ops there, at third_party/xpu.txt's commit"
    if lack:
        raise TorchwheelError(f"{build.row.name}: PyTorch needs {lack}.")


def _apple_options(frameworks: str) -> dict[str, str]:
    """CMake would look for these in a Mac's own folders, or not at all."""
    vectors = "Accelerate.framework/Frameworks/vecLib.framework"
    return {
        "BLAS": "vecLib",
        "vecLib_INCLUDE_DIR": f"{frameworks}/{vectors}/Headers",
        "_MPS_fwrk_path_": f"{frameworks}/MetalPerformanceShadersGraph.framework",
        # Accelerate's sdot_ returns a double. The official wheel's ATen/Config.h has both of these.
        "BLAS_F2C": "1",
        "BLAS_USE_CBLAS_DOT": "1",
    }


def cmake_environment(build: Build) -> dict[str, str]:
    if build.cuda:
        variables = {"NVSHMEM_HOME": _CUDA} if has_header(build, "nvshmem.h") else {}
        if not build.quick:
            # Later releases build their Blackwell kernels, MSLK, only if the environment says so.
            variables["TORCH_CUDA_ARCH_LIST"] = ";".join(build.architectures)
        return variables
    if not build.rocm:
        return {}
    homes = dict.fromkeys(("ROCM_PATH", "ROCM_SOURCE_DIR"), f"{ROOT}/tools/rocm")
    return homes | {"PYTORCH_ROCM_ARCH": ";".join(build.architectures)}


def cmake_options(build: Build, version: str, source_release: tuple[int, ...]) -> dict[str, str]:
    variant = build.row.variant
    release = not build.quick
    missing = {*features.unavailable(build), *features.unused(build, source_release)}
    switches = dict.fromkeys(_ALWAYS_ON, True) | dict.fromkeys(_ALWAYS_OFF, False)
    switches |= dict.fromkeys(_BACK_ENDS, release)
    switches |= dict.fromkeys((*features.SUBMODULES, *features.SUPPLIED), release)
    switches |= dict.fromkeys(features.NEED_CUDA, release and build.cuda)
    switches["USE_NCCL"] = release and (build.cuda or build.rocm)  # On ROCm, it means RCCL.
    switches |= {"USE_CUDA": build.cuda, "USE_ROCM": build.rocm, "USE_STATIC_MKL": variant.mkl}
    switches["USE_XPU"] = variant.xpu
    switches |= dict.fromkeys(_APPLE_BACK_ENDS, release) if variant.runs_on.macos else {}
    switches |= dict.fromkeys(sorted(missing), False)
    options = {name: "ON" if on else "OFF" for name, on in switches.items()} | {
        "TORCH_BUILD_VERSION": version,
        "EXTENSION_SUFFIX": build.extension_suffix,
        "GLIBCXX_USE_CXX11_ABI": str(int(variant.cxx11_abi)),
        "BLAS": "MKL" if variant.mkl else "OpenBLAS" if variant.openblas else "Eigen",
        "INTEL_MKL_DIR": f"{ROOT}/tools/mkl",
        # sleef would clone TLFloat, and turns bare library names into paths that do not exist.
        "SLEEF_ENABLE_TLFLOAT": "OFF",
        **{f"SLEEF_DISABLE_{name}": "1" for name in ("SSL", "MPFR", "FFTW")},
    }
    if variant.runs_on.macos:
        options |= _apple_options(f"{ROOT}/tools/clang/{_FRAMEWORKS}")
    else:
        options |= {
            "LIBM": f"{_SYSTEM_LIBRARIES}/libm.so",
            "LIBRT": f"{_SYSTEM_LIBRARIES}/librt.so",
        }
    if variant.openblas or variant.runs_on.macos:
        options["USE_LAPACK"] = "ON"
    if variant.runs_on.machine == "aarch64":
        options["ASIMD_FOUND"] = "TRUE"  # CMake would ask the build machine's /proc/cpuinfo.
        options["USE_PRIORITIZED_TEXT_FOR_LD"] = "OFF"  # It edits GNU ld's script; lld has none.
    if switches["USE_NNPACK"]:
        # NNPACK would download six for PeachPy, whose commands set their own PYTHONPATH.
        options["PYTHON_SIX_SOURCE_DIR"] = f"{ROOT}/tools/site"
    if variant.mkl:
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
        options |= {"CXX_HAS_SVE256": "0", "SLEEF_DISABLE_SVE": "1"}
    if build.rocm:
        options["LIBKINETO_NOROCTRACER"] = str(int(not has_header(build, "roctracer/roctracer.h")))
    if build.cuda:
        options |= {
            "TORCH_CUDA_ARCH_LIST": ";".join(build.architectures),
            "USE_SYSTEM_NCCL": "1",
            "USE_STATIC_NCCL": "OFF",
            "USE_STATIC_CUDNN": "OFF",
            "USE_CUPTI_SO": "1",
            **dict.fromkeys(("CUDNN_ROOT", "CUDSS_ROOT", "CUSPARSELT_ROOT", "NCCL_ROOT"), _CUDA),
        }
        if int(str(variant.cuda).partition(".")[0]) >= _FIRST_CUDA_THAT_COMPRESSES_FOR_SIZE:
            options["TORCH_NVCC_FLAGS"] = "-compress-mode=size"
    return options
