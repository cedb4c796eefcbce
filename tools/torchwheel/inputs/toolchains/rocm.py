"""Assembles a ROCm home: the clang that compiles HIP, and the libraries that a wheel ships.

The libraries may be Debian's, or those of a folder such as /opt/rocm.
"""

import mmap
import posixpath
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from torchwheel.host.errors import TorchwheelError
from torchwheel.inputs.toolchains import elf, emulator, older_glibc, rocm_cmake
from torchwheel.inputs.toolchains.inputs import Inputs
from torchwheel.inputs.toolchains.manifest import Bundled, Manifest
from torchwheel.inputs.toolchains.packages import Packages, place, place_licences, write
from torchwheel.wheel.elf import read_binary
from torchwheel.wheel.repair.editor import Edit, Editor
from torchwheel.wheel.rocm_data import DATA_FOLDERS, PLUG_INS

_HIP_VERSION = "include/hip/hip_version.h"
_BITCODE = "*amdgcn/bitcode/ockl.bc"
_ROCM_VERSION = "include/rocm-core/rocm_version.h"
# Debian has no such header. HIP's third number counts builds, and is not ROCm's.
_ROCM_VERSION_TEXT = """\
#pragma once
#define ROCM_VERSION_MAJOR {MAJOR}
#define ROCM_VERSION_MINOR {MINOR}
#define ROCM_VERSION_PATCH 0
#define ROCM_BUILD_INFO "{MAJOR}.{MINOR}.0.0-{PATCH}"
"""
# Those that a project may link. Their headers are in a folder of the same name.
_LIBRARIES = (
    *("amdhip64", "hiprtc", "roctx64", "rccl", "MIOpen", "hipblas", "hipblaslt", "hipfft"),
    *("hiprand", "hipsolver", "hipsparse", "rocblas", "rocfft", "rocrand", "rocsolver"),
    *("rocsparse", "amd_comgr", "hsa-runtime64", "hipsparselt", "rocm_smi64", "roctracer64"),
)
_HEADER_FOLDERS = re.compile(r"(hip|roc|miopen|rccl|thrust|half|hsa|amd_comgr)[\w-]*")
_PROGRAMS = ("clang", "lld", "clang-offload-bundler", "llvm-objcopy")
_OTHER_TARGETS_HEADERS = ("arm*", "opencl-c*", "riscv_*", "*altivec*", "ppc_*", "hexagon_*")


def assemble(inputs: Inputs, root: Path) -> Manifest:
    """Fills `root` with hipcc, include, lib, bundle and licences."""
    packages = inputs.for_target
    include = packages.find(f"*{_HIP_VERSION}").removesuffix("/hip/hip_version.h")
    header = packages.file(f"{include}/hip/hip_version.h").read_text(encoding="utf-8")
    parts = {p: re.findall(rf"HIP_VERSION_{p} +(\d+)", header)[0] for p in rocm_cmake.PARTS}
    version = ".".join(parts.values())
    inputs.require_tag("rocm", version)

    _add_compiler(inputs.packages, root / "hipcc", parts)
    # A clang that cannot read ROCm's own bitcode comes with an older one.
    with_bitcode = inputs.packages if inputs.packages.matching(_BITCODE) else packages
    bitcode = with_bitcode.find(_BITCODE)
    with_bitcode.copy_tree(posixpath.dirname(bitcode), root / "hipcc/amdgcn/bitcode")
    device_libraries = with_bitcode.owner(bitcode)
    folders = {
        path.split("/")[include.count("/") + 1] for path in packages.matching(f"{include}/*")
    }
    for folder in sorted(filter(_HEADER_FOLDERS.fullmatch, folders)):
        packages.copy_tree(f"{include}/{folder}", root / "include" / folder)
    if not (root / _ROCM_VERSION).exists():
        write(root / _ROCM_VERSION, _ROCM_VERSION_TEXT.format(**parts))
    bundle: dict[str, Bundled] = {}
    present = (name for name in _LIBRARIES if packages.library(f"lib{name}.so"))
    linked = {name: _add_library(packages, f"lib{name}.so", root, bundle) for name in present}
    if lacking := sorted({name for each in bundle.values() for name in each.loads} - {*bundle}):
        raise TorchwheelError(
            f"ROCm's libraries load {', '.join(lacking)}, which the files given lack. AMD takes "
            "such libraries from the system. Supply them under lib/ in a second folder, as "
            "docs/guides/own-toolchain.md shows."
        )
    _prepare_for_wheels(inputs.packages, [root / b.file for b in bundle.values() if b.loads])
    for name, soname in linked.items():
        place(root / "bundle" / soname, root / f"lib/lib{name}.so")
    rocm_cmake.write_packages(root, parts, linked)

    groups = {"compile": ["include"], "link": ["lib"]}
    groups |= {name: [name] for name in ("hipcc", "bundle", "licences")}
    programs = {}
    if glibc := packages.library("libc.so.6"):
        emulator.for_glibc(packages, posixpath.dirname(glibc), root)
        groups["emulator"], programs["emulator"] = ["emulator"], emulator.PROGRAM

    headers = packages.owner(f"{include}/hip/hip_version.h")
    licences = {p: packages.licence(p) for p in {headers, *(b.package for b in bundle.values())}}
    licences[device_libraries] = with_bitcode.licence(device_libraries)
    return Manifest(
        kind="rocm",
        version=version,
        groups=groups,
        programs=programs,
        include_dirs=["include", "hipcc/include"],
        library_dirs=["lib"],
        bundle=bundle,
        embedded=[device_libraries, headers],
        licences=place_licences(dict(sorted(licences.items())), root),
        flavour=inputs.tag.partition("_")[2],
    )


def _add_compiler(packages: Packages, hipcc: Path, version: dict[str, str]) -> None:
    """`hipcc` is both clang's resource folder and its --rocm-path."""
    programs = [hipcc / "bin" / name for name in _PROGRAMS]
    for program in programs:
        packages.copy(packages.find(f"bin/{program.name}", f"bin/{program.name}-[0-9]*"), program)
    packages.copy_needed_libraries(programs, hipcc / "lib")
    builtin = posixpath.dirname(packages.find("lib/clang/*/include/__clang_hip_math.h"))
    packages.copy_tree(builtin, hipcc / "include", _OTHER_TARGETS_HEADERS)
    lines = (f"HIP_VERSION_{part}={number}\n" for part, number in version.items())
    write(hipcc / "share/hip/version", "".join(lines))


def _prepare_for_wheels(packages: Packages, libraries: Iterable[Path]) -> None:
    """Leads the libraries to one another, and lets them load on more systems."""
    patchelf = packages.file(packages.find("*/scripts/patchelf"))
    patchelf.chmod(0o755)
    editor = Editor(str(patchelf), None, mmap.PAGESIZE)
    for library in libraries:
        # It may be a hard link to the user's own file.
        Path(shutil.copyfile(library, library.with_name("copy"))).replace(library)
        if binary := read_binary(library):
            editor.apply(library.name, binary, Edit(rpath=["$ORIGIN"]))
            older_glibc.ask_for_old_sqrtf(library)


def _add_library(packages: Packages, name: str, root: Path, bundle: dict[str, Bundled]) -> str:
    """Bundles a library with all that it loads and that is there, and gives its soname."""
    if not (path := packages.library(name)):
        return name
    soname = elf.soname(packages.file(path))
    if soname in bundle:
        return soname
    stem = soname.partition(".so")[0]
    loads: list[str] = []
    bundle[soname] = Bundled(f"bundle/{soname}", packages.owner(path), loads)
    packages.copy(path, root / "bundle" / soname)
    needed = elf.needed_libraries(packages.file(path))
    needed = [library for library in needed if not emulator.is_of_the_system(library)]
    folder = posixpath.dirname(path)
    for plug_in in PLUG_INS.get(stem, ()):
        needed += map(posixpath.basename, packages.matching(f"{folder}/{plug_in}.so.?"))
    loads += [_add_library(packages, library, root, bundle) for library in needed]
    data = DATA_FOLDERS.get(stem)
    for file in packages.matching(f"{folder}/{data}/*") if data else ():
        loads.append(file.removeprefix(f"{folder}/"))
        packages.copy(file, root / "bundle" / loads[-1])
        bundle[loads[-1]] = Bundled(f"bundle/{loads[-1]}", packages.owner(file))
    return soname
