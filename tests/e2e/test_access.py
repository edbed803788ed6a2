"""Graphs and jobs belong to their users, who are real ones here."""

import os
import signal

import pytest
from harness import wait_until
from users import (
    ADMINS,
    ALICE,
    BOB,
    CAROL,
    CLIENTS,
    connect_as,
    job_numbers,
    needs_root,
    open_to_users,
)
from wire import TRIANGLE, clique, send_async

pytestmark = needs_root

CHAIN = {"edges": [[1, 2], [2, 3]], "directed": True}
READS = [
    ("graph.info", {}),
    ("triangles", {}),
    ("triangles", {"estimate": True}),
    ("match", {"pattern": "a-b"}),
    ("match", {"pattern": "a-b", "explain": True}),
    ("rank.pagerank", {}),
    ("rank.list", {}),
    ("rank.tree", {}),
    ("census", {}),
    ("cliques", {}),
]
CHANGES = [
    ("graph.drop", {}),
    ("graph.update", {"insert": [[3, 4]]}),
    ("graph.update", {"insert": [[3, 4]], "if_version": 99}),
    ("graph.load", {"edges": TRIANGLE, "replace": True}),
    ("graph.generate", {"kind": "kron", "scale": 2, "replace": True}),
]


@pytest.fixture
def daemon(start_daemon):
    return open_to_users(start_daemon, "--admin-group", str(ADMINS))


@pytest.fixture
def alice(daemon):
    return connect_as(daemon, ALICE)


@pytest.fixture
def bob(daemon):
    return connect_as(daemon, BOB)


@pytest.fixture(params=["root", "primary group", "supplementary group"])
def administrator(request, daemon):
    if request.param == "root":
        return daemon.connect()
    if request.param == "primary group":
        return connect_as(daemon, CAROL, gid=ADMINS)
    return connect_as(daemon, CAROL, groups=[CLIENTS, *range(60000, 60300), ADMINS])


def names(client):
    return [graph["graph"] for graph in client.call("graph.list")["graphs"]]


def test_the_socket_is_private_to_its_user_or_group(daemon, start_daemon):
    private = start_daemon("cpu")
    os.chmod(private.directory.name, 0o755)
    with pytest.raises(PermissionError):
        connect_as(private, ALICE)
    with pytest.raises(PermissionError):
        connect_as(daemon, ALICE, groups=[])
    user = connect_as(daemon, ALICE).call("server.stats")["user"]
    assert (user["uid"], user["administrator"]) == (ALICE, False)


@pytest.mark.parametrize("shared", [False, True])
def test_others_read_a_graph_only_if_it_is_shared(alice, bob, shared):
    info = alice.call("graph.load", graph="g", shared=shared, **CHAIN)
    assert (info["owner"], info["shared"]) == (ALICE, shared)
    bob.call("graph.load", graph="own", **CHAIN)
    as_pattern = ("match", {"graph": "own", "pattern_graph": "g"})
    for method, params in [*READS, as_pattern]:
        params = {"graph": "g"} | params
        if shared:
            assert bob.call(method, **params)["version"] == 1
        else:
            refusal = bob.refusal(method, **params)
            assert refusal.kind == "denied" and "shared" in refusal.message, method
    visible = ["g", "own"] if shared else ["own"]
    stats = bob.call("server.stats")
    assert names(bob) == list(stats["locations"]) == visible and stats["graphs"] == len(visible)


@pytest.mark.parametrize("shared", [False, True])
def test_others_never_change_a_graph(alice, bob, shared):
    alice.call("graph.generate", graph="g", kind="kron", scale=3, shared=shared)
    before = alice.call("graph.info", graph="g")
    for method, params in CHANGES:
        assert bob.refusal(method, graph="g", **params).kind == "denied", method
    assert bob.refusal("graph.load", graph="g", edges=TRIANGLE).kind == "exists"
    assert alice.call("graph.info", graph="g") == before and before["shared"] == shared


def test_an_administrator_reads_and_changes_any_graph(alice, administrator):
    alice.call("graph.load", graph="g", **CHAIN)
    assert names(administrator) == ["g"]
    for method, params in READS:
        assert administrator.call(method, graph="g", **params)["version"] == 1
    administrator.call("graph.update", graph="g", insert=[[3, 1]])
    assert alice.call("triangles", graph="g")["triangles"] == 1
    replaced = administrator.call("graph.load", graph="g", edges=TRIANGLE, replace=True)
    assert replaced["owner"] == administrator.call("server.stats")["user"]["uid"]
    alice.call("graph.load", graph="h", **CHAIN)
    assert administrator.call("graph.drop", graph="h")["dropped"] and names(alice) == []


def test_an_update_keeps_the_sharing_and_a_replacement_does_not(alice, bob):
    alice.call("graph.load", graph="g", edges=TRIANGLE, shared=True)
    alice.call("graph.update", graph="g", insert=[[3, 4]])
    info = bob.call("graph.info", graph="g")
    assert (info["owner"], info["shared"], info["edges"]) == (ALICE, True, 4)
    alice.call("graph.load", graph="g", edges=TRIANGLE, replace=True)
    assert bob.refusal("graph.info", graph="g").kind == "denied"


def test_a_load_cannot_replace_a_name_that_changed_hands_meanwhile(alice, bob, pipe):
    load = pipe.load(bob, "g", replace=True)
    assert len(job_numbers(bob)) == 1
    alice.call("graph.load", graph="g", edges=clique(4))
    pipe.finish()
    assert bob.refusal_of(load).kind == "denied"
    assert alice.call("triangles", graph="g")["triangles"] == 4


def test_an_update_cannot_reach_a_name_that_changed_hands_meanwhile(daemon, alice, bob, pipe):
    bob.call("graph.load", graph="g", edges=TRIANGLE)
    update = bob.send("graph.update", [pipe.reader.fileno()], graph="g", insert={"fd": 0})
    assert len(job_numbers(bob)) == 1
    connect_as(daemon, BOB).call("graph.drop", graph="g")
    alice.call("graph.load", graph="g", edges=TRIANGLE, shared=True)
    pipe.finish("3 4\n")
    assert bob.refusal_of(update).kind == "denied"
    assert alice.call("graph.info", graph="g")["edges"] == 3


def test_a_job_and_its_result_are_its_owners(daemon, alice, bob, pipe):
    job = send_async(
        alice, "graph.load", [pipe.reader.fileno()], graph="g", edges={"fd": 0}, shared=True
    )

    def check_bob_is_kept_out():
        for method in ["job.status", "job.wait", "job.cancel"]:
            assert bob.refusal(method, job=job).kind == "denied"
        assert job_numbers(bob) == [] and job_numbers(alice) == [job]

    check_bob_is_kept_out()
    pipe.finish()
    alice.call("job.wait", job=job)
    check_bob_is_kept_out()
    status = connect_as(daemon, ALICE).call("job.status", job=job)
    assert (status["owner"], status["state"], status["result"]["edges"]) == (ALICE, "done", 3)


def test_an_administrator_sees_and_cancels_any_job(alice, administrator, pipe):
    load = pipe.load(alice, "g")
    [job] = job_numbers(alice)
    assert job_numbers(administrator) == [job]
    assert administrator.call("job.cancel", job=job)["state"] == "cancelled"
    assert alice.refusal_of(load).kind == "cancelled"


def test_a_reload_takes_an_administrators_rights_even_during_a_job(start_daemon, tmp_path, pipe):
    config = tmp_path / "gqd.conf"
    config.write_text(f"admin-group = {ADMINS}\n")
    daemon = open_to_users(start_daemon, "--config", str(config))
    alice, carol = connect_as(daemon, ALICE), connect_as(daemon, CAROL, gid=ADMINS)
    alice.call("graph.load", graph="g", edges=clique(4))
    load = pipe.load(carol, "g", replace=True)
    assert len(job_numbers(carol)) == 1
    config.write_text("")
    daemon.process.send_signal(signal.SIGHUP)
    wait_until(lambda: names(carol) == [])
    pipe.finish()
    assert carol.refusal_of(load).kind == "denied"
    assert alice.call("triangles", graph="g")["triangles"] == 4
