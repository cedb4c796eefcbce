"""A setup.py that runs CMake and then compiles a stub of its own, as PyTorch's does."""

import json

import pytest

from tests.cmake_project import configured, lend_setuptools, write_files
from tests.plan.actions import action, input_names

RECIPE = """
    from torchwheel.recipe import Recipe

    class RECIPE(Recipe):
        def public_version(self):
            return "1.0"

        def cmake_folder(self):
            return "source/build"

        def unlocked_requirements(self):
            return ["requests"]
"""
CMAKE = """
add_library(core SHARED core.c)
install(TARGETS core DESTINATION lib)
install(FILES core.h Config.cmake DESTINATION include)
"""
FILES = {
    "pyproject.toml": '[build-system]\nrequires = ["setuptools", "requests"]\n',
    "MANIFEST.in": "recursive-include notes *.txt\n",
    "setup.py": """
        import os, subprocess
        from setuptools import Extension, setup

        os.makedirs("build", exist_ok=True)
        prefix = f"-DCMAKE_INSTALL_PREFIX={os.getcwd()}/tiny"
        subprocess.check_call(["cmake", "-GNinja", prefix, os.getcwd()], cwd="build")
        subprocess.check_call(["cmake", "--build", ".", "--target", "install"], cwd="build")
        stub = Extension(
            "tiny._C", ["stub.c"], ["tiny/include"], libraries=["core"], library_dirs=["tiny/lib"]
        )
        data = {"tiny": ["lib/*.so", "include/*"]}
        setup(name="tiny", version="1.0", packages=["tiny"], package_data=data, ext_modules=[stub])
    """,
    "Config.cmake": "file(READ never_run.txt text)\n",
    "core.c": "int core;\n",
    "core.h": "extern int core;\n",
    "stub.c": "int stub;\n",
    "notes/plan.txt": "",
}


def rehearsed(folder, files):
    write_files(folder, {"own/recipe.py": RECIPE})
    lend_setuptools(folder)
    project = configured(folder, CMAKE, FILES | files, recipe="own")
    return project, json.loads((folder / "configure/graph.json").read_bytes())


def test_the_stub_joins_cmakes_graph_and_nothing_that_is_only_shipped_is_read(tmp_path):
    project, graph = rehearsed(tmp_path, {})
    assert graph["slow_reason"] == ""
    plan = project.plan([])
    assert set(plan.units) == {"core.c", "stub.c"}
    assert "libcore.so" in input_names(action(plan, "_C.cpython-312-x86_64-linux-gnu.so"))
    assert graph["installed"]["install/platlib/tiny/include/core.h"] == "source/core.h"
    read = json.loads((tmp_path / "configure/read.json").read_bytes())
    assert "source/setup.py" in read
    assert not {"source/core.h", "source/notes/plan.txt", "source/tiny/__init__.py"} & set(read)


def test_a_stub_that_includes_an_installed_header_takes_the_slower_way(tmp_path):
    _, graph = rehearsed(tmp_path, {"stub.c": "#include <core.h>\n"})
    assert "needs source/tiny/include/core.h" in graph["slow_reason"]


@pytest.mark.parametrize("header", ["#include <core.h>\n", '#include "misspelt.h"\n'])
def test_mending_the_file_that_caused_the_slower_way_configures_again(tmp_path, header):
    _, graph = rehearsed(tmp_path, {"stub.c": '#include "stub.h"\n', "stub.h": header})
    assert "stub.c" in graph["slow_reason"]
    read = json.loads((tmp_path / "configure/read.json").read_bytes())
    assert {"source/stub.c", "source/stub.h"} <= set(read)
