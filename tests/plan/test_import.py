"""Which actions a CMake project becomes, and what is refused."""

import pytest

from tests.cmake_project import PLAIN_RECIPE, configured, write_files
from tests.plan.actions import action, input_names, words
from torchwheel.host.errors import TorchwheelError

LIBRARY = """
    add_library(tiny SHARED a.cpp)
    install(TARGETS tiny DESTINATION tiny)
"""
GENERATED = """
    add_custom_command(OUTPUT made.h COMMAND {command} VERBATIM)
    add_library(tiny SHARED a.cpp made.h)
    target_include_directories(tiny PRIVATE ${{PROJECT_BINARY_DIR}})
    install(TARGETS tiny DESTINATION tiny)
"""
RUN_SCRIPT = "${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/make.py ${PROJECT_SOURCE_DIR}"


def test_each_step_that_the_wheel_needs_is_one_action(plan):
    cmake = """
        enable_language(ASM)
        add_library(part STATIC b.c c.S)
        add_library(tiny SHARED a.cpp)
        set_target_properties(tiny PROPERTIES VERSION 1.2)
        target_link_libraries(tiny PRIVATE part)
        add_executable(tool main.cpp)
        target_link_libraries(tool tiny)
        add_executable(unused unused.cpp)
        install(TARGETS tiny DESTINATION tiny/lib)
        install(TARGETS tool DESTINATION tiny/bin)
    """
    made = plan(cmake, dict.fromkeys(["a.cpp", "b.c", "c.S", "main.cpp", "unused.cpp"], ""))
    kinds = sorted(a.mnemonic.removeprefix("Torch") for a in made.actions)
    assert [kind for kind in kinds if kind not in ("Compress", "Pack")] == [
        *("Archive", "AsmCompile", "CCompile", "CxxCompile", "CxxCompile", "Link", "Link")
    ]
    library = action(made, "libtiny.so.1.2")
    assert input_names(library) == {"a.cpp.o", "libpart.a"}
    assert {"-Wl,-soname,libtiny.so.1.2", "-Wl,-z,defs"} <= set(words(library))
    assert "-rpath=$ORIGIN/../lib:$ORIGIN" in words(action(made, "tool"))


def test_a_project_cannot_give_nvcc_another_host_compiler(plan):
    cmake = """
        set(CMAKE_CUDA_HOST_COMPILER locked CACHE STRING "")
        set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
        enable_language(ASM)
        add_compile_options(-Whost=${CMAKE_CUDA_HOST_COMPILER} -std=c++17)
        add_library(tiny SHARED a.c)
        install(TARGETS tiny DESTINATION tiny)
    """
    flags = words(action(plan(cmake, {"a.c": ""}), "a.c.o"))
    assert "-Whost=locked" in flags
    assert "-std=c++17" not in flags, "clang refuses it on a C file"


def test_a_generator_has_the_files_that_it_touched_and_not_those_declared(plan):
    script = """
        import pathlib, sys
        text = pathlib.Path(sys.argv[1], "template.in").read_text()
        pathlib.Path("made.h").write_text('#include "extra.h"')
        pathlib.Path("extra.h").write_text(text)
    """
    files = {"a.cpp": '#include "made.h"', "make.py": script, "template.in": "", "other.in": ""}
    made = plan(GENERATED.format(command=RUN_SCRIPT), files, recipe=PLAIN_RECIPE)
    assert input_names(action(made, "extra.h")) == {"make.py", "template.in", "generator.json"}
    assert input_names(action(made, "a.cpp.o")) == {"a.cpp", "made.h", "extra.h"}


@pytest.mark.parametrize("units", [1, 9])
def test_a_program_built_for_the_build_is_an_input_of_its_command(plan, units):
    """The larger is not built ahead, so its output cannot be read."""
    sources = {f"g{n}.c": f"int f{n}(void) {{ return 0; }}" for n in range(1, units)}
    sources["g0.c"] = '#include <stdio.h>\nint main(void) { fclose(fopen("made.h", "w")); }'
    cmake = f"add_executable(maker {' '.join(sources)})\n" + GENERATED.format(command="maker")
    made = plan(cmake, sources | {"a.cpp": '#include "made.h"'}, recipe=PLAIN_RECIPE)
    assert "maker" in input_names(action(made, "made.h"))
    assert "made.h" in input_names(action(made, "a.cpp.o"))


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ('open("/etc/passwd")', "No such file or directory"),
        ("import socket; socket.socket()", "Permission denied"),
    ],
)
def test_a_generator_sees_no_host_and_no_network(plan, script, message):
    with pytest.raises(TorchwheelError, match=f"(?s)made.h \\(CMake target tiny\\).*{message}"):
        plan(
            GENERATED.format(command=RUN_SCRIPT),
            {"a.cpp": "", "make.py": script},
            recipe=PLAIN_RECIPE,
        )


OWN_LAYOUT = """
    from torchwheel.recipe import Distribution, Recipe

    class RECIPE(Recipe):
        def follows_pyproject(self):
            return False
        def public_version(self):
            return "1.0"
        def cmake_options(self):
            return {"USE_ZLIB": "ON"}
        def layout(self, files):
            return {f.removeprefix("install/"): f for f in files if f.startswith("install/")}
        def metadata(self):
            return Distribution("tiny", self.version(), "")
"""


def with_own_layout(folder, cmake):
    write_files(folder, {"own/recipe.py": OWN_LAYOUT})
    return configured(folder, LIBRARY + cmake, {"a.cpp": ""}, recipe="own").plan([])


@pytest.mark.parametrize(
    ("cmake", "construct"),
    [
        ("add_custom_command(TARGET tiny POST_BUILD COMMAND touch x)", "a POST_BUILD command"),
        ('install(CODE "file(READ $<TARGET_FILE:tiny> x)")', r"install\(CODE\)"),
    ],
)
def test_with_no_back_end_what_cannot_be_imported_is_named(tmp_path, cmake, construct):
    with pytest.raises(TorchwheelError, match=f"CMake target tiny.*{construct}"):
        with_own_layout(tmp_path, cmake)


def test_what_cannot_be_imported_does_no_harm_if_the_wheel_lacks_it(tmp_path):
    cmake = "add_library(other a.cpp)\nadd_custom_command(TARGET other POST_BUILD COMMAND touch x)"
    assert list(with_own_layout(tmp_path, cmake).targets) == ["tiny"]


def test_a_feature_that_configure_switched_off_is_an_error(tmp_path):
    with pytest.raises(TorchwheelError, match=r"(?s)asks for USE_ZLIB.*No zlib here"):
        with_own_layout(tmp_path, 'message(WARNING "No zlib here")\nset(USE_ZLIB OFF)')


def test_cmake_finds_nothing_of_the_host(plan):
    with pytest.raises(TorchwheelError, match="Could not find SHELL"):
        plan("find_program(SHELL dash PATHS /bin /usr/bin REQUIRED)", {})


def test_a_failed_configure_shows_what_the_program_behind_it_said(plan):
    cmake = """
        message(STATUS "Earlier news")
        execute_process(COMMAND /bin/sh -c "echo Line 7 is wrong >&2")
        message(FATAL_ERROR "No list")
    """
    with pytest.raises(TorchwheelError, match=r"(?s):\nLine 7 is wrong\nCMake Error.*No list"):
        plan(cmake, {})


def test_a_program_that_was_looked_for_in_vain_is_named(plan):
    made = plan(LIBRARY + "find_package(Git)\nfind_program(AWK awk REQUIRED)", {"a.cpp": ""})
    (notice,) = made.notices
    assert notice.startswith("warning: the project looked for git, which no lock supplies")


def test_a_wheel_with_no_binary_is_an_error(plan):
    with pytest.raises(
        TorchwheelError, match=r"compiles 1 files, and its wheel .* holds no binary"
    ):
        plan("add_library(tiny SHARED a.cpp)", {"a.cpp": ""})
