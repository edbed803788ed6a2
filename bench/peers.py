"""Other programs on the same graph and machine. The user builds them and gives their paths."""

import re
import statistics
import subprocess
import tempfile
from pathlib import Path

from bench import daemon, report
from bench.graphs import K20, expect
from bench.matches import K20_CLIQUE4
from bench.timing import RUNS, measure

# Wedges for each thread, and the side of its adjacency matrix: one pair that suits flat graphs, and
# one that suits skewed ones.
WETRIC_SETTINGS = [(5, 8192), (11, 65536)]
WETRIC_TRIANGLES_COLUMN, WETRIC_KERNEL_COLUMN = 5, 8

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
