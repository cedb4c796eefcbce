"""Publishing to GitLab's package registry."""

import pytest
from werkzeug.wrappers import Response

from tests.publish.gitlab import gitlab
from tests.publish.servers import PASSWORD


@pytest.fixture
def server(serve, matrix):
    served = serve(gitlab())
    matrix(lab={"kind": "gitlab", "url": served.url, "project": "acme/torch"})
    return served


@pytest.mark.parametrize(
    ("variables", "user"),
    [
        ({"CI_JOB_TOKEN": PASSWORD}, "gitlab-ci-token"),
        (
            {"CI_DEPLOY_USER": "gitlab+deploy-token-1", "CI_DEPLOY_PASSWORD": PASSWORD},
            "gitlab+deploy-token-1",
        ),
        ({"GITLAB_TOKEN": PASSWORD, "CI_JOB_TOKEN": "other"}, "__token__"),
    ],
)
def test_each_kind_of_token(server, wheel, publish, monkeypatch, variables, user):
    assert "There is no token" in publish(wheel(), status=1)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert ": uploaded" in publish(wheel())
    assert "already there" in publish(wheel())
    assert "delete that file" in publish(wheel("2"), "--replace", status=1)
    (upload,) = server.writes()
    assert upload.authorization.username == user
    assert "/projects/acme%2Ftorch/" in upload.environ["RAW_URI"]


@pytest.mark.parametrize(
    ("job", "deploy", "users"),
    [
        (PASSWORD, "reader", ["gitlab-ci-token"] * 2),
        ("reader", PASSWORD, ["gitlab-ci-token", "deployer", "deployer"]),
        ("outsider", PASSWORD, ["gitlab-ci-token", "deployer", "deployer"]),
    ],
)
def test_of_a_jobs_two_tokens_the_one_that_may_write_is_used(
    server, wheel, publish, monkeypatch, job, deploy, users
):
    monkeypatch.setenv("CI_SERVER_URL", server.url)
    monkeypatch.setenv("CI_JOB_TOKEN", job)
    monkeypatch.setenv("CI_DEPLOY_USER", "deployer")
    monkeypatch.setenv("CI_DEPLOY_PASSWORD", deploy)
    assert publish(wheel(), wheel(stem="demo-2"), "--jobs=1").count(": uploaded") == 2
    assert [request.authorization.username for request in server.writes()] == users


def test_another_server_does_not_get_the_jobs_token_as_well(server, wheel, publish, monkeypatch):
    monkeypatch.setenv("CI_SERVER_URL", "https://example.invalid")
    monkeypatch.setenv("CI_JOB_TOKEN", PASSWORD)
    monkeypatch.setenv("GITLAB_TOKEN", "reader")
    assert "gave 403 FORBIDDEN. Set GITLAB_TOKEN" in publish(wheel(), status=1)
    assert {request.authorization.password for request in server.log} == {"reader"}


@pytest.mark.parametrize(
    ("status", "message", "expected", "uploads"),
    [
        (400, "Validation failed: Name has already been taken", ": uploaded", 2),
        (400, "400 Bad request - File is too large", "pypi_max_file_size", 1),
        (403, "403 Forbidden - Package protected.", "A rule of the project protects demo", 1),
        (404, "404 Not Found", "Check the `project`", 1),
    ],
)
def test_only_a_lost_race_is_tried_again(
    server, wheel, publish, monkeypatch, status, message, expected, uploads
):
    monkeypatch.setenv("CI_JOB_TOKEN", PASSWORD)
    answers = [Response(f'{{"message": "{message}"}}', status)]
    server.fault = lambda request: answers.pop() if answers and request.method == "POST" else None
    assert expected in publish(wheel(), status=0 if uploads == 2 else 1)
    assert len(server.writes()) == uploads


def test_a_job_needs_no_settings_and_a_claimed_digest_is_not_believed(
    server, matrix, wheel, publish, monkeypatch
):
    matrix(lab={"kind": "gitlab"})
    variables = {
        "CI_SERVER_URL": server.url,
        "CI_PROJECT_ID": "acme/torch",
        "CI_JOB_TOKEN": PASSWORD,
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    publish(wheel())
    server.program.files[wheel().name] = (*server.program.files[wheel().name][:2], b"damaged")
    assert "other bytes" in publish(wheel(), status=1)
