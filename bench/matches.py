"""Subgraph counts, and how the daemon behaves beside a hopeless one."""

import csv
import itertools
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import daemon, report, service
from bench.graphs import K16, K18, K20, K22, R20, Graph, expect, prepare_target_ms
from bench.timing import measure

CANCELS = 20


@dataclass(frozen=True)
class Count:
    graph: Graph
    pattern: str
    subgraphs: int
    target_ms: float = 0
    aim_ms: float = 0
    strategy: str = "auto"

    def run(self, gqd: daemon.Daemon) -> Any:
        name = self.graph.name
        result = gqd.call("match", graph=name, pattern=self.pattern, strategy=self.strategy)
        expect(f"{self.pattern} in {name}", result["subgraphs"], self.subgraphs)
        return result


K20_CLIQUE4 = Count(K20, "clique4", 16_993_973_515, 25, 8)
K20_CLIQUE5 = Count(K20, "clique5", 624_133_332_846, 300, 60)
K22_CLIQUE5 = Count(K22, "clique5", 6_953_916_368_670)
COUNTS = [
    K20_CLIQUE4,
    K20_CLIQUE5,
    Count(K20, "diamond", 381_620_674_094, 20, 5),
    Count(K18, "cycle4", 51_327_440_016, 40, 8),
    Count(K16, "house", 4_725_817_328_080, 45, 9),
    Count(K16, "cycle5", 2_006_966_207_244, 1000, 100),
    Count(R20, "clique4", 48_841_895, 1.5, 0.5),
    Count(R20, "clique5", 64_221_758, 4.5, 1),
    Count(R20, "cycle4", 245_577_922, 5, 1),
    Count(R20, "house", 9_533_332_703, 20, 5),
    Count(K18, "cycle4", 51_327_440_016, 833, strategy="search"),
    Count(R20, "house", 9_533_332_703, 86, strategy="search"),
]


def measure_counts(build: Path) -> None:
    report.table(
        "Subgraph counts",
        *("Graph", "Pattern", "Subgraphs", "Strategy"),
        *("Run, ms", "Target", "Prepare, ms", "Target", *report.CLOCK),
    )
    with daemon.start(build, "gpu") as gqd:
        for count in COUNTS:
            count.graph.generate(gqd)
            times = measure(count.run, gqd)
            strategy = count.run(gqd)["strategy"]
            report.row(
                *(count.graph.name, count.pattern, f"{count.subgraphs:,}", strategy),
                *report.at_most(times.run_ms, count.target_ms, aim=count.aim_ms),
                *report.at_most(times.first["prepare_ms"], prepare_target_ms(count.graph)),
                *report.clock(times),
            )
            gqd.call("graph.drop", graph=count.graph.name)


def measure_labelled_queries(gqd: daemon.Daemon, graphs: Path) -> None:
    with (graphs / "matches.tsv").open() as file:
        queries = list(csv.DictReader(file, delimiter="\t"))
    gqd.load("data", graphs / queries[0]["data"])
    started = time.perf_counter()
    for query in queries:
        with (graphs / query["query"]).open("rb") as pattern:
            found = gqd.call(
                "match", [pattern.fileno()], graph="data", pattern_graph={"fd": 0}, fds=1
            )
        expect(query["query"], found["embeddings"], int(query["embeddings"]))
    elapsed_ms = 1e3 * (time.perf_counter() - started)
    report.row(f"{len(queries)} HPRD queries, in all", *report.at_most(elapsed_ms, 500, " ms"))


def time_cancel(gqd: daemon.Daemon, job: int) -> float:
    """The reply comes once the job has stopped and has given back its memory."""
    started = time.perf_counter()
    if gqd.call("job.cancel", job=job)["state"] != "cancelled":
        raise SystemExit("the long match had ended by itself")
    return 1e3 * (time.perf_counter() - started)


def measure_beside_long_matches(build: Path, gqd: daemon.Daemon, karate: Path) -> None:
    gqd.load("karate", karate)
    gqd.call("graph.load", graph="clique", edges=list(itertools.combinations(range(200), 2)))
    K20.generate(gqd)
    for graph, pattern in ("clique", "cycle8"), (K20.name, "clique9"):
        request: dict[str, object] = {"graph": graph, "pattern": pattern, "async": True}
        request |= {"strategy": "search"} if graph == "clique" else {}
        cancels = []
        for turn in range(CANCELS):
            job = gqd.call("match", (), **request)["job"]
            time.sleep(0.05 + 0.0013 * turn)  # To meet it at every point of a slice.
            if turn == 0:
                p99_ms = service.time_clients(build, gqd, 1, 400)["p99_us"] / 1e3
            cancels.append(time_cancel(gqd, job))
        what = f"{pattern} on {'a 200-clique' if graph == 'clique' else graph}"
        report.row(
            f"Round trip beside {what}, 99th percentile", *report.at_most(p99_ms, 25, " ms", 2)
        )
        report.row(
            f"Cancel it, slowest of {CANCELS}", *report.at_most(max(cancels), 100, " ms", 10)
        )


def measure_queries(build: Path, engine: str, graphs: Path) -> None:
    if not (graphs / "matches.tsv").exists():
        report.skipped("labelled queries and cancelling", "GQD_GRAPHS names no folder of graphs")
        return
    report.table(f"Matching in the daemon, on the {engine.upper()}", "Work", "Measured", "Target")
    with daemon.start(build, engine) as gqd:
        measure_labelled_queries(gqd, graphs)
        measure_beside_long_matches(build, gqd, graphs / "karate.mtx")
