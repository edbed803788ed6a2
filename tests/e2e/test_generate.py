"""Generated graphs, against their definitions written out again here."""

import itertools
import math

import pytest

MASK = 2**64 - 1


def uniform(index):
    bits = (index + 0x9E3779B97F4A7C15) & MASK
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & MASK
    return ((bits ^ bits >> 31) >> 11) / 2**53


def test_a_geometric_graph_joins_exactly_the_close_points(client):
    scale, density = 8, 12
    points = [(uniform(2 * v), uniform(2 * v + 1)) for v in range(2**scale)]
    radius = math.sqrt(density / (math.pi * len(points)))
    close = {
        (u, v)
        for u, v in itertools.combinations(range(len(points)), 2)
        if math.dist(points[u], points[v]) < radius
    }
    made = client.call("graph.generate", graph="g", kind="rgg", scale=scale, density=density)
    assert made["vertices"] == len(points)
    rows = client.call("triangles", graph="g", per="edge")["rows"]
    assert {(row["source"], row["target"]) for row in rows} == close


def test_a_kronecker_graph_accounts_for_every_draw(client):
    made = client.call("graph.generate", graph="g", kind="kron", scale=8, density=4)
    assert made["vertices"] == 256
    assert made["edges"] + made["loops_dropped"] + made["repeats_merged"] == 256 * 4


@pytest.mark.gpu
@pytest.mark.parametrize("engine", ["gpu"], indirect=True)
@pytest.mark.parametrize(
    ("kind", "scale", "edges", "triangles"),
    [("kron", 20, 15_701_127, 423_774_148), ("rgg", 24, 134_163_019, 419_678_125)],
)
def test_large_graphs_have_their_known_counts(client, kind, scale, edges, triangles):
    assert client.call("graph.generate", graph="g", kind=kind, scale=scale)["edges"] == edges
    for strategy in "one-phase", "two-phase", "bitmap":
        assert client.call("triangles", graph="g", strategy=strategy)["triangles"] == triangles
