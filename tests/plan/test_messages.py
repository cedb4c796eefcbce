"""What a build says when a compiler repeats itself, or when the kernel kills it or its child."""

import subprocess
from pathlib import Path

import pytest

from tests.cmake_project import toolchain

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
def test_only_a_kill_is_explained(tmp_path, program, linker, status, is_explained):
    (tmp_path / "a b.c").write_text("#warning shown\n")
    (tmp_path / "linker").write_text(f"#!/bin/sh\n{linker}\n")
    (tmp_path / "linker").chmod(0o755)
    (tmp_path / "clang").symlink_to(toolchain("clang") / "root")
    path = {"clang": "clang/compile/bin/clang", "linker": "./linker"}[program]
    command = ["/bin/sh", SCRIPT, path, "a b.c", f"--ld-path={tmp_path}/linker"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == status
    assert ("--local_resources=memory=" in result.stderr) == is_explained
    assert ("warning: shown" in result.stderr) == (program == "clang")


REPEATING = """
template <int N, class T> bool less(T a, unsigned b) { return a < b; }
int all() { int other; return less<1>(1, 2) + less<2>(1, 2) + less<3>(1, 2) + less<4>(1, 2); }
"""


@pytest.mark.parametrize(("ending", "times"), [("", 1), ("int failed = nowhere;", 4)])
def test_only_a_compile_that_succeeds_gives_each_warning_one_line(tmp_path, ending, times):
    (tmp_path / "a.cpp").write_text(REPEATING + ending)
    clang = toolchain("clang") / "root/compile/bin/clang++"
    command = ["/bin/sh", SCRIPT, clang, "-c", "-Wall", "-Wsign-compare", "a.cpp"]
    said = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert said.count("warning: comparison of integers") == times
    assert said.count("note: in instantiation") == (4 if ending else 0)
    assert ending or len(said.splitlines()) == 3
    assert "unused variable 'other'" in said
    assert ("left out: 3." in said) == (times == 1)


def test_ptxas_advises_once_and_other_text_stays_as_it_is():
    advice = "info    : Advisory: use '.sp::ordered_metadata' [*] \\n $HOME"
    lines = [f"ptxas k.ptx, line {number}; {advice}" for number in range(3000)]
    others = ["ptxas warning : another", "", "  <> indented", "plain", "plain"]
    text = "\n".join([*lines, *others])
    result = subprocess.run(["/bin/sh", SCRIPT, "cat"], input=text, capture_output=True, text=True)
    *shown, last = result.stderr.splitlines()
    assert shown == [lines[0], *others]
    assert "2999" in last
