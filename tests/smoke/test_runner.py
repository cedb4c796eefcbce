import shutil
import sys
from pathlib import Path

import pytest

from torchwheel.matrix.platforms import DEFAULT as PLATFORM_TAG
from torchwheel.wheel.model import Distribution, wheel_filename
from torchwheel.wheel.pack.join import pack
from torchwheel.wheel.pack.spec import Spec
from torchwheel.wheel.smoke.__main__ import main


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def smoke(tmp_path):
    def run(script="", requires="helper", member="demo.py", python_tag="cp312", **flags):
        metadata = f"Metadata-Version: 2.1\nName: demo\nVersion: 1\nRequires-Dist: {requires}\n"
        distribution = Distribution("demo", "1", metadata)
        wheel = tmp_path / wheel_filename(distribution, python_tag, PLATFORM_TAG)
        generated = distribution.generated_files(python_tag, PLATFORM_TAG)
        texts = {f"{distribution.dist_info}/{name}": text for name, text in generated.items()}
        texts[member] = "ORIGIN = 'wheel'"
        pack(Spec([], texts, dist_info=distribution.dist_info), wheel)
        write(tmp_path / "site/shared/helper.py", "VALUE = 42")
        write(tmp_path / "site/helper-1.dist-info/METADATA", "Name: helper\nVersion: 1\n")
        options = {
            "wheel": wheel,
            "python": Path(sys.executable),
            "site": tmp_path / "site",
            "script": write(tmp_path / "checkout/script.py", script),
            "expectations": write(tmp_path / "expectations.json", "{}"),
            **flags,
        }
        return main([f"--{name}={path}" for name, path in options.items()])

    return run


def test_script_sees_the_wheel_and_its_dependencies_and_nothing_else(smoke, tmp_path, monkeypatch):
    write(tmp_path / "checkout/demo.py", "ORIGIN = 'checkout'")
    monkeypatch.chdir(tmp_path / "checkout")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "checkout"))
    script = """
import importlib.metadata, os, demo, shared.helper
assert (demo.ORIGIN, shared.helper.VALUE, os.listdir()) == ("wheel", 42, [])
assert sorted(d.name for d in importlib.metadata.distributions()) == ["demo", "helper"]
"""
    assert smoke(script) == 0


def test_a_shared_namespace_is_merged_and_the_dependencies_stay_untouched(smoke, tmp_path):
    assert smoke("import shared.demo, shared.helper", member="shared/demo.py") == 0
    assert [path.name for path in (tmp_path / "site/shared").iterdir()] == ["helper.py"]


def test_an_emulated_pythons_own_packages_give_way_to_the_wheels(smoke, tmp_path):
    real = Path(sys.executable).resolve()
    python = tmp_path / "foreign/bin" / real.name
    python.parent.mkdir(parents=True)
    shutil.copy(real, python)
    (tmp_path / "foreign/lib").symlink_to(real.parents[1] / "lib")
    for name in ("demo.py", "shared/helper.py", "extra.py"):
        write(tmp_path / "foreign/site" / name, "ORIGIN = VALUE = 'python'")
    # It is called as `--argv0 NAME PROGRAM ARGUMENT...`, and this machine needs no translation.
    emulator = write(tmp_path / "emulator", '#!/bin/bash\nexec -a "$2" "${@:3}"\n')
    emulator.chmod(0o755)
    script = """
import demo, extra, shared.helper
assert (demo.ORIGIN, shared.helper.VALUE, extra.ORIGIN) == ("wheel", 42, "python")
"""
    assert smoke(script, python=python, emulator=emulator) == 0


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"script": "raise SystemExit(3)"}, "script.py ended with exit status 3"),
        ({"requires": "absent"}, "requires absent"),
        ({"requires": "helper>=2"}, "helper>=2"),
        ({"python_tag": "cp310"}, "not a supported wheel"),
        ({"member": "shared/helper.py"}, "Both the wheel and a locked dependency"),
    ],
)
def test_failures_name_their_cause(smoke, capfd, fault, message):
    assert smoke(**fault) == 1
    assert message in capfd.readouterr().err


def test_script_can_open_a_socket_in_its_temporary_folder(smoke, tmp_path, monkeypatch, capfd):
    """As a DataLoader's workers do. Bazel's own temporary folder is too deep for that."""
    deep = tmp_path / ("deep" * 30)
    deep.mkdir()
    monkeypatch.setenv("TEST_TMPDIR", str(deep))
    script = """
import multiprocessing.connection, os, tempfile
with multiprocessing.connection.Listener(family="AF_UNIX"):
    print(tempfile.gettempdir(), os.path.realpath(tempfile.gettempdir()), sep="\\n")
"""
    assert smoke(script) == 0
    link, real = map(Path, capfd.readouterr().out.splitlines()[-2:])
    assert real.parent == deep.resolve()
    assert not link.parent.exists()
