"""rank.tree."""

import random

import pytest
from rank_oracle import forest_rows
from tables import parse_jsonl, parse_npy

# The earlier vertex that each hangs from.
SHAPES = {
    "path": lambda draw, vertex: vertex - 1,
    "star": lambda draw, vertex: 0,
    "bushy": lambda draw, vertex: draw.randrange(vertex),
}


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_seeded_forests_agree_with_a_search(client, shape, directed):
    draw = random.Random(shape)
    ids = draw.sample(range(-1000, 5000), 600)
    edges = [
        draw.sample([ids[v], ids[SHAPES[shape](draw, v)]], 2) for v in range(1, 600) if v % 250
    ]
    client.call("graph.load", graph="g", edges=edges, directed=directed)
    for root in None, ids[301]:
        rows = forest_rows(edges, root)
        result = client.call("rank.tree", graph="g", root=root)
        assert result["rows"] == rows
        assert result["trees"] == sum(row["parent"] is None for row in rows)
    page = client.call("rank.tree", graph="g", root=str(root), offset=50, top=3)
    assert (page["rows"], page["total_rows"]) == (rows[50:53], len(rows))


@pytest.mark.parametrize(("a", "b", "c"), ["abc", (10, 20, 30)])
def test_the_parent_of_a_root_in_every_format(client, a, b, c):
    edges = [[a, b], [b, c]]
    client.call("graph.load", graph="g", edges=edges)

    def written(output_format):
        return client.output_of("rank.tree", output_format, graph="g", root=b)[1]

    rows = forest_rows(edges, b)
    text = f"vertex,parent,depth,preorder,size\n{a},{b},1,1,1\n{b},,0,0,3\n{c},{b},1,2,1\n"
    assert written("csv") == text.encode()
    assert parse_jsonl(written("jsonl")) == rows
    assert parse_npy(written("npy")) == [row | {"parent": b} for row in rows]


def test_a_cycle_is_refused_by_one_of_its_vertices(client):
    client.load("g", "a b\nb x\nx y\ny z\nz x\nz c\n")
    refusal = client.refusal("rank.tree", graph="g")
    assert refusal.kind == "bad_input" and refusal.data["node"] in {"x", "y", "z"}
    assert f"vertex '{refusal.data['node']}' is on a cycle" in refusal.message


def test_an_unknown_root(client):
    client.load("g", "1 2\n")
    refusal = client.refusal("rank.tree", graph="g", root="01")
    assert refusal.kind == "not_found" and "'01'" in refusal.message
