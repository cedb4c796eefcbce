"""A project in scikit-build-core's convention, from its pyproject.toml to its wheel's members."""

import json
import shutil
from pathlib import Path

import pytest
from packaging.metadata import Metadata

from tests.cmake_project import PREAMBLE, PYPROJECT, configured, write_files
from tests.plan.actions import action, packed, words
from torchwheel.host.errors import TorchwheelError

RECIPE = Path(__file__).parents[2] / "wheels/pytorch"
RICH = """\ufeff[project]
name = "my-demo"
dynamic = ["version"]
dependencies = ["numpy"]
scripts.demo = "my_demo:main"

[tool.scikit-build]
metadata.version.provider = "scikit_build_core.metadata.regex"
metadata.version.input = "src/my_demo/__init__.py"
cmake.source-dir = "native"
cmake.args = ["-G Ninja", "-DD:STRING=a=b"]
cmake.define = {A = true, B = ["x", "y"]}
wheel.install-dir = "my_demo"
wheel.exclude = ["*.a"]
wheel.py-api = "cp310"
wheel.force-include = {"NOTES" = "my_demo/notes.txt"}
install.components = ["python"]
env.E = "set"
generate = [{path = "my_demo/version.py", template = "version = '$version'"}]

[[tool.scikit-build.overrides]]
if.python-version = "<3.11"
inherit.cmake.define = "append"
cmake.define.OLD = "old"
"""
NATIVE = """
file(WRITE ${CMAKE_BINARY_DIR}/seen.txt "${A} ${B} ${D} $ENV{E} ${OLD} ${SKBUILD_PROJECT_VERSION}")
add_library(core MODULE core.c)
set_target_properties(core PROPERTIES PREFIX "" SUFFIX .${SKBUILD_SOABI}.so)
add_custom_command(TARGET core POST_BUILD COMMAND ${CMAKE_STRIP} $<TARGET_FILE:core>)
add_library(static STATIC core.c)
install(TARGETS core static DESTINATION . COMPONENT python)
install(FILES ${CMAKE_BINARY_DIR}/seen.txt DESTINATION ${SKBUILD_DATA_DIR}/share COMPONENT python)
install(FILES core.c DESTINATION ../other COMPONENT python)
install(FILES core.c DESTINATION ${SKBUILD_NULL_DIR} COMPONENT python)
install(FILES core.c DESTINATION unwanted COMPONENT headers)
"""
FILES = {
    "pyproject.toml": RICH,
    ".gitignore": "*.stale\n",
    "LICENSE.txt": "terms",
    "NOTES": "",
    "native/CMakeLists.txt": PREAMBLE + NATIVE,
    "native/core.c": "",
    "src/my_demo/__init__.py": '__version__ = "1.2.3rc1"\n',
    "src/my_demo/old.stale": "",
}


def members(project):
    return project.layout.wheel


@pytest.fixture(scope="module")
def rich(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rich")
    return folder, configured(folder, "", FILES, python="cp310")


def test_each_setting_shapes_the_members(rich):
    found = members(rich[1])
    # The back end writes the one and renames the other, so configure keeps their text.
    written = {name: found[f"my_demo/{name}"] for name in ("notes.txt", "version.py")}
    assert (rich[0] / "configure/configured" / written["version.py"]).read_text() == (
        "version = '1.2.3rc1'"
    )
    assert "source/NOTES" in json.loads((rich[0] / "configure/read.json").read_text())
    assert found == {
        "my_demo-1.2.3rc1+cpu.quick.data/data/share/seen.txt": "install/data/share/seen.txt",
        "my_demo/__init__.py": "source/src/my_demo/__init__.py",
        "my_demo/core.abi3.so": "install/platlib/my_demo/core.abi3.so",
        "my_demo/notes.txt": written["notes.txt"],
        "my_demo/version.py": written["version.py"],
        "other/core.c": "install/platlib/other/core.c",
    }


def test_cmake_gets_the_settings_of_the_rows_python(rich):
    seen = rich[0] / "configure/configured/build/seen.txt"
    assert seen.read_text() == "TRUE x;y a=b set old 1.2.3"


def test_the_metadata_has_the_providers_version_and_follows_its_input(rich):
    folder, project = rich
    specification = packed(project.plan([]), "-cp310-abi3-manylinux_2_28_x86_64.whl")
    texts = {name.partition("/")[2]: text for name, text in specification["texts"].items()}
    parsed = Metadata.from_email(texts["METADATA"])
    assert (str(parsed.version), str(*parsed.requires_dist)) == ("1.2.3rc1+cpu.quick", "numpy")
    assert texts["entry_points.txt"] == "[console_scripts]\ndemo = my_demo:main\n\n"
    assert any(name.endswith("-info/licenses/LICENSE.txt") for name in specification["files"])
    read = json.loads((folder / "configure/read.json").read_text())
    for name in ("pyproject.toml", "src/my_demo/__init__.py", ".gitignore"):
        assert f"source/{name}" in read


def test_mending_a_generator_that_did_not_compile_configures_again(tmp_path):
    lists = """
add_executable(write write.c)
add_custom_command(OUTPUT made.c COMMAND write DEPENDS write)
add_library(core SHARED made.c)
install(TARGETS core DESTINATION .)
"""
    files = {"write.c": '#include "write.h"\n', "write.h": "#error typo\n"}
    project = configured(tmp_path, lists, files | {"pyproject.toml": PYPROJECT})
    assert project.graph.slow_reason == "the build runs write"
    read = json.loads((tmp_path / "configure/read.json").read_text())
    assert {"source/write.c", "source/write.h"} <= set(read)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[tool.scikit-build]\nwheel.pakages = ["a"]', "wheel.pakages"),
        ('[tool.scikit-build]\ncmake.version = ">=99"', "needs cmake>=99 to build"),
        ('[tool.scikit-build]\nwheel.build-tag = "1"', "set TORCHWHEEL_BUILD_NUMBER"),
        ('[build-system]\nrequires = "one"', "must be lists of text"),
        ('[tool.scikit-build]\nwheel.install-dir = "../up"', "must not contain"),
        ('[build-system]\nrequires = ["nanobind>=2"]', "needs nanobind>=2 to build"),
        ('readme = "absent.md"', "absent.md"),
        ("= broken", "TOML"),
    ],
)
def test_what_cannot_be_followed_is_an_error(tmp_path, text, message):
    with pytest.raises(TorchwheelError, match=message):
        configured(tmp_path, "", {"pyproject.toml": PYPROJECT + text})


def test_a_build_requirements_headers_and_units_bring_python_and_their_macros(tmp_path):
    site = {
        "binder/binder-config.cmake": "set(BINDER ${CMAKE_CURRENT_LIST_DIR})",
        "binder/include/binder.h": "#include <Python.h>\nint level = BINDER_LEVEL;\n",
        "binder/src/runtime.c": '#include "binder.h"\n',
    }
    write_files(tmp_path / "site/root", site)
    cmake = """
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        find_package(binder REQUIRED)
        Python_add_library(tiny MODULE own.c ${BINDER}/src/runtime.c)
        target_include_directories(tiny PRIVATE ${BINDER}/include)
        target_compile_definitions(tiny PRIVATE BINDER_LEVEL=2)
        install(TARGETS tiny DESTINATION tiny)
    """
    plan = configured(tmp_path, cmake, {"own.c": "#include <binder.h>\n"}).plan([])
    for name in ("own.c.o", "runtime.c.o"):
        assert {"python.compile", "site.compile"} <= set(action(plan, name).tools)
        assert "-DBINDER_LEVEL=2" in words(action(plan, name))


def test_a_pytorch_that_uses_scikit_build_core_is_laid_out_by_it_with_a_warning(tmp_path):
    shutil.copytree(RECIPE, tmp_path / "pytorch", copy_function=shutil.copyfile)
    files = {
        "pyproject.toml": """
            [build-system]
            requires = ["scikit-build-core>=1.0"]
            build-backend = "scikit_build_core.build"
            [project]
            name = "torch"
            dynamic = ["version"]
            [[tool.dynamic-metadata]]
            provider = {path = "tools/metadata", module = "version"}
            [tool.scikit-build]
            wheel = {packages = ["torch", "torchgen"], install-dir = "torch"}
        """,
        "tools/metadata/version.py": """
            import os
            def dynamic_metadata(settings, project):
                return {"version": os.environ["PYTORCH_BUILD_VERSION"]}
        """,
        "version.txt": "2.14.0a0\n",
        "c10.c": "",
        **dict.fromkeys(("torch/__init__.py", "torchgen/__init__.py", "tags.yaml"), ""),
    }
    cmake = """
        find_package(OpenMP REQUIRED)
        add_library(c10 SHARED c10.c)
        target_link_libraries(c10 OpenMP::OpenMP_C)
        install(TARGETS c10 DESTINATION lib)
        install(FILES tags.yaml DESTINATION ${SKBUILD_PLATLIB_DIR}/torchgen/packaged)
    """
    project = configured(tmp_path, cmake, files, recipe="pytorch")
    assert list(members(project)) == [
        *("torch/__init__.py", "torch/lib/libc10.so", "torch/lib/libgomp.so.1"),
        *("torch/lib/libomp.so", "torchgen/__init__.py", "torchgen/packaged/tags.yaml"),
    ]
    plan = project.plan([])
    assert "/torch-2.14.0+cpu.quick-cp312-" in plan.results["wheels"][0]
    assert "never been run on PyTorch 2.14.0" in plan.notices[-1]
