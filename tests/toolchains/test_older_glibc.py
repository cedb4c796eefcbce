import ctypes
import math
from pathlib import Path

import pytest

from tests.toolchains.commands import run
from torchwheel.inputs.toolchains.older_glibc import ask_for_old_sqrtf

NEW_LIBM = "void cos(void) {} void sqrtf(void) {} void acosf(void) {}"
VERSIONS = "GLIBC_2.2.5 { cos; }; GLIBC_2.43 { sqrtf; acosf; };"


@pytest.fixture
def library_with(stage):
    clang = stage("clang", "compile", "link")
    Path("m.c").write_text(NEW_LIBM)
    Path("m.map").write_text(VERSIONS)
    flags = "-shared -fPIC -fno-builtin -nostdlib"
    run(clang["cc"], f"{flags} m.c -Wl,--version-script=m.map,-soname=libm.so.6 -o new_libm")

    def build(expression):
        Path("f.c").write_text(f"#include <math.h>\ndouble f(double x) {{ return {expression}; }}")
        run(clang["cc"], f"{flags} f.c new_libm -o f.so")
        return Path("f.so").absolute()

    return build


def test_a_library_that_needs_only_the_new_sqrtf_runs_on_an_older_glibc(library_with, stage):
    library = library_with("sqrtf(x) + cos(x)")
    readelf = stage("clang", "link")["readelf"]
    assert "sqrtf@GLIBC_2.43" in run(readelf, "--dyn-syms f.so")

    ask_for_old_sqrtf(library)

    assert "GLIBC_2.43" not in run(readelf, "--version-info --dyn-syms f.so")
    function = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(("f", ctypes.CDLL(library)))
    assert function(9) == 3 + math.cos(9)


@pytest.mark.parametrize("expression", ["sqrtf(x) + acosf(x) + cos(x)", "sqrtf(x)", "cos(x)", "x"])
def test_any_other_library_stays_as_it_is(library_with, expression):
    library = library_with(expression)
    before = library.read_bytes()

    ask_for_old_sqrtf(library)

    assert library.read_bytes() == before
