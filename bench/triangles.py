"""Triangle counts on the GPU."""

from pathlib import Path

from bench import daemon, report
from bench.graphs import K20, K22, K24, R24, prepare_target_ms
from bench.timing import measure

TARGETS_AND_AIMS_MS = {K20: (1.5, 0.5), K22: (6.5, 3), K24: (40, 18), R24: (5, 1.5)}
PREPARE_AIMS_MS = {K24: 60}


def measure_totals(build: Path) -> None:
    report.table(
        "Triangles",
        *("Graph", "Edges", "Triangles", "Strategy", "Run, ms", "Target", "Prepare, ms", "Target"),
        *("Bytes an edge", "With indexes", *report.CLOCK),
    )
    for graph, (target_ms, aim_ms) in TARGETS_AND_AIMS_MS.items():
        with daemon.start(build, "gpu") as gqd:
            made = graph.generate(gqd)
            times = measure(graph.count, gqd)
            report.row(
                *(
                    graph.name,
                    f"{graph.edges:,}",
                    f"{graph.triangles:,}",
                    graph.count(gqd)["strategy"],
                ),
                *report.at_most(times.run_ms, target_ms, aim=aim_ms),
                *report.at_most(
                    times.first["prepare_ms"],
                    prepare_target_ms(graph),
                    aim=PREPARE_AIMS_MS.get(graph, 0),
                ),
                report.figure(made["bytes"] / graph.edges),
                report.figure(gqd.call("server.stats")["memory"]["used"] / graph.edges),
                *report.clock(times),
            )


def measure_strategies(build: Path) -> None:
    queries: dict[str, dict[str, object]] = {
        "one-phase": {"strategy": "one-phase"},
        "two-phase": {"strategy": "two-phase"},
        "bitmap": {"strategy": "bitmap"},
        "auto, by id": {"orientation": "id"},
        "per vertex": {"per": "vertex", "top": 10},
        "per edge": {"per": "edge", "top": 10},
    }
    report.table("Strategies and tables, run / whole request in ms", "Graph", *queries)
    for graph in K20, K22, R24:
        with daemon.start(build, "gpu") as gqd:
            graph.generate(gqd)
            times = [measure(graph.count, gqd, **query) for query in queries.values()]
            report.row(graph.name, *(report.both(t.run_ms, t.whole_ms) for t in times))
