"""census against brute force. tests/python/test_census.py holds its numberings to ORCA's."""

import collections
import functools
import itertools
import math
from collections.abc import Callable
from random import Random
from typing import Any

import pytest
from decomposing import TUNINGS, TURNS
from harness import Client, Daemon, wait_until
from match_oracle import Graph, random_graph, skewed_graph
from tables import PARSERS, typed_like
from wire import clique, send_async, stat

Start = Callable[..., Daemon]
Pairs = frozenset[tuple[int, int]]

# Each graphlet from G0 on: its edges, and the orbit of each of its vertices.
GRAPHLETS = """
01:0,0  01,12:1,2,1  01,02,12:3,3,3
01,12,23:4,5,5,4  01,02,03:7,6,6,6  01,12,23,03:8,8,8,8  01,02,12,03:11,10,10,9
01,02,03,12,13:13,13,12,12  01,02,03,12,13,23:14,14,14,14
01,12,23,34:15,16,17,16,15  01,02,03,34:21,19,19,20,18  01,02,03,04:23,22,22,22,22
01,02,12,03,14:26,26,25,24,24  01,02,12,03,34:30,29,29,28,27  01,02,12,03,04:33,32,32,31,31
01,12,23,34,04:34,34,34,34,34  01,12,23,03,04:38,37,36,37,35  01,02,03,12,13,04:42,41,40,40,39
01,02,12,03,04,34:44,43,43,43,43  01,02,03,12,13,24:48,48,47,46,45
02,03,04,12,13,14:50,50,49,49,49  01,12,23,03,04,14:53,53,51,51,52
01,02,03,04,12,13,14:55,55,54,54,54  01,02,03,12,13,23,04:58,57,57,57,56
01,02,03,04,12,23,34:61,59,60,60,59  02,03,04,12,13,14,23:63,63,64,64,62
01,02,03,12,13,23,04,14:67,67,66,66,65  01,02,03,04,12,23,34,14:69,68,68,68,68
01,02,03,04,12,13,14,23,24:71,71,71,70,70  01,02,03,04,12,13,14,23,24,34:72,72,72,72,72
""".split()  # noqa: SIM905
ORBITS = {3: 4, 4: 15, 5: 73}
NUMBERS = {3: range(1, 3), 4: range(3, 9), 5: range(9, 30)}
TRIADS = """
003:  012:01  102:01,10  021D:01,02  021U:10,20  021C:01,12  111D:01,10,20  111U:01,10,02
030T:01,12,02  030C:01,12,20  201:01,10,02,20  120D:01,02,12,21  120U:10,20,12,21
120C:10,02,12,21  210:01,02,20,12,21  300:01,10,02,20,12,21
""".split()  # noqa: SIM905


def drawings(text: str, size: int) -> list[tuple[tuple[int, ...], Pairs]]:
    """The pairs that a text names, under each numbering of its vertices."""
    pairs = [(int(u), int(v)) for u, v in filter(None, text.split(","))]
    orders = itertools.permutations(range(size))
    return [(to, frozenset((to[u], to[v]) for u, v in pairs)) for to in orders]


@functools.cache
def graphlets_on(size: int) -> dict[Pairs, tuple[int, list[int]]]:
    """Each connected graph on 0 to size - 1, with its graphlet's number and its orbits."""
    found = {}
    for number, graphlet in enumerate(GRAPHLETS):
        edges, _, orbits = graphlet.partition(":")
        for to, pairs in drawings(edges, size) if orbits.count(",") == size - 1 else ():
            moved = [int(orbit) for _, orbit in sorted(zip(to, orbits.split(","), strict=True))]
            found[frozenset((min(pair), max(pair)) for pair in pairs)] = number, moved
    return found


def arcs_among(graph: Graph, chosen: tuple[int, ...]) -> Pairs:
    pairs = itertools.permutations(range(len(chosen)), 2)
    return frozenset((u, v) for u, v in pairs if (chosen[u], chosen[v]) in graph.arcs)


def brute_force(graph: Graph, induced: bool) -> tuple[list[int], dict[int, list[int]]]:
    """The count of each graphlet, and the orbits of each vertex."""
    counts, orbits = [0] * len(GRAPHLETS), {v: [0] * ORBITS[5] for v in sorted(graph.vertices)}
    for size in range(2, 6):
        for chosen in itertools.combinations(graph.vertices, size):
            edges = frozenset((min(arc), max(arc)) for arc in arcs_among(graph, chosen))
            for shape, (number, places) in graphlets_on(size).items():
                if shape == edges or (shape < edges and not induced):
                    counts[number] += 1
                    for v, orbit in zip(chosen, places, strict=True):
                        orbits[v][orbit] += 1
    return counts, orbits


def check(client: Client, graph: Graph, sizes: list[int], induced: bool) -> list[int]:
    counts, orbits = brute_force(graph, induced)
    for size in sizes:
        ask = {"graph": "g", "size": size, "induced": induced}
        found = [
            (row["graphlet"], row["subgraphs"]) for row in client.call("census", **ask)["rows"]
        ]
        assert found == [(f"G{number}", counts[number]) for number in NUMBERS[size]]
        assert [
            list(row.items()) for row in client.call("census", **ask, per="vertex")["rows"]
        ] == [
            [("vertex", v), *((f"o{i}", row[i]) for i in range(ORBITS[size]))]
            for v, row in orbits.items()
        ]
    return counts


def varied_graph(directed: bool) -> Graph:
    """Every graphlet is induced in it."""
    arcs = {(u, v) for u, v in [*Random(0).sample(clique(13), 34), *clique(5)]}
    return Graph(
        list(range(13)), arcs if directed else arcs | {(v, u) for u, v in arcs}, {}, directed
    )


@pytest.mark.parametrize("turn", TURNS)
def test_graphlets_and_orbits(start_daemon: Start, engine: str, turn: int) -> None:
    """Direction is ignored."""
    client = start_daemon(engine, env={"GQD_TUNING": TUNINGS[engine][turn]}).connect()
    graph = varied_graph(directed=turn >= 2)
    graph.load(client)
    assert all(check(client, graph, [3, 4, 5], induced=turn % 2 == 0))


def test_each_pattern_is_its_graphlet(connection: Client) -> None:
    varied_graph(directed=False).load(connection)
    for size in ORBITS:
        for row in connection.call("census", graph="g", size=size)["rows"]:
            ask = {"pattern": row["pattern"], "induced": True, "strategy": "search"}
            assert connection.call("match", graph="g", **ask)["subgraphs"] == row["subgraphs"]


def triads_of(graph: Graph, induced: bool) -> list[dict[str, object]]:
    names = {
        pairs: name
        for name, arcs in (t.split(":") for t in TRIADS)
        for _, pairs in drawings(arcs, 3)
    }
    counts = dict.fromkeys(names.values(), 0)
    present = (arcs_among(graph, chosen) for chosen in itertools.combinations(graph.vertices, 3))
    for arcs, times in collections.Counter(present).items():
        for shape, name in names.items():
            counts[name] += times * (shape == arcs if induced else shape <= arcs)
    return [{"triad": name, "subgraphs": count} for name, count in counts.items()]


@pytest.mark.parametrize("induced", [True, False])
def test_triads(client: Client, induced: bool) -> None:
    dense, skewed = random_graph(Random(1), 12, True), skewed_graph(Random(1), 25, True)
    for graph in dense, skewed, Graph([1, 2, 3], {(1, 2), (2, 3)}, {}, True):
        graph.load(client)
        rows = client.call("census", graph="g", directed=True, induced=induced)["rows"]
        assert rows == triads_of(graph, induced)


def test_an_updated_graph(client: Client) -> None:
    graph = skewed_graph(Random(2), 10, directed=True)
    graph.load(client)
    check(client, graph, [3], induced=True)
    gone, added = sorted(graph.arcs)[:3], [(-9, v) for v in graph.vertices[:5]]
    client.call("graph.update", graph="g", delete=gone, insert=added)
    graph = Graph([*graph.vertices, -9], graph.arcs - {*gone} | {*added}, {}, True)
    check(client, graph, [4], induced=True)
    assert client.call("census", graph="g", directed=True)["rows"] == triads_of(graph, True)


@pytest.mark.parametrize("vertices", [0, 1, 4])
def test_graphs_without_edges(client: Client, vertices: int) -> None:
    client.call("graph.load", graph="g", edges=[[v, v] for v in range(vertices)], directed=True)
    graph = Graph(list(range(vertices)), set(), {}, True)
    check(client, graph, [4], induced=True)
    assert client.call("census", graph="g", directed=True)["rows"] == triads_of(graph, True)


@pytest.mark.parametrize("params", [{"size": 4}, {"per": "vertex"}, {"directed": True}])
def test_rows_are_paged_and_written(connection: Client, params: dict[str, Any]) -> None:
    skewed_graph(Random(1), 12, directed=True).load(connection)
    rows = connection.call("census", graph="g", **params)["rows"]
    page = connection.call("census", graph="g", **params, offset=2, top=3)
    assert (page["rows"], page["total_rows"]) == (rows[2:5], len(rows))
    for output_format, parse in PARSERS.items():
        written = connection.output_of("census", output_format, graph="g", **params)[1]
        assert typed_like(parse(written), rows) == rows


def test_a_total_may_pass_63_bits_but_not_an_orbit(start_daemon: Start) -> None:
    client, leaves = start_daemon("plain-cpu", ranks=0).connect(), 125_000
    client.load("g", "".join(f"0 {leaf + 1}\n" for leaf in range(leaves)))
    rows = client.call("census", graph="g", size=5)["rows"]
    found = {row["graphlet"]: row["subgraphs"] for row in rows if row["subgraphs"]}
    assert found == {"G11": str(math.comb(leaves, 4))}
    refusal = client.refusal("census", graph="g", size=5, per="vertex", top=1)
    assert refusal.kind == "too_large" and "2^63" in refusal.message


def test_mistakes_are_named(connection: Client) -> None:
    connection.call("graph.load", graph="g", edges=clique(4))
    mistakes: list[tuple[dict[str, Any], str]] = [
        ({"size": 2}, "'size'"),
        ({"size": 6}, "'size'"),
        ({"per": "edge"}, "'per'"),
        ({"directed": True, "size": 4}, "leave out 'size'"),
        ({"directed": True, "per": "vertex"}, "leave out 'per'"),
        ({"directed": True}, "is undirected"),
    ]
    for params, words in mistakes:
        refusal = connection.refusal("census", graph="g", **params)
        assert refusal.kind == "invalid_params" and words in refusal.message


def test_memory_is_within_the_estimate_or_it_is_refused(start_daemon: Start, engine: str) -> None:
    ask = {"graph": "g", "size": 4, "per": "vertex"}
    client = start_daemon(engine).connect()
    client.call("graph.load", graph="g", edges=clique(12))
    bound = stat(client, "memory", "used") + client.call("census", **ask, estimate=True)["bytes"]
    assert client.call("census", **ask)["rows"][0]["o14"] == math.comb(11, 3)
    assert stat(client, "memory", "peak") <= bound

    client = start_daemon(engine, "--memory", "8M" if engine == "gpu" else "1M").connect()
    vertices = 40_000 if engine == "gpu" else 4000
    client.load("g", "".join(f"{v} {v + 1}\n{v} {v + 2}\n" for v in range(vertices)))
    refusal = client.refusal("census", graph="g", size=5)
    assert refusal.kind == "out_of_memory" and refusal.data["needed"] > refusal.data["available"]


def test_it_waits_for_the_memory_that_other_jobs_hold(start_daemon: Start) -> None:
    client = start_daemon("cpu", "--memory", "16M", ranks=0).connect()
    client.call("graph.load", graph="dense", edges=clique(60))
    client.load("g", "".join(f"{v} {v + 1}\n{v} {v + 2}\n" for v in range(8000)))
    alone = client.call("census", graph="g", size=5)["rows"]
    jobs = []
    while stat(client, "memory", "used") < 9_000_000:
        jobs.append(send_async(client, "match", graph="dense", pattern="cycle13", per="vertex"))
        wait_until(lambda: client.call("job.status", job=jobs[-1])["progress"]["done"])
    census = send_async(client, "census", graph="g", size=5)
    assert client.refusal("job.wait", job=census, timeout_ms=200).kind == "timeout"
    for job in jobs:
        client.call("job.cancel", job=job)
    assert client.call("job.wait", job=census)["result"]["rows"] == alone


def test_it_shows_progress_and_can_be_stopped(client: Client, engine: str) -> None:
    vertices = {"cpu": 300, "simt": 100, "gpu": 1500}[engine]
    edges = Random(1).sample(clique(vertices), vertices**2 // 3)
    client.load("g", "".join(f"{u} {v}\n" for u, v in edges))
    ask = {"graph": "g", "size": 5, "per": "vertex"}
    job = send_async(client, "census", **ask, timeout_ms=60_000)
    wait_until(lambda: client.call("job.status", job=job)["progress"]["done"])
    assert client.call("job.cancel", job=job)["state"] == "cancelled"
    assert client.refusal("census", **ask, timeout_ms=50).kind == "timeout"
