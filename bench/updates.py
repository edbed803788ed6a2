"""Batches drawn by the generator that made the graph, from where it left off."""

import statistics
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from bench import daemon, report
from bench.graphs import K16, K20, K24, Graph, edges_from, expect
from bench.timing import RUNS, Times

DENSITY = 16
SMALL_BATCH, LARGE_BATCH = 10_000, 1 << 20
# More than it takes for the heap to fill and fold, so that the mean includes folds.
STREAM_BATCHES = 40
CHURN_BATCHES, CHURN_EDGES = 10_000, 100


class Stream:
    """Updates to one graph."""

    def __init__(
        self, build: Path, gqd: daemon.Daemon, graph: Graph, is_loaded: bool = False
    ) -> None:
        self.build, self.gqd, self.graph = build, gqd, graph
        self.drawn = DENSITY << graph.scale
        if not is_loaded:
            graph.generate(gqd)

    @contextmanager
    def batch(self, edges: int) -> Iterator[Path]:
        program = self.build / "bench/edges"
        with edges_from(program, "kron", self.graph.scale, self.drawn, edges) as text:
            self.drawn += edges
            yield text

    def update(self, change: str, batch: Path, **params: object) -> Any:
        with batch.open("rb") as file:
            params |= {"graph": self.graph.name, change: {"fd": 0}, "fds": 1}
            return self.gqd.call("graph.update", [file.fileno()], **params)

    def insert(self, edges: int, **params: object) -> Any:
        with self.batch(edges) as batch:
            return self.update("insert", batch, **params)


def report_updates(work: str, results: list[Any], target: float = 0, aim: float = 0) -> None:
    times = Times(results[0]["timing"], [result["timing"] for result in results[1:]])
    runs, median = [timing["run_ms"] for timing in times.later], times.run_ms
    cells = report.at_most(median, target, aim=aim) if target else (report.figure(median), "")
    report.row(
        work, *cells, *map(report.figure, (statistics.mean(runs), max(runs))), *report.clock(times)
    )


def insert_then_delete(stream: Stream, edges: int, count: int, target: float, aim: float) -> None:
    with ExitStack() as stack:
        batches = [stack.enter_context(stream.batch(edges)) for _ in range(count + 1)]
        inserts = [stream.update("insert", batch) for batch in batches]
        deletes = [stream.update("delete", batch) for batch in batches]
    net = sum(result["inserted"] - result["deleted"] for result in inserts + deletes)
    expect("edges after the batches", deletes[-1]["edges"], stream.graph.edges + net)
    report_updates(f"Insert {edges:,} edges in {stream.graph.name}", inserts, target, aim)
    report_updates("Delete them", deletes, target, aim)


def vertex_of_median_degree(gqd: daemon.Daemon, graph: Graph) -> tuple[int, int]:
    """Of the vertices that have an edge, by a sample; and its degree."""
    degrees = {}
    for vertex in range(0, 1 << graph.scale, (1 << graph.scale) // 1001):
        edges = gqd.call("match", graph=graph.name, pattern="a-b", pin={"a": vertex})
        degrees[vertex] = edges["subgraphs"]
    by_degree = sorted((degree, vertex) for vertex, degree in degrees.items() if degree)
    degree, vertex = by_degree[len(by_degree) // 2]
    return vertex, degree


def measure_live_k24(build: Path, gqd: daemon.Daemon) -> None:
    stream = Stream(build, gqd, K24)
    K24.count(gqd)
    results = [stream.insert(SMALL_BATCH, triangles=True) for _ in range(STREAM_BATCHES + 1)]
    counted = gqd.call("triangles", graph=K24.name)["triangles"]
    expect("the live triangles", results[-1]["triangles"], counted)
    report_updates(f"Insert {SMALL_BATCH:,} in k24, with the triangle total", results, 10, 1)

    vertex, degree = vertex_of_median_degree(gqd, K24)
    square = {"graph": K24.name, "pattern": "a-b, b-c, c-d, d-a", "pin": {"a": vertex}}
    results = []
    for _ in range(STREAM_BATCHES + 1):
        results.append(stream.insert(SMALL_BATCH, triangles=True))
        match = gqd.call("match", (), **square)
        results[-1]["timing"]["whole_ms"] += match["timing"]["whole_ms"]
        results[-1]["timing"]["run_ms"] += match["timing"]["prepare_ms"] + match["timing"]["run_ms"]
    gqd.call("match", graph=K24.name, pattern="a-b", strategy="search")  # Builds the forms.
    expect("pinned 4-cycles", match["subgraphs"], gqd.call("match", (), **square)["subgraphs"])
    report_updates(f"The same, then `cycle4` pinned to degree {degree}", results, 15, 2)
    report_updates("Insert 10 edges in k24", [stream.insert(10) for _ in range(STREAM_BATCHES + 1)])


def measure_beside_match(stream: Stream) -> None:
    long_match = {"graph": stream.graph.name, "pattern": "clique8", "async": True}
    job = stream.gqd.call("match", (), **long_match)["job"]
    time.sleep(0.5)
    results = [stream.insert(SMALL_BATCH) for _ in range(STREAM_BATCHES + 1)]
    if stream.gqd.call("job.status", job=job)["state"] != "running":
        raise SystemExit("the long match ended too soon")
    stream.gqd.call("job.cancel", job=job)
    report_updates(f"Insert {SMALL_BATCH:,} in {stream.graph.name} beside a long match", results)


def measure_churn(build: Path, gqd: daemon.Daemon, graph: Graph) -> None:
    def used() -> int:
        time.sleep(0.1)  # Old versions are freed after the reply.
        return int(gqd.call("server.stats")["memory"]["used"])

    empty = used()
    stream = Stream(build, gqd, graph)
    fresh = used() - empty
    with stream.batch(CHURN_BATCHES * CHURN_EDGES) as path:
        edges = [list(map(int, line.split())) for line in path.read_text().splitlines()]
    batches = [edges[i : i + CHURN_EDGES] for i in range(0, len(edges), CHURN_EDGES)]
    most = 0
    for i, batch in enumerate(batches):
        gqd.call("graph.update", graph=graph.name, insert=batch, delete=batches[i - 1] if i else [])
        if i % 500 == 499:
            most = max(most, used() - empty)
    gqd.call("graph.drop", graph=graph.name)
    expect("bytes in use after the drop", used(), empty)
    report.table("Memory under churn, over that of a fresh load", "Work", "Most seen", "Target")
    work = f"{CHURN_BATCHES:,} batches of {CHURN_EDGES} inserts and deletes in {graph.name}"
    report.row(work, *report.at_most(most / fresh, 1.5))


def measure_updates(build: Path) -> None:
    report.table("Updates, run in ms", "Work", "Median", "Target", "Mean", "Most", *report.CLOCK)
    for edges, count, target, aim in (
        (LARGE_BATCH, RUNS, 2.5, 0.8),
        (SMALL_BATCH, STREAM_BATCHES, 0.5, 0.15),
    ):
        with daemon.start(build, "gpu") as gqd:
            insert_then_delete(Stream(build, gqd, K20), edges, count, target, aim)
    with daemon.start(build, "gpu") as gqd:
        measure_live_k24(build, gqd)
        small = Stream(build, gqd, K16)
        report_updates("The same in k16", [small.insert(10) for _ in range(STREAM_BATCHES + 1)])
        measure_beside_match(Stream(build, gqd, K20))
    with daemon.start(build, "gpu") as gqd:
        measure_churn(build, gqd, K20)
