import os
import subprocess
import sys

import pytest


def torchwheel(*arguments, **environment):
    command = [sys.executable, "-m", "torchwheel", *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("arguments", [[], ["unknown"], ["lock", "--unknown"]])
def test_a_wrong_call_exits_with_2(arguments):
    result = torchwheel(*arguments)
    assert result.returncode == 2
    assert result.stderr.startswith("usage: torchwheel")


def test_a_command_has_its_own_help():
    assert "--check" in torchwheel("lock", "--help").stdout


def test_a_failure_is_one_message_about_a_path_where_the_user_stands(tmp_path):
    (tmp_path / "matrix.yaml").write_text("format: 99\n")
    result = torchwheel("lock", "--check", "matrix.yaml", BUILD_WORKING_DIRECTORY=str(tmp_path))
    assert result.returncode == 1
    assert result.stderr.startswith(f"error: {tmp_path}/matrix.yaml")
    assert "Traceback" not in result.stderr
