"""A private daemon for one part of the benchmark."""

import contextlib
import http.client
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

MPIRUN = ("mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none")
STOP_PATIENCE_S = 30
OUTPUT: dict[str, Any] = {"output": {"fd": 0}, "fds": 1}

Result = TypeVar("Result")


class Refusal(SystemExit):
    """An error in a reply."""

    def __init__(self, method: str, error: Any) -> None:
        super().__init__(f"{method}: {error['message']}")
        self.kind: str = error["data"]["kind"]


def unless_late(request: Callable[[], Result]) -> Result | None:
    """None if a request passed its `timeout_ms`."""
    try:
        return request()
    except Refusal as refusal:
        if refusal.kind != "timeout":
            raise
        return None


def memory_file() -> BinaryIO:
    return open(os.memfd_create("bench"), "w+b")


def request_line(method: str, params: dict[str, object]) -> bytes:
    request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
    return json.dumps(request).encode() + b"\n"


def with_whole_ms(result: Any, whole_ms: float) -> Any:
    if "timing" in result:
        result["timing"]["whole_ms"] = whole_ms
    return result


def result_of(method: str, line: bytes, whole_ms: float) -> Any:
    if not line:
        raise SystemExit(f"{method}: the daemon closed the connection")
    reply = json.loads(line)
    if "error" in reply:
        raise Refusal(method, reply["error"])
    return with_whole_ms(reply["result"], whole_ms)


class HttpConnection(http.client.HTTPConnection):
    def __init__(self, socket_path: str) -> None:
        super().__init__("gqd")
        self.socket_path = socket_path

    def connect(self) -> None:
        self.sock = socket.socket(socket.AF_UNIX)
        self.sock.connect(self.socket_path)


class Daemon:
    def __init__(self, socket_path: str) -> None:
        self.socket_path = socket_path
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(socket_path)
        self._lines = self._socket.makefile("rb", buffering=1 << 16)

    def call(self, method: str, descriptors: Sequence[int] = (), **params: object) -> Any:
        """A job's timing gains `whole_ms`: from sending the request to the reply's last byte."""
        request = request_line(method, params)
        started = time.perf_counter()
        if descriptors:
            socket.send_fds(self._socket, [request], descriptors)
        else:
            self._socket.sendall(request)
        line = self._lines.readline()
        return result_of(method, line, 1e3 * (time.perf_counter() - started))

    def python_client(self) -> Any:
        """From this repository's package, which need not be installed."""
        sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "client/python"))
        import gqd

        return gqd.connect(self.socket_path, progress=False)

    def load(self, graph: str, path: Path, **params: object) -> Any:
        params |= {"graph": graph, "edges": {"fd": 0}, "fds": 1, "replace": True}
        with path.open("rb") as file:
            return self.call("graph.load", [file.fileno()], **params)


def await_end(process: "subprocess.Popen[str]") -> None:
    """Shows the log of a daemon that ended badly."""
    try:
        _, log = process.communicate(timeout=STOP_PATIENCE_S)
    except subprocess.TimeoutExpired:
        process.kill()
        _, log = process.communicate()
    if process.returncode:
        print(f"The daemon ended with status {process.returncode}.\n{log}", file=sys.stderr)


@contextlib.contextmanager
def start(
    build: Path, engine: str, *flags: str, ranks: int = 0, threads: int = 0
) -> Iterator[Daemon]:
    """With `ranks`, a cluster on this machine. `threads` are those of each process."""
    program = [str(build / "gqd")]
    if ranks:
        program = [*MPIRUN, "-n", str(ranks), str(build / "gqd-mpi")]
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    with tempfile.TemporaryDirectory() as directory:
        path = f"{directory}/gqd.sock"
        command = [*program, "--socket", path, "--engine", engine, *flags]
        command += ["--log-level", "notice"]
        with subprocess.Popen(
            command, stderr=subprocess.PIPE, text=True, env=environment
        ) as process:
            serving = process.pid
            try:
                line = ""
                while process.stderr and "listening" not in line:
                    previous, line = line, process.stderr.readline()
                    if not line:
                        raise SystemExit(previous)
                daemon = Daemon(path)
                # In a cluster this is rank 0: not every launcher passes signals on.
                serving = daemon.call("server.info")["pid"]
                yield daemon
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(serving, signal.SIGTERM)
                await_end(process)
