"""Following a job: async, job.*, progress and timing."""

import socket

import pytest
from harness import Refusal, wait_until
from scheduling import LONG
from wire import ASYNC, TRIANGLE, send_async, stat


def test_a_result_names_its_engine_version_and_timing(shared_daemon, client):
    name = "cpu" if shared_daemon.engine == "cpu" else "gpu"
    loaded = client.call("graph.load", graph="g", edges=TRIANGLE)
    first, second = (client.call("triangles", graph="g") for _ in range(2))
    assert client.call("server.info")["engine"] == name
    for result in [loaded, first, second]:
        assert (result["engine"], result["version"]) == (name, loaded["version"])
        assert result["timing"].keys() >= {"queued_ms", "transfer_ms", "prepare_ms", "run_ms"}
    assert first["timing"]["prepare_ms"] > 0 and second["timing"]["prepare_ms"] == 0


def test_an_async_job_goes_from_queued_to_running_to_done(daemon, connection, pipe):
    load = connection.result(pipe.load(connection, "g", **ASYNC))["job"]
    count = send_async(connection, "triangles", graph="g", per="edge", top=1, priority=3)
    other = daemon.connect()
    wait_until(lambda: other.call("job.status", job=load)["state"] == "running")
    listed = [(job["job"], job["method"], job["state"]) for job in other.call("job.list")["jobs"]]
    assert listed == [(load, "graph.load", "running"), (count, "triangles", "queued")]

    pipe.finish()
    ended = other.call("job.wait", job=count)
    assert (ended["state"], ended["priority"], ended["progress"]["fraction"]) == ("done", 3, 1)
    assert ended["result"]["rows"] == [{"source": 1, "target": 2, "triangles": 1}]
    other.call("graph.drop", graph="g")
    for method in ["job.status", "job.wait", "job.cancel"]:
        assert other.call(method, job=count) == ended


def test_an_async_job_that_fails_keeps_its_error(connection):
    job = send_async(connection, "graph.load", graph="g", edges=[[1]])
    status = connection.call("job.wait", job=job)
    assert (status["state"], status["error"]["data"]["kind"]) == ("failed", "bad_input")
    assert "result" not in status and stat(connection, "jobs", "failed") == 1


def test_an_async_request_that_cannot_begin_is_refused_outright(connection):
    assert connection.refusal("triangles", graph="absent", **ASYNC).kind == "not_found"
    assert connection.call("job.list") == {"jobs": []}


def test_a_wait_that_times_out_leaves_the_job_running(connection, pipe):
    job = connection.result(pipe.load(connection, "g", **ASYNC))["job"]
    patient = [connection.send("job.wait", job=job) for _ in range(2)]
    assert connection.refusal("job.wait", job=job, timeout_ms=1).kind == "timeout"
    pipe.finish()
    assert [connection.result(wait)["result"]["edges"] for wait in patient] == [3, 3]


def test_an_unknown_job_is_not_found(connection):
    for method in ["job.status", "job.wait", "job.cancel"]:
        assert connection.refusal(method, job=99).kind == "not_found"


def test_a_load_is_estimated_from_its_content(connection):
    estimate = connection.load("g", "1 2\n", estimate=True)
    assert estimate["fits"] and 0 < estimate["bytes"] <= estimate["available"]
    stats = connection.call("server.stats")
    assert (stats["graphs"], stats["memory"]["peak"], stats["memory"]["host_used"]) == (0, 0, 0)


def test_progress_names_the_job_so_that_it_can_be_cancelled(connection, pipe):
    load = pipe.load(connection, "g", progress=True)
    first, second = connection.receive(), connection.receive()
    assert first["method"] == second["method"] == "job.progress" and "id" not in first
    assert first["params"]["id"] == load
    connection.call("job.cancel", job=first["params"]["job"])
    with pytest.raises(Refusal, match="cancelled"):
        connection.result(load)


def test_progress_comes_only_when_asked_for_and_only_before_the_reply(connection, new_pipe):
    loud, quiet = new_pipe(), new_pipe()
    loud_id, quiet_id = loud.load(connection, "a", progress=True), quiet.load(connection, "b")
    assert {connection.receive()["params"]["id"] for _ in range(2)} == {loud_id}
    loud.finish()
    connection.result(loud_id)
    connection.notifications.clear()
    wait = connection.send("job.wait", job=2, progress=True)
    assert [connection.receive()["params"]["id"] for _ in range(3)] == [wait] * 3
    quiet.finish()
    assert connection.result(quiet_id)["edges"] == 3


def test_a_running_count_reports_how_far_it_is(scheduler):
    client = scheduler.daemon.connect()
    for _ in range(50):
        client.send("triangles", progress=True, **LONG)
    client.socket.shutdown(socket.SHUT_WR)
    notices = (message.get("params", {}) for message in iter(client.receive, None))
    progress = next(notice for notice in notices if notice.get("done"))
    assert progress["phase"] == "counting" and progress["done"] < progress["total"]
    assert progress["fraction"] == pytest.approx(progress["done"] / progress["total"])
