"""Idle graphs move to host memory under pressure, and come back when they are asked for."""

from math import comb

import pytest
from harness import Daemon, Refusal, wait_until
from squeeze import squeeze_for
from wire import ASYNC, TRIANGLE, clique, lines, request, send_async, stat, unfinished_jobs


@pytest.fixture
def squeeze(engine):
    return squeeze_for(engine)


@pytest.fixture
def tight_daemon(start_daemon, engine, squeeze):
    return start_daemon(engine, *squeeze.flags())


@pytest.fixture
def tight(tight_daemon):
    return tight_daemon.connect()


def locations(client):
    listed = {graph["graph"]: graph["location"] for graph in client.call("graph.list")["graphs"]}
    assert client.call("server.stats")["locations"] == listed
    return listed


def test_a_graph_goes_and_comes_back_whole(tight, squeeze):
    idle = tight.call("server.stats")["memory"]
    edges = [["a", "b", 2], ["b", "c", 1], ["c", "a", 5], ["a", 7, 1]]
    tight.call("graph.load", graph="g", edges=edges, weighted=True, labels=[["a", "A"]])
    tight.call("graph.update", graph="g", insert=[[7, "b", 3], [1, 7, 1]])
    info, scores = tight.call("graph.info", graph="g"), tight.call("rank.pagerank", graph="g")
    assert info["location"] == "engine"

    assert squeeze.run(tight)["timing"]["transfer_ms"] > 0
    moved = tight.call("graph.info", graph="g")
    assert moved == info | {"location": "host", "bytes": moved["bytes"]}
    assert stat(tight, "memory", "used") == idle["used"]

    again = tight.call("rank.pagerank", graph="g")
    assert (again["rows"], again["version"]) == (scores["rows"], scores["version"])
    assert again["timing"]["transfer_ms"] > 0 and locations(tight) == {"g": "engine"}
    assert tight.call("match", graph="g", pattern="x:A-y, y-z, z-x")["subgraphs"] == 2
    assert tight.call("server.stats")["moves"] == {"to_host": 1, "to_engine": 1}

    squeeze.run(tight)
    assert tight.call("graph.drop", graph="g")["location"] == "host"
    wait_until(lambda: stat(tight, "memory", "host_used") == idle["host_used"])


def test_forms_go_first_and_then_the_least_recently_used_graph(
    start_daemon, engine, squeeze, tight
):
    size = tight.call("graph.load", graph="g", edges=clique(12))["bytes"]
    client = start_daemon(engine, *squeeze.flags(spare=2 * size)).connect()
    for name in "ab":
        client.call("graph.load", graph=name, edges=clique(12))
        client.call("triangles", graph=name)
    squeeze.run(client)
    graphs = client.call("graph.list")["graphs"]
    assert [(graph["location"], graph["derived_bytes"]) for graph in graphs] == [("engine", 0)] * 2
    client.call("graph.load", graph="c", edges=clique(12))
    client.call("triangles", graph="a")
    squeeze.run(client)
    assert locations(client) == {"a": "engine", "b": "host", "c": "engine"}


def test_a_job_that_can_never_fit_moves_nothing(tight):
    tight.call("graph.load", graph="g", edges=TRIANGLE)
    assert tight.refusal("graph.generate", graph="h", kind="kron", scale=30).kind == "out_of_memory"
    assert locations(tight) == {"g": "engine"}


def test_an_estimate_counts_on_moves_and_is_the_same_for_a_moved_graph(tight, squeeze):
    tight.call("graph.load", graph="g", edges=clique(9))
    before = tight.call("triangles", graph="g", per="edge", estimate=True)
    assert squeeze.run(tight, estimate=True)["fits"] and locations(tight) == {"g": "engine"}
    squeeze.run(tight)
    after = tight.call("triangles", graph="g", per="edge", estimate=True)
    assert (after["bytes"], after["fits"]) == (before["bytes"], True)


def test_a_pattern_and_a_plan_leave_their_graphs_on_the_host(tight, squeeze):
    tight.call("graph.load", graph="g", edges=clique(6), directed=True)
    tight.call("graph.load", graph="p", edges=[["b", "a"], ["b", "c"]], directed=True)
    squeeze.run(tight)
    assert "plan" in tight.call(
        "match", graph="g", pattern_graph="p", strategy="search", explain=True
    )
    assert locations(tight) == {"g": "host", "p": "host"}
    assert tight.call("match", graph="g", pattern_graph="p")["subgraphs"] == comb(6, 3)
    assert locations(tight) == {"g": "engine", "p": "host"}


def test_a_moved_graph_is_updated_and_replaced(tight, squeeze):
    tight.call("graph.load", graph="g", edges=clique(4))
    tight.call("triangles", graph="g")
    squeeze.run(tight)
    result = tight.call("graph.update", graph="g", insert=clique(5), triangles=True)
    assert (result["inserted"], result["triangles"], result["recounted"]) == (4, 10, False)
    squeeze.run(tight)
    tight.call("graph.load", graph="g", edges=TRIANGLE, replace=True)
    assert tight.call("triangles", graph="g")["triangles"] == 1


def test_a_version_that_only_a_waiting_job_holds_is_moved_too(tight_daemon, tight, squeeze, pipe):
    tight.call("graph.load", graph="g", edges=TRIANGLE)
    with pipe.reader:
        waiting = tight.send("rank.pagerank", [pipe.reader.fileno()], graph="g", start={"fd": 0})
    tight.call("graph.drop", graph="g")
    squeeze.run(tight_daemon.connect())
    pipe.finish("1 1\n")
    assert tight.result(waiting)["total_rows"] == 3
    assert tight.call("server.stats")["moves"] == {"to_host": 1, "to_engine": 1}


def declared_vertices(count):
    """A graph whose lists are large beside the text that it is read from."""
    return f"%%MatrixMarket matrix coordinate pattern symmetric\n{count} {count} 3\n2 1\n3 2\n3 1\n"


def test_a_graph_that_the_host_cannot_take_stays(start_daemon):
    graph, larger = declared_vertices(4_000_000), declared_vertices(4_500_000)
    sizer = start_daemon("cpu").connect()
    needed = sizer.load("g", larger, estimate=True)["bytes"]
    client = start_daemon("cpu", "--memory", str(needed), "--host-memory", "32M").connect()
    client.load("g", graph)
    client.call("graph.load", graph="small", edges=TRIANGLE)
    assert not client.load("h", larger, estimate=True)["fits"]
    with pytest.raises(Refusal, match="host memory has no room for the idle graphs"):
        client.load("h", larger)
    assert locations(client) == {"g": "engine", "small": "engine"}


def test_a_job_that_waits_for_an_unmovable_dropped_graph_lets_others_by(start_daemon, pipe):
    graph = declared_vertices(4_000_000)
    needed = start_daemon("cpu").connect().load("g", graph, estimate=True)["bytes"]
    client = start_daemon("cpu", "--memory", str(needed), "--host-memory", "32M").connect()
    client.load("g", graph)
    with pipe.reader:
        start = {"start": {"fd": 0}, "top": 0}
        holder = send_async(client, "rank.pagerank", [pipe.reader.fileno()], graph="g", **start)
    client.call("graph.drop", graph="g")
    load = client.load("h", graph, **ASYNC)["job"]
    wait_until(lambda: stat(client, "queues", "awaiting_memory") == 1)
    assert client.call("sort", keys=[2, 1])["keys"] == [1, 2]
    client.call("job.cancel", job=holder)
    assert client.call("job.wait", job=load)["state"] == "done"


def budget_for_one_of(engine, edges):
    """(flags, graphs): any one of so many such graphs can be counted, but not beside the rest."""
    daemon = Daemon(engine)
    try:
        client = daemon.connect()
        idle = stat(client, "memory", "used")
        loading = client.call("graph.load", graph="g", edges=edges, estimate=True)["bytes"]
        size = client.call("graph.load", graph="g", edges=edges)["bytes"]
        counting = client.call("triangles", graph="g", estimate=True)["bytes"]
        room = max(loading, size + counting) + size // 2
        return ["--memory", str(idle + room)], min(room // size + 1, 6)
    finally:
        daemon.stop()


def test_graphs_that_do_not_fit_together_are_asked_for_in_turn(start_daemon, engine):
    flags, graphs = budget_for_one_of(engine, clique(40))
    daemon = start_daemon(engine, *flags)
    observer = daemon.connect()
    for graph in range(graphs):
        observer.call("graph.load", graph=str(graph), edges=clique(40)[graph:])
    expected = [observer.call("triangles", graph=str(g))["triangles"] for g in range(graphs)]
    sent = [
        (client, client.send("triangles", graph=str(i % graphs), priority=i % 3), i % graphs)
        for first, client in enumerate([daemon.connect() for _ in range(6)])
        for i in range(first, first + 4)
    ]
    for client, request_id, graph in sent:
        assert client.result(request_id)["triangles"] == expected[graph]
    assert stat(observer, "moves", "to_engine") > 0


def test_nothing_is_lost_when_jobs_leave_during_their_moves(tight_daemon, tight, squeeze):
    idle = stat(tight, "memory", "used")
    tight.call("graph.load", graph="kept", edges=clique(9))
    for _ in range(5):
        tight.call("graph.load", graph="doomed", edges=clique(8))
        squeeze.run(tight)
        leaver = tight_daemon.connect()
        counts = [request(name, "triangles", graph=name) for name in ["doomed", "kept"]]
        leaver.send_bytes(lines(*counts, request(0, "graph.drop", graph="doomed")))
        leaver.close()
        wait_until(lambda: len(tight.call("graph.list")["graphs"]) == 1)
        assert tight.call("triangles", graph="kept")["triangles"] == comb(9, 3)
    tight.call("graph.drop", graph="kept")
    wait_until(lambda: unfinished_jobs(tight) == 0 and stat(tight, "memory", "used") == idle)


def test_stats_show_use_and_fragmentation(client):
    client.call("graph.generate", graph="g", kind="kron", scale=9)
    client.call("graph.update", graph="g", insert=[[500, 501]])
    memory = client.call("server.stats")["memory"]
    pool, heap = memory["pool"], memory["heap"]
    assert (pool["used"], pool["reserved"]) == (memory["used"], memory["reserved"])
    assert 0 < heap["reserved"] <= pool["used"]
    for allocator in [pool, heap]:
        assert 0 < allocator["used"] <= allocator["reserved"] - allocator["stranded"]
        share = allocator["stranded"] / allocator["reserved"]
        assert allocator["fragmentation"] == pytest.approx(share)


def test_a_users_total_follows_their_graphs_wherever_they_go(
    start_daemon, engine, squeeze, tmp_path
):
    def check(client, *expected):
        graphs = client.call("graph.list")["graphs"]
        assert [graph["location"] for graph in graphs] == list(expected)
        assert stat(client, "user", "memory_bytes") == sum(graph["bytes"] for graph in graphs)

    flags = [*squeeze.flags(), "--state-dir", str(tmp_path / "state")]
    daemon = start_daemon(engine, *flags)
    client = daemon.connect()
    client.call("graph.load", graph="a", edges=clique(12))
    client.call("graph.load", graph="b", edges=clique(5))
    check(client, "engine", "engine")
    squeeze.run(client)
    check(client, "host", "host")
    client.call("graph.update", graph="a", insert=[[1, 99]])
    check(client, "engine", "host")
    client.call("graph.load", graph="b", edges=clique(7), replace=True)
    check(client, "engine", "engine")
    daemon.stop()

    client = start_daemon(engine, *flags).connect()
    check(client, "disk", "disk")
    client.call("triangles", graph="b")
    check(client, "disk", "engine")
    for name in "ab":
        client.call("graph.drop", graph=name)
    check(client)
