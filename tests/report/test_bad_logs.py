"""tests/bazel/test_report.py reads the logs of real builds."""

import random

import pytest
import zstandard

from torchwheel.cli import main


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b'{"commandArgs": []}', "--execution_log_compact_file"),
        (zstandard.compress(b"\x05\x08"), "cut short"),
        (zstandard.compress(b"\xff\xff\xff\xff\x7f"), "over 256 MiB"),
        (zstandard.compress(b""), "bazel clean"),
        (None, "cannot read"),
    ],
)
def test_a_bad_log_gets_one_line_and_no_page(tmp_path, capsys, content, message):
    if content is not None:
        (tmp_path / "log").write_bytes(content)
    assert main(["report", str(tmp_path / "log"), "--out", str(tmp_path / "page")]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not (tmp_path / "page").exists()


def test_random_entries_give_no_traceback(tmp_path):
    generator = random.Random(0)
    for _ in range(300):
        entry = bytes(generator.choices(b"\x00\x01\x02\x04\x08\x1a\x22\x32\x3a\x80", k=12))
        (tmp_path / "log").write_bytes(zstandard.compress(b"\x0c" + entry))
        assert main(["report", str(tmp_path / "log"), "--out", str(tmp_path / "page")]) == 1
