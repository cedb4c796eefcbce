"""What the plan cache gives equals what a new configure and scan would."""

import json
import os
import random
import re
import shutil
import sys

import pytest

from tests.cmake_project import configured, reopened, write_files
from torchwheel.host.errors import TorchwheelError
from torchwheel.host.fetch import store
from torchwheel.importer.cache import shelf
from torchwheel.importer.cache.stage import AFRESH
from torchwheel.importer.configure import __main__ as configuring
from torchwheel.importer.plan import __main__ as program
from torchwheel.importer.plan.repository import repository_files

CMAKE = """
    add_library(tiny SHARED unit.cpp)
    target_compile_definitions(tiny PRIVATE GIRTH_STOUT=2)
    install(TARGETS tiny DESTINATION tiny)
"""
UNIT = '#include "used.h"\nint value = 5;\n'
FILES = {"unit.cpp": UNIT, "used.h": "int used;\n", "spare.h": ""}
RECIPE = """
    from pathlib import Path
    from torchwheel.recipe import Recipe

    class RECIPE(Recipe):
        def warnings(self):
            return [Path(__file__).with_name("data").joinpath("warning.txt").read_text()]
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    configured(folder, CMAKE, FILES)
    return folder


@pytest.fixture
def scans(folder, tmp_path, monkeypatch):
    """Plans FILES with some edits, checks the result, and tells whether it took a scan."""
    made = []
    project = program.Project
    monkeypatch.setattr(program, "Project", lambda *a: made.append(1) or project(*a))
    monkeypatch.setattr(program.gc, "disable", lambda: None)

    def scans(edits):
        made.clear()
        write_files(folder / "project", FILES | edits)
        (folder / "request.json").touch()
        program.main(folder / "request.json", folder / "configure", tmp_path)
        fresh = repository_files(reopened(folder).plan([]))
        assert (tmp_path / "plan.bzl").read_bytes() == fresh["plan.bzl"]
        return bool(made)

    scans({})
    return scans


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({"unit.cpp": UNIT + "int more = value + 7; // GIRTH_STOUT\n"}, False),
        ({"used.h": "inline int used() { return 7; }\n"}, False),
        ({"unit.cpp": '#include "spare.h"\n' + UNIT}, True),
        ({"unit.cpp": UNIT + "int more = GIRTH_STOUT;\n"}, True),
        ({"used.h": "int used = GLUE(GIRTH_, STOUT);\n"}, True),
        ({"used.h": "#pragma once\nint used;\n"}, True),
    ],
)
def test_only_an_edit_that_the_plan_can_see_is_scanned(scans, edits, expected):
    assert scans(edits) == expected


def test_random_edits(scans):
    lines = ["int a;", "GIRTH_", "STOUT", '#include "spare.h"', "#if 0", "#endif", "/*", "*/", ""]
    generator, chosen = random.Random(0), [""] * 4
    scanned = set()
    for _ in range(25):
        chosen[generator.randrange(4)] = generator.choice(lines)
        scanned.add(scans({"used.h": "\n".join(chosen)}))
    assert scanned == {True, False}


@pytest.mark.parametrize("ending", ["json", "zst"])
def test_a_damaged_file_is_passed_over(scans, folder, ending):
    for file in folder.glob(f"configure/plans/*.{ending}"):
        file.write_bytes(file.read_bytes()[:50])
    assert scans({})


def test_a_file_that_only_the_plan_reads_of_a_recipe_counts(tmp_path, monkeypatch):
    monkeypatch.setattr(program.gc, "disable", lambda: None)
    write_files(tmp_path, {"mine/recipe.py": RECIPE})
    configured(tmp_path, CMAKE, FILES, recipe="mine")
    for warning in ("the first warning", "the second warning"):
        write_files(tmp_path, {"mine/data/warning.txt": warning})
        (tmp_path / "request.json").touch()
        program.main(tmp_path / "request.json", tmp_path / "configure", tmp_path)
        assert warning in (tmp_path / "plan.bzl").read_text()


READING = (
    CMAKE
    + """
    file(READ setting.txt SETTING)
    target_compile_definitions(tiny PRIVATE GIRTH=${SETTING})
    add_custom_command(OUTPUT stamp.txt COMMAND echo ${SKBUILD_PROJECT_VERSION_FULL} > stamp.txt)
    target_sources(tiny PRIVATE stamp.txt)
    install(FILES ${PROJECT_BINARY_DIR}/stamp.txt DESTINATION tiny)
"""
)
SHARED = FILES | {"unit.cpp": "int value = GIRTH;\n", "setting.txt": "1"}
COPYING = """
    from pathlib import Path
    from torchwheel.recipe import Recipe

    AT_IMPORT = Path(__file__).with_name("early.txt").read_text()

    class RECIPE(Recipe):
        copies_stamp = True

        def extra_cmake(self):
            late = Path(__file__).with_name("late.txt").read_text()
            return f"target_compile_options(tiny PRIVATE -ferror-limit={AT_IMPORT}{late})"

        def naming_commit(self, commit, read):
            return {"tiny/__init__.py": f"commit = '{commit}'"}
"""
OWN = {"mine/recipe.py": COPYING, "mine/early.txt": "1", "mine/late.txt": "1"}


class Machines:
    """Each call plans in a new folder, with nothing of an earlier one but the cache."""

    def __init__(self, top, monkeypatch):
        self.top, self.monkeypatch, self.ran, self.count = top, monkeypatch, [], 0
        for module, name in ((configuring, "_configure"), (program, "_plan")):
            monkeypatch.setattr(module, name, self._noting(name[1:], getattr(module, name)))
        monkeypatch.setattr(program.gc, "disable", lambda: None)
        monkeypatch.setenv(shelf.VARIABLE, str(top / "plans"))
        monkeypatch.setattr(sys, "pycache_prefix", None)
        # One process has the modules of all these machines, and of pytest.
        outside = configuring.Stage._inputs
        monkeypatch.setattr(configuring.Stage, "_inputs", self._only_own_modules(outside))

    def _noting(self, name, function):
        return lambda *arguments: self.ran.append(name) or function(*arguments)

    def _only_own_modules(self, function):
        def call(stage, *arguments):
            with self.monkeypatch.context() as patch:
                for name, module in list(sys.modules.items()):
                    file = getattr(module, "__file__", None) or ""
                    is_own = name.startswith("torchwheel.") or file.startswith(f"{self.folder}/")
                    if file and not is_own:
                        patch.setattr(module, "__file__", None)
                return function(stage, *arguments)

        return call

    def plan(self, files=None, own=None, cmake=READING, commit="", python="cp312", **variables):
        """Gives the stages that ran."""
        self.count, self.ran = self.count + 1, []
        self.folder = folder = self.top / str(self.count)
        write_files(folder, OWN | (own or {}))
        with self.monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, str(value))
            configured(folder, cmake, SHARED | (files or {}), python, recipe="mine")
            (folder / "source/commit").write_text(commit)
            program.main(folder / "request.json", folder / "configure", folder)
        self.text = (folder / "plan.bzl").read_text()
        return self.ran

    def equals_uncached(self, *arguments, **options):
        """The names of the outputs' folders may differ, since they can come from a stand-in."""
        cached = self.text
        assert self.plan(*arguments, **options, TORCHWHEEL_PLANS="") == BOTH
        words = [
            sorted(re.findall(r"\w+", re.sub("out/[0-9a-f]{16}|[,[][0-9]+", "", text)))
            for text in (cached, self.text)
        ]
        return words[0] == words[1]


BOTH = ["configure", "plan"]


@pytest.fixture
def machines(tmp_path, monkeypatch):
    return Machines(tmp_path, monkeypatch)


def test_another_folder_runs_only_the_stages_whose_inputs_differ(machines):
    assert machines.plan() == BOTH
    first = machines.text
    assert machines.plan() == [] and machines.text == first
    assert machines.plan({"unit.cpp": "int value = GIRTH + 1;\n"}) == [] and machines.text == first
    assert machines.plan({"unit.cpp": '#include "used.h"\n'}) == ["plan"]
    assert "source/used.h" in machines.text
    assert machines.plan({"setting.txt": "7"}) == BOTH and "GIRTH=7" in machines.text
    assert machines.plan(own={"mine/early.txt": "2"}) == BOTH and "limit=21" in machines.text
    assert machines.plan(own={"mine/late.txt": "2"}) == BOTH and "limit=12" in machines.text
    assert "configure" in machines.plan(CMAKE_ARGS="-DUNUSED=1")
    assert "configure" in machines.plan({"new.h": ""})
    assert machines.plan() == [] and machines.text == first
    assert machines.plan(**{AFRESH: 1}) == BOTH and machines.text == first


def test_a_row_whose_generators_are_tried_with_two_pythons_is_kept(machines):
    cmake = """
    find_package(Python REQUIRED COMPONENTS Interpreter)
    add_custom_command(OUTPUT made.h COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/make.py)
    target_sources(tiny PRIVATE made.h)
    """
    row = {"files": {"make.py": "open('made.h', 'w')"}, "cmake": READING + cmake, "python": "cp310"}
    assert machines.plan(**row) == BOTH
    assert machines.plan(**row) == []


def test_a_recipe_may_use_a_temporary_folder(machines):
    method = """
        def warnings(self):
            import tempfile

            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "first").write_text("scratch")
                return [Path(folder, "first").rename(Path(folder, "second")).read_text()]
    """
    own = {"mine/recipe.py": COPYING + method}
    assert machines.plan(own=own) == BOTH and "scratch" in machines.text
    assert machines.plan(own=own) == []


def test_a_result_that_is_not_kept_says_why(machines, tmp_path):
    method = """
        def cmake_options(self):
            Path(__file__).with_name("late.txt").touch()
            return super().cmake_options()
    """
    with (tmp_path / "console").open("w") as console:
        machines.plan(
            own={"mine/recipe.py": COPYING + method}, TORCHWHEEL_PROGRESS=console.fileno()
        )
    said = (tmp_path / "console").read_text()
    assert re.match(r"The plan cache does not keep cp312_cpu: \S+/late.txt changed", said)


def test_a_new_nightly_of_a_new_commit_runs_nothing(machines):
    assert machines.plan(commit="a" * 40, TORCHWHEEL_VERSION="1.0.dev20270101+gaaaaaaa") == BOTH
    later = {"commit": "b" * 40, "TORCHWHEEL_VERSION": "1.0.dev20270102+gbbbbbbb"}
    assert machines.plan(**later) == []
    assert "tiny-1.0.dev20270102+cpu.gbbbbbbb.quick" in machines.text
    assert f"commit = '{'b' * 40}'" in machines.text
    assert machines.equals_uncached(**later)
    assert machines.plan(TORCHWHEEL_VERSION="1.1.dev20270102+gbbbbbbb") == BOTH


def test_a_project_that_takes_the_date_apart_gets_the_real_one(machines):
    cmake = (
        READING
        + """
    string(REGEX MATCH "[0-9][0-9][0-9]+" DAY ${SKBUILD_PROJECT_VERSION_FULL})
    target_compile_options(tiny PRIVATE -ftemplate-depth=${DAY})
    """
    )
    ran = machines.plan(cmake=cmake, TORCHWHEEL_VERSION="1.0.dev20270101")
    assert ran == ["configure", *BOTH] and "-ftemplate-depth=20270101" in machines.text


def test_a_recipe_that_shortens_the_commit_is_told_what_to_do(machines):
    recipe = COPYING.replace("{commit}", "{commit[:7]}")
    with pytest.raises(TorchwheelError, match="Set copies_stamp to False"):
        machines.plan(own={"mine/recipe.py": recipe}, commit="a" * 40)
    own = {"mine/recipe.py": recipe.replace("= True", "= False")}
    machines.plan(own=own, commit="a" * 40)
    assert machines.plan(own=own, commit="b" * 40) == ["plan"] and "'bbbbbbb'" in machines.text


def test_an_export_serves_a_machine_with_an_empty_cache(machines, tmp_path):
    machines.plan(**{store.EXPORTING: tmp_path / "store"})
    first = machines.text
    shutil.rmtree(tmp_path / "plans")
    assert machines.plan(TORCHWHEEL_STORE=tmp_path / "store") == [] and machines.text == first


def test_the_longest_unused_files_go_first_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.setattr(shelf, "_SHARED_BYTES", 25)
    own = shelf.Shelf(tmp_path, is_shared=True)
    (tmp_path / "notes.json").write_text("x" * 100)
    names = [own.add(bytes([number]) * 10) for number in range(3)]
    for age, name in enumerate(names):
        os.utime(tmp_path / name, (age, age))
    assert own.read(names[0])
    own.trim()
    assert {file.name for file in tmp_path.iterdir()} == {names[0], names[2], "notes.json"}


def test_a_list_of_entries_cannot_name_another_file(tmp_path):
    (tmp_path / "key.json").write_text(json.dumps(["../secret", "a" * 64 + ".zst"]))
    assert list(shelf.Shelf(tmp_path, is_shared=False).entries("key")) == ["a" * 64 + ".zst"]


def test_a_relative_folder_is_refused(monkeypatch):
    monkeypatch.setenv(shelf.VARIABLE, "plans")
    with pytest.raises(TorchwheelError, match="absolute path"):
        shelf.Shelf.shared()
