"""What match takes and gives: totals, limits, patterns as graphs, plans and refusals."""

import os
from math import comb, factorial

import pytest
from harness import Refusal
from wire import TRIANGLE, TRIANGLE_TEXT, clique, send_async, stat


def totals(result):
    return result["subgraphs"], result["embeddings"]


@pytest.fixture
def match(connection):
    """In a clique of five whose vertices 0 and 1 are labelled, or in what replaces it."""
    connection.call("graph.load", graph="g", edges=clique(5), labels=[[0, "A"], [1, "B"]])
    return lambda pattern, **params: connection.call("match", graph="g", pattern=pattern, **params)


def test_counts_past_63_bits_are_decimal_strings(client):
    leaves = 100
    client.call("graph.load", graph="g", edges=[["hub", leaf] for leaf in range(leaves)])
    for size, is_text in (16, False), (20, True), (26, True):
        subgraphs = comb(leaves, size - 1)
        expected = (str(subgraphs) if is_text else subgraphs, str(subgraphs * factorial(size - 1)))
        for strategy in "auto", "search":
            result = client.call("match", graph="g", pattern=f"star{size}", strategy=strategy)
            assert totals(result) == expected


def test_complete_is_exact_at_the_limit(client):
    client.call("graph.load", graph="g", edges=clique(5))
    for limit in 0, 1, 9, 10, 11, 2**63 - 1:
        result = client.call("match", graph="g", pattern="triangle", limit=limit)
        assert len({frozenset(row.values()) for row in result["rows"]}) == min(limit, 10)
        assert (result["complete"], result["strategy"]) == (limit >= 10, "search")
        assert (result.get("subgraphs"), result.get("embeddings")) == (
            (10, 60) if limit >= 10 else (None, None)
        )
    nothing = client.call("match", graph="g", pattern="clique6", limit=0)
    assert (nothing["rows"], nothing["complete"], totals(nothing)) == ([], True, (0, 0))


def test_a_graph_without_vertices_has_no_matches(client):
    client.call("graph.load", graph="g", edges=[])
    for pattern in "vertex", "triangle", "a, b":
        assert totals(client.call("match", graph="g", pattern=pattern)) == (0, 0)
        assert client.call("match", graph="g", pattern=pattern, limit=1)["rows"] == []


def test_a_loaded_graph_and_its_file_are_the_same_pattern(client):
    labels = [[1, "A"], [2, "A"], [3, "B"], [4, "B"]]
    arcs = [[1, 2], [2, 3], [1, 3], [4, 1]]
    client.call("graph.load", graph="g", edges=arcs, labels=labels, directed=True)
    text = "x y\ny 7\n"
    for directed in True, False:
        client.load("p", text, directed=directed, replace=True)
        for result in (
            client.call("match", graph="g", pattern_graph="p", limit=100),
            client.match_file("g", text, pattern_directed=directed, limit=100),
        ):
            rows = {(row["x"], row["y"], row["7"]) for row in result["rows"]}
            assert len(rows) == (3 if directed else 5)
            assert not directed or rows == {(4, 1, 2), (4, 1, 3), (1, 2, 3)}
    client.call(
        "graph.load", graph="q", edges=[["u", "v"]], labels=[["u", "B"], ["v", "A"]], directed=True
    )
    assert client.call("match", graph="g", pattern_graph="q", limit=9)["rows"] == [{"u": 4, "v": 1}]
    assert totals(client.call("match", graph="g", pattern_graph="g")) == (1, 1)
    assert [graph["graph"] for graph in client.call("graph.list")["graphs"]] == ["g", "p", "q"]


def test_the_largest_pattern_and_one_vertex_more(client):
    most = client.call("server.info")["limits"]["pattern_vertices"]
    client.call("graph.load", graph="g", edges=[[v, v + 1] for v in range(most)])
    result = client.call("match", graph="g", pattern=f"path{most}", limit=9)
    assert sorted(sorted(row.values()) for row in result["rows"]) == [
        list(range(first, first + most)) for first in (0, 1)
    ]
    too_long = "-".join(f"v{v}" for v in range(most + 1))
    for params in {"pattern": f"path{most + 1}"}, {"pattern": too_long}, {"pattern_graph": "g"}:
        refusal = client.refusal("match", graph="g", **params)
        assert refusal.kind == "too_large" and str(most) in refusal.message


def test_lists_of_pins(match):
    assert totals(match("triangle", pin={"a": [4, "4"]})) == totals(match("triangle", pin={"a": 4}))
    assert totals(match("triangle", pin={"a": [0, 1, 2]})) == (18, 36)
    assert totals(match("triangle", pin={"a": [0, 1, 2], "b": [2, 1, 0], "c": [1, 2, 0]})) == (1, 6)
    nothing = match("triangle", pin={"a": 1, "b": []}, limit=5)
    assert totals(nothing) == (0, 0) and nothing["strategy"] == "none"
    assert nothing["rows"] == [] and nothing["complete"] and "warnings" not in nothing
    plan = match("b-c", pin={"c": [1, 2, 2]}, limit=1, explain=True)["plan"]
    assert plan["levels"][0] == {"vertex": "c", "pin_list": 2, "min_degree": 1}


def test_a_pin_is_an_id_however_it_is_written(match):
    assert (
        totals(match("triangle", pin={"a": 4}))
        == totals(match("triangle", pin={"a": "4"}))
        == (6, 12)
    )
    assert totals(match("fd-b", pin={"fd": 4})) == (4, 4)
    assert (
        totals(match("a-b", pin={"a": 1, "b": 1})) == totals(match("a:A", pin={"a": 1})) == (0, 0)
    )


def test_an_unknown_label_gives_no_matches_and_one_warning(match, tmp_path):
    pattern = "a:X-b:X-c:A-d:'y\x9b'"
    counted = match(pattern)
    assert totals(counted) == (0, 0) and counted["strategy"] == "none"
    first, second = counted["warnings"]
    assert "'X'" in first and "'y\\xc2\\x9b'" in second
    listed = match(pattern, limit=3)
    assert (listed["rows"], listed["complete"], totals(listed)) == ([], True, (0, 0))
    assert match(pattern, output=str(tmp_path / "rows.csv"))["rows_written"] == 0
    assert (tmp_path / "rows.csv").read_text() == "a,b,c,d\n"
    assert match(pattern, explain=True)["warnings"] == counted["warnings"]
    assert match(pattern, estimate=True)["bytes"] == 0
    assert "warnings" not in match("a:A-b")


def test_explain_gives_the_plan_and_runs_nothing(match, connection, tmp_path):
    formula = match("x-y-z-w-x, x-roof-y", explain=True)
    assert formula["strategy"] == "formula" and "subgraphs" not in formula
    assert (formula["plan"]["formula"], formula["plan"]["symmetries"]) == ("house", 2) and formula[
        "plan"
    ]["method"]

    plan = match("hub:A-p, hub-q, hub-r", pin={"hub": 0}, explain=True)["plan"]
    assert plan == {
        "order": ["hub", "p", "q", "r"],
        "levels": [{"vertex": "hub", "label": "A", "pin": 0, "min_degree": 3}],
        "tail": [{"counted": ["p", "q", "r"], "joined": ["hub"]}],
        "symmetries": 6,
    }
    listing = match("clique30", output=str(tmp_path / "rows.csv"), explain=True)["plan"]
    assert (listing["tail"], listing["symmetries"]) == ([], str(factorial(30)))
    assert (
        listing["levels"][-1]["joined"] == listing["levels"][-1]["below"] == listing["order"][:-1]
    )
    assert (
        os.listdir(tmp_path) == []
        and connection.call("graph.info", graph="g")["derived_bytes"] == 0
    )


def test_a_job_stays_within_its_estimate(start_daemon, engine):
    client = start_daemon(engine, "--memory", "8M").connect()
    client.call("graph.load", graph="g", edges=clique(12))
    params = {"graph": "g", "pattern": "cycle5", "strategy": "search"}
    estimate = client.call("match", **params, estimate=True)
    before = client.call("server.stats")["memory"]
    assert client.call("match", **params)["subgraphs"] == comb(12, 5) * 12
    assert estimate["fits"] and estimate["bytes"] < estimate["available"] // 4
    assert stat(client, "memory", "peak") <= max(before["peak"], before["used"] + estimate["bytes"])


def test_an_async_listing_is_kept_with_its_rows(match, connection):
    job = send_async(connection, "match", graph="g", pattern="a:A-b:B", limit=5)
    result = connection.call("job.wait", job=job)["result"]
    assert (
        result["rows"] == [{"a": 0, "b": 1}] and {"plan_ms", "write_ms"} <= result["timing"].keys()
    )


REFUSALS = [
    ({}, "invalid_params", "exactly one of 'pattern' and 'pattern_graph'"),
    ({"pattern": "a-b, b-"}, "invalid_params", "column 8"),
    ({"pattern": "a->b"}, "invalid_params", "'g' is undirected"),
    ({"pattern": "a->b:X", "explain": True}, "invalid_params", "'g' is undirected"),
    ({"pattern": "a-b", "pin": {"c": 1}}, "invalid_params", "'c', which is not a vertex"),
    ({"pattern": "a-b", "pin": {"a": 1.5}}, "invalid_params", "not an id"),
    ({"pattern": "a-b", "pin": {"a": [1, [2]]}}, "invalid_params", "not an id"),
    ({"pattern": "a-b", "pin": {"a": [], "b": [1, 99]}}, "not_found", "no vertex 99"),
    ({"pattern": "a-b", "pin": {"a": 99}}, "not_found", "no vertex 99"),
    ({"pattern": "a:X-b", "pin": {"b": "01"}}, "not_found", "no vertex '01'"),
    ({"pattern": "a-b", "pattern_format": "lad"}, "invalid_params", "'pattern_format'"),
    ({"pattern": "a-b", "output_format": "csv"}, "invalid_params", "needs 'output'"),
    ({"pattern": "a-b", "limit": -1}, "invalid_params", "'limit'"),
    ({"pattern": "a-b", "graph": "absent"}, "not_found", "'absent'"),
    ({"pattern_graph": "absent"}, "not_found", "'absent'"),
    ({"pattern_graph": "empty"}, "invalid_params", "empty"),
    ({"pattern_graph": "arcs"}, "invalid_params", "directed=false"),
]


def test_refusals_name_their_cause_and_hold_on_to_nothing(match, connection, pipe):
    connection.call("graph.load", graph="empty", edges=[])
    connection.call("graph.load", graph="arcs", edges=TRIANGLE, directed=True)
    for params, kind, cause in REFUSALS:
        refusal = connection.refusal("match", **{"graph": "g"} | params)
        assert refusal.kind == kind and cause in refusal.message, params
    with pytest.raises(Refusal, match="line 2"):
        connection.match_file("g", "1 2\n3\n")
    with pytest.raises(Refusal, match="pattern_directed=false"):
        connection.match_file("g", TRIANGLE_TEXT, pattern_directed=True)
    unreadable = connection.refusal(
        "match", [pipe.writer.fileno()], graph="g", pattern_graph={"fd": 0}
    )
    assert "not open for reading" in unreadable.message

    for graph in "g", "empty", "arcs":
        connection.call("graph.drop", graph=graph)
    memory = connection.call("server.stats")["memory"]
    assert memory["used"] == memory["host_used"] == 0


def test_an_estimate_offers_only_memory_that_is_free(start_daemon, engine):
    """The workers' lanes hold a little for good."""
    client = start_daemon(engine, "--memory", "8M").connect()
    client.call("graph.load", graph="g", edges=TRIANGLE)
    available = client.call("match", graph="g", pattern="edge", estimate=True)["available"]
    assert available == (8 << 20) - stat(client, "memory", "used")
