"""Servers on loopback: real ones as processes, and any WSGI program behind injected faults."""

import base64
import contextlib
import hashlib
import io
import os
import socket
import subprocess
import sys
import threading
import time

import requests
from werkzeug.serving import WSGIRequestHandler, make_server
from werkzeug.wrappers import Request, Response

from tests.ports import free_port

PASSWORD = "dummy-s3cret/+"


class Quiet(WSGIRequestHandler):
    def log(self, *arguments):
        pass


class Served:
    """`fault(request)` may give an answer in the program's place. Requests take turns."""

    def __init__(self, program):
        self.program, self.fault, self.log = program, lambda request: None, []
        self.stall = 0  # Seconds for which it leaves a large request unread.
        self._turn = threading.Lock()
        self._server = make_server("127.0.0.1", 0, self, threaded=True, request_handler=Quiet)
        self.url = f"http://127.0.0.1:{self._server.port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __call__(self, environ, start):
        request = Request(environ)
        time.sleep(self.stall if (request.content_length or 0) > 1 << 20 else 0)
        environ["wsgi.input"] = io.BytesIO(request.get_data())
        with self._turn:
            self.log.append(request)
            answer = self.fault(request) or Response.from_app(self.program, environ, buffered=True)
        return answer(environ, start)

    def writes(self):
        return [request for request in self.log if request.method not in ("GET", "HEAD")]

    def cut_off_after(self, count):
        """To a server, a killed client is one of which no later request arrives."""
        limit = len(self.writes()) + count
        self.fault = lambda _: Response("cut off", 400) if len(self.writes()) > limit else None

    def close(self):
        self._server.shutdown()
        self._server.server_close()


def python(code, *arguments):
    """A command that sees the packages that the tests see."""
    return [
        sys.executable,
        "-c",
        f"import sys; sys.path[:] = {sys.path!r}\n{code}",
        *map(str, arguments),
    ]


@contextlib.contextmanager
def running(code, *arguments):
    """`arguments` may name {port}."""
    port = free_port()
    command = python(code, *(str(word).replace("{port}", str(port)) for word in arguments))
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while not _listens(port):
                assert process.poll() is None, command
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def pypiserver(folder, user, *options):
    digest = base64.b64encode(hashlib.sha1(PASSWORD.encode()).digest()).decode()
    (folder / "passwords").write_text(f"{user}:{{SHA}}{digest}\n")
    (folder / "packages").mkdir()
    return running(
        "from pypiserver.__main__ import main; main()",
        *("run", "-i", "127.0.0.1", "-p", "{port}", "-P", folder / "passwords"),
        *("-a", "update,download,list", *options, folder / "packages"),
    )


@contextlib.contextmanager
def devpi(folder, user):
    home = f"--serverdir={folder}/devpi"
    root = ("root", "")
    initialise = "from devpi_server.init import init; init()"
    subprocess.run(
        python(initialise, home, "--no-root-pypi"), check=True, stdout=subprocess.DEVNULL
    )
    serve = "from devpi_server.main import main; main()"
    with running(serve, home, "--offline-mode", "--host=127.0.0.1", "--port={port}") as url:
        requests.put(f"{url}/{user}", json={"password": PASSWORD}, auth=root).raise_for_status()
        settings = {"volatile": False, "bases": []}
        requests.put(f"{url}/{user}/all", json=settings, auth=root).raise_for_status()
        yield f"{url}/{user}/all/"


def install(installer, index, target, *requirements):
    command = {
        "pip": [
            sys.executable,
            "-m",
            "pip",
            "--isolated",
            "install",
            "--disable-pip-version-check",
        ],
        "uv": [
            f"{os.environ['VALIDATORS']}/bin/uv",
            "pip",
            "install",
            "--no-config",
            "-p",
            sys.executable,
        ],
    }[installer]
    command += ["--no-cache-dir", "--index-url", index, "--target", target, *requirements]
    subprocess.run(command, check=True)
