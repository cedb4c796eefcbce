from functools import partial

import pytest

from tests.bazel.servers import Cluster
from tests.bazel.tiny import Tiny
from tests.bazel.toolchains import EVERYTHING
from tests.bazel.workspace import CHECKOUT, run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """These tests take long, so a failure is shown at once as well as at the end."""
    report = yield
    if report.failed:
        terminal = item.config.pluginmanager.get_plugin("terminalreporter")
        terminal.write_line(f"{report.nodeid}\n{report.longreprtext}")
    return report


@pytest.fixture(scope="session")
def disk_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory, disk_cache):
    """Has built the project once, and is only ever built incrementally."""
    workspace = Tiny(tmp_path_factory.mktemp("tiny"), disk_cache)
    workspace.first = workspace.build()
    yield workspace
    workspace.bazel("clean", "--expunge")


@pytest.fixture(scope="session")
def other_folder(tmp_path_factory, disk_cache):
    """Unpacks its own toolchains, as another machine would."""
    workspace = Tiny(tmp_path_factory.mktemp("other") / "deeper", disk_cache, own=EVERYTHING)
    yield workspace
    workspace.bazel("clean", "--expunge")


@pytest.fixture
def elsewhere(tiny, other_folder):
    """Another folder, which has nothing of `tiny` but the disk cache."""
    other_folder.forget()
    return other_folder


@pytest.fixture
def in_checkout(tmp_path):
    """Runs Bazel on this repository's own matrices, with an output base of its own."""
    bazel = partial(run, CHECKOUT, "./bazelw", f"--output_base={tmp_path}/output")
    yield lambda command, *more, **options: bazel(
        command, f"--symlink_prefix={tmp_path}/", *more, **options
    )
    bazel("clean", "--expunge", f"--symlink_prefix={tmp_path}/")


@pytest.fixture(scope="module")
def cluster(tiny, tmp_path_factory):
    cluster = Cluster(tiny, tmp_path_factory.mktemp("cluster"))
    try:
        cluster.start()
        yield cluster
    finally:
        cluster.stop()
