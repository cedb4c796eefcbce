"""Runs PyTorch's own tests on our wheel, and those that do not pass there on the official one."""

import json
import shutil
from collections import Counter
from fnmatch import fnmatchcase

import pytest

from tests.parity.wheels import given, python

# The share of each file's tests that runs.
SHARES = {
    "test_torch": 1,
    "test_autograd": 1,
    "test_nn": 1,
    "test_linalg": 1,
    "test_optim": 1,
    "test_serialization": 1,
    "test_ops": 0.05,
}
# Tests of the back ends that docs/concepts/wheels.md lists as absent.
ABSENT = {
    "CUDA": ["test_linalg.py::*::test_eigh_svd_illcondition_matrix_input_*"],  # Asks its version.
    "FBGEMM": ["test_nn.py::TestNN::test_fb_fc_packed"],
    "ITT": ["test_autograd.py::*::test_profiler_emit_itt_cpu"],
}
# These fail on the official wheel too. docs/benchmarks.md has the causes.
FAILING = [
    "test_nn.py::TestNN::test_batchnorm_nhwc_cpu",
    "test_ops.py::TestMathBitsCPU::test_neg_view_fft_irfft2_cpu_float64",
    "test_serialization.py::TestSerialization::test_weights_only_safe_globals_build*",
    "test_serialization.py::TestSerialization::test_weights_only_safe_globals_newobj",
]


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A copy, since the tests write beside themselves."""
    return shutil.copytree(
        given("SOURCE").with_name("source") / "test", tmp_path_factory.mktemp("suite") / "test"
    )


def outcomes(wheel, folder, name, scratch, leave_out=()):
    request, answer = scratch / "request.json", scratch / "answer.json"
    answer.unlink(missing_ok=True)
    request.write_text(
        json.dumps({"share": SHARES[name], "leave_out": list(leave_out), "answer": str(answer)})
    )
    # xdist also goes on after a test that crashes its process.
    command = ["-m", "pytest", "-p", "suite_plugin", "-n", "auto", "--max-worker-restart=20"]
    command += ["--noconftest", "-c", "/dev/null", "--rootdir=.", "-p", "no:cacheprovider"]
    command += ["-p", "no:warnings", "--assert=plain", "--tb=native", "-q", f"{name}.py"]
    printed = python(wheel, *command, cwd=folder, check=False, SUITE_REQUEST=request)
    assert answer.exists(), printed
    return json.loads(answer.read_text()), printed


def besides(tests, patterns):
    return [test for test in tests if not any(fnmatchcase(test, p) for p in patterns)]


@pytest.mark.parametrize("name", SHARES)
def test_what_passes_on_the_official_wheel_passes_on_ours(
    name, ours, official, folder, tmp_path, capsys
):
    found, printed = outcomes(ours, folder, name, tmp_path)
    passed = [test for test, outcome in found.items() if outcome == "passed"]
    assert passed, printed
    theirs, _ = outcomes(official, folder, name, tmp_path, leave_out=passed)
    # A large test skips itself while another holds the memory, so it runs again with less company.
    again = {test for test in found if (found[test], theirs.get(test)) == ("skipped", "passed")}
    if again:
        found |= outcomes(ours, folder, name, tmp_path, leave_out=found.keys() - again)[0]
    lost = {
        test: found.get(test, "not collected")
        for test, outcome in theirs.items()
        if outcome == "passed" and found.get(test) != "passed"
    }
    with capsys.disabled():
        print(f"\n{name}: {dict(Counter(found.values()))}; only on the official wheel: {lost}")
    has_cuda = "+cu" in given("WHEEL").name
    absent = [
        p for kind, tests in ABSENT.items() for p in tests if not (has_cuda and kind == "CUDA")
    ]
    assert besides(lost, absent) == [], printed
    failed = [test for test, outcome in found.items() if outcome == "failed"]
    assert besides(failed, absent + FAILING) == [], printed
