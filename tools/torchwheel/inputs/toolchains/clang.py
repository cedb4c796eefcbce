"""Assembles clang, lld, a glibc sysroot and a C++ library whose output passes manylinux.

`compile` is in the cache key of every compile, so all that only a link needs lies in `link`,
even the flags.
"""

import posixpath
import re
import tempfile
from pathlib import Path

from torchwheel.inputs.toolchains import capped_libstdcxx, emulator, openmp
from torchwheel.inputs.toolchains.inputs import Inputs
from torchwheel.inputs.toolchains.manifest import Bundled, Manifest
from torchwheel.inputs.toolchains.packages import Packages, place_licences, write
from torchwheel.inputs.toolchains.programs import run
from torchwheel.inputs.toolchains.sysroot import Sysroot, find_sysroot

_LIBRARIES = "link/target"
_BINUTILS = ("ar", "ranlib", "nm", "objcopy", "strip", "readelf", "install-name-tool")
_IN_LINKER_SCRIPT = re.compile(r"(?:/[\w-]+)*/lib(?:64)?/(\S+)")
_NEWEST_CXX_LIBRARY = {
    "aarch64_glibc217": capped_libstdcxx.MANYLINUX_2014,
    "loongarch64": capped_libstdcxx.MANYLINUX_2_38,
    "x86_64_glibc217": capped_libstdcxx.MANYLINUX_2014,
}

# Bazel visits each file of `compile` in each action, so headers that no wheel uses stay out.
_UNUSED_HEADERS = (
    *("*_wrappers/*", "__clang_cuda_*", "__clang_hip_*", "opencl-c*", "module.modulemap", "omp.h"),
    *("altivec.h", "hexagon_*", "htm*", "hvx_*", "msa.h"),
    *("riscv_*", "s390*", "sifive_*", "vecintrin.h", "velintrin*", "wasm_*"),
)
_OWN_HEADERS = {"aarch64": ["arm*"], "loongarch64": ["larchintrin.h", "l*sxintrin.h"]}
_DEVICE_DRIVER_HEADERS = (
    *("drm/*", "finclude/*", "misc/*", "mtd/*", "sound/*", "video/*", "xen/*"),
    *("linux/netfilter*", "linux/tc_*", "linux/usb/*", "linux/dvb/*"),
)

# The root is cut from $0 as text, so a relative call keeps every path relative and free of "..".
_DRIVER = """\
#!/bin/sh
case $0 in
*/compile/bin/{name}) root=${{0%/compile/bin/*}} ;;
*) root=${{0%/*}}/../.. ;;
esac
if [ -f "$root/link/flags.sh" ]; then . "$root/link/flags.sh"; fi
exec "$root/compile/bin/clang-{major}" --driver-mode={mode} \\
  --no-default-config -no-canonical-prefixes --start-no-unused-arguments \\
  {target_flags} -ffile-compilation-dir=. --end-no-unused-arguments "$@"
"""
# -fclang-abi-compat=17 mangles templates as g++ and nvcc do.
_TARGET_FLAGS = """\
--target={machine}-unknown-linux-gnu --sysroot="$root/compile/sysroot" \\
  -resource-dir "$root/compile/lib/clang/{major}" \\
  -stdlib++-isystem "$root/compile/include/c++" \\
  -stdlib++-isystem "$root/compile/include/c++/backward" \\
  -fclang-abi-compat=17"""

# An older nvcc refuses our clang, and puts one that it accepts on PATH. That gets our headers.
# CMake also links with this, and then there is no nvcc.
_DRIVER_FOR_NVCC = """\
#!/bin/sh
root=${{0%/nvcc/*}}
command -v nvcc-host-clang >/dev/null || exec "$root/compile/bin/clang++" "$@"
if [ -f "$root/link/flags.sh" ]; then . "$root/link/flags.sh"; fi
exec nvcc-host-clang --driver-mode=g++ -no-canonical-prefixes --start-no-unused-arguments \\
  --target={machine}-unknown-linux-gnu --sysroot="$root/compile/sysroot" \\
  -stdlib++-isystem "$root/nvcc/include" -stdlib++-isystem "$root/compile/include/c++" \\
  -stdlib++-isystem "$root/compile/include/c++/backward" \\
  -ffile-compilation-dir=. --end-no-unused-arguments "$@"
"""

# Each ROCm has a clang that can read its headers, in the resource folder. That gets our C and C++
# libraries. CMake also links with this, and then there is no HIP source and no such clang.
_DRIVER_FOR_HIP = """\
#!/bin/sh
root=${{0%/hip/*}}
case " $* " in
*" -x hip "* | *".hip "*) ;;
*) exec "$root/compile/bin/clang++" "$@" ;;
esac
for word; do case $word in -resource-dir=*) hipcc=${{word#*=}} ;; esac; done
if [ -f "$root/link/flags.sh" ]; then . "$root/link/flags.sh"; fi
exec "$hipcc/bin/clang" --driver-mode=g++ \\
  --no-default-config -no-canonical-prefixes --start-no-unused-arguments \\
  {target_flags} -ffile-compilation-dir=. --end-no-unused-arguments "$@"
"""

# An older nvcc garbles this default argument when it writes the host's half of a unit.
_MAP_HEADER = "bits/stl_map.h"
_IMPLIED = "__usable_key<decltype(__a)>"
_SPELT_OUT = "__usable_key<decltype(__a), remove_reference_t<decltype(__a)>>"

# No -l or -Wl here: those count as inputs, and would make a link of `clang -v`.
_LINK_FLAGS = f"""\
set -- --start-no-unused-arguments -fuse-ld=lld -B"$root/link/bin" -B"$root/{_LIBRARIES}" \\
  -L"$root/{_LIBRARIES}" -L"$root/bundle" --end-no-unused-arguments "$@"
"""

# These share the compiler's libLLVM, which their own RPATH does not reach.
_LLVM_TOOL = """\
#!/bin/sh
{prologue}LD_LIBRARY_PATH=${{0%/*}}/../../compile/lib exec "${{0%/*}}/../libexec/{name}" "$@"
"""

# The copied parts of libstdc++ come with dead code, some of which cannot be linked.
_COLLECT_GARBAGE = """\
case " $* " in
*" -r "* | *" --relocatable "*) ;;
*) set -- --gc-sections -z nostart-stop-gc "$@" ;;
esac
"""


def assemble(inputs: Inputs, root: Path) -> Manifest:
    """Fills `root` with the folders compile, link, nvcc, hip, run, bundle and licences."""
    packages, libraries = inputs.packages, inputs.for_target
    major, sysroot = major_version(packages), find_sysroot(inputs)
    target_flags = _TARGET_FLAGS.format(machine=inputs.machine, major=major)
    add_compiler(packages, root, major, target_flags)
    write(root / "hip/clang++", _DRIVER_FOR_HIP.format(target_flags=target_flags))
    write(root / "nvcc/clang++", _DRIVER_FOR_NVCC.format(machine=inputs.machine))
    include_dirs = _add_headers(inputs, sysroot, root, major)
    header = (root / include_dirs[0] / _MAP_HEADER).read_text(encoding="utf-8")
    write(root / "nvcc/include" / _MAP_HEADER, header.replace(_IMPLIED, _SPELT_OUT))
    programs = add_link_tools(packages, root, major, "ld.lld", _LINK_FLAGS)
    programs |= {"cxx_for_nvcc": "nvcc/clang++", "cxx_for_hip": "hip/clang++"}
    _add_c_library(libraries, sysroot, root / _LIBRARIES)
    tools = {name: root / path for name, path in programs.items()}
    newest = _NEWEST_CXX_LIBRARY.get(inputs.target, capped_libstdcxx.MANYLINUX_2_28)
    with tempfile.TemporaryDirectory(dir=root.parent) as name:
        capped_libstdcxx.build(libraries, sysroot, newest, tools, Path(name), root / _LIBRARIES)
        bundle = openmp.build(libraries, tools, Path(name), root / "bundle")
    (root / "run").mkdir()
    for soname in ("libstdc++.so.6", "libgcc_s.so.1"):
        library = libraries.file(f"{sysroot.gcc_runtime}/{soname}")
        run(tools["objcopy"], "--strip-debug", library, f"run/{soname}", cwd=root)
    groups = {
        "compile": ["compile"],
        "link": ["bundle", "compile", "hip", "link", "nvcc"],
        "hip": ["hip"],
        "nvcc": ["nvcc"],
        "run": ["run"],
        "bundle": ["bundle"],
        "licences": ["licences"],
    }
    if inputs.is_foreign:
        emulator.for_machine(libraries, inputs.machine, sysroot.glibc_runtime, root)
        groups["emulator"], programs["emulator"] = ["emulator"], emulator.PROGRAM
    licences = {name: file.read_bytes() for name, file in sysroot.licences.items()}
    runtime = libraries.owner(openmp.find_runtime(libraries))
    licences[runtime] = libraries.licence(runtime)
    return Manifest(
        kind="clang",
        version=run(tools["cc"], "-dumpversion", cwd=root).strip(),
        groups=groups,
        programs=programs,
        include_dirs=include_dirs,
        library_dirs=[_LIBRARIES, "bundle"],
        runtime_dirs=["run"],
        bundle={soname: Bundled(f"bundle/{soname}", runtime) for soname in bundle},
        embedded=list(sysroot.licences),
        licences=place_licences(licences, root),
        flavour=inputs.flavour,
    )


def major_version(packages: Packages) -> str:
    return packages.find("lib/clang/*/include/stddef.h").split("/")[2]


def add_compiler(packages: Packages, root: Path, major: str, target_flags: str) -> None:
    compiler = root / f"compile/bin/clang-{major}"
    packages.copy(f"bin/clang-{major}", compiler)
    packages.copy_needed_libraries([compiler], root / "compile/lib")
    for name, mode in (("clang", "gcc"), ("clang++", "g++")):
        driver = _DRIVER.format(name=name, mode=mode, major=major, target_flags=target_flags)
        write(root / "compile/bin" / name, driver)


def add_builtin_headers(packages: Packages, root: Path, major: str, machine: str) -> str:
    """Gives their folder."""
    builtin = f"compile/lib/clang/{major}/include"
    others = [glob for other, own in _OWN_HEADERS.items() if other != machine for glob in own]
    packages.copy_tree(f"lib/clang/{major}/include", root / builtin, [*_UNUSED_HEADERS, *others])
    packages.copy("include/omp.h", root / builtin / "omp.h")
    return builtin


def _add_headers(inputs: Inputs, sysroot: Sysroot, root: Path, major: str) -> list[str]:
    """Copies the headers, and gives their folders in the order of search."""
    libraries, cxx, system = inputs.for_target, "compile/include/c++", "compile/sysroot/usr/include"
    libraries.copy_tree(sysroot.cxx_headers, root / cxx, ["*-linux-gnu/*", "ext/pb_ds/*"])
    libraries.copy_tree(sysroot.cxx_target_headers, root / cxx)
    builtin = add_builtin_headers(inputs.packages, root, major, inputs.machine)
    libraries.copy_tree(sysroot.c_headers, root / system, ["c++/*", *_DEVICE_DRIVER_HEADERS])
    return [cxx, f"{cxx}/backward", builtin, system]


def add_link_tools(
    packages: Packages, root: Path, major: str, linker: str, flags: str
) -> dict[str, str]:
    """Gives the toolchain's programs, by their roles."""
    sources = {linker: "bin/lld"} | {f"llvm-{n}": f"bin/llvm-{n}-{major}" for n in _BINUTILS}
    for name, source in sources.items():
        packages.copy(source, root / "link/libexec" / name)
        prologue = _COLLECT_GARBAGE if name == "ld.lld" else ""
        write(root / "link/bin" / name, _LLVM_TOOL.format(name=name, prologue=prologue))
    write(root / "link/flags.sh", flags)
    programs = {"cc": "compile/bin/clang", "cxx": "compile/bin/clang++", "ld": f"link/bin/{linker}"}
    return programs | {name: f"link/bin/llvm-{name}" for name in _BINUTILS}


def _add_c_library(packages: Packages, sysroot: Sysroot, libraries: Path) -> None:
    """Lays out glibc's and libgcc's link files in one folder, with no symbolic link."""
    glibc, gcc = sysroot.glibc, sysroot.gcc
    for path in packages.matching(f"{glibc}/*.o") + packages.matching(f"{gcc}/crt*.o"):
        packages.copy(path, libraries / posixpath.basename(path))
    for name in ("anl", "c", "dl", "m", "mvec", "pthread", "resolv", "rt", "util"):
        # A later glibc has moved some into libc, and left an empty archive.
        found = packages.matching(f"{glibc}/lib{name}.so") or packages.matching(
            f"{glibc}/lib{name}.a"
        )
        for path in found:
            _add_library(packages, sysroot, path, libraries)
    for name in ("libgcc.a", "libgcc_eh.a"):
        packages.copy(f"{gcc}/{name}", libraries / name)


def _add_library(packages: Packages, sysroot: Sysroot, path: str, libraries: Path) -> None:
    """A linker script comes with the files that it names."""
    content, copy = packages.file(path).read_bytes(), libraries / posixpath.basename(path)
    if not content.startswith(b"/*"):
        packages.copy(path, copy)
        return
    for member in _IN_LINKER_SCRIPT.findall(content.decode()):
        places = (f"{folder}/{member}" for folder in (sysroot.glibc, sysroot.glibc_runtime))
        packages.copy(packages.find(*places), libraries / member)
    write(copy, _IN_LINKER_SCRIPT.sub(r"\1", content.decode()))
