"""Each job through each interface, on inputs that no other part uses.

The graph is an rgg with a random direction for each edge. Edges come as CSV and numbers as .npy,
but Python is given arrays and frames, and HTTP has inline whatever cannot be a path. A small table
comes in the reply, and a large one goes to a CSV file in memory, or in Python to an array.
"""

import http.client
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas

from bench import daemon, report
from bench.graphs import expect, shuffled
from bench.timing import repeat, timed

SMALL_SCALE, LARGE_SCALE = 8, 19
VERTICES_PER_INSERT = 16
RUNS, PATIENCE_S = 3, 0.5
GAPS_SHOWN = 5
# What every interface must agree on, where a result has it.
ANSWERS = ["triangles", "iterations", "trees", "lists", "count", "vertices"]


@dataclass(frozen=True)
class Input:
    param: str
    path: Path
    in_python: Any
    array: Any


@dataclass(frozen=True)
class Job:
    work: str
    method: str
    params: dict[str, object]
    has_table: bool = True
    inputs: Callable[[], list[Input]] = list  # Called before each request.


@dataclass
class Interfaces:
    """Each method makes a request and gives its result, with `whole_ms` in its timing."""

    build: Path
    gqd: daemon.Daemon
    client: Any
    web: http.client.HTTPConnection

    def socket(self, job: Job, output: Path | None) -> Any:
        files = {source.param: (source.path, "rb") for source in job.inputs()}
        files |= {"output": (output, "wb")} if output else {}
        params = job.params | {param: {"fd": i} for i, param in enumerate(files)}
        with ExitStack() as stack:
            fds = [stack.enter_context(open(*file)).fileno() for file in files.values()]
            return self.gqd.call(job.method, fds, fds=len(fds), **params)

    def gqctl(self, job: Job, output: Path | None) -> Any:
        command = [str(self.build / "gqctl"), "--socket", self.gqd.socket_path, job.method]
        command += [
            f"{k}={v if isinstance(v, str) else json.dumps(v)}" for k, v in job.params.items()
        ]
        command += [f"{source.param}=@{source.path}" for source in job.inputs()]
        command += ["-o", str(output)] if output else []
        ended, whole_ms = timed(partial(subprocess.run, command, capture_output=True, text=True))
        if ended.returncode:
            raise SystemExit(ended.stderr)
        return daemon.with_whole_ms(json.loads(ended.stdout), whole_ms)

    def http(self, job: Job, output: Path | None) -> Any:
        params = job.params | ({"output": str(output)} if output else {})
        for source in job.inputs():
            is_path = job.method == "graph.load"
            params |= (
                {"path": str(source.path)} if is_path else {source.param: source.array.tolist()}
            )
        body = daemon.request_line(job.method, params)
        _, send_ms = timed(partial(self.web.request, "POST", "/rpc", body))
        line, wait_ms = timed(lambda: self.web.getresponse().read())
        return daemon.result_of(job.method, line, send_ms + wait_ms)

    def python(self, job: Job, output: Path | None) -> Any:
        params = job.params | {source.param: source.in_python for source in job.inputs()}
        result, whole_ms = timed(partial(self.client.call, job.method, **params))
        return daemon.with_whole_ms(vars(result), whole_ms)


INTERFACES = {
    "Socket": Interfaces.socket,
    "gqctl": Interfaces.gqctl,
    "HTTP": Interfaces.http,
    "Python": Interfaces.python,
}


@dataclass
class Inputs:
    """Of one size, with one kind of id."""

    gqd: daemon.Daemon
    folder: Path
    scale: int
    is_named: bool
    draw: np.random.Generator = field(default_factory=lambda: np.random.default_rng(1))

    def __post_init__(self) -> None:
        self.vertices = 1 << self.scale
        self.name = f"{'named' if self.is_named else 'numbered'}{self.scale}"
        prefix = "user_" if self.is_named else ""
        self.ids = np.array([f"{prefix}{vertex}" for vertex in range(self.vertices)], object)

    def edges(self, param: str, pairs: Any) -> Input:
        path, ids = self.folder / f"{self.name}-{param}.csv", self.ids[pairs]
        path.write_text("source,target\n" + "\n".join(map(",".join, zip(*ids.T, strict=True))))
        if self.is_named:
            return Input(param, path, pandas.DataFrame(ids, columns=["source", "target"]), ids)
        return Input(param, path, pairs, pairs)

    def numbers(self, param: str, numbers: Any) -> Callable[[], list[Input]]:
        path = self.folder / f"{self.name}-{param}.npy"
        np.save(path, numbers)
        return lambda: [Input(param, path, numbers, numbers)]

    def arcs(self) -> Any:
        self.gqd.call("graph.generate", graph="rgg", kind="rgg", scale=self.scale, replace=True)
        path = self.folder / "rgg.npy"
        self.gqd.call("graph.export", graph="rgg", output=str(path))
        return self.draw.permuted(np.load(path), axis=1)

    def jobs(self) -> Iterator[Job]:
        graph: dict[str, object] = {"graph": self.name}
        chain: dict[str, object] = {"graph": f"{self.name}-chain"}
        nodes = shuffled(self.vertices)
        links = self.edges("links", np.column_stack([nodes[:-1], nodes[1:]]))
        self.gqd.call("graph.load", (), path=str(links.path), directed=True, **chain)
        arcs = self.arcs()
        source = self.edges("edges", arcs)
        loading = graph | {"directed": True, "replace": True}
        yield Job("Load", "graph.load", loading, False, lambda: [source])
        yield Job("Export", "graph.export", graph)
        yield Job("Triangles at each vertex", "triangles", graph | {"per": "vertex"})
        yield Job("List cycles", "match", graph | {"pattern": "a->b->c->a", "limit": self.vertices})
        yield Job("PageRank", "rank.pagerank", graph)
        yield Job("Root a tree", "rank.tree", chain)
        yield Job("Rank a chain", "rank.list", chain)

        def batch() -> list[Input]:
            ends = self.draw.choice(arcs[:, 0], (self.vertices // VERTICES_PER_INSERT, 2))
            return [self.edges("insert", ends)]

        yield Job("Insert", "graph.update", graph, False, batch)
        if not self.is_named:
            successors = np.full(self.vertices, -1)
            successors[nodes[:-1]] = nodes[1:]
            yield Job("Rank a list", "rank.list", {}, True, self.numbers("successors", successors))
            yield Job("Sort", "sort", {}, True, self.numbers("keys", nodes))


def measure_job(interfaces: Interfaces, job: Job, output: Path | None) -> dict[str, float | str]:
    """`run_ms`, and for each interface the whole request or why it failed."""
    answers: dict[str, Any] = {}

    def request(interface: Callable[[Interfaces, Job, Path | None], Any]) -> Any:
        result = interface(interfaces, job, output)
        if output:
            output.unlink(missing_ok=True)
        for name in result.keys() & ANSWERS:
            expect(name, result[name], answers.setdefault(name, result[name]))
        return result

    cells: dict[str, float | str] = {}
    for name, interface in INTERFACES.items():
        try:
            times = repeat(partial(request, interface), RUNS, PATIENCE_S)
            cells.setdefault("Run", times.run_ms)
            cells[name] = times.whole_ms
        except (Exception, SystemExit) as failure:
            cells[name] = report.failure(failure)
    return cells


def measure_ids(
    interfaces: Interfaces, folder: Path, scales: dict[str, int], is_named: bool
) -> dict[str, float]:
    """Gives the gap between each whole request and its `run_ms`."""
    gaps = {}
    sized = [Inputs(interfaces.gqd, folder, scale, is_named).jobs() for scale in scales.values()]
    for jobs in zip(*sized, strict=True):
        work = jobs[0].work + (", named" if is_named else "")
        row: list[float | str] = []
        for size, job in zip(scales, jobs, strict=True):
            output = folder / "table.csv" if job.has_table and size == "large" else None
            cells = measure_job(interfaces, job, output)
            run_ms = float(cells.pop("Run", 0))
            row += [run_ms, *cells.values()]
            for name, ms in cells.items():
                if isinstance(ms, float):
                    gaps[f"{size}: {work}, by {name}"] = ms - run_ms
        report.row(work, *(report.figure(c) if isinstance(c, float) else c for c in row))
    return gaps


def measure_interfaces(build: Path, engine: str, shrink: int) -> None:
    scales = {"small": SMALL_SCALE, "large": max(LARGE_SCALE - shrink, SMALL_SCALE + 1)}
    report.table(
        f"Each interface, on the {engine.upper()}, whole requests in ms",
        "Job",
        *(cell for scale in scales.values() for cell in (f"2^{scale} vertices: run", *INTERFACES)),
    )
    with ExitStack() as stack:
        in_memory = "/dev/shm" if os.access("/dev/shm", os.W_OK) else None
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=in_memory)))
        http_socket = str(folder / "http.sock")
        gqd = stack.enter_context(daemon.start(build, engine, "--http-socket", http_socket))
        web = stack.enter_context(closing(daemon.HttpConnection(http_socket)))
        interfaces = Interfaces(build, gqd, stack.enter_context(gqd.python_client()), web)
        gaps = measure_ids(interfaces, folder, scales, False)
        gaps |= measure_ids(interfaces, folder, scales, True)
    report.table("The widest gaps, ms", "Request", "Whole, less its run")
    for size in scales:
        of_size = [request for request in gaps if request.startswith(size)]
        for request in sorted(of_size, key=gaps.__getitem__, reverse=True)[:GAPS_SHOWN]:
            report.row(request, report.figure(gaps[request]))
