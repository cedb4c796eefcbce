"""A module that depends on a copy of this one, with an output base of its own.

Bazel cannot run the tests that use it; use `./bazelw run //dev:test -- FILE...`.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from tests.bazel.toolchains import lend

CHECKOUT = Path(__file__).resolve().parents[2]
DEPENDENCY = """\
bazel_dep(name = "rules_torchwheel")
local_path_override(module_name = "rules_torchwheel", path = "rules_torchwheel")
"""


def matrix_module(name, file="//:matrix.yaml"):
    return f"""\
projects = use_extension("@rules_torchwheel//rules:extensions.bzl", "projects")
projects.matrix(name = "{name}", file = "{file}")
use_repo(projects, "{name}")
"""


def wheels_build(name, more=""):
    return f"""\
load("@rules_torchwheel//rules:defs.bzl", "torch_wheels")
load("@{name}//:matrix.bzl", "MATRIX")

torch_wheels(name = "wheels", matrix = MATRIX, {more})
"""


def run(folder, *command, status=0, **more):
    """Runs a command as a user would, outside `bazel run`."""
    hidden = ("BUILD_WORK", "PYTHON", "RUNFILES")
    environment = {k: v for k, v in os.environ.items() if not k.startswith(hidden)} | more
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout + result.stderr


class Workspace:
    def __init__(self, root, module, bazel_version=None, own=(), bzlmod=True):
        """It borrows the checkout's toolchains and tools' Python, but for those in `own`."""
        self.root, self.output_base = root / "module", root / "output"
        rules = self.root / "rules_torchwheel"
        for folder in ("rules", "toolchains", "tools"):
            shutil.copytree(CHECKOUT / folder, rules / folder)
        for file in ("BUILD.bazel", "MODULE.bazel", ".bazelversion", "bazelw"):
            shutil.copy(CHECKOUT / file, rules)
        self.launcher = rules / "bazelw"
        if bazel_version:
            (rules / ".bazelversion").write_text(bazel_version)
        shutil.copy(CHECKOUT / ".bazelrc", self.root)
        if not bzlmod:
            (rules / "WORKSPACE").touch()
            with (self.root / ".bazelrc").open("a") as settings:
                settings.write("common --config=workspace\n")
        lend(self.root, root / "lent", own, bzlmod, "+" if bazel_version else "~")
        self.plans, self.unpacked = root / "plans", root / "unpacked"
        with (self.root / "user.bazelrc").open("a") as settings:
            for name, folder in (("PLANS", self.plans), ("UNPACKED", self.unpacked)):
                settings.write(f"common {shlex.quote(f'--repo_env=TORCHWHEEL_{name}={folder}')}\n")
        self.package = rules / "tools/torchwheel"
        (self.root / "MODULE.bazel").write_text(DEPENDENCY + module)

    def bazel(self, *arguments, environment=None, succeeds=True):
        result = subprocess.run(
            [self.launcher, f"--output_base={self.output_base}", *arguments],
            cwd=self.root,
            env=os.environ | (environment or {}),
            capture_output=True,
            text=True,
        )
        assert (result.returncode == 0) == succeeds, result.stderr
        return result.stderr

    def variables(self):
        """With these, our commands use this workspace's server."""
        bazel = self.root.parent / "bazel"
        bazel.write_text(f'#!/bin/sh\nexec {self.launcher} --output_base={self.output_base} "$@"\n')
        bazel.chmod(0o755)
        return {"BAZEL": bazel, "PYTHONPATH": os.environ["PYTHONPATH"]}

    def verify(self, *arguments, status=0):
        command = [sys.executable, "-m", "torchwheel", "verify", *arguments]
        return run(self.root, *command, status=status, **self.variables())

    def repository(self, name):
        return next(self.output_base.glob(f"external/*{name}"))
