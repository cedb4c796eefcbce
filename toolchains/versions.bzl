"""The toolchains that the rules lock. A matrix locks any other version for itself."""

PYTHON_TAGS = ["cp39", "cp310", "cp311", "cp312", "cp313", "cp313t"]

CUDA_TAGS = ["cu118", "cu121", "cu124", "cu126", "cu128", "cu130"]

ROCM_TAGS = ["rocm61", "rocm62", "rocm64", "rocm64_maths", "rocm72", "rocm72_maths"]

BUILD_MACHINE = "x86_64"

MACOS = "macos_arm64"

# The one whose clang toolchain compiles with GCC.
WITH_GCC = "x86_64_gcc"

# A machine, with its glibc if that is older than usual. A Mac counts as a machine of its own.
TARGETS = [BUILD_MACHINE, "x86_64_glibc217", "aarch64", "aarch64_glibc217", "loongarch64", MACOS, WITH_GCC]

def machine_of(target):
    """Gives a target's processor."""
    return target.partition("_glibc")[0].removesuffix("_gcc")

MACHINES = [target for target in TARGETS if target == machine_of(target)]

# The Pythons that a registry has for another machine. Any other builds wheels, and cannot test them.
_FOREIGN_PYTHONS = {"aarch64": ["cp39", "cp310", "cp311", "cp312", "cp313"], "loongarch64": ["cp313"], MACOS: PYTHON_TAGS}

def _toolchain(kind, lock, tag = "", target = BUILD_MACHINE, target_locks = [], needs = ""):
    return struct(
        kind = kind,
        lock = lock,
        name = "_".join([part for part in (kind, tag, target) if part not in ("", BUILD_MACHINE)]),
        needs = needs,
        tag = tag,
        target = target,
        target_locks = target_locks,
    )

def _python(tag, machine):
    is_locked = tag in _FOREIGN_PYTHONS.get(machine, [])
    return _toolchain("python", tag, tag, machine, ["{}_{}".format(tag, machine)] if is_locked else [])

# Each is the repository `torchwheel_<name>`. Its locks are `toolchains/<kind>/[<lock>.]lock.json`.
TOOLCHAINS = (
    [_toolchain(kind, "") for kind in ["clang", "cmake", "gcc", "mkl", "xpu"]] +
    [_toolchain("clang", "", target = target, target_locks = [target] + (["macos_system"] if target == MACOS else [])) for target in TARGETS[1:]] +
    [_python(tag, machine) for tag in PYTHON_TAGS for machine in MACHINES] +
    [_toolchain("cuda", tag, tag) for tag in CUDA_TAGS] +
    [
        _toolchain("cuda", "cu124", "cu124", "aarch64", ["cu124_aarch64"]),
        _toolchain("openblas", "aarch64", target = "aarch64"),
        _toolchain("rocm", "compiler", "rocm61", needs = "ROCm 6.1, such as /opt/rocm-6.1.2"),
        _toolchain("rocm", "compiler", "rocm62", needs = "ROCm 6.2, such as /opt/rocm-6.2.4"),
        _toolchain("rocm", "compiler", "rocm64", target_locks = ["rocm64"]),
        _toolchain("rocm", "compiler", "rocm64_maths", target_locks = ["rocm64", "rocm64_maths"]),
        _toolchain("rocm", "compiler7", "rocm72", target_locks = ["rocm72"], needs = "ROCm 7.2"),
        _toolchain("rocm", "compiler7", "rocm72_maths", target_locks = ["rocm72", "rocm72_maths"], needs = "ROCm 7.2"),
    ]
)

def repository_of(kind, tag = "", target = BUILD_MACHINE):
    """Gives the name of the repository that serves a target. Only clang's depends on its glibc."""
    return "torchwheel_" + _toolchain(kind, "", tag, target if kind == "clang" else machine_of(target)).name

def platform_name(python, accelerator, target):
    """Gives the name of a row's platform in `//toolchains`."""
    return "_".join([python, accelerator] + ([] if target == BUILD_MACHINE else [target]))
