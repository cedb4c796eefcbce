"""The toolchains that the rules lack, which a matrix therefore locks for itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from torchwheel.common.reads import is_present
from torchwheel.host.rules import rules_folder
from torchwheel.inputs.lock import cuda_pins, cuda_requests
from torchwheel.inputs.lock.request import CondaRequest, PypiRequest, Request
from torchwheel.matrix.model import Matrix, Row, Variant
from torchwheel.matrix.platforms import BUILD_MACHINE, DEFAULT, MACOS_DEFAULT, MACOS_TARGET

_CONDA_SUBDIRS = {"aarch64": "linux-aarch64", MACOS_TARGET: "osx-arm64"}
# A wheel takes these from the system, or from the compiler's toolchain.
_RUNTIMES = ("_*_mutex", "libgcc*", "libgomp", "libstdcxx*", "llvm-openmp")
_FIRST_ROCM_FOR_A_LATER_CLANG = 7


@dataclass(frozen=True)
class OwnToolchain:
    """A lock is a label in the rules, or a stem in the matrix's `locks` folder."""

    kind: str
    tag: str
    machine: str
    lock: str
    target_locks: tuple[str, ...] = ()
    needs: str = ""
    requests: Mapping[str, Request] = field(default_factory=dict)
    variant: str = ""  # If it serves only one.

    @property
    def name(self) -> str:
        machine = "" if self.machine == BUILD_MACHINE else self.machine
        return "_".join(filter(None, (self.kind, self.variant or self.tag, machine)))


def lock_path(matrix: Matrix, stem: str) -> Path:
    return matrix.path.parent / "locks" / f"{stem}.lock.json"


def wanted_toolchains(matrix: Matrix, row: Row) -> list[OwnToolchain]:
    """All that `lock` writes for a row."""
    found = [_python(row, _machine(row.variant)), _cuda(matrix, row.variant), _rocm(row.variant)]
    return [toolchain for toolchain in (*found, _libraries(matrix)) if toolchain]


def used_toolchains(matrix: Matrix, row: Row) -> list[OwnToolchain]:
    """Locks of release 0.1 have none for a variant that only adds a wheel to the rules' CUDA."""
    return [
        toolchain
        for toolchain in wanted_toolchains(matrix, row)
        if toolchain.kind != "cuda"
        or is_present(lock_path(matrix, toolchain.target_locks[0]))
        or not cuda_pins.rules_agree(row.variant)
    ]


def linked_lock(matrix: Matrix, variant: Variant, toolchains: Iterable[OwnToolchain]) -> Path:
    """The lock of the GPU's libraries, for a variant with these toolchains."""
    own = (lock_path(matrix, each.target_locks[0]) for each in toolchains if each.kind == "cuda")
    return next(own, cuda_pins.cuda_lock_path(variant))


def generator_python(row: Row) -> OwnToolchain | None:
    """The row's Python for the machine that builds."""
    return _python(row, BUILD_MACHINE)


def _machine(variant: Variant) -> str:
    return MACOS_TARGET if variant.runs_on.macos else variant.runs_on.machine


def _is_in_rules(kind: str, stem: str) -> bool:
    return is_present(rules_folder() / f"toolchains/{kind}/{stem}.lock.json")


def _python(row: Row, machine: str) -> OwnToolchain | None:
    if _is_in_rules("python", row.python_tag):
        return None
    stem = f"python.{row.python_tag}"
    spec = f"python {row.python.removesuffix('t')}.* *_{row.python_tag}"
    native = CondaRequest(("libstdcxx", spec), omit=("ld_impl_linux-64", "tk"))
    requests = {stem: Request(native, _numpy(row, DEFAULT))}
    if subdir := _CONDA_SUBDIRS.get(machine):
        is_mac = machine == MACOS_TARGET  # Only its headers are used.
        conda = CondaRequest((spec,), not is_mac, (f"ld_impl_{subdir}", "tk"), subdir)
        tag = MACOS_DEFAULT if is_mac else DEFAULT.replace(BUILD_MACHINE, machine)
        requests[f"{stem}_{machine}"] = Request(conda, _numpy(row, tag))
    return OwnToolchain("python", row.python_tag, machine, stem, (*requests,)[1:], "", requests)


def _numpy(row: Row, platform: str) -> PypiRequest:
    """What is built against any NumPy 2 also runs with every earlier one that the Python has."""
    return PypiRequest(row.python, ("numpy>=2",), platform=platform)


def _cuda(matrix: Matrix, variant: Variant) -> OwnToolchain | None:
    if not variant.cuda or cuda_pins.rules_serve(variant):
        return None
    cuda_pins.refuse_loose_pins(matrix, variant)
    tag, libraries = variant.cuda_tag, f"cuda_libraries.{variant.name}"
    requests = {libraries: cuda_requests.libraries(matrix, variant)}
    if _is_in_rules("cuda", tag):
        compiler = f"//toolchains/cuda:{tag}.lock.json"
    else:
        compiler = f"cuda.{tag}"
        requests[compiler] = cuda_requests.compiler(matrix, variant)
    machine = variant.runs_on.machine
    return OwnToolchain("cuda", tag, machine, compiler, (libraries,), "", requests, variant.family)


def _libraries(matrix: Matrix) -> OwnToolchain | None:
    if not matrix.libraries:
        return None
    stem = matrix.own("libraries")
    requests = {stem: Request(CondaRequest(tuple(sorted(matrix.libraries)), omit=_RUNTIMES))}
    return OwnToolchain("libraries", "", BUILD_MACHINE, stem, (), "", requests, matrix.extension)


def _rocm(variant: Variant) -> OwnToolchain | None:
    if not variant.rocm or _is_in_rules("rocm", variant.rocm_tag):
        return None
    needs = f"ROCm {variant.rocm}, such as /opt/rocm-{variant.rocm}.0"
    is_later = int(variant.rocm.partition(".")[0]) >= _FIRST_ROCM_FOR_A_LATER_CLANG
    compiler = f"//toolchains/rocm:{'compiler7' if is_later else 'compiler'}.lock.json"
    return OwnToolchain("rocm", variant.rocm_tag, BUILD_MACHINE, compiler, needs=needs)
