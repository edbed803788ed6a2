"""rank.list, on arrays and on graphs of chains."""

import random

import pytest
from harness import Refusal
from rank_oracle import list_ranks, random_lists, successors_of
from tables import PARSERS, parse_plain_npy, plain_npy, typed_like
from wire import send_async

SUCCESSORS, RANKS = [3, -1, 0, 5, 1, -1], [1, 1, 0, 2, 0, 3]


@pytest.mark.parametrize(("nodes", "count"), [(1, 1), (40, 40), (700, 1), (5000, 13)])
def test_seeded_lists_agree_with_a_walk(client, nodes, count):
    draw = random.Random(nodes)
    lists = random_lists(draw, nodes, count)
    successors = successors_of(lists)
    beyond_doubles = [draw.randrange(2**63 // nodes) for _ in range(nodes)]
    eighths = [draw.randrange(999) / 8 for _ in range(nodes)]  # Exact in any order of adding.
    for weights in None, beyond_doubles, eighths:
        result = client.call("rank.list", successors=successors, weights=weights)
        assert result["ranks"] == list_ranks(lists, weights or [1] * nodes)
        assert result["lists"] == count and "version" not in result


def test_no_nodes(client):
    result = client.call("rank.list", successors=[], weights=[])
    assert (result["ranks"], result["lists"]) == ([], 0)


def test_files_of_text_and_npy(client):
    text = "".join(f"{node}\n" for node in SUCCESSORS)
    for content in text, *(plain_npy(kind, SUCCESSORS) for kind in ("<i4", "<i8", "<f8")):
        files = {"successors": content, "weights": plain_npy("<f4", [0.5] * 6)}
        assert client.call_with_files("rank.list", files)["ranks"] == [r / 2 for r in RANKS]


def test_ranks_are_cut_by_top_and_offset(client):
    for offset, top in (2, 3), (5, 9), (9, 1), (0, 0):
        result = client.call("rank.list", successors=SUCCESSORS, offset=offset, top=top)
        assert (result["ranks"], result["total_rows"]) == (RANKS[offset : offset + top], 6)


def test_every_output_format(client):
    rows = [{"node": node, "rank": rank} for node, rank in enumerate(RANKS)]
    for output_format in "csv", "jsonl":
        result, data = client.output_of("rank.list", output_format, successors=SUCCESSORS)
        assert typed_like(PARSERS[output_format](data), rows) == rows
        assert result["rows_written"] == 6 and "ranks" not in result
    for weights, kind in (None, "<u4"), ([1] * 6, "<u8"), ([1.0] * 6, "<f8"):
        _, data = client.output_of("rank.list", "npy", successors=SUCCESSORS, weights=weights)
        assert parse_plain_npy(data) == (kind, RANKS)


@pytest.mark.parametrize(
    ("successors", "node", "words"),
    [
        ([-1, 2, 3, 1], 1, "node 1 is on a cycle"),
        ([-1, 1], 1, "node 1 is on a cycle"),
        ([2, 2, -1], 2, "node 2 has two predecessors"),
        ([-1, 2], 1, "node 1 has the successor 2,"),
        ([-2, -1], 0, "node 0 has the successor -2,"),
        ([-1, 2**32], 1, "successor 4294967296,"),
        ([1, 2**32 - 1], 1, "successor 4294967295,"),
        ([1, str(2**64 - 1)], 1, "successor 18446744073709551615,"),
        ([-1, 0.5], 1, "successor 0.5,"),
        ([-1, "nan"], 1, "successor nan,"),
    ],
)
def test_what_is_no_list_is_refused_by_node(client, successors, node, words):
    refusal = client.refusal("rank.list", successors=successors)
    assert (refusal.kind, refusal.data["node"]) == ("bad_input", node) and words in refusal.message


def test_an_unsigned_file_cannot_end_a_list(client):
    with pytest.raises(Refusal, match="node 1 has the successor 4294967295"):
        client.call_with_files("rank.list", {"successors": plain_npy("<u4", [1, 2**32 - 1])})


@pytest.mark.parametrize(
    ("weights", "words"),
    [
        ([1, -1], "weights[1] is -1"),
        ([1, -0.5], "weights[1] is -0.5"),
        (["inf", 1], "weights[0] is inf"),
        ([1, "nan"], "weights[1] is nan"),
        ([1, None], "weights[1] is not a number"),
        ([1], "1 for 2 nodes"),
        ([2**63 - 1, 1], "total"),
        ([str(2**64 - 1), 2], "total"),
        ([1e308, 1e308], "total"),
    ],
)
def test_bad_weights(client, weights, words):
    refusal = client.refusal("rank.list", successors=[1, -1], weights=weights)
    assert refusal.kind == "bad_input" and words in refusal.message


def test_a_graph_of_chains(client):
    lists = [[7 * node for node in chain] for chain in random_lists(random.Random(1), 300, 4)]
    edges = [pair for chain in lists for pair in zip(chain, chain[1:] or chain, strict=False)]
    client.call("graph.load", graph="g", edges=edges, directed=True)
    places = sorted((v, chain[0], rank) for chain in lists for rank, v in enumerate(chain))
    rows = [{"vertex": vertex, "head": head, "rank": rank} for vertex, head, rank in places]
    result = client.call("rank.list", graph="g")
    assert (result["rows"], result["lists"]) == (rows, 4)
    assert client.call("rank.list", graph="g", offset=7, top=2)["rows"] == rows[7:9]
    for output_format, parse in PARSERS.items():
        _, data = client.output_of("rank.list", output_format, graph="g", offset=7)
        assert typed_like(parse(data), rows) == rows


@pytest.mark.parametrize(
    ("edges", "node", "words"),
    [
        ("a b\nb c\nb d\n", "b", "vertex 'b' has two successors"),
        ("10 30\n20 30\n", 30, "vertex 30 has two predecessors"),
        ("a b\nx y\ny x\n", "x", "vertex 'x' is on a cycle"),
    ],
)
def test_a_graph_that_is_no_chains_is_refused_by_id(client, edges, node, words):
    client.load("g", edges, directed=True)
    refusal = client.refusal("rank.list", graph="g")
    assert (refusal.kind, refusal.data["node"]) == ("bad_input", node) and words in refusal.message


def test_a_graph_must_be_directed_and_come_alone(connection):
    connection.load("g", "1 2\n")
    for extra, words in (
        ({}, "undirected"),
        ({"weights": [1]}, "'weights'"),
        ({"successors": []}, "one of"),
    ):
        refusal = connection.refusal("rank.list", graph="g", **extra)
        assert refusal.kind == "invalid_params" and words in refusal.message


def test_a_kept_failure_names_its_node_and_no_graph(connection):
    status = connection.call("job.wait", job=send_async(connection, "rank.list", successors=[0]))
    assert (status["graph"], status["error"]["data"]) == (None, {"kind": "bad_input", "node": 0})
    assert [job["graph"] for job in connection.call("job.list")["jobs"]] == [None]


def test_the_first_of_many_bad_items_in_a_long_array_is_named(connection):
    nodes = 300_000
    successors = [*range(1, nodes), -1]
    faulty = [nodes if node >= 70_000 and node % 1000 == 7 else -1 for node in range(nodes)]

    def rank(**arrays):
        files = {name: plain_npy("<i8", items) for name, items in arrays.items()}
        return connection.call_with_files("rank.list", files, offset=nodes - 1)

    assert rank(successors=successors, weights=[2] * nodes)["ranks"] == [2 * (nodes - 1)]
    with pytest.raises(Refusal, match="node 70007 has the successor 300000"):
        rank(successors=faulty)
    with pytest.raises(Refusal, match=r"weights\[70007\] is -300000"):
        rank(successors=successors, weights=[-item for item in faulty])
