"""cliques, and the counts of cliques by match."""

import functools
import itertools
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
from harness import Client, Daemon, wait_until
from match_oracle import Graph, Pattern
from tables import parse_csv, parse_jsonl, parse_npy

Edges = Sequence[tuple[int, int]]

# They make a GPU share its work out often, and keep few or no candidates in registers.
TUNINGS = ["", "narrow_candidates=0,slice_us=200", "narrow_candidates=6,pivot_round_cycles=0"]


def cliques_by_size(edges: Edges) -> list[int]:
    """From size 0. A clique either lacks the last vertex, or lies among its neighbours."""
    joined = [0] * (1 + max(map(max, edges)))
    for u, v in edges:
        joined[u] |= 1 << v
        joined[v] |= 1 << u

    @functools.cache
    def among(vertices: int) -> list[int]:
        if not vertices:
            return [1]
        last = vertices.bit_length() - 1
        rest = vertices ^ 1 << last
        pairs = itertools.zip_longest(among(rest), [0, *among(rest & joined[last])], fillvalue=0)
        return [a + b for a, b in pairs]

    return among(functools.reduce(int.__or__, joined))


def clique_edges(size: int) -> Edges:
    return list(itertools.combinations(range(size), 2))


def overlapping_cliques(draw: random.Random, vertices: int, size: int, holes: int) -> Edges:
    groups = [sorted(draw.sample(range(vertices), size)) for _ in range(3)]
    edges = sorted({pair for group in groups for pair in itertools.combinations(group, 2)})
    return draw.sample(edges, len(edges) - holes)


def counts_of(client: Client, **params: object) -> list[int]:
    rows = client.call("cliques", graph="g", **params)["rows"]
    assert [row["size"] for row in rows] == list(range(1, len(rows) + 1))
    return [int(row["cliques"]) for row in rows]


@pytest.mark.parametrize("seed", range(len(TUNINGS)))
def test_seeded_graphs_agree_with_a_recurrence(
    start_daemon: Callable[..., Daemon], engine: str, seed: int
) -> None:
    draw = random.Random(seed)
    client = start_daemon(engine, env={"GQD_TUNING": TUNINGS[seed]}).connect()
    for edges in draw.sample(clique_edges(22), 160), overlapping_cliques(draw, 52, 38, 3):
        client.call("graph.load", graph="g", edges=edges, directed=seed == 1, replace=True)
        expected = cliques_by_size(edges)
        assert counts_of(client) == expected[1:]
        assert counts_of(client, max_size=2 + 2 * seed) == expected[1 : 3 + 2 * seed]
        for size in 7, len(expected) - 2:
            found = client.call("match", graph="g", pattern=f"clique{size}")["subgraphs"]
            assert int(found) == [*expected, 0, 0][size]


def embeddings_of_clique(graph: Graph, pattern: Pattern) -> int:
    def mask(fits: Callable[[int], object]) -> int:
        return sum(1 << x for x in graph.vertices if fits(x))

    @functools.cache
    def beside(u: str, y: int, v: str) -> int:
        return mask(lambda x: pattern.allows(u, v, (y, x) in graph.arcs, (x, y) in graph.arcs))

    def own(v: str) -> int:
        label, ids = pattern.labels.get(v), pattern.pins.get(v, graph.vertices)
        return mask(lambda x: label in (None, graph.labels[x]) and x in ids)

    def count(names: str, candidates: list[int]) -> int:
        if len(names) == 1 or not all(candidates):
            return candidates[0].bit_count() if all(candidates) else 0
        later = list(zip(names[1:], candidates[1:], strict=True))
        return sum(
            count(names[1:], [those & beside(names[0], y, v) for v, those in later])
            for y in graph.vertices
            if candidates[0] >> y & 1
        )

    return count(pattern.names, list(map(own, pattern.names)))


def dressed_graph(draw: random.Random, vertices: int, density: float, directed: bool) -> Graph:
    arcs = set()
    for u, v in clique_edges(vertices):
        if draw.random() < density:
            arcs |= draw.choice([{(u, v)}, {(v, u)}, {(u, v), (v, u)}][2 * (not directed) :])
    return Graph(list(range(vertices)), arcs, {v: "AABC"[v % 4] for v in range(vertices)}, directed)


def dressed_clique(draw: random.Random, graph: Graph, size: int, turn: int) -> Pattern:
    """By turns its vertices are all alike, fall in two groups, or are drawn one by one."""
    names = "abcdefgh"[:size]
    kinds = draw.choice([["-"], ["->"], ["-", "-", "<->", "<-"]]) if graph.directed else ["-"]
    group = {v: draw.randrange([1, 2, size][turn % 3]) for v in names}
    links = {pair: draw.choice(kinds) for pair in itertools.product(range(size), repeat=2)}
    if turn % 3 == 0:
        links[0, 0] = "<->" if graph.directed and turn % 2 else "-"
    labels = [draw.choice(["A", "B", None]) if i else "A" for i in range(size)]
    ids = draw.sample(graph.vertices, len(graph.vertices) * 3 // 4)
    return Pattern(
        names,
        {(u, v): links[group[u], group[v]] for u, v in itertools.combinations(names, 2)},
        {v: labels[group[v]] for v in names if labels[group[v]] and turn % 4 != 1},
        {v: ids for v in names if turn % 4 == 1 and group[v] == group["a"]},
        induced=draw.random() < 0.4,
    )


# Short lists in words and hubs in rows of bits; then neither; and then only some of each.
ROLE_TUNINGS = [
    "heavy_degree=4",
    "small_clique_list=2,hub_row_bytes=0,frame_words=0,slice_us=200,pivot_size=5",
    "small_clique_list=9,heavy_degree=4,hub_row_bytes=1",
]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", range(len(ROLE_TUNINGS)))
def test_labels_arcs_and_lists_agree_with_brute_force(
    start_daemon: Callable[..., Daemon], engine: str, seed: int, directed: bool
) -> None:
    draw = random.Random(seed)
    client = start_daemon(engine, env={"GQD_TUNING": ROLE_TUNINGS[seed]}).connect()
    counts = []
    for vertices, density, sizes in (
        (64, 0.45, (4, 5, 4, 5)),
        (11 + 5 * directed, 0.96, (6, 7, 6, 8)),
    ):
        graph = dressed_graph(draw, vertices, density, directed)
        graph.load(client)
        for turn, size in enumerate(sizes, seed + vertices):
            pattern = dressed_clique(draw, graph, size, turn)
            result = client.call("match", **pattern.params())
            counts.append(embeddings_of_clique(graph, pattern))
            assert (result["embeddings"], result["strategy"]) == (counts[-1], "formula"), pattern
    assert sum(map(bool, counts)) >= 3


@pytest.mark.parametrize("directed", [True, False])
def test_triangles_with_lists_that_overlap(
    start_daemon: Callable[..., Daemon], engine: str, directed: bool
) -> None:
    draw = random.Random(3)
    tuning = "heavy_degree=18,head_limit=9,table_limit=4"
    client = start_daemon(engine, env={"GQD_TUNING": tuning}).connect()
    graph = dressed_graph(draw, 40, 0.5, directed)
    graph.load(client)
    counts = []
    for turn in range(12):
        pattern = dressed_clique(draw, graph, 3, turn)
        for vertex in "abc"[: turn // 3]:
            pattern.pins[vertex] = draw.sample(graph.vertices, 30)
        result = client.call("match", **pattern.params())
        counts.append(embeddings_of_clique(graph, pattern))
        assert (result["embeddings"], result["strategy"]) == (counts[-1], "formula"), pattern
    assert sum(map(bool, counts)) >= 6


def test_a_role_that_few_vertices_can_take_is_searched_for(connection: Client) -> None:
    connection.call("graph.load", graph="g", edges=[*clique_edges(6), *enumerate(range(1, 2000))])
    for ids, strategy in ([0, 1], "search"), (list(range(100)), "formula"):
        result = connection.call("match", graph="g", pattern="clique4", pin={"a": ids})
        assert (result["subgraphs"], result["strategy"]) == (10 * min(len(ids), 6), strategy)


def test_an_updated_graph(client: Client) -> None:
    edges = clique_edges(12)
    client.call("graph.load", graph="g", edges=edges[:50])
    assert counts_of(client) == cliques_by_size(edges[:50])[1:]
    client.call("graph.update", graph="g", insert=edges[50:], delete=edges[:3])
    assert counts_of(client) == cliques_by_size(edges[3:])[1:]


def test_graphs_without_edges(client: Client) -> None:
    client.call("graph.load", graph="g", edges=[[1, 1], [2, 2]])
    assert counts_of(client) == counts_of(client, max_size=1) == [2]
    client.call("graph.load", graph="g", edges=[], replace=True)
    assert counts_of(client) == []
    assert client.refusal("cliques", graph="g", max_size=0).kind == "invalid_params"


@pytest.mark.parametrize("size", [66, 67])
def test_counts_are_exact_in_every_format(connection: Client, size: int) -> None:
    """67 choose 33 is the first binomial coefficient beyond 2^63 - 1."""
    connection.call("graph.load", graph="g", edges=clique_edges(size))
    counts = [math.comb(size, k) for k in range(1, size + 1)]

    def rows(cell: Callable[[int], object]) -> list[dict[str, object]]:
        return [{"size": i + 1, "cliques": cell(count)} for i, count in enumerate(counts)]

    def written(output_format: str) -> bytes:
        return bytes(connection.output_of("cliques", output_format, graph="g")[1])

    in_json = rows(lambda count: count if count < 2**63 else str(count))
    assert connection.call("cliques", graph="g")["rows"] == parse_jsonl(written("jsonl")) == in_json
    assert [row["cliques"] for row in parse_csv(written("csv"))] == list(map(str, counts))
    assert parse_npy(written("npy")) == rows(int if size == 66 else str)
    page = connection.call("cliques", graph="g", offset=30, top=5)
    assert (page["rows"], page["total_rows"]) == (in_json[30:35], size)


def test_a_clique_larger_than_any_pattern(connection: Client) -> None:
    connection.call("graph.load", graph="g", edges=clique_edges(300)[1:])
    expected = [math.comb(300, k) - (k > 1 and math.comb(298, k - 2)) for k in range(1, 300)]
    assert counts_of(connection) == expected
    assert counts_of(connection, max_size=200) == expected[:200]


def test_a_hopeless_count_shows_progress_and_can_be_stopped(client: Client) -> None:
    pairs = [(u, v) for u, v in clique_edges(120) if v != u + 60]
    client.call("graph.load", graph="g", edges=pairs)
    job = client.call("cliques", graph="g", **{"async": True})["job"]
    wait_until(lambda: client.call("job.status", job=job).get("progress", {}).get("done"))
    client.call("job.cancel", job=job)
    assert client.refusal("match", graph="g", pattern="clique30", timeout_ms=50).kind == "timeout"


@pytest.mark.parametrize(
    ("file", "size", "cliques", "largest"),
    [
        ("email-Enron.txt.gz", 10, 14_604_335, 20),
        ("cnr-2000.adjlist.gz", 40, 3_942_380_082_423_687_364_708_965, 84),
    ],
)
def test_real_graphs(
    client: Client, engine: str, real_graphs: Path, file: str, size: int, cliques: int, largest: int
) -> None:
    if engine == "simt":
        pytest.skip("too large for the emulator")
    client.call("graph.load", graph="g", path=str(real_graphs / file))
    counts = counts_of(client)
    assert (counts[size - 1], len(counts)) == (cliques, largest)
    assert int(client.call("match", graph="g", pattern=f"clique{size}")["subgraphs"]) == cliques
