"""Graphs that are too large for the card's budget."""

import time
from pathlib import Path
from typing import Any

from bench import daemon, report
from bench.graphs import K24, expect

TIGHT_BUDGET = "1G"
MOST_SLOWDOWN = 10
ITERATIONS = 10

HUGE_SCALE, HUGE_DENSITY = 27, 18
HUGE_BUDGETS = ["16G", "4G"]  # Its lists take about 19 GiB.


def whole_ms(result: Any) -> float:
    return float(result["timing"]["whole_ms"])


def expect_location(made: Any, location: str) -> None:
    if made["location"] != location:
        raise SystemExit(f"{made['graph']} is on the {made['location']}, not {location}")


def score(gqd: daemon.Daemon) -> Any:
    return gqd.call("rank.pagerank", graph=K24.name, tolerance=0, max_iterations=ITERATIONS, top=1)


def measure_hosted(build: Path) -> None:
    report.table(
        f"{K24.name} beyond the budget, whole requests in ms",
        *("Budget", "Generate", "First count", "Of that, prepare", "Slowdown", "Target"),
        *("Later count", "PageRank, prepare", "An iteration"),
    )
    roomy_ms, best_vertex = 0.0, 0
    for budget, location in ("auto", "engine"), (TIGHT_BUDGET, "hosted"):
        with daemon.start(build, "gpu", "--memory", budget) as gqd:
            made = K24.generate(gqd)
            expect_location(made, location)
            first, later = K24.count(gqd), K24.count(gqd)
            first_scores, scores = score(gqd), score(gqd)
        if location == "engine":
            roomy_ms, best_vertex = whole_ms(first), scores["rows"][0]["vertex"]
        expect("the best vertex", scores["rows"][0]["vertex"], best_vertex)
        report.row(
            *(budget, report.figure(whole_ms(made)), report.figure(whole_ms(first))),
            report.figure(first["timing"]["prepare_ms"]),
            *report.at_most(whole_ms(first) / roomy_ms, MOST_SLOWDOWN, "x"),
            *(report.figure(whole_ms(later)), report.figure(first_scores["timing"]["prepare_ms"])),
            report.figure(whole_ms(scores) / ITERATIONS),
        )


def measure_huge(build: Path) -> None:
    print(f"\n## kron {HUGE_SCALE} {HUGE_DENSITY}\n", flush=True)
    totals = []
    for budget in HUGE_BUDGETS:
        with daemon.start(build, "gpu", "--memory", budget) as gqd:
            started = time.monotonic()
            made = gqd.call(
                "graph.generate", graph="huge", kind="kron", scale=HUGE_SCALE, density=HUGE_DENSITY
            )
            seconds = report.figure(time.monotonic() - started)
            print(f"- {budget}: {2 * made['edges']:,} arcs generated in {seconds} s", flush=True)
            expect_location(made, "hosted")
            if 2 * made["edges"] <= 2**32:
                raise SystemExit("the graph has no more than 2^32 arcs")
            result = gqd.call("triangles", graph="huge")
            memory = gqd.call("server.stats")["memory"]
            print(
                f"- {budget}: {result['triangles']:,} triangles in"
                f" {report.figure(whole_ms(result) / 1000)} s, of which"
                f" {report.figure(result['timing']['prepare_ms'] / 1000)} s to prepare;"
                f" peak {report.figure(memory['peak'] / 2**30)} GiB on the card, and"
                f" {report.figure(memory['host_used'] / 2**30)} GiB kept on the host",
                flush=True,
            )
        totals.append(result["triangles"])
        expect(f"triangles under {budget}", totals[-1], totals[0])
