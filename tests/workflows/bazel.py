"""In Bazel's place: it runs the real tools, and makes a small wheel for a row."""

import os
import re
import sys
from pathlib import Path

from packaging.version import Version

from tests.demo_wheels import make_wheel
from torchwheel import cli
from torchwheel.matrix import load


def build(row, is_upstream):
    pin = re.search(r"commit: (\w+)", Path("wheels/matrix.yaml").read_text())[1][:1]
    python, _, variant = row.partition("_")
    entry = Path.home() / ".cache/torchwheel/actions" / f"{variant}-{pin if is_upstream else 'own'}"
    print("reused" if entry.exists() else "compiled", entry.name)
    entry.parent.mkdir(parents=True, exist_ok=True)
    started = Path(os.environ["RUNNER_TEMP"], "started").stat().st_mtime
    entry.touch()
    os.utime(entry, (started + 1, started + 1))
    if Path(f"broken_{row}").exists():
        sys.exit(1)
    (own,) = (each.variant for each in load(Path("wheels/matrix.yaml")).rows if each.name == row)
    stem = f"demo-{Version(os.environ['TORCHWHEEL_VERSION'])}+{own.local}"
    tag = f"{python}-{python}-{own.platform}"
    make_wheel(Path(f"out_{row}"), {"demo.py": entry.name}, stem, tag)


def main(command, *words):
    rows = [word.removeprefix("//wheels:") for word in words if word.startswith("//wheels:")]
    if command == "run":
        sys.exit(cli.main([words[0].removeprefix("//tools:"), *words[2:]]))
    elif command == "build":
        for row in rows:
            build(row, "--config=upstream" in words)
    elif command == "query":
        pattern = re.fullmatch(r"filter\('(.*)', tests\(//wheels:all\)\)", words[0])[1]
        tests = (f"//wheels:{python}_cpu_test" for python in ("cp310", "cp312"))
        print(*(test for test in tests if re.search(pattern, test)), sep="\n")
    elif command == "test":
        print("tested", *rows)
    else:
        assert (command, words[-2]) == ("cquery", "--output=files")
        print(*Path(f"out_{rows[0]}").iterdir())
