"""The real cluster of //tools:cluster, and other servers made of its programs."""

import contextlib
import os
import re
import secrets
import signal
import time
import warnings
from pathlib import Path

from tests.bazel.workspace import run
from tests.ports import free_port
from torchwheel.cli import main
from torchwheel.remote.cluster.daemon import Daemon
from torchwheel.remote.cluster.services import is_listening, services

ROUTE_HEAVY = "--@rules_torchwheel//toolchains:route_heavy"
GUARD = """insecure-mode: false
    credentials: {tls-server-key: /var/tls.key, tls-server-cert: /var/tls.crt}
authorization: {method: jwt, secret: /var/secret, algorithm: hs256}"""
SIGN = """
import jwt, time
print(jwt.encode({"exp": time.time() + 3600}, open("secret").read(), "HS256"))
"""


class Cluster:
    def __init__(self, workspace, folder):
        self._workspace = workspace
        self.port = port = free_port()
        self.options = [f"--port={port}", f"--folder={folder}"]
        self.data = folder / f"cluster-{port}"
        self.flags = [
            *("--config=remote", "--disk_cache=", "--remote_max_connections=1"),
            ROUTE_HEAVY,
            f"--remote_executor=grpc://127.0.0.1:{port}",
        ]

    def start(self):
        self._workspace.bazel(
            "run", "@rules_torchwheel//tools:cluster", "--", "start", *self.options
        )

    def stop(self):
        assert main(["cluster", "stop", *self.options]) == 0

    @property
    def programs(self):
        return self._workspace.repository("~torchwheel_cluster")

    @contextlib.contextmanager
    def guarded_front(self):
        """Gives a second BuildGrid on the same database. It asks for TLS and a signed token."""
        port, own = free_port(), self.data / "server"
        request = "req -x509 -newkey rsa:2048 -nodes -keyout tls.key -out tls.crt -config /dev/null"
        names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=IP:127.0.0.1"]
        run(own, self.programs / "server/bin/openssl", *request.split(), *names)
        (own / "secret").write_text(secrets.token_hex())
        token = run(own, self.programs / "server/bin/python3", "-c", SIGN).strip()
        plain = self._workspace.package / "remote/cluster/buildgrid.yml"
        (own / "front.yml").write_text(re.sub("(?s)insecure-mode.*none", GUARD, plain.read_text()))
        command = services(self.programs, self.data, port)[1].command
        command[-2] = "/var/front.yml"
        with self._running("front", command, port):
            yield f"grpcs://127.0.0.1:{port}", own / "tls.crt", token

    @contextlib.contextmanager
    def lone_casd(self):
        """Gives buildbox-casd with no server behind it, so that it is a cache of its own."""
        port, usual = free_port(), services(self.programs, self.data, 0)[2]
        command = usual.command[: usual.command.index("--") + 2]
        with self._running("casd", [*command, f"--bind=127.0.0.1:{port}", "/var/lone"], port):
            yield f"grpc://127.0.0.1:{port}"

    @contextlib.contextmanager
    def _running(self, name, command, port):
        daemon = Daemon(name, self.data)
        try:
            with warnings.catch_warnings(action="ignore", category=ResourceWarning):
                daemon.start(command, lambda: is_listening(port))  # It keeps no Popen.
            yield
        finally:
            daemon.stop()

    def pid(self, name):
        return int((self.data / f"{name}.pid").read_text().split()[0])

    def kill_the_worker_that_compiles(self, source, killed):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline:
            for name in ("worker1", "worker2"):
                if any(source in command for command in commands_under(self.pid(name))):
                    os.killpg(self.pid(name), signal.SIGKILL)
                    return killed.append(name)
            time.sleep(0.05)
        return None


def commands_under(pid):
    try:
        yield Path(f"/proc/{pid}/cmdline").read_text()
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                yield from commands_under(child)
    except OSError:
        return
