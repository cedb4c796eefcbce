"""Runs programs under tracer.c, to learn what they really read and write."""

import os
import shutil
import socket
import socketserver
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from torchwheel.host.errors import TorchwheelError
from torchwheel.importer.configure.environment import WorkFolder
from torchwheel.importer.configure.trace import Log, Process, Trace, portable_path
from torchwheel.importer.graph.shell import with_assignments

_ALWAYS_VISIBLE = ("/proc", "/sys", "/dev", "/bin/sh", "/usr/bin/env")

# Decides on each program before it starts. None lets it run, a number ends it with that status,
# and a command runs in its place.
Answer = int | Sequence[str] | None
Gate = Callable[[Process, Log], Answer]


class Tracer:
    def __init__(
        self,
        work: WorkFolder,
        compiler: str,
        observe: Callable[[Trace], None] = lambda _: None,
        announce: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._work, self._observe, self._announce = work, observe, announce
        self._library = work.path / "tracer.so"
        source = shutil.copyfile(Path(__file__).with_name("tracer.c"), work.path / "tracer.c")
        flags = ["-O1", "-shared", "-fPIC", "-fno-builtin", "-w", "-ldl"]
        work.run(
            "Compiling the tracer", [compiler, str(source), *flags, "-o", str(self._library)], {}
        )

    def run(self, what: str, arguments: Sequence[str], environment: Mapping[str, str]) -> Trace:
        trace = self.attempt(what, arguments, environment)
        if trace.failure:
            raise TorchwheelError(trace.failure)
        return trace

    def attempt(
        self,
        what: str,
        arguments: Sequence[str],
        environment: Mapping[str, str],
        gate: Gate = lambda *_: None,
    ) -> Trace:
        work = self._work
        trace = Trace(work.path)

        def announced(process: Process, log: Log) -> Answer:
            self._announce(f"{what}, which last started {process.name}")
            return gate(process, log)

        self._announce(what)
        with (
            tempfile.TemporaryDirectory(dir=work.path) as folder,
            _short_name(self._library) as library,
            _short_name(Path(folder)) as run,
            _Server(Path(run), work, announced) as server,
        ):
            tracing = {
                "LD_PRELOAD": library,
                "TORCHWHEEL_PARENT": "0",
                "TORCHWHEEL_RUN": run,
                "TORCHWHEEL_VISIBLE": "\n".join([*map(str, work.places()), *_ALWAYS_VISIBLE]),
                "TORCHWHEEL_WORK": str(work.path),
            }
            with server.serving():
                try:
                    trace.output = work.run(what, arguments, {**environment, **tracing})
                except TorchwheelError as error:
                    trace.failure = str(error)
            server.log.catch_up()
        trace.events = server.log.events
        self._observe(trace)
        return trace


@contextmanager
def _short_name(path: Path) -> Iterator[str]:
    """LD_PRELOAD splits at spaces, and a socket's address has 107 bytes."""
    descriptor = os.open(path, os.O_PATH)
    try:
        yield f"/proc/{os.getpid()}/fd/{descriptor}"
    finally:
        os.close(descriptor)


def _mended(process: Process) -> Sequence[str] | None:
    match process.arguments:
        case ["/bin/sh", "-c", command] if (mended := with_assignments(command)) != command:
            return ["/bin/sh", "-c", mended]
    return None


class _Server(socketserver.ThreadingUnixStreamServer):
    request_queue_size = socket.SOMAXCONN

    def __init__(self, run: Path, work: WorkFolder, gate: Gate) -> None:
        super().__init__(str(run / "socket"), socketserver.BaseRequestHandler)
        (run / "log").touch()
        self.log = Log(run / "log", work.relocation)
        self._relocation, self._gate = work.relocation, gate
        self._lock = threading.Lock()
        self._errors: list[Exception] = []

    @contextmanager
    def serving(self) -> Iterator[None]:
        thread = threading.Thread(target=self.serve_forever, args=[0.01])
        thread.start()
        try:
            yield
        finally:
            self.shutdown()
            thread.join()
        for error in self._errors:
            raise error

    def finish_request(self, request: object, client_address: object) -> None:
        assert isinstance(request, socket.socket)
        with request.makefile("rb") as stream:
            question = os.fsdecode(stream.read())
        try:
            # One at a time, so that a gate needs no care for threads.
            with self._lock:
                process = self._process(question)
                self.log.processes.append(process)
                words = [str(len(self.log.processes))]
                answer = 1 if self._errors else _mended(process) or self._gate(process, self.log)
        except Exception as error:
            self._errors.append(error)
            return
        if isinstance(answer, int):
            words.append(str(answer))
        elif answer:
            words += ["", *map(self._relocation.real_text, answer)]
        request.sendall(os.fsencode("".join(f"{word}\0" for word in words)))

    def _process(self, question: str) -> Process:
        parent, folder, program, count, *rest = question.split("\0")[:-1]
        arguments, variables = rest[: int(count)], rest[int(count) :]
        # The kernel puts a script's interpreter, and one option, before it.
        if program in arguments[1:3] and arguments[0] != program:
            arguments = arguments[arguments.index(program, 1) :]
        relocation = self._relocation
        return Process(
            parent=self.log.processes[int(parent) - 1] if parent != "0" else None,
            program=portable_path(relocation, os.path.join(folder, program)),
            arguments=list(map(relocation.portable_path, arguments)),
            folder=portable_path(relocation, folder),
            variables=dict(variable.partition("=")[::2] for variable in variables),
            moment=self.log.file.stat().st_size,
        )
