"""The CPU engine beside the GAP suite and igraph, on the same cores.

Each of gqd's times is for a graph that it has just been given, so it includes all preparation.
A peer's leaves out reading and building the graph. The peers take seconds, and so run only once.
"""

import gzip
import importlib
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from bench import daemon, report
from bench.graphs import K20, expect
from bench.timing import RUNS, timed

SHARE_OF_PEER = 0.5

PAGERANK_GRAPHS = [("kron", 18), ("rgg", 18)]
# PRPACK has no setting for accuracy. On these graphs it comes within 2e-12 of the exact scores
# (L1), and this tolerance takes gqd at least as near.
PAGERANK = {"precision": "double", "tolerance": 1e-13, "max_iterations": 1000}
MOST_SCORE_DISTANCE = 5e-12

# VF2 visits every embedding, so the graphs are small. The last two patterns have no formula.
COUNTS = [
    ("kron", 7, "clique4", "a-b, a-c, a-d, b-c, b-d, c-d"),
    ("rgg", 9, "cycle4", "a-b, b-c, c-d, d-a"),
    ("rgg", 6, "gem", "a-b, a-c, a-d, a-e, b-c, c-d, d-e"),
    ("rgg", 6, "kite", "a-b, b-c, c-d, d-a, a-c, b-e"),
]
# The first of the set, whatever they cost either program.
HPRD_QUERIES = [f"hprd-queries/query_dense_16_{number}.graph" for number in range(1, 20, 2)]


class Fresh(NamedTuple):
    work_ms: float  # Planning, preparing and running.
    whole_ms: float


def median_fresh_ms(load: Callable[[], Any], ask: Callable[[], list[Any]]) -> Fresh:
    """`ask` returns the results of its requests, whose times are added up."""
    work, whole = [], []
    for _ in range(RUNS):
        load()
        timings = [result["timing"] for result in ask()]
        work.append(sum(t.get("plan_ms", 0) + t["prepare_ms"] + t["run_ms"] for t in timings))
        whole.append(sum(t["whole_ms"] for t in timings))
    return Fresh(statistics.median(work), statistics.median(whole))


def compare(graph: str, work: str, ours: Fresh, peer: str, theirs: float) -> None:
    judged, _ = report.at_most(ours.work_ms, SHARE_OF_PEER * theirs)
    target = report.figure(SHARE_OF_PEER * theirs)
    report.row(graph, work, judged, target, peer, *map(report.figure, (theirs, ours.whole_ms)))


def table_of(gqd: daemon.Daemon, method: str, **params: object) -> Any:
    with tempfile.TemporaryFile() as file:
        gqd.call(method, [file.fileno()], fds=1, output={"fd": 0}, output_format="npy", **params)
        file.seek(0)
        return np.load(file)


def generate(gqd: daemon.Daemon, kind: str, scale: int) -> Any:
    return gqd.call("graph.generate", graph="data", kind=kind, scale=scale, replace=True)


def generate_for_both(gqd: daemon.Daemon, igraph: ModuleType, kind: str, scale: int) -> Any:
    theirs = igraph.Graph(generate(gqd, kind, scale)["vertices"])
    sources, targets = table_of(gqd, "graph.export", graph="data").T.tolist()
    theirs.add_edges(zip(sources, targets, strict=True))  # Far quicker than from an array.
    return theirs


def time_gap(program: Path, edges: Path) -> float:
    output = subprocess.check_output([program, "-s", "-f", edges, "-n", "1", "-a"], text=True)
    expect("GAP's triangles", int(re.findall(r"(\d+) triangles", output)[0]), K20.triangles)
    return 1e3 * float(re.findall(r"Trial Time:\s*(\S+)", output)[0])


def measure_triangles(build: Path, gqd: daemon.Daemon, gap: Path | None) -> None:
    with K20.as_text(build) as edges:
        ours = median_fresh_ms(partial(gqd.load, K20.name, edges), lambda: [K20.count(gqd)])
        gqd.call("graph.drop", graph=K20.name)
        if gap:
            compare(K20.name, "Triangles", ours, "GAP `tc`", time_gap(gap, edges))
        else:
            work, whole = map(report.figure, ours)
            report.row(K20.name, "Triangles", work, "", "GAP `tc`", "give --gap", whole)


def measure_pagerank(gqd: daemon.Daemon, igraph: ModuleType, kind: str, scale: int) -> None:
    name = f"{kind[0]}{scale}"
    scores, theirs = timed(generate_for_both(gqd, igraph, kind, scale).pagerank)
    rows = table_of(gqd, "rank.pagerank", graph="data", **PAGERANK)
    expect(f"scores in {name}", len(rows), len(scores))
    distance = np.abs(np.array(scores)[rows["vertex"]] - rows["score"]).sum()
    if not distance <= MOST_SCORE_DISTANCE:
        raise SystemExit(f"PageRank of {name}: the scores differ from igraph's by {distance:.1e}")
    ours = median_fresh_ms(
        partial(generate, gqd, kind, scale),
        lambda: [gqd.call("rank.pagerank", (), graph="data", top=1, **PAGERANK)],
    )
    compare(name, f"PageRank, {distance:.0e} apart", ours, "igraph PRPACK", theirs)


def match(gqd: daemon.Daemon, what: str, embeddings: int, **params: Any) -> Any:
    result = gqd.call("match", graph="data", **params)
    expect(f"embeddings of {what}, beside igraph's", result["embeddings"], embeddings)
    return result


def measure_count(
    gqd: daemon.Daemon, igraph: ModuleType, kind: str, scale: int, name: str, text: str
) -> None:
    data = generate_for_both(gqd, igraph, kind, scale)
    pattern = igraph.Graph.TupleList(edge.split("-") for edge in text.split(", "))
    embeddings, theirs = timed(partial(data.count_subisomorphisms_vf2, pattern))
    ask = partial(match, gqd, name, embeddings, pattern=text)
    ours = median_fresh_ms(partial(generate, gqd, kind, scale), lambda: [ask()])
    compare(f"{kind[0]}{scale}", f"{name}, by {ask()['strategy']}", ours, "igraph VF2", theirs)


def read_labelled(igraph: ModuleType, path: Path) -> tuple[Any, list[int]]:
    """A file of `v ID LABEL` lines, in order, and `e SOURCE TARGET` lines."""
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as file:
        rows = [line.split() for line in file if line.strip()]
    labels = [int(row[2]) for row in rows if row[0] == "v"]
    edges = [(int(row[1]), int(row[2])) for row in rows if row[0] == "e"]
    return igraph.Graph(len(labels), edges), labels


def measure_labelled(gqd: daemon.Daemon, igraph: ModuleType, hprd: Path) -> None:
    data, labels = read_labelled(igraph, hprd)
    embeddings, theirs = {}, 0.0
    for query in HPRD_QUERIES:
        pattern, wanted = read_labelled(igraph, hprd.parent / query)
        count = partial(data.count_subisomorphisms_vf2, pattern, color1=labels, color2=wanted)
        embeddings[query], elapsed_ms = timed(count)
        theirs += elapsed_ms
        gqd.load(Path(query).stem, hprd.parent / query)
    ours = median_fresh_ms(
        partial(gqd.load, "data", hprd),
        lambda: [match(gqd, q, n, pattern_graph=Path(q).stem) for q, n in embeddings.items()],
    )
    compare("HPRD", f"{len(HPRD_QUERIES)} labelled queries, in all", ours, "igraph VF2", theirs)


def measure_beside_igraph(gqd: daemon.Daemon, graphs: Path) -> None:
    try:
        igraph = importlib.import_module("igraph")
    except ImportError:
        report.skipped("PageRank and counts beside igraph", "this Python has no package igraph")
        return
    for graph in PAGERANK_GRAPHS:
        measure_pagerank(gqd, igraph, *graph)
    for count in COUNTS:
        measure_count(gqd, igraph, *count)
    hprd = graphs / "HPRD.graph.gz"
    if hprd.exists():
        measure_labelled(gqd, igraph, hprd)
    else:
        report.skipped("labelled queries beside igraph", "GQD_GRAPHS names no folder of graphs")
    print(f"\nigraph is version {igraph.__version__}. Its VF2 uses one thread.")


def measure_cpu(build: Path, graphs: Path, gap: Path | None) -> None:
    with daemon.start(build, "cpu") as gqd:
        device = gqd.call("server.info")["devices"][0]["name"]
        report.table(
            f"The CPU engine on {device}, prepare and run in ms",
            *("Graph", "Work", "gqd", "Target", "Peer", "Its time", "Whole request"),
        )
        measure_triangles(build, gqd, gap)
        measure_beside_igraph(gqd, graphs)
