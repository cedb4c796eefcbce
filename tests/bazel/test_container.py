"""The worker image runs under runc, as executors run it: `sleep infinity`, then `exec`."""

import contextlib
import json
import shutil
import subprocess
import time

from tests.bazel.workspace import run
from torchwheel.remote.cluster.daemon import Daemon
from torchwheel.remote.cluster.services import WORKERS, services
from torchwheel.remote.image.worker import USER_ID

CLANG = "/opt/clang/compile/bin/clang"
EXAMPLE = "//examples/saxpy:cp312_cu126"


@contextlib.contextmanager
def container(tiny, folder, mounts, has_network=False):
    """Gives the start of a command that runs a program in it."""
    tiny.bazel("build", "@rules_torchwheel//toolchains:worker_image")
    image = tiny.repository("~torchwheel_worker") / "worker_image.tar"
    shutil.unpack_archive(image, folder, filter="data")
    run(folder, "umoci", "unpack", "--image", ".:latest", "bundle")
    settings = json.loads((file := folder / "bundle/config.json").read_text())
    settings["process"] |= {"terminal": False, "args": ["sleep", "infinity"]}
    for place, source in mounts.items():
        options = ["bind", "ro" if place.startswith("/opt/") else "rw"]
        settings["mounts"].append({"source": str(source), "destination": place, "options": options})
    if has_network:
        settings["linux"]["namespaces"].remove({"type": "network"})
    file.write_text(json.dumps(settings))
    runc, name = ["runc", "--root", folder / "state"], folder.name
    start(folder / "log", *runc, "run", "--detach", "--bundle", file.parent, name)
    try:
        yield lambda *options: [*runc, "exec", *options, name]
    finally:
        run(folder, *runc, "delete", "--force", name)


def start(log, *command):
    """What is detached would keep a pipe open."""
    with log.open("w") as stream:
        status = subprocess.call(command, stdin=subprocess.DEVNULL, stdout=stream, stderr=stream)
    assert status == 0, log.read_text()


def test_root_and_the_images_own_user_compile_and_run_a_program(tiny, tmp_path):
    source = '#include <stdio.h>\n#include <unistd.h>\nint main() { printf("%d", getuid()); }'
    clang = (tiny.repository("~torchwheel_clang") / "root").resolve()
    with container(tiny, tmp_path, {"/opt/clang": clang}) as inside:
        for user in (0, USER_ID):
            script = f"cd /tmp; echo '{source}' >{user}.c; {CLANG} {user}.c -o {user}; ./{user}"
            assert run(tmp_path, *inside(f"-u={user}"), "sh", "-ec", script) == str(user)


def test_a_worker_in_it_builds_the_examples_cuda_row(tiny, cluster, in_checkout, tmp_path):
    def built(*flags):
        said = in_checkout("build", *flags, EXAMPLE)
        return said, next(tmp_path.glob("bin/examples/saxpy/cp312_cu126/*.whl")).read_bytes()

    for name in WORKERS:
        Daemon(name, cluster.data).stop()
    (own := tmp_path / "var").mkdir()
    shutil.chown(own, USER_ID)
    mounts = {"/opt/buildbox": (cluster.programs / "buildbox").resolve(), "/var": own}
    with container(tiny, tmp_path, mounts, has_network=True) as inside:
        for service in services(cluster.programs, cluster.data, cluster.port)[-2:]:
            words = service.command
            settings = [
                f"--env={words[n + 1]}={words[n + 2]}"
                for n, word in enumerate(words)
                if word == "--setenv"
            ]
            command = inside("--detach", f"-u={USER_ID}", *settings)
            start(tmp_path / f"{service.name}.log", *command, *words[words.index("--") + 1 :])
            deadline = time.monotonic() + 60
            while not (own / "casd.sock").exists():
                assert time.monotonic() < deadline, "The worker's cache did not start."
                time.sleep(0.1)
        said, remote = built(*cluster.flags)

    assert " remote." in said and "sandbox" not in said
    in_checkout("clean")
    assert remote == built("--disk_cache=")[1]
