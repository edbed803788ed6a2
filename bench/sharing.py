"""One single-threaded CPU rank against two, on matches that a hub dominates."""

import os
import random
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from bench import daemon, report
from bench.graphs import K16, expect
from bench.timing import Times

RUNS = 3
TARGET_SPEEDUP = 1.7
HUB, SPOKES, RIM_EDGES = 0, 2000, 24_000


@dataclass(frozen=True)
class Match:
    graph: str
    pattern: str
    what: str
    pin: dict[str, int] = field(default_factory=dict)


MATCHES = [
    Match("hub", "wheel6", "wheel6, nearly all round one hub"),
    Match("hub", "wheel6", "wheel6, pinned at the hub", {"a": HUB}),
    Match(K16.name, "clique5", "clique5"),
]


def write_hub_graph(path: Path) -> None:
    """A uniform graph, and one more vertex that is joined to all of it."""
    draw = random.Random(1)
    rim = range(HUB + 1, HUB + 1 + SPOKES)
    edges = [(HUB, vertex) for vertex in rim]
    edges += [(draw.choice(rim), draw.choice(rim)) for _ in range(RIM_EDGES)]
    path.write_text("".join(f"{source} {target}\n" for source, target in edges))


def load_graphs(gqd: daemon.Daemon) -> None:
    K16.generate(gqd)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "hub.el"
        write_hub_graph(path)
        gqd.load("hub", path)


def run(gqd: daemon.Daemon, match: Match) -> tuple[int, dict[str, float]]:
    result = gqd.call("match", graph=match.graph, pattern=match.pattern, pin=match.pin)
    return result["subgraphs"], result["timing"]


def compare(one: daemon.Daemon, two: daemon.Daemon, match: Match) -> None:
    """They take turns, so that a change in the machine's speed falls on both."""
    alone, shared = [], []
    for _ in range(RUNS):
        subgraphs, timing = run(one, match)
        alone.append(timing)
        found, timing = run(two, match)
        shared.append(timing)
        expect(f"{match.what} on two ranks", found, subgraphs)
    times = [Times(timings[0], timings) for timings in (alone, shared)]
    report.row(
        *(match.graph, match.what, f"{subgraphs:,}"),
        *(report.both(each.run_ms, each.whole_ms) for each in times),
        *report.at_least(times[0].run_ms / times[1].run_ms, TARGET_SPEEDUP),
    )


def measure_sharing(build: Path) -> None:
    if not (build / "gqd-mpi").exists():
        report.skipped("two CPU ranks", "gqd-mpi has not been built")
        return
    if len(os.sched_getaffinity(0)) < 2:
        report.skipped("two CPU ranks", "there is only one core")
        return
    report.table(
        "Two CPU ranks, of one thread each, run / whole request",
        *("Graph", "Pattern", "Subgraphs", "One, ms", "Two, ms", "Speed-up", "Target"),
    )
    with (
        daemon.start(build, "cpu", threads=1) as one,
        daemon.start(build, "cpu", ranks=2, threads=1) as two,
    ):
        load_graphs(one)
        load_graphs(two)
        for match in MATCHES:
            compare(one, two, match)
