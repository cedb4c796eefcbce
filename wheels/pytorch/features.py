"""Which of PyTorch's optional features a build can have, and how to get the others."""

import re

from torchwheel.recipe import Build, builds_with_scikit_build

# Back ends that only some sources hold, each with the file that shows it.
SUBMODULES = {
    "USE_FBGEMM": "third_party/fbgemm/CMakeLists.txt",
    "USE_ITT": "third_party/ittapi/CMakeLists.txt",
    "USE_NNPACK": "third_party/NNPACK/CMakeLists.txt",
}
# Back ends that need one of NVIDIA's wheels, each with the header that shows it.
NVIDIA_WHEELS = {
    "USE_CUDNN": ("cudnn", "cudnn.h"),
    "USE_CUDSS": ("cudss", "cudss.h"),
    "USE_CUFILE": ("cufile", "cufile.h"),
    "USE_CUSPARSELT": ("cusparselt", "cusparseLt.h"),
    "USE_NCCL": ("nccl", "nccl.h"),
    "USE_NVSHMEM": ("nvshmem", "nvshmem.h"),
}
# Back ends whose library the user must supply, each with its header and its toolchain.
SUPPLIED = {
    "USE_MAGMA": ("magma_v2.h", "CUDA"),
    "USE_GLOO_WITH_OPENSSL": ("openssl/ssl.h", "clang"),
}
NEED_CUDA = (*NVIDIA_WHEELS, "USE_MAGMA", "USE_FLASH_ATTENTION", "USE_MEM_EFF_ATTENTION")
# Back ends that only some machines have.
_MACHINES = {
    **dict.fromkeys(("USE_FBGEMM", "USE_ITT", "USE_MAGMA"), ("x86_64",)),
    "USE_MKLDNN": ("x86_64", "aarch64"),
    **dict.fromkeys(
        ("USE_NNPACK", "USE_PYTORCH_QNNPACK", "USE_XNNPACK"), ("x86_64", "aarch64", "arm64")
    ),
}
_NOT_WITH_ROCM = dict.fromkeys(
    ("USE_FLASH_ATTENTION", "USE_MEM_EFF_ATTENTION"),
    "on ROCm, CMake would download AOTriton; the recipe cannot supply it",
)
_STEPS_OF_SETUP = {
    "stable-ABI guards": "TORCH_STABLE_ONLY",
    "Inductor's grouped GEMM": "mirror_inductor_external_kernels",
}
_FIRST_RELEASE_WITH_CUFILE = (2, 7)


def has_header(build: Build, header: str, folder: str = "include") -> bool:
    return any((root / folder / header).is_file() for root in build.tool_roots.values())


def text_of(build: Build, path: str) -> str:
    file = build.source / path
    return file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""


def unavailable(build: Build) -> dict[str, str]:
    """The options that must be off, each with the reason and the way to get it."""
    missing = {
        option: f"the source has no {path}; check out that submodule"
        for option, path in SUBMODULES.items()
        if not (build.source / path).is_file()
    }
    for option, (name, header) in NVIDIA_WHEELS.items():
        if not has_header(build, header):
            advice = f"add NVIDIA's {name} wheel to the variant's requirements"
            missing[option] = f"the toolchain has no {header}; {advice}"
    for option, (header, toolchain) in SUPPLIED.items():
        if not has_header(build, header):
            missing[option] = f"no lock has {header}; supply it to the {toolchain} toolchain"
    missing = {name: why for name, why in missing.items() if build.cuda or name not in NEED_CUDA}
    if build.rocm and not has_header(build, "rccl/rccl.h"):
        missing["USE_NCCL"] = "the toolchain has no RCCL; use ROCm 7.2, or supply one that has it"
    return missing | (_NOT_WITH_ROCM if build.rocm else {})


def unused(build: Build, release: tuple[int, ...]) -> set[str]:
    """The options that upstream leaves off on this machine, or that this release lacks."""
    machine = build.row.variant.runs_on.machine
    found = {option for option, machines in _MACHINES.items() if machine not in machines}
    text = text_of(build, "CMakeLists.txt")
    if re.search(r'option\(\s*USE_XNNPACK\s+"[^"]*"\s+OFF\s*\)', text):
        found.add("USE_XNNPACK")
    if "USE_NVSHMEM" not in text:
        found.add("USE_NVSHMEM")
    if release < _FIRST_RELEASE_WITH_CUFILE:
        found.add("USE_CUFILE")
    if not has_header(build, "cudss.h"):
        found.add("USE_CUDSS")  # No official wheel has it, so it is not missed.
    return found


def omissions(build: Build, release: tuple[int, ...]) -> dict[str, str]:
    """What upstream's wheel of this release has, and this one lacks."""
    not_upstream = unused(build, release)
    missing = {name: why for name, why in unavailable(build).items() if name not in not_upstream}
    variant = build.row.variant
    if not (variant.mkl or variant.openblas or variant.runs_on.macos):
        missing["USE_LAPACK"] = "the variant has neither mkl nor openblas, so most of linalg fails"
    if variant.runs_on.machine == "aarch64":
        missing["USE_MKLDNN_ACL"] = "no lock has the Arm Compute Library; the recipe cannot add it"
    if build.cuda and (build.source / "tools/gen_cupti_stubs.py").is_file():
        needed = (("cindex.py", "clang"), ("cupti_activity.h", "nvidia/cu13/include"))
        if not all(has_header(build, *each) for each in needed):
            missing["CUPTI stubs"] = (
                "add libclang and nvidia-cuda-cupti>=13.3 to build_requirements"
            )
    if variant.runs_on.is_foreign and not builds_with_scikit_build(build.source):
        script, advice = text_of(build, "setup.py"), "add it to the finished wheel yourself"
        for name in (name for name, sign in _STEPS_OF_SETUP.items() if sign in script):
            missing[name] = f"setup.py adds this, and cannot run for another machine; {advice}"
    if (build.source / "tools/native_aot").is_dir() and build.cuda:
        missing["native AOT"] = "upstream adds these kernels to a finished wheel; run its script"
    return missing
