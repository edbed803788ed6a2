"""Each job through each interface, on inputs that no other part uses.

The graph is an rgg with a random direction for each edge. Edges come as CSV and numbers as .npy,
but Python is given arrays and frames, and HTTP has inline whatever cannot be a path. A small table
comes in the reply, and a large one goes to a CSV file in memory, or in Python to an array.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from bench import daemon, report
from bench.graphs import expect, shuffled
from bench.rows import Runner, chosen
from bench.timing import Times, repeat, timed

SMALL_SCALE, LARGE_SCALE = 8, 19
VERTICES_PER_INSERT = 16
RUNS, PATIENCE_S = 3, 0.5
GAPS_SHOWN = 5
FOLDER_BYTES = 1 << 30
# What every interface must agree on, where a result has it.
ANSWERS = ["triangles", "iterations", "trees", "lists", "count", "vertices", "total_rows"]


def has_room(folder: str) -> bool:
    """A container's /dev/shm is often tiny."""
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free >= FOLDER_BYTES


@dataclass(frozen=True)
class Input:
    param: str
    path: Path
    in_python: Any


@dataclass(frozen=True)
class Job:
    method: str
    params: dict[str, object]
    has_table: bool = True
    inputs: Callable[[], list[Input]] = list  # Called before each request.


@dataclass
class Inputs:
    """Of one size, with one kind of id. Each is made at first use, so any row can run alone."""

    gqd: daemon.Daemon
    folder: Path
    scale: int
    is_named: bool

    def __post_init__(self) -> None:
        self.vertices = 1 << self.scale
        self.name = f"{'named' if self.is_named else 'numbered'}{self.scale}"
        self.draw = np.random.default_rng(1)

    def edges(self, param: str, pairs: Any) -> Input:
        import pyarrow.compute
        import pyarrow.csv

        ends = [pyarrow.array(column) for column in pairs.T]
        if self.is_named:
            join = pyarrow.compute.binary_join_element_wise
            ends = [join("user", column.cast("string"), "_") for column in ends]
        table = pyarrow.table(ends, ["source", "target"])
        path = self.folder / f"{self.name}-{param}.csv"
        pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))
        return Input(param, path, table.to_pandas() if self.is_named else pairs)

    def numbers(self, method: str, param: str, numbers: Any) -> Job:
        path = self.folder / f"{self.name}-{param}.npy"
        np.save(path, numbers)
        return Job(method, {}, True, lambda: [Input(param, path, numbers)])

    @cached_property
    def arcs(self) -> Any:
        self.gqd.call("graph.generate", graph="rgg", kind="rgg", scale=self.scale, replace=True)
        path = self.folder / "rgg.npy"
        self.gqd.call("graph.export", graph="rgg", output=str(path))
        return self.draw.permuted(np.load(path), axis=1)

    @cached_property
    def source(self) -> Input:
        return self.edges("edges", self.arcs)

    def resident(self, graph: str, edges: Input) -> dict[str, object]:
        self.gqd.call("graph.load", graph=graph, path=str(edges.path), directed=True, replace=True)
        return {"graph": graph}

    @cached_property
    def graph(self) -> dict[str, object]:
        return self.resident(self.name, self.source)

    @cached_property
    def chain(self) -> dict[str, object]:
        nodes = shuffled(self.vertices)
        links = self.edges("links", np.column_stack([nodes[:-1], nodes[1:]]))
        return self.resident(f"{self.name}-chain", links)

    def load(self) -> Job:
        params = {"graph": "copy", "directed": True, "replace": True}
        return Job("graph.load", params, False, lambda: [self.source])

    def insert(self) -> Job:
        def batch() -> list[Input]:
            ends = self.draw.choice(self.arcs[:, 0], (self.vertices // VERTICES_PER_INSERT, 2))
            return [self.edges("insert", ends)]

        return Job("graph.update", self.graph, False, batch)

    def successors(self) -> Job:
        nodes, successors = shuffled(self.vertices), np.full(self.vertices, -1)
        successors[nodes[:-1]] = nodes[1:]
        return self.numbers("rank.list", "successors", successors)


JOBS_ON_IDS: dict[str, Callable[[Inputs], Job]] = {
    "load": Inputs.load,
    "export": lambda i: Job("graph.export", i.graph),
    "triangles": lambda i: Job("triangles", i.graph | {"per": "vertex"}),
    "cycles": lambda i: Job("match", i.graph | {"pattern": "a->b->c->a", "limit": i.vertices}),
    "pagerank": lambda i: Job("rank.pagerank", i.graph),
    "tree": lambda i: Job("rank.tree", i.chain),
    "chain": lambda i: Job("rank.list", i.chain),
    "insert": Inputs.insert,
}
JOBS: dict[str, Callable[[Inputs], Job]] = JOBS_ON_IDS | {
    "successors": Inputs.successors,
    "sort": lambda i: i.numbers("sort", "keys", shuffled(i.vertices)),
}
NAMED = "-named"
ROWS = [*JOBS, *(name + NAMED for name in JOBS_ON_IDS)]


class Interfaces:
    """A daemon and its clients, each of which gives a result with `whole_ms` in its timing."""

    def __init__(self, build: Path, engine: str, stack: ExitStack) -> None:
        self.build, self.stack = build, stack
        in_memory = "/dev/shm" if has_room("/dev/shm") else None
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=in_memory)))
        http_socket = str(self.folder / "http.sock")
        self.gqd = stack.enter_context(daemon.start(build, engine, "--http-socket", http_socket))
        self.web = stack.enter_context(closing(daemon.HttpConnection(http_socket)))
        self.inputs = cache(partial(Inputs, self.gqd, self.folder))

    @cached_property
    def client(self) -> Any:
        return self.stack.enter_context(self.gqd.python_client())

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
            if job.method == "graph.load":
                params["path"] = str(source.path)
            else:
                params[source.param] = np.asarray(source.in_python).tolist()
        body = daemon.request_line(job.method, params)
        _, send_ms = timed(partial(self.web.request, "POST", "/rpc", body))
        line, wait_ms = timed(lambda: self.web.getresponse().read())
        return daemon.result_of(job.method, line, send_ms + wait_ms)

    def python(self, job: Job, output: Path | None) -> Any:
        params = job.params | {source.param: source.in_python for source in job.inputs()}
        call = partial(self.client.call, job.method, **params)
        return daemon.with_whole_ms(*timed(lambda: vars(call())))  # This makes its arrays.


INTERFACES = {
    "Socket": Interfaces.socket,
    "gqctl": Interfaces.gqctl,
    "HTTP": Interfaces.http,
    "Python": Interfaces.python,
}


@dataclass
class Case:
    """One job on one input."""

    row: str
    scale: int
    is_large: bool
    answers: dict[str, Any] = field(default_factory=dict)

    def measure(self, interface: str, interfaces: Interfaces) -> Times:
        inputs = interfaces.inputs(self.scale, self.row.endswith(NAMED))
        job = JOBS[self.row.removesuffix(NAMED)](inputs)
        output = interfaces.folder / "table.csv" if job.has_table and self.is_large else None

        def request() -> Any:
            result = INTERFACES[interface](interfaces, job, output)
            if output:
                output.unlink(missing_ok=True)
            for name in result.keys() & ANSWERS:
                expect(name, result[name], self.answers.setdefault(name, result[name]))
            return result

        return repeat(request, RUNS, PATIENCE_S)


def measure_case(runner: Runner[Interfaces], case: Case, gaps: dict[str, float]) -> list[str]:
    """The cells for `run_ms` and each interface. `gaps` gains each whole request less its run."""
    runs, cells = [], []
    for interface in INTERFACES:
        times = runner.attempt(partial(case.measure, interface))
        if isinstance(times, str):
            cells.append(times)
            continue
        runs.append(report.figure(times.run_ms))
        cells.append(report.figure(times.whole_ms))
        gaps[f"{case.row}, by {interface}"] = times.whole_ms - times.run_ms
    return [runs[0] if runs else "", *cells]


def measure_interfaces(build: Path, engine: str, shrink: int, patterns: Sequence[str]) -> None:
    scales = SMALL_SCALE, max(LARGE_SCALE - shrink, SMALL_SCALE + 1)
    report.table(
        f"Each interface, on the {engine.upper()}, whole requests in ms",
        "Row",
        *(cell for scale in scales for cell in (f"2^{scale} vertices: run", *INTERFACES)),
    )
    gaps: dict[int, dict[str, float]] = {scale: {} for scale in scales}
    with Runner(partial(Interfaces, build, engine)) as runner:
        for row in chosen(ROWS, patterns):
            cells: list[str] = []
            for scale in scales:
                cells += measure_case(runner, Case(row, scale, scale > SMALL_SCALE), gaps[scale])
            report.row(row, *cells)
    report.table("The widest gaps, ms", "Vertices", "Request", "Whole, less its run")
    for scale, found in gaps.items():
        for request in sorted(found, key=found.__getitem__, reverse=True)[:GAPS_SHOWN]:
            report.row(f"2^{scale}", request, report.figure(found[request]))
