"""A shared library may use what the loader will find, and nothing else."""

import sys

import pytest

from tests.bazel import observing
from tests.bazel.cases import SEVEN, USES_SEVEN, cmake
from tests.bazel.probe import Probe
from tests.bazel.workspace import run

THROUGH_ANOTHER = """
add_library(seven SHARED seven.c)
add_library(between SHARED between.c)
target_link_libraries(between PRIVATE seven)
target_link_libraries(probe PRIVATE between)
install(TARGETS between DESTINATION probe)
install(TARGETS seven DESTINATION probe/apart)
"""
ONLY_PNG = """
find_package(PNG REQUIRED)
target_include_directories(probe PRIVATE ${PNG_INCLUDE_DIRS})
target_link_libraries(probe PRIVATE ${PNG_LIBRARY})
"""
BETWEEN = "int seven(void);\nint between(void) { return seven(); }\n"
NEVER_CALLED = f"{USES_SEVEN} int never_called() {{ return seven(); }}"


@pytest.fixture(scope="module")
def probe(tmp_path_factory):
    workspace = Probe(tmp_path_factory.mktemp("probe"))
    yield workspace
    workspace.bazel("clean", "--expunge")


def test_a_symbol_may_come_from_a_library_that_only_another_one_links(probe):
    files = {"seven.c": SEVEN, "between.c": BETWEEN}
    probe.start(cmake("seven()", USES_SEVEN, THROUGH_ANOTHER, files).files)
    assert observing.value(probe.build()) == 7


def test_a_symbol_that_nothing_defines_is_refused_unless_the_project_allows_it(probe):
    probe.start(cmake("7", NEVER_CALLED).files)
    assert probe.build(succeeds=False) is None
    assert "undefined symbol: seven" in probe.said
    probe.start(cmake("7", NEVER_CALLED, "target_link_options(probe PRIVATE -Wl,-z,undefs)").files)
    assert probe.build()


def test_a_symbol_may_come_from_a_library_that_a_locked_one_loads(probe):
    head = "#include <png.h>\n#include <zlib.h>"
    case = cmake("crc32(7, (const Bytef *)png_get_libpng_ver(0), 0)", head, ONLY_PNG)
    probe.start(case.files, "libraries: [libpng, zlib]\n")
    run(probe.root, sys.executable, "-m", "torchwheel", "lock", **probe.variables())
    assert observing.value(probe.build()) == 7
