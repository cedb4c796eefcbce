import json
import os
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def library(tmp_path):
    """Builds a shared library from C. It needs only the libraries that `needs` holds."""
    if "CLANG_MANIFEST" not in os.environ:
        pytest.skip("needs the toolchain: ./bazelw test //tests/wheel")
    manifest = Path(os.environ["CLANG_MANIFEST"]).resolve()
    clang = manifest.parent / "root" / json.loads(manifest.read_text())["programs"]["cc"]

    def build(name, code="", needs=(), rpath=None, versions=None, flags=()):
        output = tmp_path / name
        command = [clang, "-shared", "-fPIC", "-nostdlib", f"-Wl,-soname,{name}", *flags]
        if rpath:
            command.append(f"-Wl,-rpath,{rpath}")
        if versions:
            (tmp_path / "versions.map").write_text(versions)
            command.append(f"-Wl,--version-script={tmp_path}/versions.map")
        command += ["-Wl,--no-as-needed", *needs, "-xc", "-", "-o", output]
        subprocess.run(command, input=code, text=True, check=True)
        return output

    return build
