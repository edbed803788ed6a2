"""A search that would outlast its user: every 8-cycle of a clique of 200."""

import itertools

import pytest
from harness import Refusal, wait_until
from wire import TRIANGLE, clique, send_async, stat, unfinished_jobs

HOPELESS = {"graph": "dense", "pattern": "cycle8", "strategy": "search"}


@pytest.fixture(scope="module")
def observer(shared_daemon):
    client = shared_daemon.connect()
    client.call("graph.load", graph="dense", edges=clique(200))
    client.call("graph.load", graph="small", edges=TRIANGLE)
    for graph in "dense", "small":  # Builds the derived forms.
        client.call("match", graph=graph, pattern="triangle", limit=1)
    return client


@pytest.fixture
def asker(shared_daemon, observer):
    """Afterwards it hangs up, and its jobs must stop and give all their memory back."""
    used = stat(observer, "memory", "used")
    client = shared_daemon.connect()
    yield client
    client.close()
    wait_until(lambda: unfinished_jobs(observer) == 0)
    assert stat(observer, "memory", "used") == used
    assert (
        observer.call("match", graph="small", pattern="triangle", strategy="search")["subgraphs"]
        == 1
    )


def test_a_limit_stops_it(asker):
    result = asker.call("match", **HOPELESS, limit=5)
    assert [len(set(row.values())) for row in result["rows"]] == [8] * 5 and not result["complete"]


def test_its_progress_moves_until_its_client_hangs_up(asker):
    asker.send("match", **HOPELESS, progress=True)
    seen = []
    while len(set(seen)) < 3:
        progress = asker.receive()["params"]
        seen += [progress["fraction"]] if progress["phase"] == "searching" else []
    assert seen == sorted(seen) and 0 < seen[-1] < 1


def test_it_obeys_cancel(asker, observer):
    job = send_async(asker, "match", **HOPELESS)
    wait_until(lambda: observer.call("job.status", job=job)["progress"]["done"])
    assert observer.call("job.cancel", job=job)["state"] == "cancelled"


@pytest.mark.parametrize("listing", [{}, {"output": "/dev/null"}])
def test_it_obeys_a_timeout(asker, observer, listing):
    request_id = asker.send("match", **HOPELESS, **listing, timeout_ms=300)
    assert observer.call("server.info")["healthy"]
    with pytest.raises(Refusal, match="timeout_ms"):
        asker.result(request_id)


def test_small_jobs_run_beside_more_searches_than_workers_or_shares_of_memory(start_daemon, engine):
    daemon = start_daemon(engine, "--workers", "2", "--memory", "64M" if engine == "gpu" else "4M")
    asker, other = daemon.connect(), daemon.connect()
    asker.call("graph.load", graph="dense", edges=list(itertools.product(range(42), range(42, 84))))
    other.call("graph.load", graph="small", edges=TRIANGLE)
    # It gets the memory for a decomposition, but has far too many terms for one.
    biclique = ", ".join(map("-".join, itertools.product("abcdef", "uvwxyz")))
    endless = {"graph": "dense", "pattern": biclique, "induced": True}
    asker.call("match", **endless, limit=1)
    for _ in range(9):
        asker.send("match", **endless)
    wait_until(
        lambda: [job["progress"]["phase"] for job in other.call("job.list")["jobs"]]
        == ["searching"] * 9
    )
    assert other.call("triangles", graph="small")["triangles"] == 1
    assert len(other.call("match", graph="small", pattern="edge", limit=5)["rows"]) == 3
    assert unfinished_jobs(other) == 9
