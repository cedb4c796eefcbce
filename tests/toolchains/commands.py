import shlex
import subprocess


def run(program, arguments="", **environment):
    """Runs a program with no PATH to the host's tools, and gives its output. Warnings fail."""
    environment = {"PATH": "/nonexistent"} | {key: str(value) for key, value in environment.items()}
    result = subprocess.run(
        [program, *shlex.split(arguments)], env=environment, capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (0, ""), result.stdout + result.stderr
    return result.stdout
