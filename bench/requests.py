"""Whole requests by the client's clock: rows out, data in, updates and small requests."""

import itertools
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from bench import daemon, report
from bench.graphs import K20, K22, Graph, expect, shuffled
from bench.timing import RUNS, repeat, timed
from bench.updates import LARGE_BATCH, SMALL_BATCH, Stream

PATIENCE_S = 10  # For each row.
TRIANGLES_LISTED, KEYS, NODES = 10**8, 1 << 27, 1 << 26
NEIGHBOURS, NEIGHBOUR_REQUESTS = 100, 1000
PARTS = ["queued", "read", "plan", "transfer", "prepare", "run", "write"]

Request = Callable[[], Any]


def row(work: str, target: float, aim: float, request: Request, runs: int = RUNS) -> None:
    try:
        times = repeat(request, runs, PATIENCE_S)
    except (Exception, SystemExit) as failure:
        report.row(work, "", report.failure(failure), f"{target:,g} ({aim:,g})", *[""] * len(PARTS))
        return
    report.row(
        work + (f" (median of {len(times.later)})" if len(times.later) < runs else ""),
        report.figure(times.first["whole_ms"]),
        *report.at_most(times.whole_ms, target, aim=aim),
        *(report.figure(ms) if (ms := times.median(f"{part}_ms")) else "" for part in PARTS),
    )


def memory_file() -> BinaryIO:
    return open(os.memfd_create("bench"), "w+b")


def from_python(call: Callable[[], Any], take: Callable[[Any], Any]) -> tuple[Any, Any]:
    """The reply and its table. The clock runs until `take` has made the table of the result."""
    result, call_ms = timed(call)
    table, take_ms = timed(lambda: take(result))
    return {"timing": result.timing | {"whole_ms": call_ms + take_ms}}, table


class Requests:
    """Inputs are made at first use, so that a failure falls on the rows that need them."""

    def __init__(self, build: Path, gqd: daemon.Daemon, client: Any, shrink: int) -> None:
        self.build, self.gqd, self.client, self.shrink = build, gqd, client, shrink
        self.made = gqd.call("graph.generate", graph="k", kind="kron", scale=K22.scale - shrink)
        self.listed = TRIANGLES_LISTED >> 2 * shrink
        self.draw = np.random.default_rng(1)

    @cached_property
    def edges(self) -> Any:
        with memory_file() as file:
            self.gqd.call("graph.export", [file.fileno()], graph="k", format="npy", **daemon.OUTPUT)
            file.seek(0)
            return np.load(file)

    def write(self, method: str, rows: int, **params: object) -> Any:
        with memory_file() as file:
            result = self.gqd.call(method, [file.fileno()], graph="k", **daemon.OUTPUT, **params)
        expect("rows written", result["rows_written"], rows)
        return result

    def scores_in_python(self) -> Any:
        reply, rows = from_python(self.client.graph("k").pagerank, lambda result: result.rows)
        expect("scores", len(rows), self.made["vertices"])
        expect("their sum, in thousandths", round(1e3 * rows["score"].sum()), 1000)
        return reply

    def triangles_in_python(self) -> Any:
        match = partial(self.client.graph("k").match, "triangle", limit=self.listed)
        reply, table = from_python(match, lambda result: result.to_arrow())
        expect("triangles listed", table.num_rows, self.listed)
        return reply

    def rows_out(self) -> None:
        scores = partial(self.write, "rank.pagerank", self.made["vertices"])
        row("PageRank, all rows as `.npy`", 55, 40, partial(scores, output_format="npy"))
        row("The same as Arrow", 55, 40, partial(scores, output_format="arrow"))
        row("The same as CSV", 120, 80, partial(scores, output_format="csv"))
        row("The same into a Python array", 25, 15, self.scores_in_python)
        listing = partial(self.write, "match", self.listed, pattern="triangle", limit=self.listed)
        work = f"List {self.listed:,} triangles into one `.npy` file"
        row(work, 1600, 1300, partial(listing, output_format="npy"))
        row("The same into Python as Arrow", 300, 120, self.triangles_in_python)
        export = partial(self.write, "graph.export", self.made["edges"], format="csv")
        row(f"Export {self.made['edges']:,} edges as CSV", 700, 550, export)

    def sort(self, keys: Any, order: bool) -> Any:
        call = partial(self.client.sort, keys, order=order)
        reply, result = from_python(call, lambda result: result)
        expect("keys", len(result.keys), len(keys))
        sample = slice(None, None, len(keys) // 1000 + 1)
        expect("keys out of order", int(np.count_nonzero(np.diff(result.keys[sample]) < 0)), 0)
        if order:
            misplaced = keys[result.order[sample]] != result.keys[sample]
            expect("keys misplaced", int(np.count_nonzero(misplaced)), 0)
        return reply

    def rank(self, successors: Any, nodes: Any) -> Any:
        call = partial(self.client.rank_list, successors)
        reply, ranks = from_python(call, lambda result: result.ranks)
        expect("a rank", ranks[nodes[len(nodes) // 3]], len(nodes) // 3)
        return reply

    def arrays(self) -> None:
        keys = self.draw.integers(1 << 63, size=KEYS >> self.shrink)
        row(f"Sort {len(keys):,} keys, NumPy to NumPy", 200, 80, partial(self.sort, keys, False))
        row("The same with their order", 200, 80, partial(self.sort, keys, True))
        nodes = shuffled(NODES >> self.shrink)
        successors = np.full(len(nodes), -1)
        successors[nodes[:-1]] = nodes[1:]
        work = f"Rank a list of {len(nodes):,}, NumPy to NumPy"
        row(work, 100, 40, partial(self.rank, successors, nodes))

    @contextmanager
    def loader(self, name: str, make: Callable[[], Any], **params: object) -> Iterator[Request]:
        def load() -> Any:
            if not os.fstat(file.fileno()).st_size:
                np.save(file, make())
            file.seek(0)
            source = {"graph": name, "edges": {"fd": 0}, "fds": 1, "replace": True}
            loaded = self.gqd.call("graph.load", [file.fileno()], **source, **params)
            expect("edges loaded", loaded["edges"], self.made["edges"])
            return loaded

        with memory_file() as file:
            yield load

    def sparse_edges(self) -> Any:
        """An odd factor permutes the integers modulo 2^63."""
        edges = self.edges * 0x1E3779B97F4A7C15
        edges &= (1 << 63) - 1
        return edges

    def weighted_edges(self) -> Any:
        rows = np.empty(len(self.edges), [("source", "<i8"), ("target", "<i8"), ("weight", "<f8")])
        rows["source"], rows["target"] = self.edges.T
        rows["weight"] = 1 + self.draw.random(len(rows))
        return rows

    def data_in(self) -> None:
        with self.loader("copy", lambda: self.edges) as load:
            row("Load the edges from `.npy`", 120, 60, load)
        with self.loader("copy", self.sparse_edges) as load:
            row("The same with sparse 64-bit ids", 220, 80, load)
        with self.loader("weighted", self.weighted_edges, weighted=True) as load:
            row("The same with weights", 220, 80, load)

    def after_update(self, graph: str, method: str, *weight: float, **params: object) -> Any:
        inserted = 0
        while not inserted:
            ends = self.draw.choice(self.edges[:: len(self.edges) // 1000 + 1, 1], 2).tolist()
            edge = [*ends, *weight]
            inserted = self.gqd.call("graph.update", graph=graph, insert=[edge])["inserted"]
        return self.gqd.call(method, (), graph=graph, **params)

    def updates(self) -> None:
        graph = Graph("kron", K20.scale - self.shrink, 0, 0)
        for edges, target, aim, runs in (SMALL_BATCH, 1.2, 0.5, 20), (LARGE_BATCH, 5, 2, RUNS):
            size = {"kind": graph.kind, "scale": graph.scale}
            self.gqd.call("graph.generate", (), graph=graph.name, replace=True, **size)
            stream = Stream(self.build, self.gqd, graph, is_loaded=True)
            edges >>= self.shrink
            work = f"Insert {edges:,} edges in {graph.name}"
            row(work, target, aim, partial(stream.insert, edges), runs)
        after = self.after_update
        row("After a one-edge update: triangles", 10, 5, partial(after, "k", "triangles"))
        row("The same: PageRank", 16, 11, partial(after, "k", "rank.pagerank", top=10))
        weighted = partial(after, "weighted", "rank.pagerank", 1.5, top=10)
        row("The same: weighted PageRank", 30, 19, weighted)

    def neighbours(self, sample: Iterator[int]) -> Any:
        """Each request asks about the first end of another edge."""
        vertex, neighbour = self.edges[next(sample) % len(self.edges)].tolist()
        found = self.gqd.call(
            "match", graph="k", pattern="a-b", pin={"a": vertex}, limit=NEIGHBOURS
        )
        rows = found["rows"]
        is_whole = {"a": vertex, "b": neighbour} in rows if found["complete"] else False
        expect(f"the neighbours of {vertex}", is_whole or len(rows) == NEIGHBOURS, True)
        return found

    def small(self) -> None:
        sample = itertools.count(0, self.made["edges"] // NEIGHBOUR_REQUESTS + 1)
        work = f"Up to {NEIGHBOURS} neighbours of one vertex"
        row(work, 0.15, 0.05, partial(self.neighbours, sample), NEIGHBOUR_REQUESTS)


def measure_requests(build: Path, engine: str, shrink: int) -> None:
    report.table(
        f"Whole requests on k{K22.scale - shrink}, on the {engine.upper()}, ms",
        *("Work", "First", "Median", "Target", *(part.capitalize() for part in PARTS)),
    )
    with daemon.start(build, engine) as gqd, gqd.python_client() as client:
        requests = Requests(build, gqd, client, shrink)
        requests.rows_out()
        requests.arrays()
        requests.data_in()
        requests.small()
        requests.updates()
