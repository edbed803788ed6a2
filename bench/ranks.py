"""List ranking, trees, PageRank and sorting, beside their baselines."""

import tempfile
from pathlib import Path
from typing import Any

from bench import daemon, report
from bench.graphs import K22, K24, R24, edges_from, expect, prepare_target_ms
from bench.service import run_program
from bench.timing import measure

ITERATIONS = 100
SORT_SCALE = 28
TREE_VERTICES = 10**8

# Each with a target and an aim, in ms.
LISTS = {
    ("random", 26): (8, 4),
    ("random", 28): (36, 16),
    ("ordered", 26): (8, 4),
    ("strided", 26): (8, 4),
}
RANKED_GRAPHS = {K22: (0.75, 0.3), K24: (3.1, 1.2), R24: (3.0, 0.8)}
KEY_SHAPES = ["uniform", "nearly-sorted", "reversed", "equal", "few-values", "zipf", "all-sizes"]


def call_on_file(gqd: daemon.Daemon, method: str, name: str, path: str, **params: object) -> Any:
    with open(path, "rb") as file:
        return gqd.call(method, [file.fileno()], fds=1, **{name: {"fd": 0}}, **params)


def rank_list(gqd: daemon.Daemon, path: str, scale: int, theirs: Any) -> Any:
    result = call_on_file(gqd, "rank.list", "successors", path, top=1, offset=2**scale // 3)
    expect("a rank", result["ranks"][0], theirs["rank"])
    return result


def measure_lists(build: Path) -> None:
    columns = "Layout", "Nodes", "Run", "Target", "Wyllie", "One gather"
    report.table("List ranking, ms", *columns, *report.CLOCK)
    with daemon.start(build, "gpu") as gqd, tempfile.NamedTemporaryFile() as file:
        for (layout, scale), (target_ms, aim_ms) in LISTS.items():
            theirs = run_program(build / "bench/baselines", "list", layout, scale, file.name)
            ours = measure(rank_list, gqd, file.name, scale, theirs)
            report.row(
                *(layout, f"2^{scale}", *report.at_most(ours.run_ms, target_ms, aim=aim_ms)),
                *(report.figure(theirs["wyllie_ms"]), report.figure(theirs["gather_ms"])),
                *report.clock(ours),
            )


def root_tree(gqd: daemon.Daemon) -> Any:
    result = gqd.call("rank.tree", graph="tree", top=1)
    expect("the tree's size", result["rows"][0]["size"], TREE_VERTICES)
    return result


def measure_trees(build: Path) -> None:
    report.table(
        "Rooting a tree of 10^8 vertices in random order, ms", "Shape", "Run", *report.CLOCK
    )
    with daemon.start(build, "gpu") as gqd:
        for shape in "path", "bush":
            with edges_from(build / "bench/edges", shape, TREE_VERTICES) as text:
                gqd.load("tree", text)
            times = measure(root_tree, gqd)
            report.row(shape, report.figure(times.run_ms), *report.clock(times))


def iterate(gqd: daemon.Daemon, graph: str) -> Any:
    result = gqd.call("rank.pagerank", graph=graph, tolerance=0, max_iterations=ITERATIONS, top=10)
    expect("iterations", result["iterations"], ITERATIONS)
    return result


def converge(gqd: daemon.Daemon, graph: str) -> Any:
    result = gqd.call("rank.pagerank", graph=graph, tolerance=1e-6, top=10)
    expect("convergence", result["converged"], True)
    return result


def measure_pagerank(build: Path) -> None:
    columns = "An iteration", "Target", "cuSPARSE", "Prepare", "Target", "To 1e-6", "Whole request"
    of_iterations = (f"{heading}, {ITERATIONS} iterations" for heading in report.CLOCK)
    report.table("PageRank, ms", "Graph", *columns, *of_iterations)
    for graph, (target_ms, aim_ms) in RANKED_GRAPHS.items():
        theirs = run_program(build / "bench/baselines", "spmv", graph.kind, graph.scale)
        with daemon.start(build, "gpu") as gqd:
            graph.generate(gqd)
            iterating = measure(iterate, gqd, graph.name)
            converging = measure(converge, gqd, graph.name)
        report.row(
            *(
                graph.name,
                *report.at_most(iterating.run_ms / ITERATIONS, target_ms, aim=aim_ms),
                report.figure(theirs["product_ms"]),
            ),
            *report.at_most(iterating.first["prepare_ms"], prepare_target_ms(graph)),
            *(report.figure(converging.run_ms), report.figure(converging.whole_ms)),
            *report.clock(iterating),
        )


def sort(gqd: daemon.Daemon, path: str, order: bool, theirs: Any) -> Any:
    result = call_on_file(gqd, "sort", "keys", path, order=order, top=1, offset=2**SORT_SCALE // 3)
    expect("a key", int(result["keys"][0]), theirs["key"])
    if order:
        expect("its first position", result["order"][0], theirs["order"])
    return result


def judge_sort(ours_ms: float, shape: str, order: bool, cub_ms: float) -> tuple[str, str]:
    if shape == "uniform" and not order:
        return report.at_most(ours_ms, 14, aim=8)
    return report.at_most(ours_ms, cub_ms * (0.5 if shape == "nearly-sorted" else 1.25))


def measure_sort(build: Path) -> None:
    beside = "Target", "CUB", *report.CLOCK
    columns = "Keys alone", *beside, "With their order", *beside
    report.table(f"Sorting 2^{SORT_SCALE} 64-bit keys, ms", "Keys", *columns)
    with daemon.start(build, "gpu") as gqd, tempfile.NamedTemporaryFile() as file:
        for shape in KEY_SHAPES:
            theirs = run_program(build / "bench/baselines", "sort", shape, SORT_SCALE, file.name)
            cells: list[str] = []
            for order, cub_ms in (False, theirs["keys_ms"]), (True, theirs["pairs_ms"]):
                ours = measure(sort, gqd, file.name, order, theirs)
                cells += judge_sort(ours.run_ms, shape, order, cub_ms)
                cells += report.figure(cub_ms), *report.clock(ours)
            report.row(shape, *cells)
