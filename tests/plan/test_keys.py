"""What a compile's command and inputs hold. Two rows share a unit if its object has one path."""

import pytest

from tests.cmake_project import PLAIN_RECIPE, configured
from tests.plan.actions import action, input_names, objects, words
from torchwheel.importer.plan.normalise import without_blanket_errors

CMAKE = """
    find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
    add_library(tiny SHARED plain.cpp pasted.cpp indirect.cpp python.cpp)
    target_include_directories(tiny PRIVATE used idle ${Python_INCLUDE_DIRS})
    target_compile_definitions(tiny PRIVATE GIRTH_STOUT=2 OUTER=INNER_VALUE INNER_VALUE=3 QUIRK)
    install(TARGETS tiny DESTINATION tiny)
"""
FILES = {
    "plain.cpp": "#include <used.h> // QUIRK",
    "pasted.cpp": "#define GIRTH(kind) GIRTH_##kind\nint girth = GIRTH(STOUT);",
    "indirect.cpp": "int value = OUTER;",
    "python.cpp": "#include <Python.h>",
    "used/used.h": "",
    "idle/idle.h": "",
}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return configured(tmp_path_factory.mktemp("keys"), CMAKE, FILES).plan([])


def macros(made, name):
    return {word for word in words(action(made, name)) if word.startswith("-D")} - {"-DNDEBUG"}


def test_unused_folders_and_macros_stay_out(made):
    compile = action(made, "plain.cpp.o")
    assert input_names(compile) == {"plain.cpp", "used.h"}
    assert compile.tools == ["clang.compile"]
    assert not [word for word in words(compile) if "idle" in word or "python" in word]
    assert macros(made, "plain.cpp.o") == set()


def test_a_macro_reached_by_pasting_or_through_another_stays_in(made):
    assert macros(made, "pasted.cpp.o") == {"-DGIRTH_STOUT=2"}
    assert macros(made, "indirect.cpp.o") == {"-DOUTER=INNER_VALUE", "-DINNER_VALUE=3"}


def test_another_python_in_another_folder_changes_only_the_units_that_use_python(made, plan):
    first, second = objects(made), objects(plan(CMAKE, FILES, python="cp310"))
    assert [source for source in first if first[source] != second[source]] == ["python.cpp"]


def test_a_library_that_calls_python_may_leave_symbols_to_it(made):
    assert "-Wl,-z,defs" not in words(action(made, "libtiny.so"))


def test_a_generator_whose_result_depends_on_python_runs_on_the_rows_own(plan):
    cmake = """
        add_custom_command(OUTPUT made.cpp
            COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/make.py)
        add_library(tiny SHARED made.cpp)
        install(TARGETS tiny DESTINATION tiny)
    """
    script = "import sys\nopen('made.cpp', 'w').write('int n = %d;' % {})"
    for value, tool in (("1", "build_python.run"), ("sys.version_info[1]", "python.run")):
        made = plan(cmake, {"make.py": script.format(value)}, python="cp310", recipe=PLAIN_RECIPE)
        assert tool in action(made, "made.cpp").tools


def test_only_a_release_unit_with_openmp_skips_its_optimiser(plan):
    cmake = """
        add_library(tiny SHARED with.cpp without.cpp)
        set_source_files_properties(with.cpp PROPERTIES COMPILE_OPTIONS -fopenmp)
        install(TARGETS tiny DESTINATION tiny)
    """
    made = plan(cmake, {"with.cpp": "", "without.cpp": ""}, profile="release")
    found = [
        "-openmp-opt-disable" in words(action(made, f"{n}.cpp.o")) for n in ("with", "without")
    ]
    assert found == [True, False]


def test_a_generator_belongs_to_its_custom_target_although_a_library_waits_for_it(plan):
    cmake = """
        add_custom_command(OUTPUT made.cpp COMMAND ${CMAKE_COMMAND} -E touch made.cpp)
        add_library(tiny SHARED made.cpp)
        add_custom_target(zz-sources DEPENDS made.cpp)
        install(TARGETS tiny DESTINATION tiny)
    """
    made = plan(cmake, {}, recipe=PLAIN_RECIPE)
    assert made.targets["zz-sources"] == action(made, "made.cpp").outputs


def test_a_blanket_werror_is_dropped_and_a_named_one_kept(plan):
    cmake = """
        add_library(tiny SHARED plain.cpp)
        target_compile_options(tiny PRIVATE -Wall -Werror -Werror=return-type)
        install(TARGETS tiny DESTINATION tiny)
    """
    flags = words(action(plan(cmake, {"plain.cpp": ""}), "plain.cpp.o"))
    assert [flag for flag in flags if "error" in flag] == ["-Wno-error", "-Werror=return-type"]


def test_nvcc_keeps_its_own_werror_and_not_its_host_compilers():
    flags = ["-Werror", "cross-execution-space-call", "-Xcompiler=-Wall,-Werror", "-Werror", "-O2"]
    assert without_blanket_errors(flags) == [
        *("-Werror", "cross-execution-space-call", "-Xcompiler=-Wall,-Wno-error"),
        *("-Wno-error", "-O2"),
    ]


# As torchgen does, it lists its outputs for CMake, and reads that list back.
LISTING_GENERATOR = """
import pathlib, sys
folder, here = pathlib.Path(sys.argv[1]), pathlib.Path(__file__).parent
headers = [folder / name for name in (here / "names.txt").read_text().split()]
listing = folder / "headers.cmake"
if "--list" in sys.argv:
    listing.write_text("set(headers\\n" + "".join(f'  "{h}"\\n' for h in headers) + ")\\n")
else:
    listing.read_text()
    for header in headers:
        header.write_text(f"// {header.name}")
"""


def test_a_new_generated_header_moves_no_other(plan):
    cmake = """
        find_package(Python REQUIRED COMPONENTS Interpreter)
        set(make ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/make.py ${PROJECT_BINARY_DIR})
        execute_process(COMMAND ${make} --list)
        include(${PROJECT_BINARY_DIR}/headers.cmake)
        add_custom_command(OUTPUT ${headers} COMMAND ${make})
        add_library(tiny SHARED user.cpp ${headers})
        target_include_directories(tiny PRIVATE ${PROJECT_BINARY_DIR})
        install(TARGETS tiny DESTINATION tiny)
    """
    files = {"make.py": LISTING_GENERATOR, "user.cpp": "#include <old.h>"}
    before, after = (
        plan(cmake, files | {"names.txt": names}, recipe=PLAIN_RECIPE)
        for names in ("old.h", "old.h new.h")
    )
    assert "headers.cmake" in input_names(action(after, "new.h"))
    assert objects(before) == objects(after)
