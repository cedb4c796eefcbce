"""Runs the templates' steps with the real tools, against stand-ins for the hosted services."""

import json
import os
import shlex

import boto3
import pytest
from moto.moto_server.werkzeug_app import create_backend_app

from tests.publish.github import GitHub
from tests.publish.gitlab import gitlab
from tests.publish.servers import PASSWORD, Served, python
from tests.source_trees import write
from tests.workflows.runner import TEMPLATES, Runners, template

HOSTED_MINUTES = 360  # GitHub's "Actions limits".
MATRIX = """\
format: 1
upstream: {repository: acme/torch, package: demo}
pythons: [3.10, 3.12]
variants: {cpu: , cu126: {architectures: 9.0, pythons: 3.12}}
sources:
  default: {local: ..}
  upstream: {git: {url: ., commit: COMMIT}, version: 1.0}
destinations:
""".replace("COMMIT", "a" * 40)


@pytest.fixture
def serve():
    servers = []
    yield lambda program: servers.append(Served(program)) or servers[-1]
    for server in servers:
        server.close()


@pytest.fixture
def hub():
    program = GitHub()
    program.freezes = True
    return program


@pytest.fixture
def repository(tmp_path, serve, hub):
    launcher = python("from tests.workflows.bazel import main; main(*sys.argv[1:])")
    destination = {"kind": "github", "repository": "acme/torch", "url": serve(hub).url}
    files = {
        "MODULE.bazel": "",
        "bazelw": f'#!/bin/sh\nexec {shlex.join(launcher)} "$@"\n',
        "version.txt": "2.0",
        "wheels/matrix.yaml": f"{MATRIX}  hub: {json.dumps(destination)}\n",
    }
    folder = write(tmp_path / "repository", files)
    (folder / "bazelw").chmod(0o755)
    return folder


@pytest.fixture
def runners(tmp_path, tmp_path_factory, repository, serve):
    upstream = GitHub()
    upstream.add_release("v1.5")
    upstream.commits["v1.5"] = "b" * 40
    programs = write(tmp_path / "bin", {"sudo": '#!/bin/sh\necho "as root: $*"\n'})
    (programs / "sudo").chmod(0o755)
    environment = {
        "AWS_EC2_METADATA_DISABLED": "true",
        "GITHUB_API_URL": serve(upstream).url,
        "PATH": f"{programs}:{os.defpath}",
        "PYTHONPYCACHEPREFIX": str(tmp_path_factory.getbasetemp() / "bytecode"),
        "SOURCE_DATE_EPOCH": "1733097540",
    }
    return Runners(tmp_path, repository, environment)


def wheels(hub):
    return sorted("-".join(name.split("-")[1:3]) for name in hub.files())


@pytest.mark.parametrize("name", sorted(path.name for path in TEMPLATES.glob("*.yml")))
def test_each_job_ends_within_a_hosted_runners_limit(name):
    for job in (job for job in template(name)["jobs"].values() if "steps" in job):
        longest = max(step.get("timeout-minutes", 0) for step in job["steps"])
        assert longest < job["timeout-minutes"] <= HOSTED_MINUTES


def test_a_candidate_is_published_whole_under_its_own_name(runners, hub):
    results = runners.run("release.yml", "refs/tags/v2.0-rc3")
    assert results == {"build": "success", "publish": "success"}
    assert wheels(hub) == ["2.0rc3+cpu-cp310", "2.0rc3+cpu-cp312", "2.0rc3+cu126-cp312"]
    assert [(tag, r["prerelease"]) for tag, r in hub.published().items()] == [("v2.0-rc3", True)]
    assert [line for line in runners.log if line.startswith(("tested", "compiled"))] == [
        *("compiled cpu-own", "tested cp310_cpu_test", "tested cp312_cpu_test"),
        "compiled cu126-own",
    ]
    assert (
        sum(line.startswith("as root: rm -rf /usr/local/lib/android") for line in runners.log) == 3
    )


def test_a_failed_night_keeps_its_objects_and_its_draft_for_the_next_run(runners, repository, hub):
    (repository / "broken_cp312_cu126").touch()
    assert runners.run("release.yml") == {"build": "failure", "publish": "success"}
    assert (len(wheels(hub)), hub.published()) == (2, {})
    (repository / "broken_cp312_cu126").unlink()
    assert runners.run("release.yml") == {"build": "success", "publish": "success"}
    assert (len(wheels(hub)), list(hub.published())) == (3, ["v2.0.dev20241201"])
    assert not [line for line in runners.log if line.startswith("compiled")]
    kept = [list(saved["~/.cache/torchwheel/actions"]) for saved in runners.caches.values()]
    assert kept[-2:] == [["cpu-own"], ["cu126-own"]]


def test_one_row_is_published_only_on_request(runners, hub):
    assert runners.run("manual.yml", row="cp312_cu126", publish=False)["publish"] == "skipped"
    assert runners.run("manual.yml", row="cp312_cu126", publish=True)["publish"] == "success"
    assert wheels(hub) == ["2.0.dev20241201+cu126-cp312"]


def test_upstreams_release_is_built_from_its_commit_once_with_a_role(
    runners, repository, serve, hub
):
    s3 = serve(create_backend_app("s3")).url
    client = boto3.Session("dummy", "dummy").client("s3", "us-east-1", endpoint_url=s3)
    client.create_bucket(Bucket="watched")
    with (repository / "wheels/matrix.yaml").open("a") as matrix:
        matrix.write(f"  bucket: {{kind: s3, bucket: watched, url: '{s3}'}}\nrelease: cp312_cpu\n")
    runners.variables = {
        "AWS_ROLE_ARN": "arn:aws:iam::012345678901:role/a",
        "AWS_REGION": "us-east-1",
    }
    assert set(runners.run("watch.yml").values()) == {"success"}
    assert "compiled cpu-b" in runners.log
    assert (wheels(hub), hub.tags) == (["1.5+cpu-cp312"], {"wheels-v1.5"})
    assert runners.run("watch.yml") == {
        "watch": "success",
        "build": "skipped",
        "publish": "skipped",
    }


def test_a_loongarch_wheel_reaches_gitlab_once_although_another_machines_is_there(
    runners, repository, serve
):
    lab = gitlab()
    destination = {"kind": "gitlab", "url": serve(lab).url, "project": "acme/torch"}
    text = MATRIX.replace("{cpu: ,", "{cpu: , cpu_loongarch64: {pythons: 3.12},")
    text += f"  lab: {json.dumps(destination)}\n"
    runners.secrets = {"GITLAB_TOKEN": PASSWORD}

    def watch(rows):
        (repository / "wheels/matrix.yaml").write_text(f"{text}release: {rows}\n")
        return runners.run("watch.yml")

    watch("cp312_cpu")
    assert set(watch("[cp312_cpu, cp312_cpu_loongarch64]").values()) == {"success"}
    built = [line for line in runners.log if line.startswith(("compiled", "reused"))]
    assert built == ["compiled cpu_loongarch64-b"]
    assert list(lab.files) == [
        "demo-1.5+cpu-cp312-cp312-manylinux_2_28_x86_64.whl",
        "demo-1.5+cpu-cp312-cp312-manylinux_2_38_loongarch64.whl",
    ]
    assert watch("[cp312_cpu, cp312_cpu_loongarch64]")["build"] == "skipped"
