"""Runs every test: `./bazelw run //dev:test`.

That is `bazel test //...` and, beside it, the tests in tests/bazel, which start Bazel themselves.
Where the variable CI is set, a skipped test counts as failed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from dev.count_tests import Outcome, bazel_outcomes, junit_outcomes, summary
from torchwheel.workspace.bazel import bazel_environment

_FOLDER = "tests/bazel"
_EXTENDED = (
    *("test_later_bazel.py", "test_official_wheels.py", "test_pypi_projects.py"),
    *("test_real_parts.py", "test_real_torch.py", "test_stock_host.py"),
    *("test_container.py", "test_macos_sdk.py", "test_rocm_layout.py"),
)


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="//dev:test", description=__doc__)
    parser.add_argument("--toolchain", action="append", default=[], help=argparse.SUPPRESS)
    parser.add_argument(
        "only",
        nargs="*",
        metavar="TEST",
        help=f"run only these: targets such as //tests/plan, or files or tests in {_FOLDER}",
    )
    parser.add_argument(
        "--extended",
        action="store_true",
        help="also run the tests that fetch other people's projects, Bazel 8 and 9, or a bare host",
    )
    return parser.parse_args()


def _start_pytest(
    files: Sequence[str], toolchains: dict[str, str], report: Path, log: Path
) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-m", "pytest", "--durations=15", f"--junitxml={report}", *files]
    with log.open("wb") as stream:
        return subprocess.Popen(
            command, env=os.environ | toolchains, stdout=stream, stderr=subprocess.STDOUT
        )


def _outcomes(
    name: str, status: int, read: Callable[[Path, bool], Iterator[Outcome]], file: Path
) -> list[Outcome]:
    outcomes = list(read(file, not os.environ.get("CI"))) if file.exists() else []
    if status and all(each.kind != "failed" for each in outcomes):
        outcomes.append(Outcome(name, "failed", f"ended with status {status}"))
    return outcomes


def _run(
    targets: Sequence[str], files: Sequence[str], toolchains: dict[str, str], scratch: Path
) -> list[Outcome]:
    events, report, log = (scratch / name for name in ("events.json", "report.xml", "log"))
    # Those tests wait for one command at a time, which leaves cores free for Bazel's.
    pytest = _start_pytest(files, toolchains, report, log) if files else None
    outcomes = []
    try:
        if targets:
            command = ["./bazelw", "test", "--keep_going", f"--build_event_json_file={events}"]
            status = subprocess.call([*command, *targets], env=bazel_environment())
            outcomes += _outcomes("bazel test", status, bazel_outcomes, events)
    finally:
        # After Ctrl-C too, so that pytest can stop its servers.
        if pytest:
            print(f"Waiting for {_FOLDER}. Its output so far is in {log}", flush=True)
            outcomes += _outcomes("pytest", pytest.wait(), junit_outcomes, report)
            sys.stdout.buffer.write(log.read_bytes())
    return outcomes


def main() -> int:
    options = _options()
    pairs = (text.split("=", 1) for text in options.toolchain)
    toolchains = {f"TOOLCHAIN_{name}": os.path.realpath(path) for name, path in pairs}
    os.chdir(os.environ["BUILD_WORKSPACE_DIRECTORY"])
    chosen = options.only or ["//...", _FOLDER]
    targets = [each for each in chosen if each.startswith("//")]
    files = [each for each in chosen if each not in targets]
    if files and not options.extended:
        files += [f"--ignore={_FOLDER}/{name}" for name in _EXTENDED]
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = _run(targets, files, toolchains, Path(scratch))
    print(summary(outcomes))
    return int(any(each.kind == "failed" for each in outcomes))


if __name__ == "__main__":
    sys.exit(main())
