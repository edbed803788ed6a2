"""Counts through the socket, against brute force."""

import itertools
import random

import oracle
import pytest

STRATEGIES = ["one-phase", "two-phase", "bitmap"]
ORIENTATIONS = ["id", "degree"]


def random_edges(seed):
    """Skewed, with loops and repeats, and with ids of every kind."""
    rng = random.Random(seed)
    kinds = [lambda i: i, lambda i: -i * 10**15, lambda i: f"v{i}", lambda i: f"00{i}"]
    ids = [rng.choice(kinds[: 1 + seed % 4])(i) for i in range(1, rng.randint(3, 120))]
    weights = [1 / (1 + i) for i in range(len(ids))]
    return [rng.choices(ids, weights, k=2) for _ in range(rng.randint(1, 1200))]


@pytest.mark.parametrize("seed", range(8))
def test_random_graphs_agree_with_brute_force(client, seed):
    edges = random_edges(seed)
    client.call("graph.load", graph="g", edges=edges, directed=seed % 3 == 0)
    query = {"graph": "g", "strategy": STRATEGIES[seed % 3], "orientation": ORIENTATIONS[seed % 2]}

    assert client.call("triangles", graph="g")["triangles"] == oracle.total(edges)

    vertices = client.call("triangles", per="vertex", **query)["rows"]
    found = {row["vertex"]: (row["triangles"], row["clustering"]) for row in vertices}
    assert len(found) == len(vertices)
    assert found == oracle.per_vertex(edges)

    rows = client.call("triangles", per="edge", **query)["rows"]
    found = {frozenset((row["source"], row["target"])): row["triangles"] for row in rows}
    assert len(found) == len(rows)
    assert found == oracle.per_edge(edges)

    for table in vertices, rows:
        counts = [row["triangles"] for row in table]
        assert counts == sorted(counts, reverse=True)


def test_the_reply_names_the_engine_and_the_choices(client, engine):
    client.call("graph.load", graph="g", edges=list(itertools.combinations(range(6), 2)))
    automatic = client.call("triangles", graph="g", strategy="auto", orientation="auto")
    assert automatic["triangles"] == 20
    assert automatic["engine"] == ("cpu" if engine == "cpu" else "gpu")
    assert automatic["strategy"] in STRATEGIES
    assert automatic["orientation"] in ORIENTATIONS

    for strategy, orientation in itertools.product(STRATEGIES, ORIENTATIONS):
        forced = client.call("triangles", graph="g", strategy=strategy, orientation=orientation)
        assert (forced["strategy"], forced["orientation"]) == (strategy, orientation)
        assert forced["triangles"] == 20


def test_preparation_is_paid_once(client):
    client.call("graph.load", graph="g", edges=list(itertools.combinations(range(60), 2)))
    assert client.call("graph.info", graph="g")["derived_bytes"] == 0
    assert client.call("triangles", graph="g")["timing"]["prepare_ms"] > 0
    assert client.call("graph.info", graph="g")["derived_bytes"] > 0
    assert client.call("triangles", graph="g")["timing"]["prepare_ms"] == 0


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_a_graph_with_no_edges(client, strategy):
    assert client.call("graph.load", graph="g", edges=[])["vertices"] == 0
    for per in "vertex", "edge":
        result = client.call("triangles", graph="g", strategy=strategy, per=per)
        assert (result["triangles"], result["total_rows"], result["rows"]) == (0, 0, [])
