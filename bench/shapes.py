"""Triangle counts on the graphs of bench/shapes.c, where a heuristic could fail."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import daemon, peers, report
from bench.graphs import edges_from, expect
from bench.timing import Times, measure

STRATEGIES = ["one-phase", "two-phase", "bitmap"]
# The time of `auto`, over that of the best strategy.
TARGET_RATIO = 1.15


@dataclass(frozen=True)
class Shape:
    name: str
    triangles: int

    def count(self, gqd: daemon.Daemon, strategy: str) -> Any:
        result = gqd.call("triangles", graph="shape", strategy=strategy)
        expect(f"triangles of {self.name}", result["triangles"], self.triangles)
        return result


SHAPES = [
    Shape("grid", 576_423),
    Shape("uniform", 5_087),
    Shape("dense", 20_836_072_887),
    Shape("bipartite", 0),
    Shape("hub", 10_000_000),
    Shape("cliques", 657_560_396),
]


def measure_shape(gqd: daemon.Daemon, shape: Shape, text: Path, wetric: Path | None) -> None:
    edges = gqd.load("shape", text)["edges"]
    first = shape.count(gqd, "auto")
    forced = [measure(shape.count, gqd, strategy) for strategy in STRATEGIES]
    times = measure(shape.count, gqd, "auto")
    auto = times.run_ms
    beside = "not measured"
    if wetric:
        theirs = peers.time_wetric(wetric, text, shape.triangles)
        beside = report.figure(theirs) + ("" if auto < theirs else " MISSED")
    report.row(
        *(shape.name, f"{edges:,}", report.figure(first["timing"]["prepare_ms"])),
        *(report.figure(auto), first["strategy"]),
        *(report.both(other.run_ms, other.whole_ms) for other in forced),
        *report.at_most(auto / min(other.run_ms for other in forced), TARGET_RATIO),
        *(beside, *report.clock(Times(first["timing"], times.later))),
    )


def measure_shapes(build: Path, wetric: Path | None) -> None:
    report.table(
        "Triangles in other shapes, ms",
        *("Shape", "Edges", "Prepare", "auto", "It picks", *STRATEGIES),
        *("auto over the best", "Target", "WeTriC", *report.CLOCK),
    )
    with daemon.start(build, "gpu") as gqd:
        for shape in SHAPES:
            with edges_from(build / "bench/shapes", shape.name) as text:
                measure_shape(gqd, shape, text, wetric)
