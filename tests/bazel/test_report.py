import hashlib

from tests.bazel.tiny import FILES, unit
from tests.cmake_project import write_files
from torchwheel.cli import main
from torchwheel.remote.report.execution_log import read_steps
from torchwheel.remote.report.schedule import Schedule


def test_the_report_reads_bazels_own_log(tiny, disk_cache, tmp_path):
    tiny.build()
    write_files(tiny.root / "project", {"src/plain.cpp": unit("plain", 105)})
    tiny.bazel("clean")
    log = tmp_path / "log"
    flags = (f"--disk_cache={disk_cache}", f"--execution_log_compact_file={log}")
    tiny.bazel("build", "//:cp312_cpu", *flags)

    steps = read_steps([log])
    assert {step.name for step in steps if step.cached} >= {"src/left.cpp", "src/right.cpp"}
    ran = [step.name for step in steps if step.seconds]
    assert ran == ["src/plain.cpp", "libtiny.so", "libtiny.so.part", tiny.first.wheel.name]
    assert [step.name for step in Schedule(steps).critical_path()] == ran
    named = {step.name: step for step in steps}
    assert any(word.endswith("/src/left.cpp") for word in named["src/left.cpp"].arguments)
    assert named["src/left.cpp"].arguments[1].endswith("/run_compiler.sh")
    wheel, digest = next(iter(named[ran[-1]].sha256.items()))
    assert digest == hashlib.sha256((tiny.root / wheel).read_bytes()).hexdigest()
    assert main(["report", str(log), "--out", str(tmp_path / "page.html")]) == 0
    assert "<td>src/plain.cpp</td>" in (tmp_path / "page.html").read_text()


def test_it_names_the_file_or_the_flag_that_changed(tiny, disk_cache, tmp_path, capsys):
    tiny.build()
    tiny.bazel("clean")

    def logged(name):
        log = f"--execution_log_compact_file={tmp_path / name}"
        tiny.bazel("build", "//:cp312_cpu", f"--disk_cache={disk_cache}", log)
        return str(tmp_path / name)

    before = logged("before")
    lists = FILES["CMakeLists.txt"].replace("CMAKE=1", "CMAKE=106")
    edits = {"second/shared.h": "#define SHARED 106\n", "CMakeLists.txt": lists}
    write_files(tiny.root / "project", edits)
    assert main(["report", logged("after"), "--since", before]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1:3] == [
        "second/shared.h changed: src/left.cpp, src/right.cpp",
        "-DFROM_CMAKE=1 became -DFROM_CMAKE=106: src/cmake.cpp",
    ]
    assert lines[3].startswith("An object or a library was made again: ") and len(lines) == 4
