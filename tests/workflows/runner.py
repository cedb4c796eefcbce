"""A stand-in for hosted runners, held to GitHub's "Workflow syntax for GitHub Actions".

Each job gets a new home and folder. Its `run` steps run as they are written. Each action is a
method, after that action's README.
"""

import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

import yaml

from tests.publish.servers import PASSWORD
from tests.workflows.expressions import expand, holds, text_of

TEMPLATES = Path(__file__).parents[2] / "workflows"
SHELLS = {
    None: ["bash", "-e"],
    "bash": ["bash", "--noprofile", "--norc", "-eo", "pipefail"],
    "python": [sys.executable],
}


def template(name):
    return yaml.safe_load((TEMPLATES / name).read_bytes())


@dataclass
class Job:
    home: Path
    permissions: dict
    environment: dict
    outputs: dict = field(default_factory=dict)

    def path(self, text):
        return self.home / "work" / text.replace("~", str(self.home))


class Runners:
    def __init__(self, folder, repository, environment):
        self.variables, self.secrets, self.log, self.caches = {}, {}, [], {}
        self._folder, self._repository, self._environment = folder, repository, environment
        self._runs = self._jobs = 0

    def run(self, name, ref="refs/heads/main", **inputs):
        """Gives each job's result."""
        self._runs += 1
        self._artifacts, self.log = {}, []
        github = {"ref": ref, "run_id": self._runs, "run_attempt": 1, "token": PASSWORD}
        return self._workflow(template(name), github, inputs, self.secrets)

    def _workflow(self, workflow, github, inputs, secrets):
        results = {}
        for name, job in workflow["jobs"].items():
            needs = {job["needs"]: results[job["needs"]]} if "needs" in job else {}
            contexts = {"github": github, "inputs": inputs, "needs": needs, "secrets": secrets}
            contexts |= {"vars": self.variables, "runner": {"environment": "github-hosted"}}
            outputs, states = {}, []
            if not holds(
                job.get("if"), contexts, all(n["result"] == "success" for n in needs.values())
            ):
                results[name] = {"result": "skipped", "outputs": outputs}
                continue
            if "uses" in job:
                called = template(job["uses"].removeprefix("./.github/workflows/"))
                # YAML 1.1 reads the key `on` as true.
                given = {
                    k: v["default"] for k, v in called[True]["workflow_call"]["inputs"].items()
                }
                inner = self._workflow(
                    called, github, given | expand(job.get("with", {}), contexts), secrets={}
                )
                states = [state == "success" for state in inner.values()]
            else:
                matrix = expand(job.get("strategy", {}).get("matrix", {"include": [{}]}), contexts)
                for entry in matrix["include"]:
                    states.append(self._job(workflow, job, contexts | {"matrix": entry}, outputs))
            results[name] = {"result": "success" if all(states) else "failure", "outputs": outputs}
        return {name: result["result"] for name, result in results.items()}

    def _job(self, workflow, settings, contexts, outputs):
        self._jobs += 1
        home = self._folder / f"runner{self._jobs}"
        for name in ("work", "temp"):
            (home / name).mkdir(parents=True)
        own = {"HOME": home, "RUNNER_TEMP": home / "temp", "GITHUB_OUTPUT": home / "outputs"}
        own |= {"GITHUB_REF": contexts["github"]["ref"], "GITHUB_REPOSITORY": "acme/torch"}
        environment = self._environment | {name: str(value) for name, value in own.items()}
        environment |= expand(settings.get("env", {}), contexts)
        permissions = settings.get("permissions", workflow["permissions"])
        if permissions["contents"] != "write":
            contexts = contexts | {"github": contexts["github"] | {"token": ""}}
        steps = {step["id"]: {"outputs": {}} for step in settings["steps"] if "id" in step}
        contexts, succeeded = contexts | {"steps": steps}, True
        for step in settings["steps"]:
            if not holds(step.get("if"), contexts, succeeded):
                continue
            job, step = Job(home, permissions, environment), expand(step, contexts)
            if "run" in step:
                usual = workflow.get("defaults", {}).get("run", {}).get("shell")
                succeeded &= self._shell(job, step, SHELLS[step.get("shell", usual)])
            else:
                action = step["uses"].partition("@")[0].rpartition("/")[2].replace("-", "_")
                getattr(self, f"_{action}")(job, step["with"])
            steps[step.get("id")] = {"outputs": job.outputs}
        outputs |= expand(settings.get("outputs", {}), contexts) if succeeded else {}
        return succeeded

    def _shell(self, job, step, shell):
        (job.home / "script").write_text(step["run"])
        (job.home / "outputs").write_text("")
        environment = job.environment | step.get("env", {})
        result = subprocess.run(
            [*shell, job.home / "script"],
            cwd=job.path("."),
            env={name: text_of(value) for name, value in environment.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        print(result.stdout)
        self.log += result.stdout.splitlines()
        job.outputs |= (
            line.split("=", 1) for line in job.path("~/outputs").read_text().splitlines()
        )
        return result.returncode == 0

    def _checkout(self, job, _):
        shutil.copytree(self._repository, job.path("."), dirs_exist_ok=True)

    def _upload_artifact(self, job, given):
        assert given["name"] not in self._artifacts
        self._artifacts[given["name"]] = _read(job.path(given["path"]))

    def _download_artifact(self, job, given):
        assert "name" in given or given["merge-multiple"]
        for name, files in self._artifacts.items():
            if fnmatch(name, given.get("name") or given["pattern"]):
                _write(job.path(given["path"]), files)

    def _restore(self, job, given):
        job.outputs["cache-primary-key"] = given["key"]
        prefixes = [given["key"], *given["restore-keys"].split()]
        keys = (key for start in prefixes for key in reversed(self.caches) if key.startswith(start))
        saved = self.caches.get(next(keys, None), {})
        if list(saved) == given["path"].splitlines():  # Other paths make another cache.
            for path, files in saved.items():
                _write(job.path(path), files)

    def _save(self, job, given):
        saved = {path: _read(job.path(path)) for path in given["path"].splitlines()}
        self.caches.setdefault(given["key"], saved)  # None can change.

    def _configure_aws_credentials(self, job, given):
        assert job.permissions["id-token"] == "write" and given["role-to-assume"]
        job.environment["AWS_ACCESS_KEY_ID"] = "dummy"
        job.environment["AWS_SECRET_ACCESS_KEY"] = PASSWORD
        job.environment["AWS_DEFAULT_REGION"] = given["aws-region"]


def _read(path):
    if path.is_file():
        return {path.name: path.read_bytes()}
    return {str(f.relative_to(path)): f.read_bytes() for f in path.rglob("*") if f.is_file()}


def _write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
