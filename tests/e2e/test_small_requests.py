"""Small jobs take short cuts between threads, and give the same answers."""

import concurrent.futures
import contextlib
from pathlib import Path

import pytest
from harness import wait_until

SPOKES = 600
STAR = [[0, spoke] for spoke in range(1, SPOKES + 1)]
AROUND_HUB = {"pattern": "a-b", "pin": {"a": 0}}


@pytest.fixture(params=["polling", "sleeping"])
def daemon(request, start_daemon):
    least = "1" if request.param == "polling" else "100000"
    return start_daemon("cpu", env={"GQD_LEAST_CORES_TO_SPIN": least})


def thread_states(daemon, name=None) -> dict[str, str]:
    states = {}
    for thread in Path(f"/proc/{daemon.process.pid}/task").iterdir():
        with contextlib.suppress(OSError):  # It may end meanwhile.
            if name in (None, (thread / "comm").read_text().strip()):
                states[thread.name] = (thread / "stat").read_text().rpartition(") ")[2][0]
    return states


def test_replies_on_both_sides_of_the_size_that_a_worker_formats(connection):
    connection.call("graph.load", graph="g", edges=STAR)
    for rows in 0, 1, 511, 512, 513, SPOKES:
        listed = connection.call("match", graph="g", **AROUND_HUB, limit=rows)
        assert len({row["b"] for row in listed["rows"]} - {0}) == len(listed["rows"]) == rows
        assert listed["complete"] == (rows == SPOKES)
        ordered = connection.call("sort", keys=list(range(SPOKES, 0, -1)), top=rows)
        assert ordered["keys"] == list(range(1, rows + 1))


def test_an_async_job_that_its_plan_ends_still_gives_its_number(connection):
    connection.call("graph.load", graph="g", edges=STAR)
    job = connection.call("match", graph="g", pattern="a:Nobody", **{"async": True})["job"]
    assert connection.call("job.wait", job=job)["result"]["subgraphs"] == 0


def test_jobs_one_after_another_read_on_the_same_thread(daemon, connection):
    connection.call("graph.load", graph="g", edges=STAR)
    first = thread_states(daemon, "gqd-stage")
    for spoke in range(1, 50):
        connection.call("graph.update", graph="g", insert=[[spoke, spoke + 1]])
    assert len(first) == 1 and len(thread_states(daemon, "gqd-stage")) == 1


def test_many_clients_get_their_own_answers_and_then_the_daemon_sleeps(daemon):
    def keep_busy(number: int) -> None:
        client, graph = daemon.connect(), f"g{number}"
        client.call("graph.load", graph=graph, edges=[[0, 1]])
        for spoke in range(2, 60):
            client.call("graph.update", graph=graph, insert=[[0, spoke]])
            rows = client.call("match", graph=graph, **AROUND_HUB, limit=100)["rows"]
            assert sorted(row["b"] for row in rows) == list(range(1, spoke + 1))

    with concurrent.futures.ThreadPoolExecutor(6) as threads:
        list(threads.map(keep_busy, range(6)))
    wait_until(lambda: "R" not in thread_states(daemon).values())
