"""Adds up test results: `count_tests.py FILE...` prints "N passed, N failed, N skipped".

Each file is a JUnit report, or Bazel's build events as JSON, which name such reports.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree import ElementTree


def _junit_outcomes(report: Path) -> Iterator[str]:
    for case in ElementTree.parse(report).iter("testcase"):
        tags = {child.tag for child in case}
        if tags & {"failure", "error"}:
            yield "failed"
        else:
            yield "skipped" if "skipped" in tags else "passed"


def _bazel_outcomes(events: Path) -> Iterator[str]:
    for line in events.read_text().splitlines():
        result = json.loads(line).get("testResult")
        if result is None:
            continue
        outcomes = [
            outcome
            for output in result.get("testActionOutput", [])
            if output["name"] == "test.xml"
            for outcome in _junit_outcomes(Path(unquote(urlsplit(output["uri"]).path)))
        ]
        yield from outcomes
        if result["status"] != "PASSED" and "failed" not in outcomes:
            yield "failed"  # It crashed or ran out of time.


def main() -> None:
    counts: Counter[str] = Counter()
    for path in map(Path, sys.argv[1:]):
        counts.update(_junit_outcomes(path) if path.suffix == ".xml" else _bazel_outcomes(path))
    print(", ".join(f"{counts[outcome]} {outcome}" for outcome in ("passed", "failed", "skipped")))


if __name__ == "__main__":
    main()
