import json
import os

import pytest

from tests.lock.registries import APT_KEEPS_ITS_USER, APT_TAKES_UNSIGNED, IndexHandler, Registries
from tests.mirror import serving
from torchwheel import cli


@pytest.fixture
def registries(monkeypatch, tmp_path):
    """Registries on loopback, for a user with no settings and empty caches."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "XDG_"))]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_RETRIES", "0")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    (tmp_path / "apt.conf").write_text(f"{APT_KEEPS_ITS_USER}\n{APT_TAKES_UNSIGNED}")
    monkeypatch.setenv("APT_CONFIG", str(tmp_path / "apt.conf"))
    with serving(IndexHandler) as mirror:
        for name, value in mirror.environment.items():
            monkeypatch.setenv(name, value)
        yield Registries(mirror)


class Workspace:
    def __init__(self, root, capsys):
        self.root, self.capsys = root, capsys

    def write(self, name, **document):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"format": 1, **document}))

    def ask(self, **request):
        self.write("tools/packages.yaml", **request)

    def lock(self, *arguments, status=0):
        """Runs the command, and gives all that it printed."""
        found = cli.main(["lock", *arguments])
        printed = "".join(self.capsys.readouterr())
        assert found == status, printed
        return printed

    def entries(self, name="tools/lock.json"):
        return json.loads((self.root / name).read_bytes())["files"]

    def versions(self, name="tools/lock.json"):
        return {entry["name"]: entry["version"] for entry in self.entries(name)}

    def snapshot(self):
        return {path: path.read_bytes() for path in self.root.rglob("*") if path.is_file()}


@pytest.fixture
def workspace(registries, tmp_path, monkeypatch, capsys):
    root = tmp_path / "workspace"
    root.mkdir()
    (root / "MODULE.bazel").touch()
    monkeypatch.chdir(root)
    monkeypatch.delenv("BUILD_WORKSPACE_DIRECTORY", raising=False)
    monkeypatch.delenv("BUILD_WORKING_DIRECTORY", raising=False)
    return Workspace(root, capsys)
