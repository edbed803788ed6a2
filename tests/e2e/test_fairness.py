"""Whatever Alice does, Bob's small jobs are answered while she is still at it. How soon is
measured by `make bench`."""

import bisect
import contextlib
import itertools
import os
import resource
import signal

import pytest
from harness import Refusal, wait_until
from users import ALICE, BOB, CAROL, connect_as, needs_root, open_to_users, usage
from wire import ASYNC, TRIANGLE, TRIANGLE_TEXT, clique, lines, request, send_async, stat

pytestmark = needs_root

ENDLESS = {"graph": "dense", "pattern": "cycle12", "strategy": "search"}
SLOW_BUILD = {"kind": "kron", "scale": 21}  # Tens of seconds on one thread, and always cancelled.
ONE_THREAD = {"OMP_NUM_THREADS": "1"}


@pytest.fixture(autouse=True)
def many_descriptors():
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


def check_served(client, name="small"):
    assert client.load(name, TRIANGLE_TEXT, replace=True)["edges"] == 3
    assert client.call("triangles", graph=name)["triangles"] == 1
    assert len(client.call("match", graph=name, pattern="edge", limit=5)["rows"]) == 3


def phases(client):
    return [job["progress"]["phase"] for job in client.call("job.list")["jobs"]]


def with_dense_graph(daemon, user=ALICE):
    client = connect_as(daemon, user)
    client.call("graph.load", graph="dense", edges=clique(60), shared=True)
    return client


def test_priority_orders_only_one_users_jobs(start_daemon):
    daemon = open_to_users(start_daemon, "--workers", "1")
    alice = with_dense_graph(daemon)
    for _ in range(4):
        alice.send("match", **ENDLESS, priority=1)
    wait_until(lambda: phases(alice) == ["searching"] * 4)
    check_served(connect_as(daemon, BOB))
    assert alice.refusal("triangles", graph="dense", timeout_ms=100).kind == "timeout"


@pytest.mark.parametrize("asker", [ALICE, BOB], ids=["same user", "another user"])
def test_short_jobs_pass_builds_that_hold_every_worker(start_daemon, asker):
    daemon = open_to_users(start_daemon, "--workers", "2", env=ONE_THREAD)
    alice = connect_as(daemon, ALICE)
    for number in range(3):
        alice.send("graph.generate", graph=f"big{number}", **SLOW_BUILD)
    wait_until(lambda: stat(alice, "queues", "computing") == 2)
    check_served(connect_as(daemon, asker))
    assert usage(alice, "jobs") == 3


def test_each_user_gets_a_worker_for_a_long_job_and_one_stays_free(start_daemon):
    daemon = open_to_users(start_daemon, "--workers", "1", env=ONE_THREAD)
    alice, bob = connect_as(daemon, ALICE), connect_as(daemon, BOB)
    for number, client in enumerate([alice, alice, bob, bob]):
        send_async(client, "graph.generate", graph=f"big{number}", **SLOW_BUILD)

    def states(client):
        return [job["state"] for job in client.call("job.list")["jobs"]]

    wait_until(lambda: states(alice) == states(bob) == ["running", "queued"])
    check_served(connect_as(daemon, CAROL))
    assert states(alice) == states(bob) == ["running", "queued"]


def test_idle_pipes_leave_threads_for_others(start_daemon):
    daemon = open_to_users(start_daemon, engine="plain-cpu")
    alice = connect_as(daemon, ALICE)
    silent, held_open = os.pipe()
    with contextlib.ExitStack() as stack:
        for end in silent, held_open:
            stack.callback(os.close, end)
        for first in range(0, 512, 8):
            reader = connect_as(daemon, ALICE)
            for number in range(first, first + 8):
                reader.send("graph.load", [silent], graph=f"g{number}", edges={"fd": 0})
        wait_until(lambda: stat(alice, "queues", "reading_or_writing") == 512)
        assert alice.refusal("graph.load", [silent], graph="g", edges={"fd": 0}).kind == "busy"
        assert alice.call("graph.load", graph="inline", edges=TRIANGLE)["edges"] == 3
        check_served(connect_as(daemon, BOB))


def test_one_user_cannot_take_every_name(start_daemon):
    daemon = open_to_users(start_daemon, engine="plain-cpu")
    alice = connect_as(daemon, ALICE)
    tiny = {"kind": "kron", "scale": 2, "density": 1}
    for first in range(0, alice.call("server.info")["limits"]["graphs"], 512):
        names = range(first, first + 512)
        alice.send_bytes(lines([request(i, "graph.generate", graph=str(i), **tiny) for i in names]))
        assert all("result" in reply for reply in alice.receive())
    assert alice.refusal("graph.generate", graph="more", **tiny).kind == "too_large"
    check_served(connect_as(daemon, BOB))


def test_one_user_cannot_take_every_connection(start_daemon):
    daemon = open_to_users(start_daemon, "--max-connections", "32")
    greetings = []
    for _ in range(32):
        alice = connect_as(daemon, ALICE)
        with contextlib.suppress(BrokenPipeError):
            alice.send("graph.list")
        greetings.append(alice.receive())
    assert ["result" in greeting for greeting in greetings] == [True] * 30 + [False] * 2
    check_served(connect_as(daemon, BOB))


def test_half_sent_lines_leave_host_memory_for_others(start_daemon):
    daemon = open_to_users(start_daemon, "--host-memory", "64M")
    for size in [8 << 20] * 8 + [1 << 20] * 8 + [128 << 10] * 16 + [24 << 10] * 16:
        connect_as(daemon, ALICE).send_bytes(b" " * size)
    alice = connect_as(daemon, ALICE)
    wait_until(lambda: usage(alice, "host_bytes") > 59 << 20)
    bob = connect_as(daemon, BOB)
    check_served(bob)
    assert bob.call("sort", keys=[1] * 5000)["count"] == 5000


def start_waiting_build(client):
    """The largest that can ever fit, which therefore waits for the searches."""
    size = {"graph": "big", "kind": "kron", "scale": 9}

    def is_too_large(density):
        return not client.call("graph.generate", **size, density=density, estimate=True)["fits"]

    density = bisect.bisect(range(1, 4097), False, key=is_too_large)
    job = send_async(client, "graph.generate", **size, density=density, priority=1)
    assert client.call("job.status", job=job)["progress"]["phase"] == "waiting for memory"
    return job


def test_a_job_that_waits_for_memory_holds_up_no_other_user(start_daemon):
    daemon = open_to_users(start_daemon, "--memory", "4M")
    alice, bob = with_dense_graph(daemon), connect_as(daemon, BOB)
    searches = [send_async(alice, "match", **ENDLESS) for _ in range(4)]
    wait_until(lambda: phases(alice) == ["searching"] * 4)
    waiting = start_waiting_build(alice)
    check_served(bob)
    assert bob.call("graph.generate", graph="middling", kind="kron", scale=9)["vertices"] == 512
    assert alice.call("job.status", job=waiting)["state"] == "queued"
    for job in searches:
        alice.call("job.cancel", job=job)
    assert alice.call("job.wait", job=waiting)["state"] == "done"


def test_a_graph_comes_back_from_the_disk_past_a_waiting_job(start_daemon, tmp_path):
    flags = ["--memory", "4M", "--state-dir", str(tmp_path / "state")]
    earlier = open_to_users(start_daemon, *flags)
    connect_as(earlier, BOB).call("graph.load", graph="stored", edges=TRIANGLE)
    earlier.kill()
    daemon = open_to_users(start_daemon, *flags)
    alice = with_dense_graph(daemon)
    for _ in range(4):
        alice.send("match", **ENDLESS)
    wait_until(lambda: phases(alice) == ["searching"] * 4)
    start_waiting_build(alice)
    assert connect_as(daemon, BOB).call("triangles", graph="stored")["triangles"] == 1


def test_one_users_jobs_leave_engine_memory_for_another(start_daemon):
    daemon = open_to_users(start_daemon, "--memory", "4M")
    alice = with_dense_graph(daemon)
    alice.send_bytes(lines([request(i, "match", **ENDLESS, **ASYNC) for i in range(1000)]))
    assert all("result" in reply for reply in alice.receive())
    wait_until(lambda: not {"queued", "planning"} & set(phases(alice)))
    assert "waiting for memory" in phases(alice)
    check_served(connect_as(daemon, BOB))


def test_users_take_turns_at_the_state_directory(start_daemon, tmp_path):
    # On a cluster an update waits for the other ranks, and all the drops could pass it.
    daemon = open_to_users(start_daemon, "--state-dir", str(tmp_path / "state"), ranks=0)
    alice, bob = connect_as(daemon, ALICE), connect_as(daemon, BOB)
    names = [f"g{number}" for number in range(80)]
    for name in names:
        alice.call("graph.load", graph=name, edges=TRIANGLE, shared=True)
    bob.call("graph.load", graph="a", edges=TRIANGLE)
    daemon.suspend()
    alice.send_bytes(lines([request(0, "graph.drop", graph=name) for name in names]))
    for _ in range(3):
        bob.send("graph.update", graph="a")
    # It begins after Bob's updates, and finds its pattern only if Alice's last drop has not come.
    asked = bob.send("match", graph="a", pattern_graph=names[-1])
    daemon.process.send_signal(signal.SIGCONT)
    assert bob.result(asked)["subgraphs"] == 1


def test_one_users_graphs_leave_engine_memory_for_another(start_daemon):
    daemon = open_to_users(
        start_daemon, "--memory", "4M", "--host-memory", "4M", engine="plain-cpu"
    )
    alice, names = connect_as(daemon, ALICE), map(str, itertools.count())
    for scale in range(11, 1, -1):
        with pytest.raises(Refusal, match="needs"):
            while True:
                alice.call("graph.generate", graph=next(names), kind="kron", scale=scale)
    bob = connect_as(daemon, BOB)
    bob.call("graph.load", graph="small", edges=clique(20))
    assert bob.call("triangles", graph="small")["triangles"] == 1140


def test_a_list_takes_memory_only_for_what_it_shows(start_daemon):
    daemon = open_to_users(start_daemon, "--host-memory", "1M", engine="plain-cpu")
    alice, bob = connect_as(daemon, ALICE), connect_as(daemon, BOB)
    for number in range(1500):
        job = send_async(alice, "graph.generate", graph=str(number), kind="kron", scale=2)
        alice.call("job.wait", job=job)
    assert bob.call("job.list")["jobs"] == bob.call("graph.list")["graphs"] == []
