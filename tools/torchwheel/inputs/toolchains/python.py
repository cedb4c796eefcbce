"""Assembles a CPython with NumPy, to configure for, to run generators and to test wheels."""

import posixpath
import re
from pathlib import Path

from torchwheel.inputs.toolchains.inputs import BUILD_MACHINE, Inputs
from torchwheel.inputs.toolchains.manifest import Manifest
from torchwheel.inputs.toolchains.packages import Packages, write
from torchwheel.inputs.toolchains.programs import run

_INTERPRETER = "bin/python3"
_NUMPY_HEADERS = "include/numpy-api"
_DEBIAN_SITE = "usr/lib/python3/dist-packages"
_UNUSED_STANDARD_LIBRARY = (
    *("*.pyc", "*.orig", "*.a", "*.o", "_sysconfigdata_*conda*", "site-packages/*", "test/*"),
    *("idlelib/*", "lib2to3/*", "tkinter/*", "turtle*", "lib-dynload/_tkinter*", "*/test/*"),
    *("*/tests/*", "sitecustomize.py", "config-*/*.so", "EXTERNALLY-MANAGED"),
)
_UNUSED_NUMPY = ("*.pyc", "*core/include/*", "*tests/test_*", "*tests/*/*")

_ONLY_ON_X86 = re.compile(r"#define (HAVE_GCC_ASM_FOR_X\d+|PY_HAVE_PERF_TRAMPOLINE) 1\n")
_BUILD_PREFIX = re.compile(r"/[\w./-]*_placehold\w*")
_RELOCATE_SYSCONFIG = """
import sys
build_time_vars = {
    name: value.replace("@PREFIX@", sys.base_prefix) if isinstance(value, str) else value
    for name, value in build_time_vars.items()
}
"""

# One Bazel input cannot lie inside another, so the headers leave the package for `include`.
_RELOCATE_NUMPY_HEADERS = f"""

def get_include():
    import os, sys
    return os.path.join(sys.base_prefix, "{_NUMPY_HEADERS}")
"""

_DESCRIBE = """
import numpy, platform, sysconfig
print(platform.python_version(), sysconfig.get_config_var("EXT_SUFFIX"))
"""


def assemble(inputs: Inputs, root: Path) -> Manifest:
    """Fills `root` with bin, lib and include.

    For another machine the interpreter is still the build machine's, and describes the other.
    """
    packages = inputs.packages
    headers = posixpath.dirname(packages.find("include/python3*/Python.h"))
    library = f"lib/{posixpath.basename(headers)}"
    _add_interpreter(packages, "", library, root)
    _add_numpy(packages, root / library / "site-packages")
    binaries = [root / _INTERPRETER, *(root / library).rglob("*.so*")]
    packages.copy_needed_libraries(binaries, root / "lib")
    groups = {"compile": ["include"], "run": ["bin", "include", "lib"]}
    programs, libraries = {"python": _INTERPRETER}, [library]

    # Debian's headers are laid out for its own compilers, and the build machine's serve as well.
    own_headers = inputs.for_target if inputs.for_target.matching(f"{headers}/*") else packages
    own_headers.copy_tree(headers, root / headers)
    numpy = own_headers.find("numpy/*core/include/numpy/arrayobject.h")
    own_headers.copy_tree(numpy.removesuffix("/numpy/arrayobject.h"), root / _NUMPY_HEADERS)
    if inputs.is_foreign:
        _describe_machine(inputs, root / library, root / headers / "pyconfig.h")
    if inputs.is_foreign and inputs.for_target is not packages and not inputs.is_macos:
        _add_foreign_interpreter(inputs, library, root / "target")
        groups["target"], programs["target"] = ["target"], f"target/{_INTERPRETER}"
        libraries.append(f"target/{library}")

    # With bytecode for every module, and no time in it, an import has nothing to write.
    compile_all = ["-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", *libraries]
    run(root / _INTERPRETER, "-B", "-s", *compile_all, cwd=root)
    version, suffix = run(root / _INTERPRETER, "-B", "-s", "-c", _DESCRIBE, cwd=root).split()
    inputs.require_tag("cp", version)
    return Manifest(
        kind="python",
        version=version,
        groups=groups,
        programs=programs,
        include_dirs=[headers, _NUMPY_HEADERS],
        extension_suffix=suffix,
        flavour=("t" if library.endswith("t") else "") + inputs.flavour,
    )


def _add_interpreter(packages: Packages, prefix: str, library: str, root: Path) -> None:
    program = f"{prefix}bin/{posixpath.basename(library)}"
    packages.copy(packages.find(_INTERPRETER, program), root / _INTERPRETER)
    packages.copy_tree(prefix + library, root / library, _UNUSED_STANDARD_LIBRARY)
    for path in (root / library).glob("_sysconfigdata_*.py"):
        text = _BUILD_PREFIX.sub("@PREFIX@", path.read_text(encoding="utf-8"))
        write(path, text + _RELOCATE_SYSCONFIG)


def _add_foreign_interpreter(inputs: Inputs, library: str, root: Path) -> None:
    """Tests run it under the emulator. Its folder `site` has what PyPI lacks for the machine."""
    packages = inputs.for_target
    _add_interpreter(packages, "usr/" if packages.matching("usr/bin/*") else "", library, root)
    if not any((root / library).glob("ensurepip/_bundled/pip-*.whl")):  # Debian's has none.
        inputs.packages.copy_tree(f"{library}/ensurepip", root / library / "ensurepip", ["*.pyc"])
    if packages.matching(f"{_DEBIAN_SITE}/*"):
        packages.copy_tree(_DEBIAN_SITE, root / "site")
    binaries = [root / _INTERPRETER, *(root / library).rglob("*.so*")]
    packages.copy_needed_libraries(binaries, root / "lib")


def _describe_machine(inputs: Inputs, library: Path, configuration: Path) -> None:
    system = "darwin" if inputs.is_macos else f"{inputs.machine}-linux-gnu"
    for path in library.glob("_sysconfigdata_*.py"):
        text = path.read_text(encoding="utf-8")
        write(path, text.replace(f"{BUILD_MACHINE}-linux-gnu", system))
    write(configuration, _ONLY_ON_X86.sub("", configuration.read_text(encoding="utf-8")))


def _add_numpy(packages: Packages, site: Path) -> None:
    for folder in sorted({path.split("/")[0] for path in packages.files_of("numpy")}):
        packages.copy_tree(folder, site / folder, _UNUSED_NUMPY)
    module = site / "numpy/__init__.py"
    write(module, module.read_text(encoding="utf-8") + _RELOCATE_NUMPY_HEADERS)
