"""Other programs on the same graph and machine. The user builds them and gives their paths."""

import contextlib
import importlib
import itertools
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import daemon, report
from bench.graphs import K20, expect
from bench.matches import K20_CLIQUE4
from bench.timing import RUNS, measure, timed

# Wedges for each thread, and the side of its adjacency matrix: one pair that suits flat graphs, and
# one that suits skewed ones.
WETRIC_SETTINGS = [(5, 8192), (11, 65536)]
WETRIC_TRIANGLES_COLUMN, WETRIC_KERNEL_COLUMN = 5, 8

PIVOTSCALE_RUNS = 3
# How KCGPU orients the edges, and whether it pivots from each vertex or from each edge.
KCGPU_SETTINGS = list(itertools.product(("degen", "degree"), ("node", "edge")))
PEER_TIMEOUT_S = 20

Edges = Callable[[], Any]  # Gives an array of pairs, if a peer is there to need it.

# The fastest peers known for some rows, which this benchmark cannot run: work, peer and ms.
TIMED_APART = [
    ("Triangles in k24", "WeTriC", 217),
    ("clique4 in k20", "GraphSet", 32.5),
    ("clique5 in k20", "GLUMIN", 614),
    ("cycle4 in k18", "G2Miner", 833),
    ("house in r20", "GraphSet", 86),
    ("A random list of 2^26", "Helman and JáJá", 8.0),
    ("A random list of 2^28", "Helman and JáJá", 38.9),
    ("PageRank of k22 to 1e-6", "doubleGraph", 19),
    ("PageRank of k24 to 1e-6", "doubleGraph", 86),
    ("PageRank of r24 to 1e-6", "doubleGraph", 248),
]


def recall_timed_apart() -> None:
    report.table("Peers timed apart on an H100, ms", "Work", "Peer", "Its time")
    for row in TIMED_APART:
        report.row(*row)


def time_wetric(program: Path, edges: Path, triangles: int) -> float:
    """With the better of its settings."""
    medians = []
    for spread, side in WETRIC_SETTINGS:
        flags = ["-e", str(edges), "-z", "-s", str(spread), "-a", str(side), "-l", str(RUNS)]
        output = subprocess.check_output([str(program), *flags], text=True)
        rows = [line.split() for line in output.splitlines()[-RUNS:]]
        for row in rows:
            expect("WeTriC's triangles", int(row[WETRIC_TRIANGLES_COLUMN]), triangles)
        medians.append(statistics.median(float(row[WETRIC_KERNEL_COLUMN]) for row in rows))
    return 1e3 * min(medians)


def measure_wetric(build: Path, program: Path) -> None:
    with K20.as_text(build) as edges:
        theirs = time_wetric(program, edges, K20.triangles)
        with daemon.start(build, "gpu") as gqd:
            gqd.load(K20.name, edges)
            ours = measure(K20.count, gqd)
    report.table("Beside WeTriC, run in ms", "Graph", "gqd", "WeTriC", *report.CLOCK)
    report.row(K20.name, *map(report.figure, (ours.run_ms, theirs)), *report.clock(ours))


def time_g2miner(program: Path, prefix: str) -> float:
    output = subprocess.check_output([str(program), prefix, "4"], text=True)
    found = int(re.findall(r"num_4-cliques = (\d+)", output)[0])
    expect("G2Miner's cliques", found, K20_CLIQUE4.subgraphs)
    return 1e3 * float(re.findall(r"runtime \[gpu\] = (\S+)", output)[0])


def measure_g2miner(build: Path, program: Path) -> None:
    with tempfile.TemporaryDirectory() as directory:
        prefix = f"{directory}/graph"
        subprocess.run([build / "bench/csr", str(K20.scale), prefix], check=True)
        theirs = min(time_g2miner(program, prefix) for _ in range(3))
    with daemon.start(build, "gpu") as gqd:
        K20.generate(gqd)
        ours = measure(K20_CLIQUE4.run, gqd)
    report.table("Beside G2Miner, run in ms", "Graph", "Pattern", "gqd", "G2Miner", *report.CLOCK)
    report.row(
        K20.name,
        K20_CLIQUE4.pattern,
        *map(report.figure, (ours.run_ms, theirs)),
        *report.clock(ours),
    )


@contextlib.contextmanager
def as_text(edges: Any, suffix: str) -> Iterator[str]:
    """With the ids made dense."""
    import numpy as np

    sources, targets = np.unique(edges, return_inverse=True)[1].reshape(-1, 2).T.tolist()
    with tempfile.NamedTemporaryFile("w", suffix=suffix) as file:
        file.write("".join(map("{} {}\n".format, sources, targets)))
        file.flush()
        yield file.name


def output_of(*command: object) -> str:
    return subprocess.check_output(list(map(str, command)), text=True, timeout=PEER_TIMEOUT_S)


def time_pivotscale(program: Path, edges: Any, known: dict[int, int], *flags: object) -> float:
    with as_text(edges, ".el") as path:
        outputs = [output_of(program, "-s", "-f", path, *flags) for _ in range(PIVOTSCALE_RUNS)]
    found = dict(re.findall(r"^(?:k:)? +(\d+) +(\d+)$", outputs[0], re.MULTILINE))
    for size, count in known.items():
        if size > 1:  # It is not told of isolated vertices.
            expect(f"PivotScale's cliques of size {size}", int(found.get(str(size), 0)), count)
    return 1e3 * min(float(re.findall(r"Counting Time:\s*(\S+)", text)[0]) for text in outputs)


def time_kcgpu(program: Path, edges: Any, size: int, known: int) -> float:
    """With the best of the settings that give the right count, which not all do on every graph."""
    times = []
    with as_text(edges, ".tsv") as path:
        for order, unit in KCGPU_SETTINGS:
            flags = ["-m", "kc", "-o", order, "-k", size, "-p", unit, "-q", "p1b"]
            output = output_of(program, "-g", path, "-d", 0, "-w", 0, "-s", 0, *flags)
            counts = re.findall(r"Counter = ([\d,]+)", output) or ["0"]
            if int(counts[-1].replace(",", "")) == known:
                times.append(1e3 * float(re.findall(r"count time (\S+) s", output)[0]))
    if not times:
        raise SystemExit(f"no setting of KCGPU counts {known:,} cliques")
    return min(times)


@dataclass(frozen=True)
class CliqueCounters:
    """Their methods return the milliseconds of each peer that was given, by its name."""

    pivotscale: Path | None
    kcgpu: Path | None

    def time_one_size(self, edges: Edges, size: int, known: int) -> dict[str, float]:
        times = {}
        if self.kcgpu:
            times["KCGPU"] = time_kcgpu(self.kcgpu, edges(), size, known)
        if self.pivotscale:
            program = self.pivotscale / "pivotscale"
            times["PivotScale"] = time_pivotscale(program, edges(), {size: known}, "-c", size)
        return times

    def time_all_sizes(self, edges: Edges, known: dict[int, int]) -> dict[str, float]:
        if not self.pivotscale:
            return {}
        program = self.pivotscale / "pivotscale-sweep"
        return {"PivotScale": time_pivotscale(program, edges(), known, "-m")}


def time_orca(edges: Edges, vertices: Any, *orbits: Any) -> dict[str, float]:
    """On the orbits of up to four vertices, if the package orbit-count is installed."""
    try:
        orca, networkx = map(importlib.import_module, ("orbit_count", "networkx"))
    except ImportError:
        return {}
    graph = networkx.empty_graph(vertices.tolist())
    graph.add_edges_from(edges().tolist())
    theirs, ms = timed(lambda: orca.node_orbit_counts(graph, graphlet_size=4))
    expect("orbits unlike ORCA's", int((orbits != theirs.T).sum()), 0)
    return {"ORCA": ms}
