"""Counts by decomposition, and counts for each vertex, against brute force and closed forms."""

import collections
import contextlib
import itertools
import math
from collections.abc import Callable, Iterator
from random import Random
from typing import Any

import pytest
from decomposing import TUNINGS, TURNS
from harness import Client, Daemon, Refusal, wait_until
from match_oracle import Graph, Pattern, embeddings, planted_pattern, skewed_graph, tally
from tables import PARSERS, typed_like
from wire import ASYNC, clique, send_async, stat, unfinished_jobs

Start = Callable[..., Daemon]
Json = dict[str, Any]

SIZES = {"cpu": [1, 2, 3, 4, 4, 5, 5, 6], "simt": [3, 4, 5, 6], "gpu": [1, 2, 3, 4, 4, 5, 5, 6] * 2}
# Each absent edge of an induced pattern may double its terms.
MOST_ABSENT = {"cpu": 7, "simt": 2, "gpu": 7}
STRATEGIES = "decomposition", "auto", "search"
MOST_EMBEDDINGS = 20_000


def solved(draw: Random, graph: Graph, size: int, engine: str) -> tuple[Json, Json]:
    """A random request, and what per=vertex must give for it."""
    while True:
        pattern = planted_pattern(draw, graph, size)
        absent = pattern.induced * (math.comb(size, 2) - len(pattern.links))
        if absent <= MOST_ABSENT[engine] and (found := embeddings(graph, pattern, MOST_EMBEDDINGS)):
            return pattern.params(), answer(pattern, found)


def answer(pattern: Pattern, found: set[tuple[int, ...]]) -> Json:
    symmetries = pattern.symmetries()
    rows = tally(pattern, found, symmetries)
    totals = {"subgraphs": len(found) // len(symmetries), "embeddings": len(found)}
    return totals | {"rows": rows, "total_rows": len(rows)}


def check(client: Client, params: Json, expected: Json, strategy: str) -> list[str]:
    """Returns the strategies that gave the total and the rows."""
    total = client.call("match", **params, strategy=strategy)
    assert all(total[key] == expected[key] for key in ("subgraphs", "embeddings")), params
    tallied = client.call("match", **params, strategy=strategy, per="vertex")
    assert {key: tallied[key] for key in expected} == expected, params
    assert [list(row) for row in tallied["rows"]] == [list(row) for row in expected["rows"]]
    return [total["strategy"], tallied["strategy"]]


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("seed", TURNS)
def test_random_patterns(start_daemon: Start, engine: str, seed: int, directed: bool) -> None:
    draw = Random(f"{seed} {directed}")
    client = start_daemon(engine, env={"GQD_TUNING": TUNINGS[engine][seed]}).connect()
    graph = skewed_graph(draw, 14, directed)
    graph.load(client)
    for size in SIZES[engine]:
        params, expected = solved(draw, graph, size, engine)
        assert check(client, params, expected, "decomposition") == ["decomposition"] * 2, params
        check(client, params, expected, "auto")
        assert check(client, params, expected, "search") == ["search"] * 2


@pytest.mark.parametrize("size", [7, 8])
def test_large_patterns_are_decomposed(client: Client, engine: str, size: int) -> None:
    """Some have too many terms, and are searched for."""
    draw = Random(size)
    graph = skewed_graph(draw, 12, size == 8)
    graph.load(client)
    used: collections.Counter[str] = collections.Counter()
    while used["decomposition"] < {"cpu": 3, "simt": 1, "gpu": 4}[engine]:
        params, expected = solved(draw, graph, size, engine)
        result = client.call("match", **params, strategy="decomposition")
        assert result["embeddings"] == expected["embeddings"], params
        for strategy in STRATEGIES[engine == "simt" or used.total() > 0 :]:
            check(client, params, expected, strategy)
        used[result["strategy"]] += 1
        assert used["search"] < 10


@pytest.mark.parametrize("directed", [True, False])
def test_updated_graphs(client: Client, engine: str, directed: bool) -> None:
    """Each batch brings an id that is below all others, and so wins a tie."""
    draw = Random(directed)
    graph = skewed_graph(draw, 12, directed)
    graph.load(client)
    for new in range(-10, -12 if engine == "simt" else -16, -1):
        gone = draw.sample(sorted(graph.arcs), 3)
        added = [(new, v) for v in draw.sample(graph.vertices, 4)]
        client.call("graph.update", graph="g", delete=gone, insert=added)
        graph.vertices.append(new)
        for edges, change in (gone, graph.arcs.difference_update), (added, graph.arcs.update):
            change(edges if directed else [*edges, *((v, u) for u, v in edges)])
        params, expected = solved(draw, graph, draw.choice([3, 4, 5]), engine)
        used = [check(client, params, expected, strategy) for strategy in STRATEGIES]
        assert used[0] == ["decomposition"] * 2


PAW = Pattern("abcd", dict.fromkeys(map(tuple, ["ab", "ac", "bc", "ad"]), "-"), {}, {}, False)


def load_paws(client: Client) -> Json:
    graph = skewed_graph(Random(1), 16, directed=False)
    graph.load(client)
    return answer(PAW, embeddings(graph, PAW))


@pytest.mark.parametrize("strategy", ["decomposition", "search"])
def test_rows_are_paged_written_and_kept(client: Client, strategy: str) -> None:
    expected = load_paws(client)
    rows, ask = expected["rows"], PAW.params() | {"per": "vertex", "strategy": strategy}
    for offset, top in (0, 3), (2, 5), (len(rows) - 1, 9), (len(rows) + 5, 1), (0, 0):
        page = client.call("match", **ask, offset=offset, top=top)
        assert page["rows"] == rows[offset:][:top]
        assert (page["total_rows"], page["subgraphs"]) == (len(rows), expected["subgraphs"])
    for output_format, parse in PARSERS.items():
        result, written = client.output_of("match", output_format, **ask)
        assert typed_like(parse(written), rows) == rows and result["rows_written"] == len(rows)
    kept = client.call("job.wait", job=send_async(client, "match", **ask))
    assert kept["result"]["rows"] == rows


def test_ties_go_by_name(client: Client) -> None:
    client.call("graph.load", graph="g", edges=[["z", "b"], ["b", "m"], ["m", "z"], ["q", "q"]])
    client.call("graph.update", graph="g", insert=[["a", "y"], ["y", "c"], ["c", "a"]])
    rows = client.call("match", graph="g", pattern="triangle", per="vertex")["rows"]
    assert [row["vertex"] for row in rows] == list("abcmyz")


@pytest.mark.parametrize("edges", [[], [[1, 1]], [[1, 1], [2, 2], [3, 3], [4, 4]]])
def test_graphs_without_edges(client: Client, edges: list[list[int]]) -> None:
    client.call("graph.load", graph="g", edges=edges)
    graph = Graph([u for u, _ in edges], set(), {}, False)
    for pattern in PAW, Pattern("abc", {}, {}, {}, True), Pattern("a", {}, {}, {}, False):
        for strategy in STRATEGIES:
            check(client, pattern.params(), answer(pattern, embeddings(graph, pattern)), strategy)


def test_what_matches_nothing_has_columns_but_no_rows(connection: Client) -> None:
    load_paws(connection)
    for nothing in {"pattern": "a-b:Absent"}, {"pattern": "a-b", "pin": {"a": []}}:
        result = connection.call("match", graph="g", per="vertex", **nothing)
        assert (result["subgraphs"], result["rows"], result["total_rows"]) == (0, [], 0)
        written = connection.output_of("match", "csv", graph="g", per="vertex", **nothing)[1]
        assert written.split() == [b"vertex,subgraphs,a,b"]


def test_mistakes_are_named(connection: Client) -> None:
    load_paws(connection)
    mistakes: list[tuple[Json, str]] = [
        ({"per": "vertex", "limit": 3}, "use 'top'"),
        ({"top": 3}, "per=vertex"),
        ({"offset": 3, "limit": 3}, "per=vertex"),
        ({"per": "edge"}, "vertex"),
        ({"per": "vertex", "pattern": "a-subgraphs"}, "'subgraphs' of their own"),
        ({"per": "vertex", "pattern": "'vertex'-b"}, "'vertex' of their own"),
    ]
    for params, words in mistakes:
        refusal = connection.refusal("match", **{"graph": "g", "pattern": "paw"} | params)
        assert refusal.kind == "invalid_params" and words in refusal.message


def test_counts_past_64_bits(client: Client) -> None:
    """A hub whose every leg has two edges."""
    legs = 1700
    edges = [edge for leg in range(1, legs + 1) for edge in ([0, leg], [leg, legs + leg])]
    client.call("graph.load", graph="g", edges=edges, directed=True)
    spider = "h->a->b, h->c, h->d, h->e, h->f, h->g"
    for pattern, maps in (
        ("star8", math.perm(legs, 7)),
        (spider, math.perm(legs, 6)),
        ("a, b, c, d, e, f, g", math.perm(2 * legs + 1, 7)),
    ):
        result = client.call("match", graph="g", pattern=pattern, strategy="decomposition")
        assert (int(result["embeddings"]), result["strategy"]) == (maps, "decomposition")
        assert maps > 2**64

    ask = {"graph": "g", "per": "vertex", "top": 2, "timeout_ms": 60_000}
    result = client.call("match", pattern="star8", **ask)
    hub, knee = result["rows"]
    assert (hub["vertex"], hub["a"], hub["b"]) == (0, math.comb(legs, 7), 0)
    assert (knee["vertex"], knee["a"], knee["b"]) == (1, 0, math.comb(legs - 1, 6))
    assert result["subgraphs"] == hub["subgraphs"] == math.comb(legs, 7) > 2**62
    refusal = client.refusal("match", pattern="star9", **ask)
    assert refusal.kind == "too_large" and "2^63" in refusal.message


def test_a_close_choice_gives_the_same_count(client: Client, engine: str) -> None:
    """Where the estimates are near each other, a search runs beside the decomposition."""
    for vertices in {"cpu": [12, 16, 20, 28], "simt": [9], "gpu": [20, 30, 40, 60]}[engine]:
        client.call("graph.load", graph="g", edges=clique(vertices), replace=True)
        for length in 6, 7:
            result = client.call("match", graph="g", pattern=f"cycle{length}")
            assert result["embeddings"] == math.perm(vertices, length)


def test_a_deep_core_is_divided_at_two_levels(start_daemon: Start, engine: str) -> None:
    """The octahedron has no forest until three vertices are fixed, and terms of both signs."""
    client = start_daemon(engine, env={"GQD_TUNING": TUNINGS[engine][1]}).connect()
    vertices = {"cpu": 24, "simt": 8, "gpu": 40}[engine]
    client.call("graph.load", graph="g", edges=clique(vertices))
    pattern = "a-b-c-a, d-e-f-d, b-d-c-e-a-f-b"
    result = client.call("match", graph="g", pattern=pattern, strategy="decomposition")
    assert (result["embeddings"], result["strategy"]) == (math.perm(vertices, 6), "decomposition")


def test_parts_are_counted_apart(client: Client, engine: str) -> None:
    edges = 3000 if engine == "simt" else 200_000
    client.load("g", "".join(f"{i} {i + 1}\n" for i in range(edges)))
    result = client.call("match", graph="g", pattern="a-b, c-d")
    assert (result["subgraphs"], result["strategy"]) == (math.comb(edges - 1, 2), "decomposition")


def test_a_pattern_of_64_vertices_is_searched_for(client: Client) -> None:
    client.call("graph.load", graph="g", edges=list(itertools.pairwise(range(66))))
    ask = {"graph": "g", "pattern": "path64", "strategy": "decomposition"}
    assert len(client.call("match", **ask, explain=True)["plan"]["order"]) == 64
    result = client.call("match", **ask, per="vertex")
    assert (result["subgraphs"], result["strategy"]) == (3, "search")
    assert [row["subgraphs"] for row in result["rows"]] == [3] * 62 + [2, 2, 1, 1]
    assert len(result["rows"][0]) == 66


# Its core is a clique of five, which no decomposition avoids.
ENDLESS = {
    "graph": "g",
    "pattern": "a-b-c-d-e-a-c-e-b-d-a, a->f, b-f",
    "strategy": "decomposition",
}


def load_dense(client: Client, engine: str) -> None:
    vertices = {"cpu": 400, "simt": 100, "gpu": 1500}[engine]
    arcs = Random(1).sample(clique(vertices), vertices**2 * 2 // 5)
    client.load("g", "".join(f"{u} {v}\n" for u, v in arcs), directed=True)


def test_explain_shows_the_choice_and_does_not_count(client: Client, engine: str) -> None:
    load_dense(client, engine)
    for more in ENDLESS, {"graph": "g", "pattern": "cycle4", "per": "vertex"}:
        result = client.call("match", **more, explain=True)
        assert result["strategy"] == "decomposition" and not result.keys() & {"subgraphs", "rows"}
        assert result["plan"]["terms"] > 1 and result["plan"]["cores"]
    ask = {"graph": "g", "pattern": "path6", "explain": True}
    plan = client.call("match", **ask)["plan"]
    assert plan["estimated_ms"] < plan["search_estimated_ms"] and plan["symmetries"] == 2
    assert "order" in client.call("match", **ask, strategy="search")["plan"]
    kept = client.call("job.wait", job=client.call("match", **ask, **ASYNC)["job"])
    assert kept["result"]["plan"] == plan


@pytest.mark.parametrize("more", [{}, {"per": "vertex"}])
def test_progress_cancel_and_timeout(client: Client, engine: str, more: Json) -> None:
    load_dense(client, engine)
    assert client.refusal("match", **ENDLESS, **more, timeout_ms=100).kind == "timeout"
    job = send_async(client, "match", **ENDLESS, **more, timeout_ms=20_000)
    seen = [0.0]

    def has_moved() -> bool:
        status = client.call("job.status", job=job)
        assert status["state"] in ("queued", "running"), seen[-1]
        progress = status["progress"]
        seen.append(progress["fraction"] if progress["phase"] == "counting" else 0)
        return len(set(seen)) > 6  # More than the first tasks give by being begun.

    wait_until(has_moved)
    assert seen == sorted(seen) and seen[-1] < 1
    assert client.call("job.cancel", job=job)["state"] == "cancelled"
    wait_until(lambda: unfinished_jobs(client) == 0)


def within_budgets(start_daemon: Start, engine: str) -> Iterator[tuple[Client, Json]]:
    """From the least that the job's estimate fits, by factors of eight."""
    budget, lacking = 0, 4096
    while True:
        budget += lacking
        client = start_daemon(engine, "--memory", str(budget)).connect()
        try:
            expected = load_paws(client)
        except Refusal as refusal:
            lacking = refusal.data["needed"] - refusal.data["available"]
            continue
        ask = PAW.params() | {"per": "vertex", "strategy": "decomposition"}
        estimate = client.call("match", **ask, estimate=True)
        if (lacking := estimate["bytes"] - estimate["available"]) <= 0:
            before = stat(client, "memory", "used")
            yield client, expected
            assert stat(client, "memory", "peak") <= before + estimate["bytes"] <= budget
            lacking = 7 * budget


def test_it_gives_way_to_the_search_in_little_memory(start_daemon: Start, engine: str) -> None:
    used = []
    for client, expected in within_budgets(start_daemon, engine):
        if used[-1:] == ["decomposition"]:
            break
        used.append(check(client, PAW.params(), expected, "decomposition")[1])
        assert len(used) < 5
    assert used[0] == "search"


def test_failing_allocations_fail_only_their_job(start_daemon: Start, engine: str) -> None:
    one_in = 25 if engine == "cpu" else 80
    client = start_daemon(engine, env={"GQD_TUNING": f"failing_allocations={one_in}"}).connect()
    idle = stat(client, "memory", "used")
    outcomes: collections.Counter[str] = collections.Counter()
    while outcomes["decomposition"] < 3 or outcomes["out_of_memory"] < 8:
        try:
            expected = load_paws(client)
            outcomes[check(client, PAW.params(), expected, "decomposition")[1]] += 1
        except Refusal as refusal:
            outcomes[refusal.kind] += 1
        with contextlib.suppress(Refusal):
            client.call("graph.drop", graph="g")
        assert outcomes.total() < 300
    assert set(outcomes) == {"decomposition", "out_of_memory"}
    wait_until(lambda: stat(client, "memory", "used") == idle)
