"""A toolchain takes a user's own folders and archives."""

import hashlib
import json

import pytest

from tests.bazel.workspace import Workspace
from tests.cmake_project import write_files
from tests.mirror import tar_of

MODULE = """\
toolchains = use_extension("@rules_torchwheel//rules:extensions.bzl", "toolchains")
use_repo(toolchains, "torchwheel_rocm_rocm61", "torchwheel_rocm_rocm62")
use_repo(toolchains, "torchwheel_rocm_rocm72_maths")
"""
VERSION = "".join(f"#define HIP_VERSION_{p}\n" for p in ("MAJOR 6", "MINOR 2", "PATCH 41134"))
ROCM = {"include/hip/hip_version.h": VERSION, "share/doc/hip/LICENSE.txt": "Terms"}


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    made = Workspace(tmp_path_factory.mktemp("supplied"), MODULE)
    yield made
    made.bazel("clean", "--expunge")


def fetch(workspace, value, version="62", **options):
    variable = f"--repo_env=TORCHWHEEL_ROCM_ROCM{version}={value}"
    return workspace.bazel("fetch", f"--repo=@torchwheel_rocm_rocm{version}", variable, **options)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("", "Supply ROCm 6.2, such as /opt/rocm-6.2.4. Pass --repo_env=TORCHWHEEL_ROCM_ROCM62="),
        ("rocm", "not the absolute path of a folder"),
        ("file:///rocm.tar.gz", "an archive with no sha256"),
    ],
)
def test_what_is_lacking_is_named_before_any_download(workspace, value, message):
    assert message in fetch(workspace, value, succeeds=False)


def test_an_archive_and_a_folder_make_one_toolchain_that_follows_edits(workspace, tmp_path):
    archive = tar_of({f"opt/rocm-6.2.4/{name}": text for name, text in ROCM.items()}, "gz")
    (tmp_path / "rocm.tar.gz").write_bytes(archive)
    digest, folder = hashlib.sha256(archive).hexdigest(), tmp_path / "my headers"
    value = f"{folder}; file://{tmp_path}/rocm.tar.gz#sha256={digest}"

    for text in ("first", "second"):
        write_files(folder, {"include/hip/own.h": text})
        fetch(workspace, value)
        repository = workspace.repository("torchwheel_rocm_rocm62")
        assert (repository / "root/include/hip/own.h").read_text() == text

    manifest = json.loads((repository / "toolchain.json").read_text())
    assert manifest["version"] == "6.2.41134"
    assert manifest["pins"][-1]["sha256"] == digest
    assert (folder / "include/hip/own.h").read_text() == "second"


def test_one_version_is_never_taken_for_another(workspace, tmp_path):
    write_files(tmp_path, ROCM)
    said = fetch(workspace, tmp_path, version="61", succeeds=False)
    assert "rocm61 was given the files of version 6.2.41134" in said


def test_a_supplied_rocm_7_2_takes_the_place_of_debians(workspace, tmp_path):
    header = VERSION.replace("MAJOR 6", "MAJOR 7")
    bitcode = "lib/llvm/lib/clang/22/lib/amdgcn/bitcode/ockl.bc"
    write_files(tmp_path, ROCM | {"include/hip/hip_version.h": header, bitcode: "Ours"})
    variable = f"--repo_env=TORCHWHEEL_ROCM_ROCM72={tmp_path}"
    workspace.bazel("fetch", "--repo=@torchwheel_rocm_rocm72_maths", variable)
    repository = workspace.repository("torchwheel_rocm_rocm72_maths")
    manifest = json.loads((repository / "toolchain.json").read_text())
    assert manifest["version"] == "7.2.41134"
    assert {pin["registry"] for pin in manifest["pins"]} == {"conda", "pypi"}
    assert (repository / "root/hipcc/amdgcn/bitcode/ockl.bc").read_text() == "Ours"
