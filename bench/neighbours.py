"""One user's small requests, by the client's clock, while another takes all that they can."""

import contextlib
import json
import os
import resource
import socket
import statistics
import threading
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path

from bench import daemon, report
from bench.graphs import expect

NEIGHBOUR, GROUP = 61001, 61100
TARGET_MS = 100
PROBES, PAUSE_S, SETTLE_S = 20, 0.02, 0.5
TRIANGLE = [[1, 2], [2, 3], [3, 1]]
ENDLESS = {"graph": "dense", "pattern": "cycle12", "strategy": "search"}
BUDGETS = {"cpu": "4G", "gpu": "64G"}
LARGE_SCALES = {"cpu": 21, "gpu": 25}


def line(method: str, **params: object) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


class Neighbour:
    """Sends requests as another user, and reads no reply unless told to."""

    def __init__(self, path: str, port: int, engine: str, stack: contextlib.ExitStack) -> None:
        self.path, self.port, self.engine, self.stack = path, port, engine, stack

    def connect(self) -> socket.socket:
        end = self.stack.enter_context(socket.socket(socket.AF_UNIX))
        os.setegid(GROUP)
        os.seteuid(NEIGHBOUR)
        try:
            end.connect(self.path)
        finally:
            os.seteuid(0)
            os.setegid(0)
        return end

    def send(self, *lines: bytes) -> socket.socket:
        end = self.connect()
        end.sendall(b"".join(text + b"\n" for text in lines))
        return end

    def load_dense(self) -> None:
        edges = [[u, v] for u in range(60) for v in range(u)]
        self.send(line("graph.load", graph="dense", edges=edges)).recv(4096)

    def searches(self) -> None:
        self.load_dense()
        self.send(*[line("match", **ENDLESS, priority=1)] * 16)

    def builds(self) -> None:
        for number in range(16):
            size = {"kind": "kron", "scale": LARGE_SCALES[self.engine] - 1, "priority": -100}
            self.send(*[line("graph.generate", graph=str(number), replace=True, **size)] * 50)

    def pipes(self) -> None:
        silent, held_open = os.pipe()
        for descriptor in silent, held_open:
            self.stack.callback(os.close, descriptor)
        for first in range(0, 512, 8):
            end = self.connect()
            for number in range(first, first + 8):
                load = line("graph.load", graph=str(number), edges={"fd": 0}, fds=1)
                socket.send_fds(end, [load + b"\n"], [silent])

    def searching_connections(self) -> None:
        self.load_dense()
        for _ in range(500):
            self.send(line("match", **ENDLESS))

    def chattering_connections(self) -> None:
        chatter = (json.dumps({"jsonrpc": "2.0", "method": "rpc.discover"}) + "\n").encode() * 1000
        for end in [self.connect() for _ in range(500)]:
            end.sendall(chatter)

    def long_lines(self) -> None:
        text = b"[" + b"{}," * (1 << 20) + b"{}]\n"

        def pour(end: socket.socket) -> None:
            with contextlib.suppress(OSError):
                while True:
                    end.sendall(text)

        for end in [self.connect() for _ in range(16)]:
            self.stack.callback(end.shutdown, socket.SHUT_RDWR)
            threading.Thread(target=pour, args=[end], daemon=True).start()

    def names(self) -> None:
        for first in range(0, 4096, 256):
            tiny = [
                line("graph.generate", graph=str(number), kind="kron", scale=2)
                for number in range(first, first + 256)
            ]
            self.send(b"[" + b",".join(tiny) + b"]").makefile("rb").readline()

    def half_lines(self) -> None:
        for size in [15 << 20] * 80 + [1 << 20] * 32 + [64 << 10] * 32:
            self.connect().sendall(b" " * size)

    def waiting_job(self) -> None:
        self.searches()
        asker = self.connect().makefile("rwb", buffering=0)
        fitting = {}
        for density in range(8, 512, 2):
            size = {"graph": "big", "kind": "kron", "scale": LARGE_SCALES[self.engine]}
            asker.write(line("graph.generate", **size, density=density, estimate=True) + b"\n")
            estimate = json.loads(asker.readline())["result"]
            if estimate["bytes"] > 0.99 * estimate["available"]:
                break
            fitting = size | {"density": density}
        self.send(line("graph.generate", **fitting))

    def idle_http(self) -> None:
        for _ in range(500):
            self.stack.enter_context(socket.create_connection(("127.0.0.1", self.port)))


LOADS: dict[str, Callable[[Neighbour], None]] = {
    "Nothing": lambda neighbour: None,
    "16 endless searches at priority 1": Neighbour.searches,
    "16 large builds": Neighbour.builds,
    "512 idle pipes": Neighbour.pipes,
    "500 connections, each searching": Neighbour.searching_connections,
    "500 connections, each chattering": Neighbour.chattering_connections,
    "Long lines on 16 connections": Neighbour.long_lines,
    "4,096 graphs": Neighbour.names,
    "Half-sent lines that fill `--host-memory`": Neighbour.half_lines,
    "A job that waits for memory": Neighbour.waiting_job,
    "500 idle connections to the HTTP port": Neighbour.idle_http,
}


def time_requests(gqd: daemon.Daemon, port: int) -> list[float]:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    requests: list[Callable[[], object]] = [
        lambda: gqd.call("graph.load", graph="small", edges=TRIANGLE, replace=True),
        lambda: expect("triangles", gqd.call("triangles", graph="small")["triangles"], 1),
        lambda: gqd.call("match", graph="small", pattern="edge", limit=5),
        lambda: opener.open(f"http://127.0.0.1:{port}/healthz").read(),
    ]
    times = []
    for request in requests * PROBES:
        started = time.perf_counter()
        request()
        times.append(1e3 * (time.perf_counter() - started))
        time.sleep(PAUSE_S / len(requests))
    return times


def measure_neighbours(build: Path, engine: str) -> None:
    if os.geteuid() != 0:
        report.skipped("another user's load", "only root can act as two users")
        return
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    report.table(
        "Small requests beside another user, ms", "The other has", "Median", "Slowest", "Target"
    )
    for what, load in LOADS.items():
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        flags = ["--socket-group", str(GROUP), "--http-port", str(port), "--drain-ms", "0"]
        flags += ["--memory", BUDGETS[engine], "--host-memory", "1G"]
        with daemon.start(build, engine, *flags) as gqd, contextlib.ExitStack() as stack:
            Path(gqd.socket_path).parent.chmod(0o755)
            time_requests(gqd, port)  # The first of each loads its kernels.
            load(Neighbour(gqd.socket_path, port, engine, stack))
            time.sleep(SETTLE_S)
            times = time_requests(gqd, port)
        median = report.figure(statistics.median(times))
        report.row(what, median, *report.at_most(max(times), TARGET_MS))
