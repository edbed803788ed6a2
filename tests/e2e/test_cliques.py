"""cliques, and the counts of cliques by match."""

import functools
import itertools
import math
import random
from collections.abc import Callable, Sequence
from pathlib import Path

import pytest
from harness import Client, Daemon, wait_until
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
