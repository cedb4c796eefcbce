"""The real image goes to Debian's docker-registry, on loopback."""

import json
import os
import socket
import subprocess
import tarfile
import time
from pathlib import Path

import pytest

from tests.ports import free_port
from torchwheel.commands import push_image
from torchwheel.remote.image import oci, push

pytestmark = pytest.mark.skipif("IMAGE" not in os.environ, reason="run it with ./bazelw test")


class Registry:
    def __init__(self, folder):
        self.port = free_port()
        self.host, self._folder, self._process = f"127.0.0.1:{self.port}", folder, None

    def start(self):
        storage = {"filesystem": {"rootdirectory": str(self._folder / "store")}}
        settings = {"version": 0.1, "storage": storage, "http": {"addr": self.host}}
        (self._folder / "registry.yml").write_text(json.dumps(settings))
        program = Path(os.environ["VALIDATORS"], "usr/bin/docker-registry")
        self._process = subprocess.Popen([program, "serve", self._folder / "registry.yml"])
        while self._process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            SLEEP(0.05)
        pytest.fail("the registry did not start")

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()


SLEEP = time.sleep


@pytest.fixture
def registry(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    server = Registry(tmp_path)
    yield server
    server.stop()


def crane():
    return Path(os.environ["CRANE"], "bin/crane")


def run_push(reference):
    return push_image.main(crane(), Path(os.environ["IMAGE"]), [reference, "--insecure"])


def test_it_is_small_and_holds_a_shell_and_sleep_that_run(tmp_path):
    oci.unpack(Path(os.environ["IMAGE"]), tmp_path)

    files = [file for file in tmp_path.rglob("*") if file.is_file() and not file.is_symlink()]
    assert sum(file.stat().st_size for file in files) < 50e6
    assert sorted(os.listdir(tmp_path / "bin")) == ["dash", "sh", "sleep"]
    libraries = tmp_path / "usr/lib/x86_64-linux-gnu"
    command = [libraries / "ld-linux-x86-64.so.2", "--library-path", libraries, tmp_path / "bin/sh"]
    assert subprocess.check_output([*command, "-c", "echo $((6 * 7))"]) == b"42\n"
    subprocess.run([*command[:-1], tmp_path / "bin/sleep", "0"], check=True)


def test_times_order_and_umask_do_not_reach_an_image(tmp_path):
    for name, files, mode, when in (("a", "xy", 0o600, 1), ("b", "yx", 0o664, 2e9)):
        for file in (tmp_path / name / letter for letter in files):
            file.parent.mkdir(exist_ok=True)
            file.write_text(file.name)
            file.chmod(mode)
            os.utime(file, (when, when))
        oci.write(tmp_path / name, {}, tmp_path / f"{name}.tar")

    assert (tmp_path / "a.tar").read_bytes() == (tmp_path / "b.tar").read_bytes()


def test_a_registry_that_comes_up_for_the_third_try_gets_a_valid_image(
    registry, monkeypatch, capsys
):
    waits = iter([lambda: None, registry.start])
    monkeypatch.setattr(push.time, "sleep", lambda _: next(waits)())

    assert run_push(f"{registry.host}/team/worker:1") == 0

    with tarfile.open(os.environ["IMAGE"]) as archive:
        digest = json.load(archive.extractfile("index.json"))["manifests"][0]["digest"]
    name = capsys.readouterr().out.strip()
    assert name == f"{registry.host}/team/worker@{digest}"
    subprocess.run([crane(), "validate", "--insecure", "--remote", name], check=True)


def test_it_gives_up_after_three_tries(registry, monkeypatch, capsys):
    monkeypatch.setattr(push, "FIRST_DELAY", 0)

    assert run_push(f"{registry.host}/worker") == 1

    errors = capsys.readouterr().err
    assert errors.count("failed") >= 2
    assert "in 3 tries" in errors


@pytest.mark.parametrize("reference", ["worker", "team/worker:1", "http://127.0.0.1:1/worker"])
def test_a_name_needs_a_host(reference, monkeypatch, capsys):
    monkeypatch.setattr(push_image, "push", lambda *_: pytest.fail("it would have been sent"))
    with pytest.raises(SystemExit):
        run_push(reference)
    assert "must start with a registry's host" in capsys.readouterr().err
