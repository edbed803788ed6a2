"""Whole requests by the client's clock: rows out, data in, small requests and updates."""

import itertools
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from bench import daemon, report
from bench.daemon import memory_file
from bench.graphs import K20, K22, Graph, expect, shuffled
from bench.rows import Runner, chosen
from bench.timing import RUNS, Times, repeat, timed
from bench.updates import LARGE_BATCH, SMALL_BATCH, STREAM_BATCHES, Stream

PATIENCE_S = 12  # For each row.
TRIANGLES_LISTED, KEYS, NODES = 10**8, 1 << 27, 1 << 26
NEIGHBOURS, NEIGHBOUR_REQUESTS = 100, 1000
PARTS = ["queued", "read", "plan", "transfer", "prepare", "run", "write"]

Request = Callable[[], Any]


def from_python(call: Callable[[], Any], take: Callable[[Any], Any]) -> tuple[Any, Any]:
    """The reply and its table. The clock runs until `take` has made the table of the result."""
    result, call_ms = timed(call)
    table, take_ms = timed(lambda: take(result))
    return {"timing": result.timing | {"whole_ms": call_ms + take_ms}}, table


class Requests:
    """A daemon, and inputs that are made at first use, so that any row can run alone.

    A method that returns a Request prepares a row, and its files are open until that row ends.
    """

    def __init__(self, build: Path, engine: str, shrink: int, stack: ExitStack) -> None:
        self.build, self.shrink, self.stack = build, shrink, stack
        self.gqd = stack.enter_context(daemon.start(build, engine))
        self.files = ExitStack()
        self.listed = TRIANGLES_LISTED >> 2 * shrink
        self.draw = np.random.default_rng(1)
        self.has_weighted = False

    @cached_property
    def client(self) -> Any:
        return self.stack.enter_context(self.gqd.python_client())

    @cached_property
    def made(self) -> Any:
        return self.gqd.call(
            "graph.generate", graph="k", kind="kron", scale=K22.scale - self.shrink
        )

    @cached_property
    def edges(self) -> Any:
        with memory_file() as file:
            self.write(file, "graph.export", self.made["edges"], format="npy")
            file.seek(0)
            return np.load(file)

    @cached_property
    def keys(self) -> Any:
        return self.draw.integers(1 << 63, size=KEYS >> self.shrink)

    def write(self, file: BinaryIO, method: str, rows: int, **params: object) -> Any:
        graph = self.made["graph"]
        result = self.gqd.call(method, [file.fileno()], graph=graph, **daemon.OUTPUT, **params)
        expect("rows written", result["rows_written"], rows)
        return result

    def to_file(self, method: str, rows: int, **params: object) -> Request:
        def request() -> Any:
            with memory_file() as file:
                return self.write(file, method, rows, **params)

        return request

    def scores(self, form: str) -> Request:
        return self.to_file("rank.pagerank", self.made["vertices"], output_format=form)

    def scores_in_python(self) -> Request:
        graph = self.client.graph(self.made["graph"])

        def request() -> Any:
            reply, rows = from_python(graph.pagerank, lambda result: result.rows)
            expect("scores", len(rows), self.made["vertices"])
            expect("their sum, in thousandths", round(1e3 * rows["score"].sum()), 1000)
            return reply

        return request

    def triangles(self) -> Request:
        listing = {"pattern": "triangle", "limit": self.listed, "output_format": "npy"}
        return self.to_file("match", self.listed, **listing)

    def triangles_in_python(self) -> Request:
        match = partial(self.client.graph(self.made["graph"]).match, "triangle", limit=self.listed)

        def request() -> Any:
            reply, table = from_python(match, lambda result: result.to_arrow())
            expect("triangles listed", table.num_rows, self.listed)
            return reply

        return request

    def export(self) -> Request:
        return self.to_file("graph.export", self.made["edges"], format="csv")

    def sort(self, order: bool) -> Request:
        keys = self.keys
        call = partial(self.client.sort, keys, order=order)
        sample = slice(None, None, len(keys) // 1000 + 1)

        def request() -> Any:
            reply, arrays = from_python(call, vars)
            expect("keys", len(arrays["keys"]), len(keys))
            sampled = arrays["keys"][sample]
            expect("keys out of order", int(np.count_nonzero(np.diff(sampled) < 0)), 0)
            if order:
                misplaced = keys[arrays["order"][sample]] != sampled
                expect("keys misplaced", int(np.count_nonzero(misplaced)), 0)
            return reply

        return request

    def rank(self) -> Request:
        nodes = shuffled(NODES >> self.shrink)
        successors = np.full(len(nodes), -1)
        successors[nodes[:-1]] = nodes[1:]
        call = partial(self.client.rank_list, successors)

        def request() -> Any:
            reply, ranks = from_python(call, lambda result: result.ranks)
            expect("a rank", ranks[nodes[len(nodes) // 3]], len(nodes) // 3)
            return reply

        return request

    def load(self, edges: Any, graph: str = "copy", **params: object) -> Request:
        file = self.files.enter_context(memory_file())
        np.save(file, edges)
        params |= {"graph": graph, "edges": {"fd": 0}, "fds": 1, "replace": True}

        def request() -> Any:
            file.seek(0)
            loaded = self.gqd.call("graph.load", [file.fileno()], **params)
            expect("edges loaded", loaded["edges"], self.made["edges"])
            self.has_weighted |= graph == "weighted"
            return loaded

        return request

    def load_sparse(self) -> Request:
        """An odd factor permutes the integers modulo 2^63."""
        edges = self.edges * 0x1E3779B97F4A7C15
        edges &= (1 << 63) - 1
        return self.load(edges)

    def load_weighted(self) -> Request:
        rows = np.empty(len(self.edges), [("source", "<i8"), ("target", "<i8"), ("weight", "<f8")])
        rows["source"], rows["target"] = self.edges.T
        rows["weight"] = 1 + self.draw.random(len(rows))
        return self.load(rows, "weighted", weighted=True)

    def neighbours(self) -> Request:
        """Each request asks about the first end of another edge."""
        edges = itertools.cycle(self.sample_of_edges().tolist())

        def request() -> Any:
            vertex, neighbour = next(edges)
            pin = {"a": vertex}
            found = self.gqd.call("match", graph="k", pattern="a-b", pin=pin, limit=NEIGHBOURS)
            rows = found["rows"]
            is_whole = found["complete"] and pin | {"b": neighbour} in rows
            expect(f"the neighbours of {vertex}", is_whole or len(rows) == NEIGHBOURS, True)
            return found

        return request

    def sample_of_edges(self) -> Any:
        return self.edges[:: len(self.edges) // NEIGHBOUR_REQUESTS + 1]

    def insert(self, edges: int, runs: int = RUNS) -> Request:
        """The batches are text, all drawn beforehand so that nothing runs between requests."""
        graph = Graph("kron", K20.scale - self.shrink, 0, 0)
        size = {"kind": graph.kind, "scale": graph.scale}
        self.gqd.call("graph.generate", (), graph=graph.name, replace=True, **size)
        stream = Stream(self.build, self.gqd, graph, is_loaded=True)
        drawn = [stream.batch(edges >> self.shrink) for _ in range(1 + runs)]
        batches = [self.files.enter_context(batch) for batch in drawn]

        def request() -> Any:
            result = stream.update("insert", batches.pop(0))
            expect("whether edges were inserted", result["inserted"] > 0, True)
            return result

        return request

    def after_update(self, graph: str, method: str, *weight: float, **params: object) -> Request:
        vertices = self.sample_of_edges()[:, 1]

        def request() -> Any:
            inserted = 0
            while not inserted:
                edge = [*self.draw.choice(vertices, 2).tolist(), *weight]
                inserted = self.gqd.call("graph.update", graph=graph, insert=[edge])["inserted"]
            return self.gqd.call(method, (), graph=graph, **params)

        return request

    def after_weighted_update(self) -> Request:
        if not self.has_weighted:
            self.load_weighted()()
        return self.after_update("weighted", "rank.pagerank", 1.5, top=10)


@dataclass(frozen=True)
class Row:
    work: str
    target_ms: float  # 0 if it has none.
    aim_ms: float
    prepare: Callable[[Requests], Request]
    runs: int = RUNS

    def measure(self, requests: Requests) -> Times:
        with requests.files:
            return repeat(self.prepare(requests), self.runs, PATIENCE_S)


# They run in this order: those that change the graph come last.
ROWS = {
    "pagerank-npy": Row("PageRank, all rows as `.npy`", 55, 40, lambda r: r.scores("npy")),
    "pagerank-arrow": Row("The same as Arrow", 55, 40, lambda r: r.scores("arrow")),
    "pagerank-csv": Row("The same as CSV", 120, 80, lambda r: r.scores("csv")),
    "pagerank-python": Row("The same into a Python array", 25, 15, Requests.scores_in_python),
    "list-npy": Row("List 10^8 triangles into one `.npy` file", 1600, 1300, Requests.triangles),
    "list-python": Row("The same into Python as Arrow", 300, 120, Requests.triangles_in_python),
    "export-csv": Row("Export the edges as CSV", 700, 550, Requests.export),
    "sort-keys": Row("Sort 2^27 keys, NumPy to NumPy", 200, 80, lambda r: r.sort(False)),
    "sort-order": Row("The same with their order", 0, 0, lambda r: r.sort(True)),
    "rank-list": Row("Rank a list of 2^26, NumPy to NumPy", 100, 40, Requests.rank),
    "load-npy": Row("Load the edges from `.npy`", 120, 60, lambda r: r.load(r.edges)),
    "load-sparse": Row("The same with sparse 64-bit ids", 220, 80, Requests.load_sparse),
    "load-weighted": Row("The same with weights", 220, 80, Requests.load_weighted),
    "neighbours": Row(
        "Up to 100 neighbours of one vertex", 0.15, 0.05, Requests.neighbours, NEIGHBOUR_REQUESTS
    ),
    "insert-small": Row(
        "Insert 10,000 edges in k20",
        1.2,
        0.5,
        lambda r: r.insert(SMALL_BATCH, STREAM_BATCHES),
        STREAM_BATCHES,
    ),
    "insert-large": Row("Insert 2^20 edges in k20", 5, 2, lambda r: r.insert(LARGE_BATCH)),
    "after-triangles": Row(
        "After a one-edge update: triangles", 10, 5, lambda r: r.after_update("k", "triangles")
    ),
    "after-pagerank": Row(
        "The same: PageRank", 16, 11, lambda r: r.after_update("k", "rank.pagerank", top=10)
    ),
    "after-weighted": Row("The same: weighted PageRank", 30, 19, Requests.after_weighted_update),
}


def report_row(name: str, times: Times | str) -> None:
    row = ROWS[name]
    if isinstance(times, str):
        report.row(name, row.work, "", times, *[""] * (len(PARTS) + 2))
        return
    parts = [times.median(f"{part}_ms") for part in PARTS]
    cells = report.at_most(times.whole_ms, row.target_ms, aim=row.aim_ms)
    report.row(
        name,
        row.work + (f" (median of {len(times.later)})" if len(times.later) < row.runs else ""),
        report.figure(times.first["whole_ms"]),
        *(cells if row.target_ms else (report.figure(times.whole_ms), "")),
        *(report.figure(ms) if ms else "" for ms in (*parts, times.outside_ms)),
    )


def measure_requests(build: Path, engine: str, shrink: int, patterns: Sequence[str]) -> None:
    shrunk = f", shrunk to k{K22.scale - shrink}" if shrink else ""
    report.table(
        f"Whole requests on k{K22.scale}{shrunk}, on the {engine.upper()}, ms",
        *("Row", "Work", "First", "Median", "Target", *map(str.capitalize, PARTS), "Outside"),
    )
    with Runner(partial(Requests, build, engine, shrink)) as runner:
        for name in chosen(ROWS, patterns):
            report_row(name, runner.attempt(ROWS[name].measure))
