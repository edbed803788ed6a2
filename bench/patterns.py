"""Patterns with labels and arcs, large cliques, censuses and counts for each vertex.

At full size the answers are known. In a shrunk graph they are checked against a search.
"""

import csv
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from bench import daemon, peers, report
from bench.graphs import K22, K24, R24, expect
from bench.inputs import Inputs, dress_for, is_at_hand
from bench.rows import Runner, chosen
from bench.timing import repeat

TIMEOUT_MS = 3000
PATIENCE_S = 1  # For each row, after which it settles for fewer requests.
CHECK_TIMEOUT_MS = 20_000
ENRON, CNR = "email-Enron.txt.gz", "cnr-2000.adjlist.gz"
YEAST, YEAST_QUERIES = "yeast.graph", "yeast-queries.tsv"
YEAST_TIMEOUT_MS, YEAST_TARGET, YEAST_AIM = 1000, 402, 422


def subgraphs(inputs: Inputs, graph: str, pattern: str, known: int | None, **params: Any) -> int:
    """The count that a row's answer must agree with."""
    if known is not None and not inputs.shrink:
        return known
    params |= {"pattern": pattern, "strategy": "search", "timeout_ms": CHECK_TIMEOUT_MS}
    return int(inputs.gqd.call("match", graph=graph, **params)["subgraphs"])


class Work(Protocol):
    @property
    def title(self) -> str: ...

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any: ...

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        """Returns the answer in brief."""


@dataclass(frozen=True)
class Count:
    pattern: str
    known: int
    induced: bool = False

    @property
    def title(self) -> str:
        return f"`{self.pattern}`" + (", induced" if self.induced else "")

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any:
        graph = inputs.graph(graph, dress_for(self.pattern))
        return inputs.gqd.call(
            "match", graph=graph, pattern=self.pattern, induced=self.induced, timeout_ms=timeout_ms
        )

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        graph = inputs.graph(graph, dress_for(self.pattern))
        known = subgraphs(inputs, graph, self.pattern, self.known, induced=self.induced)
        expect("subgraphs", int(result["subgraphs"]), known)
        return f"{known:,}"


def cliques_by_size(result: Any) -> dict[int, int]:
    return {row["size"]: int(row["cliques"]) for row in result["rows"]}


@dataclass(frozen=True)
class Cliques:
    known: dict[int, int]  # By size, the largest included.
    title = "`cliques`"

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any:
        return inputs.gqd.call("cliques", graph=graph, timeout_ms=timeout_ms)

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        found, known = cliques_by_size(result), self.known
        if inputs.shrink:
            known = {size: subgraphs(inputs, graph, f"clique{size}", None) for size in (3, 4)}
        else:
            expect("the largest clique", max(found), max(known))
        for size, count in known.items():
            expect(f"cliques of size {size}", found.get(size, 0), count)
        return f"{found[max(found)]:,} of size {max(found)}"


def edges_of(pattern: str) -> set[frozenset[str]]:
    chains = (chain.strip().split("-") for chain in pattern.split(","))
    return {frozenset(pair) for chain in chains for pair in itertools.pairwise(chain)}


def copies(pattern: str, within: str) -> int:
    """Of one shape in another on as many vertices."""
    inner, outer = edges_of(pattern), edges_of(within)
    names = sorted(frozenset().union(*inner))
    images = set()
    for order in itertools.permutations(frozenset().union(*outer)):
        place = dict(zip(names, order, strict=True))
        images.add(frozenset(frozenset(place[end] for end in edge) for edge in inner))
    return sum(image <= outer for image in images)


@dataclass(frozen=True)
class Census:
    # Counts that are not induced. Every shape holds a tree, so the three trees test all rows.
    known: dict[str, int]
    title = "`census size=5`"

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any:
        return inputs.gqd.call("census", graph=graph, size=5, timeout_ms=timeout_ms)

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        induced = {row["pattern"]: int(row["subgraphs"]) for row in result["rows"]}
        for pattern, known in self.known.items():
            implied = sum(count * copies(pattern, shape) for shape, count in induced.items())
            expect(pattern, implied, subgraphs(inputs, graph, pattern, known))
        return f"{sum(induced.values()):,} in all"


# An orbit, its graphlet, how many of that one's vertices it has, and the induced count in Enron.
ENRON_ORBITS = [
    (0, "edge", 2, 183_831),
    (3, "triangle", 3, 727_044),
    (8, "cycle4", 4, 6_758_870),
    (13, "diamond", 2, 22_478_442),
    (14, "clique4", 4, 2_341_639),
    (15, "path5", 2, 82_462_679_187),
    (72, "clique5", 5, 5_809_356),
]


def columns_of(table: Any) -> list[Any]:
    return [table[name] for name in table.dtype.names] if table.dtype.names else list(table.T)


@dataclass(frozen=True)
class Orbits:
    size: int

    @property
    def title(self) -> str:
        return f"Orbits up to {self.size} vertices, all rows as `.npy`"

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any:
        params = {"size": self.size, "per": "vertex", "output_format": "npy", **daemon.OUTPUT}
        with daemon.memory_file() as file:
            result = inputs.gqd.call(
                "census", [file.fileno()], graph=graph, timeout_ms=timeout_ms, **params
            )
            file.seek(0)
            return result | {"columns": columns_of(np.load(file))}

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        vertices, *orbits = result["columns"]
        expect("orbits", len(orbits), {4: 15, 5: 73}[self.size])
        for orbit, pattern, members, known in ENRON_ORBITS:
            if orbit < len(orbits):
                count = subgraphs(inputs, graph, pattern, known, induced=True)
                expect(f"the sum of orbit {orbit}", int(orbits[orbit].sum()), members * count)
        return f"{len(vertices):,} rows"


@dataclass(frozen=True)
class TopTriangles:
    total: int
    title = "Triangles at each vertex, top 10"

    def ask(self, inputs: Inputs, graph: str, timeout_ms: int) -> Any:
        return inputs.gqd.call(
            "triangles", graph=graph, per="vertex", top=10, timeout_ms=timeout_ms
        )

    def check(self, inputs: Inputs, graph: str, result: Any) -> str:
        expect("triangles", result["triangles"], subgraphs(inputs, graph, "triangle", self.total))
        rows = result["rows"]
        rises = sum(a["triangles"] < b["triangles"] for a, b in itertools.pairwise(rows))
        expect("rows out of order", rises, 0)
        for row in rows[0], rows[-1]:
            pinned = subgraphs(inputs, graph, "triangle", None, pin={"a": row["vertex"]})
            expect(f"triangles at {row['vertex']}", row["triangles"], pinned)
        return f"{rows[0]['triangles']:,} at {rows[0]['vertex']}"


@dataclass(frozen=True)
class Row:
    graph: str
    work: Work
    target_ms: float
    aim_ms: float


CNR_CLIQUES = {
    3: 20_977_629,
    10: 26_807_848_075_165,
    40: 3_942_380_082_423_687_364_708_965,
    84: 3,
}
K16_SHAPES = {
    "a-b-c-d-e": 117_658_230_658_051,
    "b-a-c, a-d-e": 445_062_982_761_318,
    "b-a-c, d-a-e": 711_643_718_010_085,
    "a-b-c-d-e-a": 2_006_966_207_244,
    "a-b-c-d-a, a-e-b": 4_725_817_328_080,
    "b-c-d-e-b, b-a-c, d-a-e": 210_096_062_299,
}
# d20 is k20 with directions or with labels, as its pattern needs.
TIMED = {
    "d20-cycle3": Row("k20", Count("a->b->c->a", 105_941_844), 4, 1.5),
    "d20-transitive": Row("k20", Count("a->b->c, a->c", 317_832_304), 4, 1.5),
    "d20-triangle-labelled": Row("k20", Count("a:A-b:B-c:C-a", 40_322_009), 2, 0.7),
    "d20-clique4-labelled": Row("k20", Count("a:A-b:B-c:C-d:D-a, a-c, b-d", 1_599_996_387), 15, 4),
    "d18-cycle4": Row("k18", Count("a->b->c->d->a", 6_416_131_410), 15, 5),
    "d18-bifan": Row("k18", Count("a->c<-b, a->d<-b", 6_415_691_216), 15, 5),
    "d18-path5": Row("k18", Count("a->b->c->d->e", 338_206_702_983_065), 25, 6),
    "d18-cycle4-labelled": Row("k18", Count("a:A-b:B-c:C-d:D-a", 1_589_264_597), 8, 2),
    "d18-house-labelled": Row("k18", Count("a:A-b:B-c:C-d:D-a, a-e:C-b", 156_702_319_184), 30, 8),
    "d18-path5-labelled": Row("k18", Count("a:A-b:B-c:C-d:D-e:A", 4_918_972_234_231), 10, 2),
    "k18-gem": Row("k18", Count("gem", 38_829_212_365_198), 40, 10),
    "d16-cycle5": Row("k16", Count("a->b->c->d->e->a", 125_481_617_531), 50, 10),
    "d16-cycle5-labelled": Row("k16", Count("a:A-b:B-c:C-d:D-e:B-a", 21_419_959_932), 30, 5),
    "d16-path6-labelled": Row("k16", Count("a:A-b:B-c:C-d:D-e:A-f:B", 28_411_401_757_974), 10, 2),
    "k16-wheel5": Row("k16", Count("wheel5", 210_096_062_299), 300, 50),
    "k16-census": Row("k16", Census(K16_SHAPES), 1000, 150),
    "enron-cycle6": Row(ENRON, Count("cycle6", 218_713_893_451), 40, 10),
    "enron-path6": Row(ENRON, Count("path6", 30_060_371_045_003), 10, 2),
    "enron-path5-induced": Row(ENRON, Count("path5", 82_462_679_187, induced=True), 40, 10),
    "enron-orbits4": Row(ENRON, Orbits(4), 10, 3),
    "enron-orbits5": Row(ENRON, Orbits(5), 300, 60),
    "enron-clique10": Row(ENRON, Count("clique10", 14_604_335), 1.5, 0.7),
    "cnr-clique10": Row(CNR, Count("clique10", CNR_CLIQUES[10]), 15, 5),
    "cnr-cliques": Row(CNR, Cliques(CNR_CLIQUES), 20, 8),
    "k22-top-triangles": Row("k22", TopTriangles(K22.triangles), 16, 8),
    "k24-top-triangles": Row("k24", TopTriangles(K24.triangles), 100, 50),
    "r24-top-triangles": Row("r24", TopTriangles(R24.triangles), 6, 2),
}
ROWS = [*TIMED, "yeast"]


def time_peers(inputs: Inputs, row: Row, result: Any, programs: peers.CliqueCounters) -> str:
    """Each must give our answer."""
    edges = partial(inputs.edges, row.graph)
    times: dict[str, float] = {}
    match row.work:
        case Count(pattern) if pattern.startswith("clique"):
            size = int(pattern.removeprefix("clique"))
            times = programs.time_one_size(edges, size, int(result["subgraphs"]))
        case Cliques():
            times = programs.time_all_sizes(edges, cliques_by_size(result))
        case Orbits(4):  # Five vertices take ORCA minutes.
            times = peers.time_orca(edges, *result["columns"])
    return "; ".join(f"{peer} {report.figure(ms)}" for peer, ms in times.items())


def measure_row(
    row: Row, timeout_ms: int, programs: peers.CliqueCounters, inputs: Inputs
) -> list[str]:
    inputs.keep_only(row.graph)
    graph = inputs.graph(row.graph)
    results = []

    def request() -> Any:
        results.append(row.work.ask(inputs, graph, timeout_ms))
        return results[-1]

    times = daemon.unless_late(lambda: repeat(request, patience_s=PATIENCE_S))
    measured, goals = report.at_most(times.whole_ms if times else 0, row.target_ms, aim=row.aim_ms)
    if not times:
        return ["", "", "", f"over {timeout_ms:,} MISSED", goals, "", "", "", ""]
    first, last = results[0], results[-1]
    row.work.check(inputs, graph, first)
    try:
        beside = time_peers(inputs, row, last, programs)
    except (Exception, SystemExit) as error:
        beside = report.failure(error)
    return [
        *(row.work.check(inputs, graph, last), last.get("strategy", "")),
        *(report.figure(times.first["whole_ms"]), measured, goals),
        report.figure(times.first.get("prepare_ms", 0)),
        *(report.figure(times.median(part)) for part in ("plan_ms", "run_ms")),
        beside,
    ]


def measure_yeast(inputs: Inputs) -> list[str]:
    """A shrunk run takes fewer queries, of the whole graph."""
    with (inputs.folder / YEAST_QUERIES).open() as file:
        queries = list(csv.DictReader(file, delimiter="\t"))[:: 1 << inputs.shrink]
    inputs.gqd.load(YEAST, inputs.folder / YEAST)
    late, total_ms = [], 0
    for query in queries:
        params = {"graph": YEAST, "pattern": query["pattern"], "timeout_ms": YEAST_TIMEOUT_MS}
        if result := daemon.unless_late(partial(inputs.gqd.call, "match", (), **params)):
            expect(query["query"], int(result["embeddings"]), int(query["embeddings"]))
            total_ms += result["timing"]["whole_ms"]
        else:
            late.append(query["query"])
    counted = len(queries) - len(late)
    judged = f"{counted}{' MISSED' if counted < YEAST_TARGET else ''}"
    goals = f"{YEAST_TARGET} ({YEAST_AIM})"
    return [str(len(queries)), judged, goals, report.figure(total_ms), " ".join(late)]


def measure_patterns(
    build: Path,
    engine: str,
    shrink: int,
    patterns: Sequence[str],
    folder: Path,
    timeout_ms: int | None,
    programs: peers.CliqueCounters,
) -> None:
    wanted = chosen(ROWS, patterns)
    names = [n for n in wanted if is_at_hand(TIMED[n].graph if n in TIMED else YEAST, folder)]
    if absent := [name for name in wanted if name not in names]:
        report.skipped(", ".join(absent), "GQD_GRAPHS names no folder with their graphs")
    shrunk = f", with the vertices halved {shrink} times" if shrink else ""

    def show(cells: list[str] | str, *lead: str) -> None:
        report.row(*lead, *([cells] if isinstance(cells, str) else cells))

    with Runner(partial(Inputs, build, engine, folder, shrink)) as runner:
        if timed := [name for name in names if name in TIMED]:
            report.table(
                f"Patterns, whole requests in ms{shrunk}",
                *("Row", "Work", "Answer", "Strategy", "First", "Median", "Target"),
                *("Prepare", "Plan", "Run", "Peers"),
            )
        for name in timed:
            work = partial(measure_row, TIMED[name], timeout_ms or TIMEOUT_MS, programs)
            show(runner.attempt(work), name, TIMED[name].work.title)
        if "yeast" in names:
            report.table(
                f"Labelled queries, with {YEAST_TIMEOUT_MS:,} ms for each",
                *("Row", "Queries", "Counted", "Target", "Those in all, ms", "Not counted"),
            )
            show(runner.attempt(measure_yeast), "yeast")
