"""On one connection, requests that name a graph act in order, and all others go ahead."""

import pytest
from harness import Refusal
from wire import ASYNC, TRIANGLE, clique, kind_of, lines, request


@pytest.mark.parametrize("batched", [False, True])
def test_each_request_sees_the_changes_before_it_and_none_after(connection, pipe, batched):
    pipe.load(connection, "g")
    requests = [
        request("first", "triangles", graph="g", per="vertex"),
        request("replace", "graph.load", graph="g", edges=clique(4), replace=True),
        request("second", "triangles", graph="g"),
        request("drop", "graph.drop", graph="g"),
        request("gone", "graph.info", graph="g"),
        request("again", "graph.load", graph="g", edges=clique(5)),
        request("third", "triangles", graph="g"),
    ]
    connection.send_bytes(lines(requests) if batched else lines(*requests))
    assert connection.call("graph.list") == {"graphs": []}
    pipe.finish()
    assert connection.receive()["result"]["edges"] == 3
    replies = connection.receive() if batched else [connection.receive() for _ in requests]
    by_id = {reply["id"]: reply for reply in replies}
    counts = [by_id[name]["result"] for name in ("first", "second", "third")]
    assert [(count["triangles"], count["version"]) for count in counts] == [(1, 1), (4, 2), (10, 3)]
    assert kind_of(by_id["gone"]) == "not_found"


def test_other_names_and_other_connections_do_not_wait(daemon, connection, pipe):
    connection.call("graph.load", graph="g", edges=clique(4))
    pipe.load(connection, "g", replace=True)
    waiting = connection.send("triangles", graph="g")
    connection.call("graph.load", graph="h", edges=TRIANGLE)
    assert connection.call("triangles", graph="h")["triangles"] == 1
    assert daemon.connect().call("triangles", graph="g")["triangles"] == 4
    pipe.finish()
    assert connection.result(waiting)["triangles"] == 1


def test_an_async_change_keeps_its_place(connection, pipe):
    connection.result(pipe.load(connection, "g", **ASYNC))
    info = connection.send("graph.info", graph="g")
    connection.call("server.stats")
    pipe.finish()
    assert connection.result(info)["edges"] == 3


def test_a_request_that_times_out_in_line_leaves_the_line_intact(connection, pipe):
    pipe.load(connection, "g")
    impatient = connection.send("graph.load", graph="g", edges=[], replace=True, timeout_ms=1)
    last = connection.send("triangles", graph="g")
    with pytest.raises(Refusal, match="timeout_ms"):
        connection.result(impatient)
    pipe.finish()
    assert connection.result(last)["triangles"] == 1


def test_a_failed_change_lets_the_line_go_on(connection, pipe):
    connection.call("graph.load", graph="g", edges=clique(4))
    pipe.load(connection, "g", replace=True)
    infos = [connection.send("graph.info", graph="g") for _ in range(1000)]
    pipe.finish("1 2\n3\n")
    assert {connection.result(info)["edges"] for info in infos} == {6}


@pytest.mark.parametrize("slow", ["g", "p"])
def test_a_match_keeps_its_place_under_both_its_names(connection, pipe, slow):
    quick = "p" if slow == "g" else "g"
    connection.call("graph.load", graph=quick, edges=TRIANGLE)
    pipe.load(connection, slow)
    match = connection.send("match", graph="g", pattern_graph="p")
    assert connection.call("triangles", graph=quick)["triangles"] == 1  # It changes nothing.
    drops = [connection.send("graph.drop", graph=name) for name in (quick, slow)]
    assert len(connection.call("graph.list")["graphs"]) == 1
    pipe.finish()
    assert connection.result(match)["embeddings"] == 6
    assert all(connection.result(drop)["dropped"] for drop in drops)


def test_a_match_that_times_out_in_line_leaves_both_lines(connection, pipe):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    pipe.load(connection, "p")
    match = connection.send("match", graph="g", pattern_graph="p", timeout_ms=50)
    info = connection.send("graph.info", graph="p")
    assert connection.call("graph.drop", graph="g")["dropped"]
    with pytest.raises(Refusal, match="timeout_ms"):
        connection.result(match)
    pipe.finish()
    assert connection.result(info)["edges"] == 3


def test_a_list_shows_the_moment_that_it_was_asked_for(connection):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    connection.send_bytes(
        lines(
            [
                request(1, "graph.list"),
                request(2, "graph.drop", graph="g"),
                request(3, "graph.list"),
            ]
        )
    )
    before, dropped, after = (reply["result"] for reply in connection.receive())
    assert dropped.pop("dropped") and (before["graphs"], after["graphs"]) == ([dropped], [])
