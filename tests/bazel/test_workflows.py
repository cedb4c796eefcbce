"""The template's steps that call Bazel, with the real one. tests/workflows runs the others."""

import shlex

import pytest
import yaml

from tests.bazel.workspace import CHECKOUT, Workspace, matrix_module, run, wheels_build
from tests.cmake_project import project_files, write_files, write_matrix
from torchwheel.cli import main

MODULE = matrix_module("tiny", "//wheels:matrix.yaml")
BUILD = wheels_build("tiny", 'smoke_script = "smoke.py", tags = ["manual"]')
CMAKE = "add_library(tiny SHARED tiny.c)\ninstall(TARGETS tiny DESTINATION tiny)\n"
PYPROJECT = """\
[project]
name = "tiny"
dynamic = ["version"]
[tool.scikit-build.metadata.version]
provider = "scikit_build_core.metadata.regex"
input = "tiny/__init__.py"
"""
FILES = {"pyproject.toml": PYPROJECT, "tiny/__init__.py": '__version__ = "3.4"\n', "tiny.c": ""}
CACHE = ".cache/torchwheel/actions"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def workspace(home):
    workspace = Workspace(home, MODULE)
    write_files(workspace.root / "wheels/project", project_files(CMAKE, FILES))
    write_matrix(workspace.root / "wheels")
    launcher = shlex.join([str(workspace.launcher), f"--output_base={workspace.output_base}"])
    files = {"wheels/BUILD": BUILD, "wheels/smoke.py": "import tiny\n"}
    write_files(workspace.root, files | {"bazelw": f'#!/bin/sh\nexec {launcher} "$@"\n'})
    (workspace.root / "bazelw").chmod(0o755)
    with (workspace.root / "user.bazelrc").open("a") as settings:
        settings.write(f"common --disk_cache={home / CACHE}\n")
    yield workspace
    workspace.bazel("clean", "--expunge")


def test_a_nightly_is_based_on_a_dynamic_version(workspace, monkeypatch, capfd):
    for name in ("BUILD_WORKSPACE_DIRECTORY", "BUILD_WORKING_DIRECTORY", "GITHUB_REF"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.chdir(workspace.root)
    assert main(["version", "--date=2025-01-02"]) == 0
    assert capfd.readouterr().out == "3.4.dev20250102\n"


def test_a_job_builds_tests_and_keeps_just_what_the_next_one_needs(workspace, home):
    steps = yaml.safe_load((CHECKOUT / "workflows/build.yml").read_bytes())["jobs"]["build"][
        "steps"
    ]

    def step(start, **more):
        (script,) = (each["run"] for each in steps if each.get("name", "").startswith(start))
        return run(workspace.root, "bash", "-eo", "pipefail", "-c", script, **more)

    def job(version):
        workspace.bazel("clean")
        run(workspace.root, "rm", "-rf", "dist")
        said = step("Build", ROWS="cp312_cpu", TORCHWHEEL_VERSION=version, RUNNER_TEMP=str(home))
        step("Drop", HOME=str(home), RUNNER_TEMP=str(home))
        return said, {file.name for file in (home / CACHE).glob("*/*/*")}

    said, older = job("3.4rc1")
    assert "//wheels:cp312_cpu_test" in said and "PASSED" in said
    _, newer = job("3.4rc2")
    (wheel,) = workspace.root.glob("dist/*/*.whl")
    assert wheel.name.startswith("tiny-3.4rc2+cpu-cp312-")
    assert older - newer and older & newer

    said, _ = job("3.4rc2")
    assert "disk cache hit" in said and "sandbox" not in said
