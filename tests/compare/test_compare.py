"""On small wheels that answer as torch does. //tests/parity:library compares the real ones."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.demo_wheels import make_wheel
from torchwheel import cli
from torchwheel.host.site.unpack import unpack_wheel
from torchwheel.pytorch.compare.expected import read_expected
from torchwheel.pytorch.compare.symbols import neutral_name

MODULE = """
from types import SimpleNamespace
__config__ = SimpleNamespace(show=lambda: "Built with:\\n  - Build settings: {settings}, \\n")
_C = SimpleNamespace(
    _jit_get_all_schemas=lambda: {operators},
    _dispatch_get_all_op_names=lambda: ["aten::add"],
    _dispatch_dump=lambda name: "name: aten::add\\nschema: x\\nCPU: y\\n{kernel}[alias]: z",
)
"""
LIBRARY = """
#include <list>
#include <string>
std::string name(std::list<std::string>) { return ""; }
template <class T> T data() { return 0; }
"""
USUAL = {"settings": "USE_MKL=ON, CXX_FLAGS= -O2 -g", "operators": ["a()"], "kernel": "Autograd"}


@pytest.fixture
def wheel(tmp_path):
    manifest = Path(os.environ["CLANG_MANIFEST"]).resolve()
    clang = manifest.parent / "root" / json.loads(manifest.read_text())["programs"]["cxx"]

    def library(name, code, abi):
        command = [clang, "-shared", "-fPIC", f"-Wl,-soname,{name}", "-xc++", "-", "-o", name]
        command.append(f"-D_GLIBCXX_USE_CXX11_ABI={abi}")
        subprocess.run(command, input=code, text=True, cwd=tmp_path, check=True)
        return (tmp_path / name).read_bytes()

    def make(version, code="", user="", abi=1, files=None, **answers):
        members = {
            "torch/__init__.py": MODULE.format(**USUAL | answers),
            "torch/lib/libcore.so": library("libcore.so", LIBRARY + code, abi),
            "torch/lib/libuser.so": library("libuser.so", user, abi),
        }
        return make_wheel(tmp_path, members | (files or {}), f"torch-{version}")

    return make


def installed(wheel):
    folder = wheel.with_suffix(".venv")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    unpack_wheel(wheel, folder / "lib/python3.12/site-packages")
    return folder


@pytest.fixture
def compare(capsys):
    def run(*arguments, status):
        found = cli.main(["compare", *map(str, arguments)])
        printed = "".join(capsys.readouterr())
        assert found == status, printed
        return printed

    return run


def listed(printed):
    return [line.removeprefix("  only in ") for line in printed.splitlines() if "  only" in line]


def test_version_python_abi_and_inline_code_are_no_difference(wheel, compare, monkeypatch):
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    first = wheel("1", files={"torch/_C.cpython-310-x86_64-linux-gnu.so": ""})
    second = wheel(
        "2+cpu",
        code="template int data<int>();",
        abi=0,
        files={"torch/_C.cpython-312-x86_64-linux-gnu.so": ""},
        settings="USE_MKL=1, CXX_FLAGS=-g -O2",
    )
    assert "symbols: 1 in both, 0 only" in compare(first, installed(second), status=0)


def test_each_kind_of_difference_is_listed(wheel, compare):
    first = wheel("1", code="void extra() {}", files={"torch/a.h": ""})
    second = wheel(
        "2",
        code="template float data<float>();",
        user="template <class T> T data(); static auto x = data<float>();",
        settings="USE_MKL=OFF, CXX_FLAGS=-O2",
        operators=["a()", "b(int[]? x)"],
        kernel="Meta",
    )
    assert listed(compare(installed(first), installed(second), status=1)) == [
        "ours: torch/a.h",
        "ours: CXX_FLAGS=-g",
        "ours: USE_MKL=ON",
        "theirs: USE_MKL=OFF",
        "theirs: b(int[]? x)",
        "ours: aten::add for Autograd",
        "theirs: aten::add for Meta",
        "ours: libcore.so: extra()",
        "theirs: libcore.so: float data<float>()",
    ]


def test_a_reason_covers_only_its_side_kind_and_names(wheel, compare, tmp_path):
    first = installed(wheel("1", operators=["ours(int[]? x)"]))
    second = installed(wheel("2", operators=["b(int[]? x)", "b(intx x)"], files={"b(int[]? ": ""}))
    text = "format: 1\r\ndifferences:\r\n- {reason: Why, theirs: {operators: ['*(int[]? *']}}\r\n"
    (tmp_path / "known.yaml").write_text(text, encoding="utf-8-sig")
    printed = compare(first, second, "--expect", tmp_path / "known.yaml", status=1)
    assert "  1 expected: Why" in printed
    assert listed(printed) == ["theirs: b(int[]? ", "ours: ours(int[]? x)", "theirs: b(intx x)"]


@pytest.mark.parametrize(("setting", "status"), [("USE_MKL=ON", 0), ("USE_MKL=OFF", 1)])
def test_a_reason_can_depend_on_our_configuration(wheel, compare, tmp_path, setting, status):
    both = installed(wheel("1")), installed(wheel("2", operators=["a()", "b()"]))
    reason = {"reason": "Why", "if_ours_has": setting, "theirs": {"operators": ["b()"]}}
    (tmp_path / "known.yaml").write_text(json.dumps({"format": 1, "differences": [reason]}))
    printed = compare(*both, "--expect", tmp_path / "known.yaml", status=status)
    assert listed(printed) == ["theirs: b()"] * status


@pytest.mark.parametrize(("pattern", "is_wide"), [("*()", True), ("b*", False)])
def test_a_pattern_that_would_hide_a_loss_is_named(wheel, compare, tmp_path, pattern, is_wide):
    both = installed(wheel("1")), installed(wheel("2", operators=["a()", "b()"]))
    reason = {"reason": "Why", "theirs": {"operators": [pattern]}}
    (tmp_path / "known.yaml").write_text(json.dumps({"format": 1, "differences": [reason]}))
    printed = compare(*both, "--expect", tmp_path / "known.yaml", status=0)
    warning = "  too wide: Why\n    would excuse the loss of 1 that both have, such as a()\n"
    assert (warning in printed) == is_wide


def test_a_long_list_is_cut_unless_all_is_asked_for(wheel, compare):
    both = installed(wheel("1")), installed(wheel("2", operators=list(map(str, range(25)))))
    assert listed(compare(*both, status=1))[-1] == "theirs: 5 more, which --all lists"
    assert len(listed(compare(*both, "--all", status=1))) == 26


def test_bad_input_is_an_error_with_its_fix(compare, tmp_path):
    empty = installed(make_wheel(tmp_path))
    assert "neither a wheel nor a virtual environment" in compare(empty, tmp_path, status=1)
    assert "No module named 'torch'" in compare(empty, empty, status=1)
    other = make_wheel(tmp_path, tag="cp399-cp399-linux_x86_64")
    assert "needs python3.99, which is not on PATH" in compare(other, other, status=1)
    renamed = other.rename(tmp_path / "mine.whl")
    assert "Keep the name" in compare(renamed, renamed, status=1)
    known = tmp_path / "known.yaml"
    known.write_text("format: 1\ndifferences:\n- {reason: a, ours: {symbol: [b]}}\n")
    assert "known.yaml:3" in compare(empty, empty, "--expect", known, status=1)


@pytest.mark.parametrize("symbol", ["_Z", "_Znonsense", "i", "plain"])
def test_a_name_that_is_not_mangled_stays(symbol):
    assert neutral_name(symbol) == symbol


def test_the_hashes_in_a_stub_of_nvcc_are_no_difference():
    stub = "_Z82__device_stub__ZN2at4cuda40_GLOBAL__N__{}_8_Sleep_cu_{}11{}_kernelEll".format
    ours = neutral_name(stub("5b50e119", "a21bd78f", "spin"))
    assert ours == neutral_name(stub("758183f4", "088d913f", "spin"))
    assert ours != neutral_name(stub("5b50e119", "a21bd78f", "wait"))


def test_the_linkers_own_symbols_are_no_difference(wheel, compare):
    second = wheel("2", code='extern "C" { char _end, _edata, __bss_start; }')
    compare(installed(wheel("1")), installed(second), status=0)


CORE = {
    "files": ["torch/nn/functional.py", "torch/include/ATen/cuda/ATenCUDAGeneral.h"],
    "bindings": ["_CUDAGraph", "_cuda_releasePool"],
    "configuration": ["USE_MKLDNN=ON"],
    "operators": ["aten::add.Tensor(Tensor self, Tensor other, *, Scalar alpha=1) -> Tensor"],
    "kernels": ["aten::add.Tensor for CPU", "aten::mm for AutocastCUDA", "c10d::send for CUDA"],
    "symbols": [
        "libtorch_cpu.so: libkineto::CuptiActivityProfiler::resetTraceData()",
        "libtorch_cpu.so: at::_ops::relu::call(at::Tensor const&)",
        "libtorch_cpu.so: onnx_torch::ModelProto::ByteSizeLong() const",
        "libtorch_cpu.so: onnx_torch::ModelProto::ModelProto(onnx_torch::ModelProto const&)",
        "libtorch_cpu.so: torch::cuda::is_available()",
        "libtorch_cpu.so: uv_listen",
    ],
}
CUDA = {
    "files": ["torch/lib/libtorch_cuda.so"],
    "requirements": ["nvidia-nccl-cu12==2.21.5"],
    "kernels": ["aten::add.Tensor for CUDA"],
    "symbols": [
        "libtorch_cuda.so: fmha_cutlassB_f32_aligned_64x64_k32_dropout_sm80(Params)",
        "libtorch_cuda_linalg.so: at::cuda::getCurrentCUDASolverDnHandle()",
        "libtorch_cuda_linalg.so: void at::cuda::solver::getrf<float>(int)",
    ],
}


@pytest.mark.parametrize(
    ("settings", "needed"), [(["USE_CUDA=OFF"], CORE), (["USE_CUDA=ON", "CUDA_VERSION=12.6"], CUDA)]
)
def test_no_known_difference_of_pytorch_excuses_a_real_loss(settings, needed):
    known = read_expected(Path("wheels/pytorch/differences.yaml"))
    held = [each for each in known if each.setting in (None, *settings)]
    pairs = [(kind, name) for kind, names in needed.items() for name in names]
    assert [pair for pair in pairs if any(each.covers("theirs", *pair) for each in held)] == []
