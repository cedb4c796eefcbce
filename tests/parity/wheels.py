"""Our wheel and the official one, each in a virtual environment."""

import os
import subprocess
from pathlib import Path

from torchwheel.wheel.smoke.environment import Environment

PROGRAMS = Path(__file__).with_name("programs").absolute()


def given(name):
    return Path(os.environ[f"PARITY_{name}"]).resolve()


def environment(folder):
    tools = given("TOOLS")
    variables = {
        "OMP_NUM_THREADS": "2",
        "OMP_WAIT_POLICY": "passive",  # Several processes share the cores.
        "PATH": f"{folder}/venv/bin:{tools}/bin:{os.defpath}",
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONHASHSEED": "0",
        "PYTHONPYCACHEPREFIX": str(folder / "bytecode"),
    }
    return Environment(folder, given("PYTHON").with_name("root") / "bin/python3", variables)


def python(wheel, *arguments, cwd=None, check=True, **variables):
    """Gives what it printed. The tests' own packages come before the environment's."""
    search = [*filter(None, [variables.pop("PYTHONPATH", None)]), given("TOOLS"), PROGRAMS]
    variables["PYTHONPATH"] = ":".join(map(str, search))
    with wheel.for_a_script() as usual:
        result = subprocess.run(
            [wheel.python, *arguments],
            cwd=cwd or usual["HOME"],
            env=usual | {name: str(value) for name, value in variables.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
    assert not (check and result.returncode), result.stdout
    return result.stdout
