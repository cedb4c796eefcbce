"""Assembles clang and lld for macOS, on Apple's SDK if the user supplies one.

Without it there are only the C and C++ libraries, from open sources, and no frameworks.
"""

import json
import posixpath
import shlex
from fnmatch import fnmatchcase
from pathlib import Path

from torchwheel.host.errors import TorchwheelError
from torchwheel.inputs.sources.tree import list_folder
from torchwheel.inputs.toolchains import clang
from torchwheel.inputs.toolchains.inputs import Inputs
from torchwheel.inputs.toolchains.manifest import Bundled, Manifest
from torchwheel.inputs.toolchains.packages import Packages, place, place_licences, write
from torchwheel.inputs.toolchains.programs import run

_SYSROOT = "compile/sysroot"
_FRAMEWORKS = "System/Library/Frameworks"
_CXX_HEADERS = "usr/include/c++/v1"
_OPENMP = "libomp.dylib"
_TARGET_FLAGS = f"""\
--target=arm64-apple-darwin -mmacosx-version-min=11.0 -isysroot "$root/{_SYSROOT}" \\
  -resource-dir "$root/compile/lib/clang/{{major}}" \\
  -stdlib++-isystem "$root/{_SYSROOT}/{_CXX_HEADERS}\""""
_LINK_FLAGS = """\
set -- --start-no-unused-arguments -fuse-ld=lld -B"$root/link/bin" -L"$root/bundle" \\
  --end-no-unused-arguments "$@"
"""
# CMake would take a program that does not start for a feature that is missing.
_NO_EMULATOR = '#!/bin/sh\necho "$1" >>"$HOME/not-run"\nexit 1\n'
# What projects ask a Mac about its SDK. Its own programs, such as `metal`, are not to be had.
_XCRUN = """\
#!/bin/sh
for word; do case $word in
  --show-sdk-version) echo {version}; exit;;
  --show-sdk-path) echo "${{0%/macos/bin/*}}/{sysroot}"; exit;;
esac; done
echo "xcrun can only show the SDK's version and path here" >&2
exit 1
"""
# Projects ask through `bash -c`, and a worker has only sh.
_BASH = '#!/bin/sh\nexec /bin/sh "$@"\n'
_CXX_STUB = """\
--- !tapi-tbd
tbd-version: 4
targets: [arm64-macos]
install-name: /usr/lib/libc++.1.dylib
exports:
  - targets: [arm64-macos]
    symbols: {symbols}
...
"""


def assemble(inputs: Inputs, root: Path) -> Manifest:
    """Fills `root` with the folders compile, link, bundle and licences."""
    packages, libraries = inputs.packages, inputs.for_target
    major = clang.major_version(packages)
    clang.add_compiler(packages, root, major, _TARGET_FLAGS.format(major=major))
    builtin = clang.add_builtin_headers(packages, root, major, "aarch64")
    programs = clang.add_link_tools(packages, root, major, "ld64.lld", _LINK_FLAGS)
    programs["no_emulator"] = "link/bin/no-emulator"
    write(root / programs["no_emulator"], _NO_EMULATOR)
    if libraries.matching("usr/lib/libSystem*.tbd"):
        sdk = libraries.owner(libraries.find("usr/lib/libSystem*.tbd"))
        _add_sdk(libraries.top(sdk), root / _SYSROOT)
        # Only a project that asks for the version needs this file.
        if (settings := libraries.top(sdk) / "SDKSettings.json").is_file():
            _add_xcrun(settings, root / "macos/bin")
        embedded = []
    else:
        embedded = [_add_open_libraries(libraries, root / programs["nm"], root / _SYSROOT)]
    libraries.copy(f"lib/{_OPENMP}", root / "bundle" / _OPENMP)
    openmp = libraries.owner(f"lib/{_OPENMP}")
    frameworks = [f"{_SYSROOT}/{_FRAMEWORKS}"] if (root / _SYSROOT / _FRAMEWORKS).is_dir() else []
    return Manifest(
        kind="clang",
        version=run(root / programs["cc"], "-dumpversion", cwd=root).strip(),
        groups={
            "compile": ["compile"],
            "link": ["bundle", "compile", "link"],
            **{name: [name] for name in ("bundle", "licences")},
        },
        programs=programs,
        include_dirs=[builtin, f"{_SYSROOT}/usr/include", *frameworks],
        library_dirs=[f"{_SYSROOT}/usr/lib", "bundle"],
        bundle={_OPENMP: Bundled(f"bundle/{_OPENMP}", openmp)},
        embedded=embedded,
        licences=place_licences({p: libraries.licence(p) for p in (*embedded, openmp)}, root),
        flavour=inputs.flavour,
    )


def _add_xcrun(settings: Path, folder: Path) -> None:
    try:
        version = shlex.quote(json.loads(settings.read_bytes())["Version"])
    except (ValueError, KeyError, TypeError):
        raise TorchwheelError(
            "The macOS SDK's SDKSettings.json gives no Version. Supply it as Xcode has it."
        ) from None
    write(folder / "xcrun", _XCRUN.format(version=version, sysroot=_SYSROOT))
    write(folder / "bash", _BASH)


def _add_sdk(sdk: Path, sysroot: Path) -> None:
    """A framework has each header under three names, of which the compiler uses one."""
    for path, file in list_folder(sdk, sdk).files.items():
        is_header = fnmatchcase(path, f"{_FRAMEWORKS}/*/Headers/*") and "/Versions/" not in path
        if is_header or path.startswith("usr/include/") or path.endswith(".tbd"):
            place(file.resolve(), sysroot / path)


def _add_open_libraries(packages: Packages, nm: Path, sysroot: Path) -> str:
    """Gives the package of the C++ headers, whose code ends up in wheels."""
    headers = posixpath.dirname(packages.find("*/any-macos-any/stdio.h"))
    packages.copy_tree(headers, sysroot / "usr/include")
    for name in ("System", "c", "dl", "m", "pthread"):
        packages.copy(packages.find("*/libSystem.tbd"), sysroot / f"usr/lib/lib{name}.tbd")
    packages.copy_tree("include/c++/v1", sysroot / _CXX_HEADERS)
    library = packages.file("lib/libc++.dylib")
    listing = run(nm, "--extern-only", "--format=darwin", library, cwd=sysroot).splitlines()
    # The system's copy also offers all of libc++abi, such as `new` and `delete`.
    offered = (line for line in listing if not line.endswith("(from libSystem)"))
    symbols = sorted({line.partition(" external ")[2].split()[0] for line in offered})
    write(sysroot / "usr/lib/libc++.tbd", _CXX_STUB.format(symbols=json.dumps(symbols)))
    return packages.owner("lib/libc++.dylib")
