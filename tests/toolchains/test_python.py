from pathlib import Path

import pytest

from tests.toolchains.commands import run

PROJECT = """
cmake_minimum_required(VERSION 3.26)
project(probe C)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module NumPy)
Python_add_library(probe MODULE WITH_SOABI probe.c)
target_link_libraries(probe PRIVATE Python::NumPy)
"""

MODULE = """
#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/arrayobject.h>

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "probe"};

PyMODINIT_FUNC PyInit_probe(void) {
  import_array();
  PyObject* module = PyModule_Create(&definition);
  PyModule_AddObject(module, "steps", PyArray_Arange(0, 3, 1, NPY_INT));
  return module;
}
"""

pytestmark = pytest.mark.parametrize("name", ["python_cp39", "python_cp312"])


def test_cmake_builds_a_numpy_extension_with_nothing_from_the_host(stage, name):
    clang, cmake, python = stage("clang", "link"), stage("cmake", "run"), stage(name, "run")
    Path("CMakeLists.txt").write_text(PROJECT)
    Path("probe.c").write_text(MODULE)
    path = cmake["root"].absolute() / "bin"
    cc, interpreter = clang["cc"].absolute(), python["python"].absolute()
    tools = f"-DCMAKE_C_COMPILER={cc} -DPython_EXECUTABLE={interpreter}"

    run(cmake["cmake"], f"-GNinja -B build {tools}", PATH=path)
    run(cmake["ninja"], "-C build", PATH=path)

    output = run(python["python"], "-c 'import probe; print(probe.steps)'", PYTHONPATH="build")
    assert output == "[0 1 2]\n"


def test_sysconfig_names_the_folder_where_python_lies(stage, name):
    python = stage(name, "run")
    script = "import sysconfig; print(sysconfig.get_config_var('INCLUDEPY'))"

    headers = Path(run(python["python"], f'-c "{script}"').strip())

    assert headers.resolve().parent == (python["root"] / "include").resolve()
    assert (headers / "Python.h").is_file()


def test_every_module_has_bytecode_that_holds_no_time(stage, name):
    library = stage(name, "run")["root"] / "lib"
    unchecked_hash = (1).to_bytes(4, "little")

    sources, bytecode = list(library.rglob("*.py")), list(library.rglob("*.pyc"))

    assert len(sources) == len(bytecode) > 0
    assert {path.read_bytes()[4:8] for path in bytecode} == {unchecked_hash}


def test_compiled_modules_load_no_library_of_the_host_but_glibc(stage, name):
    python = stage(name, "run")
    Path("load.py").write_text(
        "import bz2, ctypes, lzma, numpy.testing, sqlite3, ssl, uuid, zlib\n"
        "print(open('/proc/self/maps').read())\n"
    )
    root = str((python["root"] / "lib").resolve())

    mapped = {word for word in run(python["python"], "load.py").split() if ".so" in word}

    host = {
        Path(path).name.split(".")[0].split("-")[0] for path in mapped if not path.startswith(root)
    }
    assert any("libstdc++" in path for path in mapped)
    assert host <= {"ld", "libc", "libdl", "libm", "libpthread", "librt", "libutil"}
