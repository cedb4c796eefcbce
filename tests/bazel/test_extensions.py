"""A fork of a few files, with an extension. test_real_torch.py has PyTorch itself."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest

from tests.bazel.workspace import Workspace, matrix_module, run, wheels_build
from tests.cmake_project import toolchain, write_files

FILES = {
    "BUILD.bazel": wheels_build("fork"),
    "matrix.yaml": """
        format: 1
        pythons: [3.10, 3.12]
        variants: {cpu: {}}
        version: {label: acme}
        sources: {default: {local: fork}}
        extensions:
          my-ops: {path: ops, environment: {ANSWER: 42}, libraries: [libpng]}
        destinations: {shelf: {kind: folder, folder: index}}
    """,
    "fork/pyproject.toml": '[project]\nname = "torch"\nversion = "2.6.0"\n',
    "fork/CMakeLists.txt": """
        cmake_minimum_required(VERSION 3.24)
        project(torch CXX)
        find_package(OpenMP REQUIRED)
        add_library(c10 SHARED c10.cpp)
        target_link_libraries(c10 PRIVATE OpenMP::OpenMP_CXX)
        install(TARGETS c10 DESTINATION torch/lib)
    """,
    "fork/c10.cpp": """
        #include <omp.h>
        #include <string>
        std::string joined(std::string text) { return text.append(text); }
        extern "C" void set_num_threads(int count) { omp_set_num_threads(count); }
    """,
    "fork/torch/version.py": "cuda = None\n",
    "fork/torch/__init__.py": """
        import ctypes
        home = __path__[0]
        set_num_threads = ctypes.CDLL(f"{home}/lib/libc10.so").set_num_threads
    """,
    "fork/torch/include/ATen/Config.h": "#define AT_PARALLEL_OPENMP 1\n",
    "fork/torch/include/ATen/Answer.h": "inline int answer() { return ONLY_IN_A_HEADER; }\n",
    "fork/torch/include/torch/python.h": "#include <Python.h>\n",
    "ops/pyproject.toml": '[build-system]\nrequires = ["setuptools", "torch>=2"]\n',
    "ops/setup.py": """
        import os, subprocess, torch
        from setuptools import Extension, setup

        assert os.environ["OPS_FORCE_BUILD"] == "TRUE"
        folder = subprocess.check_output(["libpng-config", "--I_opts"], text=True).strip()[2:]
        module = Extension(
            "ops",
            ["binding.cpp", "kernel.cpp"],
            [f"{torch.home}/include", folder],
            define_macros=[("ONLY_IN_A_HEADER", os.environ["ANSWER"])],
            library_dirs=[f"{torch.home}/lib"],
            libraries=["c10", "png"],
            extra_compile_args=["-fopenmp"],
            extra_link_args=["-fopenmp"],
        )
        setup(name="ops", version="1.0", install_requires=["torch<2"], ext_modules=[module])
    """,
    "ops/binding.cpp": """
        #include <torch/python.h>
        static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "ops", nullptr, -1, nullptr};
        PyMODINIT_FUNC PyInit_ops() { return PyModule_Create(&definition); }
    """,
    "ops/kernel.cpp": """
        #include <ATen/Answer.h>
        #include <png.h>
        extern "C" int get_answer() { return png_access_version_number() ? answer() : 0; }
        extern "C" int count_threads() {
          int count = 0;
        #pragma omp parallel reduction(+ : count)
          count += 1;
          return count;
        }
    """,
}
USE = """
import ctypes, ops, torch
torch.set_num_threads(3)
library = ctypes.CDLL(ops.__file__)
print(library.get_answer(), library.count_threads())
"""
WHEEL = "ops-1.0+cpu.torch2.6.0.acme-{0}-{0}-manylinux_2_28_x86_64.whl"


class Fork(Workspace):
    def command(self, *arguments, status=0, **more):
        command = [sys.executable, "-m", "torchwheel", *arguments]
        variables = self.variables() | more
        variables["PYTHONPATH"] += f"{os.pathsep}{toolchain('publishing')}/root"
        return run(self.root, *command, status=status, **variables)

    def build(self, *rows):
        """Gives the files that were compiled."""
        said = self.command("build", "--extensions", *rows, "--", "--subcommands", "--disk_cache=")
        self.said = said
        return sorted(re.findall(r"action 'Compiling (\S+)'", said))

    def use(self, *pip_arguments):
        site = self.root.parent / f"site{len(os.listdir(self.root.parent))}"
        pip = [sys.executable, "-m", "pip", "install", "--isolated", "--target", site]
        subprocess.run([*pip, *pip_arguments], check=True, cwd=self.root)
        python = toolchain("python_cp312") / "root/bin/python3"
        return run(site, python, "-c", USE, OMP_NUM_THREADS="5").split()


@pytest.fixture(scope="module")
def fork(tmp_path_factory):
    fork = Fork(tmp_path_factory.mktemp("fork"), matrix_module("fork"))
    write_files(fork.root, FILES)
    fork.command("lock")
    yield fork
    fork.bazel("clean", "--expunge")


def test_its_own_target_says_where_torch_comes_from(fork):
    said = fork.bazel("build", "//:my_ops_cp312_cpu", succeeds=False)
    assert "torchwheel build --extensions cp312_cpu" in said


def test_one_command_builds_both_and_they_share_one_openmp(fork):
    assert fork.build("cp312_cpu") == ["binding.cpp", "c10.cpp", "kernel.cpp"]
    assert "the project asks for torch<2, and is built against torch==2.6.0+cpu.acme" in fork.said
    with zipfile.ZipFile(fork.root / "dist" / WHEEL.format("cp312")) as wheel:
        libraries = [name for name in wheel.namelist() if name.startswith("ops.libs/")]
        info = "ops-1.0+cpu.torch2.6.0.acme.dist-info"
        metadata = wheel.read(f"{info}/METADATA").decode()
        sbom = json.loads(wheel.read(f"{info}/sboms/ops.cdx.json"))
    assert libraries == ["ops.libs/libpng16.so.16", "ops.libs/libz.so.1"]
    assert re.findall("Requires-Dist: (.*)", metadata) == ["torch==2.6.0+cpu.acme"]
    versions = {each["name"]: each.get("version") for each in sbom["components"]}
    assert versions["torch"] == "2.6.0+cpu.acme" and "libpng" in versions
    assert fork.use("--no-index", "--find-links=dist", "ops") == ["42", "3"]


def test_its_own_test_runs_beside_a_given_torch(fork):
    fork.bazel("test", "//:my_ops_cp312_cpu_test", f"--repo_env=TORCHWHEEL_TORCH={fork.root}/dist")


def test_a_second_python_compiles_only_the_binding(fork):
    assert fork.build("cp310_cpu") == ["binding.cpp"]
    assert (fork.root / "dist" / WHEEL.format("cp310")).is_file()


def test_an_edit_to_the_forks_code_compiles_nothing_of_the_extension(fork):
    write_files(fork.root, {"fork/c10.cpp": FILES["fork/c10.cpp"] + "        int more;\n"})
    assert fork.build("cp310_cpu", "cp312_cpu") == ["c10.cpp"]


def test_an_edit_to_the_forks_header_reaches_the_extension_and_both_are_published(fork):
    header = "fork/torch/include/ATen/Answer.h"
    write_files(fork.root, {header: FILES[header].replace("HEADER", "HEADER + 1")})
    fork.command("publish", "--channel=test", "cp312_cpu", TORCHWHEEL_VERSION="2.6.1")
    index = fork.root / "index/test/cpu"
    assert [wheel.name[:28] for wheel in index.rglob("ops-*.whl")] == [
        "ops-1.0+cpu.torch2.6.1.acme-"
    ]
    assert fork.use("--index-url", index.as_uri(), "ops") == ["43", "3"]


def test_a_torch_of_another_abi_is_refused(fork):
    matrix = FILES["matrix.yaml"].replace("cpu: {}", "cpu: {cxx11_abi: false}")
    write_files(fork.root, {"matrix.yaml": matrix})
    arguments = ("build", "--extensions", "--torch", "dist", "cp312_cpu")
    assert "`cxx11_abi: true`" in fork.command(*arguments, status=1)
