"""A workspace whose one source is replaced by each test, and `pip wheel` as its peer."""

import re
import shutil
import sys

from tests.bazel.tiny import MODULE
from tests.bazel.workspace import CHECKOUT, Workspace, run, wheels_build
from tests.cmake_project import toolchain, write_files

PROJECT = CHECKOUT / "tests/bazel/back_ends"
BUILD = wheels_build("tiny", 'smoke_script = "@rules_torchwheel//rules:import_test.py"')


class Probe(Workspace):
    def __init__(self, root):
        super().__init__(root, MODULE)
        shutil.copytree(PROJECT, self.root, dirs_exist_ok=True)
        (self.root / "BUILD").write_text(BUILD)
        self.source = self.root / "project"

    def start(self, files, more_of_source=""):
        shutil.rmtree(self.source, ignore_errors=True)
        write_files(self.source, files)
        matrix = (PROJECT / "matrix.yaml").read_text() + more_of_source
        write_files(self.root, {"matrix.yaml": matrix})

    def build(self, row="cp312_cpu", **options):
        self.said = self.bazel("build", f"//:{row}", **options)
        wheel = re.search(r"^  (bazel-bin/.*\.whl)$", self.said, re.MULTILINE)
        return wheel and self.root / wheel[1]

    def forget(self, plans=True):
        """The next build is a clean one, but for the toolchains and packages."""
        if plans:
            shutil.rmtree(self.plans, ignore_errors=True)
        self.bazel("clean")
        for stage in self.output_base.glob("external/*cp312_cpu_release_default*"):
            shutil.rmtree(stage) if stage.is_dir() else stage.unlink()

    def peers_wheel(self, folder, variables):
        """pip gets the same compilers and packages, and none of our code."""
        clang, tools, python = (toolchain(n) / "root" for n in ("clang", "cmake", "python_cp312"))
        site = self.repository("tiny_build_cp312") / "root"
        shutil.copytree(self.source, folder / "copy")
        environment = {
            "CC": f"{clang}/compile/bin/clang",
            "CXX": f"{clang}/compile/bin/clang++",
            "LDSHARED": f"{clang}/compile/bin/clang -shared",
            "LDCXXSHARED": f"{clang}/compile/bin/clang++ -shared",
            "AR": f"{clang}/link/bin/llvm-ar",
            "PATH": f"{tools}/bin:{site}/bin:{python}/bin:{clang}/link/bin",
            "PYTHONPATH": str(site),
            "PYTHONDONTWRITEBYTECODE": "1",
        }
        pip = [sys.executable, "-m", "pip", "--python", python / "bin/python3", "wheel"]
        options = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
        run(folder, *pip, *options, "./copy", **environment, **variables)
        return next(folder.glob("*.whl"))
