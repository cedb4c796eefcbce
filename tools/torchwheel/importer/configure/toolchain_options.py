"""The CMake variables that point a project at a row's toolchains."""

from torchwheel.common.paths import DOWNLOADS, ROOT
from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.request.toolset import Toolset
from torchwheel.matrix import Variant
from torchwheel.matrix.document import unknown
from torchwheel.recipe import Build

# nvcc's own -O reaches only the host's code.
UNOPTIMISED_DEVICE_CODE = ("-Xcicc=-O0", "-Xptxas=-O0")
BINARY_TOOLS = ("ar", "ranlib", "nm", "objcopy", "strip", "readelf")
_DARWIN = "20.0.0"  # The kernel of macOS 11.
_HIPCC = f"{ROOT}/tools/rocm/hipcc"


def toolchain_options(tools: Toolset, build: Build) -> dict[str, str]:
    def folders(key: str, *kinds: str) -> str:
        return ";".join(
            f"{ROOT}/tools/{kind}/{folder}"
            for kind in kinds
            if kind in tools
            for folder in tools[kind].paths(key)
        )

    program = tools.program
    python = program("python", "python")
    options = {
        "CMAKE_INSTALL_LIBDIR": "lib",
        "CMAKE_PROJECT_TOP_LEVEL_INCLUDES": f"{ROOT}/hook.cmake",
        "CMAKE_C_COMPILER": program("clang", "cc"),
        "CMAKE_ASM_COMPILER": program("clang", "cc"),
        "CMAKE_CXX_COMPILER": program("clang", "cxx"),
        "CMAKE_LINKER": program("clang", "ld"),
        **{f"CMAKE_{name.upper()}": program("clang", name) for name in BINARY_TOOLS},
        "CMAKE_LIBRARY_PATH": folders("library_dirs", "clang", "mkl", "openblas"),
        "CMAKE_INCLUDE_PATH": folders("include_dirs", "mkl", "openblas"),
        "CMAKE_CXX_SCAN_FOR_MODULES": "OFF",
        **dict.fromkeys(("Python_EXECUTABLE", "Python3_EXECUTABLE", "PYTHON_EXECUTABLE"), python),
    }
    options |= {
        f"FETCHCONTENT_SOURCE_DIR_{folder.name.upper()}": f"{ROOT}/source/{DOWNLOADS}/{folder.name}"
        for folder in sorted(build.source.glob(f"{DOWNLOADS}/*"))
    }
    if build.quick:
        options |= {f"CMAKE_{name}_FLAGS_RELEASE": "-O0 -DNDEBUG" for name in ("C", "CXX", "HIP")}
        options["CMAKE_CUDA_FLAGS_RELEASE"] = f"-O0 {' '.join(UNOPTIMISED_DEVICE_CODE)} -DNDEBUG"
    if "xpu" in tools:
        options["CMAKE_PREFIX_PATH"] = f"{ROOT}/tools/xpu"
    return (
        options
        | _machine_options(tools, build)
        | _cuda_options(tools, build)
        | _rocm_options(tools, build)
    )


def required_flags(tools: Toolset, variant: Variant) -> dict[str, list[str]]:
    """What goes ahead of the project's own value of each of these variables."""
    abi = [] if variant.cxx11_abi else ["-D_GLIBCXX_USE_CXX11_ABI=0"]
    flags = {"CMAKE_CXX_FLAGS": abi, "CMAKE_CUDA_FLAGS": abi}
    if "rocm" in tools:
        hipcc = [f"--rocm-path={_HIPCC}", f"-resource-dir={_HIPCC}", f"-B{_HIPCC}/bin"]
        version = tools["rocm"].description["version"]
        hipcc += [f"--hip-path={ROOT}/tools/rocm", f"--hip-version={version}"]
        flags["CMAKE_HIP_FLAGS"] = [*abi, *(f'"{flag}"' for flag in hipcc)]
    return {name: words for name, words in flags.items() if words}


def _machine_options(tools: Toolset, build: Build) -> dict[str, str]:
    """The project is told that it builds on the target, and so asks for no programs of ours."""
    platform = build.row.variant.runs_on
    if not platform.is_foreign:
        return {}
    emulator = tools.program("clang", "no_emulator" if platform.macos else "emulator")
    options = {
        "CMAKE_SYSTEM_NAME": "Darwin" if platform.macos else "Linux",
        "CMAKE_SYSTEM_PROCESSOR": platform.machine,
        "CMAKE_CROSSCOMPILING": "FALSE",
        "CMAKE_CROSSCOMPILING_EMULATOR": emulator,
    }
    if platform.macos:
        options |= {
            "CMAKE_SYSTEM_VERSION": _DARWIN,
            "CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG": "-Wl,-rpath,",  # CMake would ask sw_vers.
            "CMAKE_OSX_DEPLOYMENT_TARGET": f"{platform.macos}.0",
            "CMAKE_FRAMEWORK_PATH": f"{ROOT}/tools/clang/compile/sysroot/System/Library/Frameworks",
            "CMAKE_INSTALL_NAME_TOOL": tools.program("clang", "install-name-tool"),
            "CMAKE_OBJC_COMPILER": tools.program("clang", "cc"),
            "CMAKE_OBJCXX_COMPILER": tools.program("clang", "cxx"),
        }
    return options


def _cuda_options(tools: Toolset, build: Build) -> dict[str, str]:
    if "cuda" not in tools:
        return {}
    known = tools["cuda"].paths("architectures")
    for name in build.row.variant.architectures:
        if name.removesuffix("+PTX") not in known:
            noun = f"CUDA {build.row.variant.cuda} architecture"
            raise TorchwheelError(
                f"{build.spec.matrix_file}: variants.{build.row.variant.name}: "
                f"{unknown(noun, name, known)}, each with or without +PTX"
            )
    host = "cxx_for_nvcc" if tools["cuda"].has_program("host") else "cxx"
    # 8.6 and 9.0+PTX are CMake's 86-real and 90.
    numbers = [name.replace(".", "") for name in build.architectures]
    names = (n.removesuffix("+PTX") if n.endswith("+PTX") else f"{n}-real" for n in numbers)
    return {
        "CMAKE_CUDA_COMPILER": tools.program("cuda", "nvcc"),
        "CMAKE_CUDA_HOST_COMPILER": tools.program("clang", host),
        "CMAKE_CUDA_ARCHITECTURES": ";".join(names),
        "CUDAToolkit_ROOT": f"{ROOT}/tools/cuda",
        "CUDA_TOOLKIT_ROOT_DIR": f"{ROOT}/tools/cuda",
    }


def _rocm_options(tools: Toolset, build: Build) -> dict[str, str]:
    if "rocm" not in tools:
        return {}
    return {
        "CMAKE_HIP_COMPILER": tools.program("clang", "cxx_for_hip"),
        "CMAKE_HIP_PLATFORM": "amd",
        "CMAKE_HIP_ARCHITECTURES": ";".join(build.architectures),
        **dict.fromkeys(
            ("CMAKE_HIP_COMPILER_ROCM_ROOT", "CMAKE_PREFIX_PATH", "ROCM_PATH"), f"{ROOT}/tools/rocm"
        ),
    }
