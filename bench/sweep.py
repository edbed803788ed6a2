"""Many patterns, each bare, labelled, directed and induced, to find where the planner goes wrong.

There are two rules. Labels or arcs may cost at most ten times the bare shape plus 2 ms, and `auto`
may take at most twice as long as the search. Strategies that finish must agree on the count.
"""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import daemon, report
from bench.graphs import expect
from bench.inputs import LABELS, Inputs, dress_for, is_at_hand
from bench.rows import Runner, chosen

GRAPHS = {"skewed": "k12", "flat": "r14", "real": "ca-GrQc.txt.gz"}
VARIANTS = ["bare", "labelled", "directed", "induced"]
RANDOM_SHAPES = {6: 15, 7: 15}  # How many, by their vertices.
MOST_DENSITY = 0.6  # Of the pairs outside a random shape's spanning tree.
DRESS_FACTOR, DRESS_SLACK_MS, SEARCH_FACTOR = 10, 2, 2
TIMEOUT_MS = 200
LEAST_TIMEOUT_MS = 10  # More than a quick row's rule needs, so that more counts are compared.
REQUESTS, PATIENCE_MS = 3, 20  # The best of so many, or of fewer once they have taken this long.
SHOWN = 10

Shape = list[tuple[int, int]]


def is_connected(shape: Shape, vertices: int) -> bool:
    reached = {0}
    for _ in range(vertices):
        reached.update(*(edge for edge in shape if reached.intersection(edge)))
    return len(reached) == vertices


def all_shapes(vertices: int) -> Iterator[Shape]:
    """The connected ones, by their number of edges."""
    pairs = list(itertools.combinations(range(vertices), 2))
    seen: set[tuple[tuple[int, int], ...]] = set()
    for size in range(len(pairs) + 1):
        for shape in itertools.combinations(pairs, size):
            if shape in seen:
                continue
            for to in itertools.permutations(range(vertices)):
                seen.add(tuple(sorted((min(to[u], to[v]), max(to[u], to[v])) for u, v in shape)))
            if is_connected(list(shape), vertices):
                yield list(shape)


def random_shapes(vertices: int) -> Iterator[Shape]:
    """Trees with edges added, no two with the same degrees."""
    draw = random.Random(vertices).random  # The one method that Python keeps across releases.
    seen: set[tuple[int, ...]] = set()
    while len(seen) < RANDOM_SHAPES[vertices]:
        tree, density = [(int(draw() * v), v) for v in range(1, vertices)], draw() * MOST_DENSITY
        pairs = itertools.combinations(range(vertices), 2)
        shape = [pair for pair in pairs if pair in tree or draw() < density]
        degrees = tuple(sorted(sum(v in edge for edge in shape) for v in range(vertices)))
        if degrees not in seen:
            seen.add(degrees)
            yield shape


SHAPES = {
    f"{vertices}.{number:02}": shape
    for vertices in (5, *RANDOM_SHAPES)
    for number, shape in enumerate((all_shapes if vertices == 5 else random_shapes)(vertices))
}
ROWS = ["-".join(parts) for parts in itertools.product(GRAPHS, SHAPES, VARIANTS)]


def pattern_of(shape: str, variant: str) -> str:
    draw = random.Random(shape).random
    edges = [(chr(ord("a") + u), chr(ord("a") + v)) for u, v in SHAPES[shape]]
    if variant == "directed":
        return ", ".join(f"{u}->{v}" if draw() < 0.5 else f"{v}->{u}" for u, v in edges)
    text = ", ".join(f"{u}-{v}" for u, v in edges)
    if variant == "labelled":
        for name in sorted(set(itertools.chain(*edges))):
            text = text.replace(name, f"{name}:{LABELS[int(draw() * len(LABELS))]}", 1)
    return text


@dataclass(frozen=True)
class Run:
    ms: float  # If it was stopped, its time limit.
    subgraphs: int | None = None
    strategy: str = ""

    @property
    def finished(self) -> bool:
        return self.subgraphs is not None

    def __str__(self) -> str:
        return ("" if self.finished else "over ") + report.figure(self.ms)


@dataclass(frozen=True)
class Outcome:
    name: str
    pattern: str
    auto: Run
    search: Run
    bare: Run | None  # For a row with labels or arcs.
    decomposition: Run | str

    def over_bare(self) -> float:
        """The share of its allowance that it took at least, or 0 if that is not known."""
        if not self.bare or not self.bare.finished:
            return 0
        return self.auto.ms / (DRESS_FACTOR * self.bare.ms + DRESS_SLACK_MS)

    def over_search(self) -> float:
        return self.auto.ms / (SEARCH_FACTOR * self.search.ms) if self.search.finished else 0

    def cells(self) -> list[object]:
        count = f"{self.auto.subgraphs:,}" if self.auto.finished else ""
        runs = self.auto, self.bare or "", self.search, self.decomposition
        return [self.name, f"`{self.pattern}`", count, self.auto.strategy, *runs]


HEADINGS = "Row", "Pattern", "Subgraphs", "It picks", "auto", "Bare", "search", "decomposition"


class Sweep:
    def __init__(self, graphs: dict[str, str], timeout_ms: int, every_row: bool) -> None:
        self.graphs, self.timeout_ms, self.every_row = graphs, timeout_ms, every_row
        self.autos: dict[tuple[str, str, str], Run] = {}

    def run(self, inputs: Inputs, key: tuple[str, str, str], strategy: str, limit: float) -> Run:
        kind, shape, variant = key
        pattern = pattern_of(shape, variant)
        timeout_ms = round(min(max(limit, LEAST_TIMEOUT_MS), self.timeout_ms))
        graph = inputs.graph(self.graphs[kind], dress_for(pattern))
        params = {"pattern": pattern, "induced": variant == "induced", "timeout_ms": timeout_ms}
        request = partial(inputs.gqd.call, "match", (), graph=graph, strategy=strategy, **params)
        best, spent_ms = Run(timeout_ms), 0
        for _ in range(REQUESTS):
            if spent_ms > PATIENCE_MS or not (result := daemon.unless_late(request)):
                break
            timing = result["timing"]
            spent_ms += timing["whole_ms"] - timing.get("prepare_ms", 0)
            if not best.finished or timing["whole_ms"] < best.ms:
                best = Run(timing["whole_ms"], int(result["subgraphs"]), result["strategy"])
        return best

    def auto(self, inputs: Inputs, key: tuple[str, str, str]) -> Run:
        if key not in self.autos:
            self.autos[key] = self.run(inputs, key, "auto", self.timeout_ms)
        return self.autos[key]

    def measure(self, name: str, inputs: Inputs) -> Outcome:
        kind, shape, variant = name.split("-")
        key = kind, shape, variant
        dressed = variant in ("labelled", "directed")
        bare = self.auto(inputs, (kind, shape, "bare")) if dressed else None
        auto = self.auto(inputs, key)
        # The rule is settled once the search has taken half as long. Tuning needs to see further.
        limit = auto.ms * SEARCH_FACTOR if self.every_row else auto.ms / SEARCH_FACTOR
        search = self.run(inputs, key, "search", limit)
        decomposition: Run | str = ""
        if self.every_row:
            try:
                decomposition = self.run(inputs, key, "decomposition", limit)
            except daemon.Refusal as refusal:
                decomposition = refusal.kind
        runs = [run for run in (auto, search, decomposition) if isinstance(run, Run)]
        counts = [(run.strategy, run.subgraphs) for run in runs if run.subgraphs is not None]
        for (one, count), (other, known) in itertools.pairwise(counts):
            expect(f"{one} against {other}", count, known)
        return Outcome(name, pattern_of(shape, variant), auto, search, bare, decomposition)


def show_worst(title: str, outcomes: list[Outcome], badness: Callable[[Outcome], float]) -> None:
    report.table(f"{title}, ms", *HEADINGS)
    for outcome in sorted(filter(badness, outcomes), key=badness, reverse=True)[:SHOWN]:
        report.row(*outcome.cells())


def summarise(outcomes: list[Outcome]) -> None:
    """A row that was stopped before it broke a rule leaves that rule unsettled."""
    dressed = [outcome for outcome in outcomes if outcome.bare]
    rules = {
        f"Labels or arcs within {DRESS_FACTOR} times bare, plus {DRESS_SLACK_MS} ms": (
            dressed,
            Outcome.over_bare,
        ),
        f"`auto` within {SEARCH_FACTOR} times the search": (outcomes, Outcome.over_search),
    }
    report.table("The sweep's rules", "Rule", "Rows", "Break it", "Not settled")
    for rule, (judged, share) in rules.items():
        broken = sum(share(outcome) > 1 for outcome in judged)
        unsettled = sum(share(outcome) <= 1 and not outcome.auto.finished for outcome in judged)
        report.row(rule, len(judged), f"{broken}{' MISSED' if broken else ''}", unsettled)
    late = [outcome.name for outcome in outcomes if not outcome.auto.finished]
    compared = sum(outcome.auto.finished and outcome.search.finished for outcome in outcomes)
    print(f"\n{compared} counts were compared with the search's.", end=" ")
    print(f"`auto` was stopped in {len(late)} rows{': ' if late else ''}{' '.join(late)}.")
    show_worst("The slowest that finished", outcomes, lambda o: o.auto.ms * o.auto.finished)
    show_worst("The worst beside their bare shape", outcomes, Outcome.over_bare)
    show_worst("The worst beside the search", outcomes, Outcome.over_search)


def measure_sweep(
    build: Path,
    engine: str,
    shrink: int,
    patterns: Sequence[str],
    folder: Path,
    sweep: Sweep,
) -> None:
    names = chosen(ROWS, patterns)
    for kind, graph in sweep.graphs.items():
        if not is_at_hand(graph, folder):
            report.skipped(f"the sweep's {kind} graph", f"GQD_GRAPHS names no folder with {graph}")
            names = [name for name in names if not name.startswith(kind)]
    if sweep.every_row:
        report.table(f"The sweep of {', '.join(sweep.graphs.values())}, ms", *HEADINGS)
    outcomes = []
    with Runner(partial(Inputs, build, engine, folder, shrink)) as runner:
        for name in names:
            outcome = runner.attempt(partial(sweep.measure, name))
            if isinstance(outcome, str):
                report.row(name, f"`{pattern_of(*name.split('-')[1:])}`", outcome)
                continue
            outcomes.append(outcome)
            if sweep.every_row:
                report.row(*outcome.cells())
    summarise(outcomes)
