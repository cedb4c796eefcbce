"""A small project, built as a user builds theirs. Each unit leaves a mark in the wheel."""

import json
import re
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from tests.bazel.workspace import Workspace, matrix_module
from tests.cmake_project import project_files, write_files, write_matrix

MODULE = matrix_module("tiny")
BUILD = """\
load("@rules_torchwheel//rules:defs.bzl", "torch_wheel_part", "torch_wheels")
load("@tiny//:matrix.bzl", "MATRIX")

torch_wheels(name = "wheels", library = "libtiny", matrix = MATRIX)
torch_wheel_part(name = "part", wheel = "cp312_cpu", units = ["src/plain.cpp"])
torch_wheel_part(name = "misspelt", wheel = "cp312_cpu", cmake_targets = ["tinny"])
"""
CMAKE = """
    find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
    configure_file(version.h.in version.h)
    add_custom_command(OUTPUT made.h VERBATIM
        COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/make.py ${PROJECT_SOURCE_DIR})
    include_directories(first second ${PROJECT_BINARY_DIR})
    file(GLOB sources src/*.cpp)
    add_library(tiny SHARED ${sources} made.h)
    target_compile_definitions(tiny PRIVATE GIRTH_STOUT=1 FROM_CMAKE=1)
    if(USE_CUDA)
        set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
        enable_language(CUDA)
        find_package(CUDAToolkit REQUIRED)
        target_sources(tiny PRIVATE src/kernel.cu)
        target_compile_definitions(tiny PRIVATE USE_CUDA)
        target_link_libraries(tiny PRIVATE CUDA::cudart)
    endif()
    Python_add_library(_core MODULE WITH_SOABI module.cpp)
    install(TARGETS tiny _core DESTINATION tiny)
"""
MARK_HEADER = """
    #pragma once
    #define TEXT(value) #value
    #define MARK_TEXT(name, value) const char* mark_##name = "<" #name "=" TEXT(value) ">";
    #define MARK(name, value) MARK_TEXT(name, value)
"""
MAKE = """
    import pathlib, sys
    text = pathlib.Path(sys.argv[1], "made.h.in").read_text()
    pathlib.Path("made.h").write_text(text.replace("@", "1"))
"""
KERNEL = """
    #include <mark.h>
    #ifndef __CUDA_ARCH__
    #include <host.h>
    MARK(host, HOST)
    #endif
    static __global__ void kernel(int* value) { *value = 1; }
    void launch(int* value) { kernel<<<1, 1>>>(value); }
"""


def unit(name, value, *lines):
    return "\n".join([*lines, "#include <mark.h>", f"MARK({name}, {value})", ""])


FILES = project_files(
    CMAKE,
    {
        "make.py": MAKE,
        "made.h.in": "#define MADE @\n",
        "version.h.in": "#define VERSION @SKBUILD_PROJECT_VERSION@\n",
        "module.cpp": "#include <Python.h>\nint python = PY_MINOR_VERSION;\n",
        "second/mark.h": MARK_HEADER,
        "second/shared.h": "#define SHARED 1\n",
        "second/host.h": "#define HOST 1\n",
        "second/spare.h": "#define SPARE 1\n",
        "second/mode.h": "#pragma once\n#ifndef MODE\n#define MODE 1\n#endif\n",
        "src/kernel.cu": KERNEL,
        "src/plain.cpp": unit("plain", 1),
        "src/left.cpp": unit("left", "SHARED", "#include <shared.h>"),
        "src/right.cpp": unit("right", "SHARED", '#include "shared.h"'),
        "src/made.cpp": unit("made", "MADE", "#include <made.h>"),
        "src/version.cpp": unit("version", "VERSION", "#include <version.h>"),
        "src/cmake.cpp": unit("cmake", "FROM_CMAKE"),
        "src/where.cpp": "const char* where = __FILE__ __DATE__ __TIME__;\n",
        **{f"src/mode{n}.cpp": unit(f"mode{n}", "MODE", "#include <mode.h>") for n in range(6)},
    },
)
HEADER_SETS = {"format": 1, "sets": [["source/second/mode.h"]]}


@dataclass
class Built:
    wheel: Path
    content: bytes
    marks: dict
    ran: list  # The execution log's entries, without the cache hits.
    printed: str

    def outputs(self, mnemonic_end):
        """The names of what the actions of one kind really made."""
        ran = (entry for entry in self.ran if entry["mnemonic"].endswith(mnemonic_end))
        return sorted(Path(entry["listedOutputs"][0]).name for entry in ran)

    @property
    def compiled(self):
        return [name.removesuffix(".o") for name in self.outputs("Compile")]


class Tiny(Workspace):
    def __init__(self, root, disk_cache, **options):
        super().__init__(root, MODULE, **options)
        self.disk_cache, self._files = disk_cache, {}
        write_matrix(self.root)
        with (self.root / "matrix.yaml").open("a") as matrix:
            matrix.write("precompiled_headers: sets.json\n")
        write_files(self.root, {"BUILD": BUILD, "sets.json": json.dumps(HEADER_SETS)})

    def build(self, edits=None, *flags, row="cp312_cpu", environment=None):
        """Builds FILES with `edits`, and undoes those of the last call."""
        files = FILES | (edits or {})
        write_files(self.root / "project", dict.fromkeys(self._files) | files)
        self._files = files
        log = self.root.parent / "execution.json"
        flags = (f"--disk_cache={self.disk_cache}", f"--execution_log_json_file={log}", *flags)
        output = self.bazel("build", f"//:{row}", *flags, environment=environment)
        wheel = self.root / re.search(r"^  (bazel-bin/.*\.whl)$", output, re.MULTILINE)[1]
        with zipfile.ZipFile(wheel) as archive:
            library = archive.read("tiny/libtiny.so").decode("latin-1")
        entries = json.loads("[" + log.read_text().replace("\n}{", "\n},{") + "]")
        return Built(
            wheel,
            wheel.read_bytes(),
            dict(re.findall(r"<(\w+)=([\w.]+)>", library)),
            [entry for entry in entries if not entry["cacheHit"]],
            output,
        )

    def forget(self):
        """Empties the plan cache, and the output base of all but the unpacked toolchains."""
        shutil.rmtree(self.plans, ignore_errors=True)
        self.bazel("clean")
        for path in self.output_base.glob("external/*projects*"):
            shutil.rmtree(path) if path.is_dir() else path.unlink()
