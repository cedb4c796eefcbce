"""Assembles a CUDA home from conda's compiler and the nvidia wheels that a wheel will require."""

import posixpath
import re
from fnmatch import fnmatchcase
from pathlib import Path

from torchwheel.toolchains import elf
from torchwheel.toolchains.manifest import Manifest
from torchwheel.toolchains.packages import Packages, write
from torchwheel.toolchains.programs import run

_TARGET = "targets/x86_64-linux"
_PROGRAMS = ("nvcc", "cudafe++", "ptxas", "fatbinary", "nvlink", "cuobjdump")

# Other libraries load these, and no program links them.
_PLUG_INS = ("libcudnn_*", "libnvrtc-builtins*")

# conda's own profile looks in its `targets` folder.
_PROFILE = """\
TOP = $(_HERE_)/..
CICC_PATH = $(TOP)/nvvm/bin
NVVMIR_LIBRARY_DIR = $(TOP)/nvvm/libdevice
PATH += $(CICC_PATH):$(_HERE_):
INCLUDES += "-I$(TOP)/include" $(_SPACE_)
LIBRARIES =+ $(_SPACE_) "-L$(TOP)/lib64/stubs" "-L$(TOP)/lib64"
"""


def assemble(packages: Packages, root: Path) -> Manifest:
    """Fills `root` with bin, nvvm, lib, include and lib64."""
    for name in _PROGRAMS:
        packages.copy(f"bin/{name}", root / "bin" / name)
    packages.copy_tree("bin/crt", root / "bin/crt")
    packages.copy_tree("nvvm", root / "nvvm", without=["include/*", "lib64/*"])
    write(root / "bin/nvcc.profile", _PROFILE)
    programs = [root / "nvvm/bin/cicc", *(root / "bin" / name for name in _PROGRAMS)]
    packages.copy_needed_libraries(programs, root / "lib")

    packages.copy_tree(f"{_TARGET}/include", root / "include")
    packages.copy_tree(f"{_TARGET}/lib/stubs", root / "lib64/stubs", without=["*.a"])
    for name in ("libcudadevrt.a", "libcudart_static.a", "libculibos.a"):
        packages.copy(f"{_TARGET}/lib/{name}", root / "lib64" / name)

    wheel_libraries: dict[str, str] = {}
    for wheel in (name for name in packages.names if name.startswith("nvidia-")):
        _add_wheel_headers(packages, wheel, root / "include")
        wheel_libraries |= _add_wheel_libraries(packages, wheel, root / "lib64")
    return Manifest(
        kind="cuda",
        version=re.findall(r", V(\S+)", run(root / "bin/nvcc", "--version", cwd=root))[0],
        groups={"compile": ["include"], "nvcc": ["bin", "nvvm"], "run": ["lib"], "link": ["lib64"]},
        programs={"nvcc": "bin/nvcc", "cuobjdump": "bin/cuobjdump"},
        include_dirs=["include"],
        library_dirs=["lib64", "lib64/stubs"],
        wheel_libraries=wheel_libraries,
    )


def _add_wheel_headers(packages: Packages, wheel: str, include: Path) -> None:
    files = packages.files_of(wheel)
    for folder in sorted({path.partition("/include/")[0] for path in files if "/include/" in path}):
        packages.copy_tree(f"{folder}/include", include, without=["*.py"])


def _add_wheel_libraries(packages: Packages, wheel: str, lib64: Path) -> dict[str, str]:
    """Copies each library under the name that `-l` finds, and gives its folder by soname."""
    folders = {}
    for path in packages.files_of(wheel):
        folder, name = posixpath.split(path)
        if match := re.fullmatch(r"(lib.+\.so)[.\d]*", name):
            folders[elf.soname(packages.file(path))] = folder
            if not any(fnmatchcase(name, pattern) for pattern in _PLUG_INS):
                packages.copy(path, lib64 / match[1])
    return folders
