import json
import os
import shutil
from pathlib import Path

import pytest


@pytest.fixture
def stage(tmp_path, monkeypatch):
    """Links groups into the current folder, as Bazel's sandbox does, and gives relative paths."""
    manifests = {
        name.removeprefix("TOOLCHAIN_"): Path(value).resolve()
        for name, value in os.environ.items()
        if name.startswith("TOOLCHAIN_")
    }
    if not manifests:
        pytest.skip("needs the toolchains: ./bazelw test //tests/toolchains")
    shutil.copytree(Path(__file__).parent / "programs", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)

    def stage_groups(name, *groups):
        manifest = json.loads(manifests[name].read_text())
        root = Path("external", name, "root")
        root.mkdir(parents=True, exist_ok=True)
        for folder in {folder for group in groups for folder in manifest["groups"][group]}:
            if not (root / folder).exists():
                (root / folder).symlink_to(manifests[name].parent / "root" / folder)
        return {"root": root} | {key: root / path for key, path in manifest["programs"].items()}

    return stage_groups
