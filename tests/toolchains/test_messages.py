"""What a build says when a compiler repeats itself, or when the kernel kills it or its child."""

import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "rules/private/run_compiler.sh"


@pytest.mark.parametrize(
    ("program", "linker", "status", "is_explained"),
    [
        ("clang", "exit 0", 0, False),
        ("clang", "exit 3", 3, False),
        ("clang", "kill -9 $$", 1, True),
        ("linker", "kill -9 $$", 137, True),
    ],
)
def test_only_a_kill_is_explained(stage, tmp_path, program, linker, status, is_explained):
    (tmp_path / "a b.c").write_text("#warning shown\n")
    (tmp_path / "linker").write_text(f"#!/bin/sh\n{linker}\n")
    (tmp_path / "linker").chmod(0o755)
    path = {"clang": stage("clang", "compile", "link")["cc"], "linker": "./linker"}[program]
    command = ["/bin/sh", SCRIPT, path, "a b.c", f"--ld-path={tmp_path}/linker"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == status
    assert ("--local_resources=memory=" in result.stderr) == is_explained
    assert ("warning: shown" in result.stderr) == (program == "clang")


REPEATING = """
template <int N, class T> bool less(T a, unsigned b) { return a < b; }
int all() { int other; return less<1>(1, 2) + less<2>(1, 2) + less<3>(1, 2) + less<4>(1, 2); }
"""


def said_by(*command):
    return subprocess.run(["/bin/sh", SCRIPT, *command], capture_output=True, text=True).stderr


@pytest.fixture(params=["clang", "gcc"])
def command(request, stage):
    """The warnings are in a header that another includes."""
    Path("a.cpp").write_text('#include "outer.h"\n')
    Path("outer.h").write_text('#include "inner.h"\n')
    Path("inner.h").write_text(REPEATING)
    compiler = stage(request.param, "compile" if request.param == "clang" else "run")["cxx"]
    return [compiler, "-c", "-Wall", "-Wsign-compare", "a.cpp"]


@pytest.mark.parametrize("colours", ["always", "never"])
def test_a_compile_that_succeeds_gives_each_warning_one_line(command, colours):
    said = said_by(*command, f"-fdiagnostics-color={colours}")

    *warnings, last = said.splitlines()
    assert len(warnings) == 2, said
    assert "warning: comparison of integer" in said
    assert "warning: unused variable" in said
    assert "\x1b" not in said
    assert last.endswith("left out: 3.")


def test_a_warning_from_deep_in_macros_takes_one_line(command):
    macros = "".join(f"#define M{depth + 1} M{depth}\n" for depth in range(12))
    Path("inner.h").write_text(f"#define M0 int unused;\n{macros}void deep() {{ M12 }}\n")

    (line,) = said_by(*command).splitlines()
    assert "warning: unused variable" in line


def test_a_compile_that_fails_shows_all_that_was_said(command):
    Path("inner.h").write_text(f"{REPEATING}int failed = nowhere;")
    command.append("-fdiagnostics-color=always")

    assert said_by(*command) == subprocess.run(command, capture_output=True, text=True).stderr


def test_each_of_nvccs_own_warnings_takes_one_line(stage):
    clang, cuda = stage("clang", "compile"), stage("cuda_cu126", "compile", "nvcc", "run")
    Path("kernel.cu").write_text("__global__ void idle() { int unused; }\n")

    said = said_by(cuda["nvcc"], "-ccbin", clang["cxx"], "-arch=sm_86", "-c", "kernel.cu")

    assert said.splitlines() == [
        'kernel.cu(1): warning #177-D: variable "unused" was declared but never referenced'
    ]


def test_ptxas_advises_once_and_other_text_stays_as_it_is():
    advice = "info    : Advisory: use '.sp::ordered_metadata' [*] \\n $HOME"
    lines = [f"ptxas k.ptx, line {number}; {advice}" for number in range(3000)]
    others = ["ptxas warning : another", "", "  <> indented", "plain", "plain"]
    text = "\n".join([*lines, *others])
    result = subprocess.run(["/bin/sh", SCRIPT, "cat"], input=text, capture_output=True, text=True)
    *shown, last = result.stderr.splitlines()
    assert shown == [lines[0], *others]
    assert "2999" in last
