"""Debian's ROCm, laid out as AMD installs its own, builds the example as a supplied toolchain."""

import json
import re
import shutil
import zipfile

import pytest

from tests.bazel.workspace import CHECKOUT, Workspace, matrix_module, run, wheels_build
from tests.cmake_project import EXAMPLE, write_files

MODULE = """\
toolchains = use_extension("@rules_torchwheel//rules:extensions.bzl", "toolchains")
use_repo(toolchains, "torchwheel_rocm_rocm62", "torchwheel_rocm_rocm64")
""" + matrix_module("saxpy")
PLATFORM = "manylinux_2_39_x86_64"
OF_AMD = re.compile(r"lib(amd|hip|hsa|roc)")
GATHER = re.search(r"(?s)```sh\n(.*?)```", (CHECKOUT / "docs/guides/own-toolchain.md").read_text())


@pytest.fixture
def workspace(tmp_path):
    made = Workspace(tmp_path / "workspace", MODULE)
    shutil.copytree(EXAMPLE, made.root, dirs_exist_ok=True, ignore=lambda *_: ["BUILD.bazel"])
    matrix = (made.root / "matrix.yaml").read_text()
    # Debian's libraries need its glibc.
    matrix = matrix.replace("  rocm62:\n", f"  rocm62:\n    platform: {PLATFORM}\n")
    # The row's lock is empty, and names the platform for which it was made.
    lock = json.loads((file := made.root / "locks/test.cp312_rocm62.lock.json").read_text())
    lock["inputs"]["pypi"]["platform"] = PLATFORM
    file.write_text(json.dumps(lock))
    write_files(made.root, {"BUILD": wheels_build("saxpy"), "matrix.yaml": matrix})
    yield made
    made.bazel("clean", "--expunge")


def install(debian, home, system):
    """AMD's files go to `home`, and the others to `system`."""
    shutil.copytree(debian / "include", home / "include")
    for header in ("hip/hip_version.h", "rocm-core/rocm_version.h"):
        text = (debian / "include" / header).read_text()
        write_files(home / "include", {header: text.replace("_MINOR 4", "_MINOR 2")})
    others = (
        "share/doc/hip/LICENSE.txt",
        "lib/llvm/lib/libomp.so",
        "include/roctracer/roctracer.h",
    )
    write_files(home, dict.fromkeys(others, "Terms"))
    (home / "llvm").symlink_to("lib/llvm")
    system.mkdir()
    for library in (debian / "bundle").iterdir():
        if OF_AMD.match(library.name):
            shutil.copy(library, home / f"lib/{library.name}.2.60204")
            (home / "lib" / library.name).symlink_to(f"{library.name}.2.60204")
            (home / "lib" / re.sub(r"\.so.*", ".so", library.name)).symlink_to(library.name)
        else:
            shutil.copy(library, system)


def test_the_guides_steps_give_a_wheel_with_every_library(workspace, tmp_path):
    workspace.bazel("fetch", "--repo=@torchwheel_rocm_rocm64")
    debian, home = workspace.repository("~torchwheel_rocm_rocm64"), tmp_path / "opt/rocm-6.2.4"
    install(debian / "root", home, tmp_path / "usr")
    alone = f"--repo_env=TORCHWHEEL_ROCM_ROCM62={home}"
    said = workspace.bazel("fetch", "--repo=@torchwheel_rocm_rocm62", alone, succeeds=False)
    assert re.search(r"load .*libdrm\.so\.2, .*libnuma\.so\.1", said)

    run(tmp_path, "sh", "-c", GATHER[1], ROCM_PATH=home, LD_LIBRARY_PATH=tmp_path / "usr")
    write_files(tmp_path, {"system/LICENSE": "Terms"})
    workspace.bazel("build", "//:cp312_rocm62", f"{alone};{tmp_path}/system")

    supplied = workspace.repository("~saxpy_rocm_rocm62")
    bundles = [json.loads((r / "toolchain.json").read_text())["bundle"] for r in (supplied, debian)]
    assert bundles[0].keys() == bundles[1].keys()
    (wheel,) = workspace.root.glob("bazel-bin/cp312_rocm62/saxpy-*+rocm62-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert b"amdhsa--gfx942" in archive.read("saxpy/libsaxpy.so")
        assert any("libnuma" in name for name in archive.namelist())
