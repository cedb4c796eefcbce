"""A Python or a CUDA that the rules lack is locked beside the matrix."""

import pytest

from tests.lock.test_command import RUNTIME, lock_names, write_matrix
from torchwheel.host.errors import TorchwheelError
from torchwheel.inputs.lock.matrix_locks import matrix_locks
from torchwheel.inputs.lock.own_toolchains import used_toolchains
from torchwheel.inputs.lock.row import require_current
from torchwheel.matrix import load
from torchwheel.workspace.trimming import lock_what_exists

NCCL, NVSHMEM = "nvidia-nccl-cu12", "nvidia-nvshmem-cu12"
LIBRARIES = "wheels/locks/cuda_libraries.cu126.lock.json"


def matrix_with(workspace, *requirements, variant="cu126", **changes):
    keys = {"architectures": "9.0", "requirements": list(requirements)}
    write_matrix(workspace, variants={variant: keys}, **changes)
    return load(workspace.root / "wheels/matrix.yaml")


def test_another_pin_gives_the_variant_its_own_libraries(workspace, registries):
    registries.wheel(RUNTIME, "12.6.77")
    registries.wheel(NCCL, "2.29.3")
    matrix = matrix_with(workspace, f"{NCCL}==2.29.3")
    with pytest.raises(TorchwheelError, match=r"cuda_libraries\.cu126.*tools:lock"):
        require_current(matrix, matrix.rows[0])
    workspace.lock()
    require_current(matrix, matrix.rows[0])
    assert workspace.versions(LIBRARIES) == {NCCL: "2.29.3", RUNTIME: "12.6.77"}
    (own,) = used_toolchains(matrix, matrix.rows[0])
    assert own.lock == "//toolchains/cuda:cu126.lock.json"

    matrix_with(workspace, f"{RUNTIME}==12.6.77")
    workspace.lock()
    assert not any(name.startswith("cuda") for name in lock_names(workspace))


def test_an_added_wheel_needs_no_new_lock_until_lock_is_run(workspace, registries):
    registries.wheel(RUNTIME, "12.6.77")
    registries.wheel(NVSHMEM, "3.4.5")
    matrix = matrix_with(workspace, f"{NVSHMEM}==3.4.5")
    workspace.lock()
    assert len(used_toolchains(matrix, matrix.rows[0])) == 1
    (workspace.root / LIBRARIES).unlink()
    require_current(matrix, matrix.rows[0])
    assert used_toolchains(matrix, matrix.rows[0]) == []


def test_an_added_wheel_must_be_pinned(workspace, registries):
    registries.wheel(RUNTIME, "12.6.77")
    registries.wheel(NVSHMEM, "3.4.5")
    matrix_with(workspace, NVSHMEM)
    assert f"{NVSHMEM} must be {NVSHMEM}==3.4.5" in workspace.lock(status=1)


def test_a_new_python_and_a_new_cuda_are_asked_for_by_version(workspace):
    matrix = matrix_with(workspace, variant="cu1410_aarch64", pythons=["3.21t"])
    asked = {p.name.removesuffix(".lock.json"): r for p, r in matrix_locks(matrix).items()}
    assert "python 3.21.* *_cp321t" in asked["python.cp321t"].conda.packages
    assert asked["python.cp321t_aarch64"].conda.subdir == "linux-aarch64"
    assert asked["cuda.cu1410"].pypi.requirements[0].endswith("nvcc,profiler]==14.10.*")
    libraries = asked["cuda_libraries.cu1410_aarch64"].pypi
    assert (libraries.runs_on.machine, "cublas" in libraries.requirements[0]) == ("aarch64", True)


def test_a_cuda_too_old_for_our_clang_is_refused(workspace):
    matrix_with(workspace, variant="cu125")
    assert "nvcc 12.5 refuses our clang" in workspace.lock(status=1)


@pytest.mark.parametrize(("version", "compiler"), [("6.3", "compiler"), ("7.1", "compiler7")])
def test_a_new_rocm_is_asked_of_the_user_and_gets_a_clang_that_reads_it(
    workspace, version, compiler
):
    tag = "rocm" + version.replace(".", "")
    write_matrix(workspace, variants={tag: {"architectures": "gfx942"}})
    matrix = load(workspace.root / "wheels/matrix.yaml")
    (own,) = used_toolchains(matrix, matrix.rows[0])
    assert (own.name, own.needs.partition(",")[0]) == (f"rocm_{tag}", f"ROCm {version}")
    assert own.lock == f"//toolchains/rocm:{compiler}.lock.json"


def test_a_python_that_no_variant_takes_is_named(workspace):
    write_matrix(workspace, pythons=["3.11", "3.12"], variants={"cpu": {"pythons": ["3.12"]}})
    assert "Python 3.11 gives no wheel" in workspace.lock()


def test_a_first_matrix_loses_only_rows_that_nobody_asked_for(workspace, registries):
    registries.conda("libstdcxx", "14")
    write_matrix(workspace, pythons=["3.12", "3.21"])
    matrix = load(workspace.root / "wheels/matrix.yaml")
    assert list(lock_what_exists(matrix, ["cp312_cpu"])) == ["cp321_cpu"]
    require_current(matrix, matrix.row("cp312_cpu"))
    with pytest.raises(TorchwheelError, match=r"python\.cp321\.lock\.json: conda cannot"):
        lock_what_exists(matrix, ["cp321_cpu"])
