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


def work_ms(result: Any) -> float:
    """Preparing, copying and running."""
    return float(sum(result["timing"][part] for part in ("prepare_ms", "transfer_ms", "run_ms")))


def both(result: Any, divisor: int = 1) -> str:
    return report.both(work_ms(result) / divisor, result["timing"]["whole_ms"] / divisor)


def expect_location(made: Any, location: str) -> None:
    if made["location"] != location:
        raise SystemExit(f"{made['graph']} is on the {made['location']}, not {location}")


def score(gqd: daemon.Daemon) -> Any:
    return gqd.call("rank.pagerank", graph=K24.name, tolerance=0, max_iterations=ITERATIONS, top=1)


def measure_hosted(build: Path) -> None:
    report.table(
        f"{K24.name} beyond the budget, work / whole request in ms",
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
            roomy_ms, best_vertex = work_ms(first), scores["rows"][0]["vertex"]
        expect("the best vertex", scores["rows"][0]["vertex"], best_vertex)
        report.row(
            *(budget, both(made), both(first)),
            report.figure(first["timing"]["prepare_ms"]),
            *report.at_most(work_ms(first) / roomy_ms, MOST_SLOWDOWN, "x"),
            *(both(later), report.figure(first_scores["timing"]["prepare_ms"])),
            both(scores, ITERATIONS),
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
                f" {both(result, 1000)} s (work / whole request), of which"
                f" {report.figure(result['timing']['prepare_ms'] / 1000)} s to prepare;"
                f" peak {report.figure(memory['peak'] / 2**30)} GiB on the card, and"
                f" {report.figure(memory['host_used'] / 2**30)} GiB kept on the host",
                flush=True,
            )
        totals.append(result["triangles"])
        expect(f"triangles under {budget}", totals[-1], totals[0])
