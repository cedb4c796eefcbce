"""A folder with the layout of Apple's SDK: the open C and C++ libraries, and empty frameworks."""

import json
import shutil

from tests.cmake_project import write_files

STUB = """\
--- !tapi-tbd
tbd-version: 4
targets: [arm64-macos]
install-name: /System/Library/Frameworks/{path}
exports:
  - targets: [arm64-macos]
    symbols: {symbols}
...
"""
FRAMEWORKS = [
    *("CoreFoundation", "CoreML", "Foundation", "IOKit", "Metal"),
    *("MetalPerformanceShaders", "MetalPerformanceShadersGraph"),
]
# Those that PyTorch's CMake looks for.
LINEAR_ALGEBRA = ["_cgesdd_", "_cheev_", "_sgemm_"]


def add_framework(folder, name, symbols=()):
    """As Apple does, it keeps its files under Versions/A, behind two links."""
    top = folder / f"{name}.framework"
    stub = STUB.format(path=f"{top.name}/Versions/A/{name}", symbols=json.dumps([*symbols]))
    write_files(top / "Versions/A", {f"Headers/{name}.h": "", f"{name}.tbd": stub})
    (top / "Versions/A/Frameworks").mkdir()
    (top / "Versions/Current").symlink_to("A")
    for entry in ("Frameworks", "Headers", f"{name}.tbd"):
        (top / entry).symlink_to(f"Versions/Current/{entry}")
    return top


def write_sdk(open_sysroot, sdk):
    shutil.copytree(open_sysroot, sdk, copy_function=shutil.copyfile)
    write_files(sdk, {"SDKSettings.json": '{"Version": "14.5"}', "usr/include/sys/syscall.h": ""})
    frameworks = sdk / "System/Library/Frameworks"
    for name in FRAMEWORKS:
        add_framework(frameworks, name)
    accelerate = add_framework(frameworks, "Accelerate", LINEAR_ALGEBRA)
    vectors = add_framework(accelerate / "Frameworks", "vecLib")
    (sdk / "usr/lib/libcblas.tbd").symlink_to(f"../../{vectors.relative_to(sdk)}/vecLib.tbd")
