"""Assembles a CPython with NumPy, to configure for, to run generators and to test wheels."""

import posixpath
import re
from pathlib import Path

from torchwheel.toolchains.manifest import Manifest
from torchwheel.toolchains.packages import Packages, write
from torchwheel.toolchains.programs import run

_INTERPRETER = "bin/python3"
_NUMPY_HEADERS = "include/numpy-api"
_UNUSED_STANDARD_LIBRARY = (
    *("*.pyc", "*.orig", "*.a", "*.o", "_sysconfigdata_*conda*", "site-packages/*", "test/*"),
    *("idlelib/*", "lib2to3/*", "tkinter/*", "turtle*", "lib-dynload/_tkinter*", "*/test/*"),
    "*/tests/*",
)
_UNUSED_NUMPY = ("*.pyc", "*core/include/*", "*tests/test_*", "*tests/*/*")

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


def assemble(packages: Packages, root: Path) -> Manifest:
    """Fills `root` with bin, lib and include."""
    headers = posixpath.dirname(packages.find("include/python3*/Python.h"))
    library = f"lib/{posixpath.basename(headers)}"
    packages.copy(_INTERPRETER, root / _INTERPRETER)
    packages.copy_tree(headers, root / headers)
    packages.copy_tree(library, root / library, _UNUSED_STANDARD_LIBRARY)
    for path in (root / library).glob("_sysconfigdata_*.py"):
        text = _BUILD_PREFIX.sub("@PREFIX@", path.read_text(encoding="utf-8"))
        write(path, text + _RELOCATE_SYSCONFIG)
    _add_numpy(packages, root, root / library / "site-packages")
    binaries = [root / _INTERPRETER, *(root / library).rglob("*.so*")]
    packages.copy_needed_libraries(binaries, root / "lib")

    # With bytecode for every module, and no time in it, an import has nothing to write.
    compile_all = ["-m", "compileall", "-q", "--invalidation-mode=unchecked-hash", library]
    run(root / _INTERPRETER, "-B", "-s", *compile_all, cwd=root)
    version, suffix = run(root / _INTERPRETER, "-B", "-s", "-c", _DESCRIBE, cwd=root).split()
    return Manifest(
        kind="python",
        version=version,
        groups={"compile": ["include"], "run": ["bin", "include", "lib"]},
        programs={"python": _INTERPRETER},
        include_dirs=[headers, _NUMPY_HEADERS],
        extension_suffix=suffix,
    )


def _add_numpy(packages: Packages, root: Path, site: Path) -> None:
    headers = packages.find("numpy/*core/include/numpy/arrayobject.h")
    packages.copy_tree(headers.removesuffix("/numpy/arrayobject.h"), root / _NUMPY_HEADERS)
    for folder in sorted({path.split("/")[0] for path in packages.files_of("numpy")}):
        packages.copy_tree(folder, site / folder, _UNUSED_NUMPY)
    module = site / "numpy/__init__.py"
    write(module, module.read_text(encoding="utf-8") + _RELOCATE_NUMPY_HEADERS)
