"""Who gets the workers: priority, turns among clients, and many jobs at once."""

from math import comb

from scheduling import LONG, OCCUPYING_PRIORITY, send_crowd
from wire import clique, send_async


def order_of_ending(scheduler, jobs):
    scheduler.wait_until_idle()
    listed = scheduler.observer.call("job.list")["jobs"]  # Kept jobs come in that order.
    return [job["job"] for job in listed if job["job"] in jobs]


def test_higher_priorities_run_first(scheduler):
    client = scheduler.daemon.connect()
    with scheduler.occupied():
        jobs = {
            send_async(client, "triangles", graph="small", priority=priority): priority
            for priority in [0, -100, 7, -1, 30, 1]
        }
        assert {scheduler.state(job) for job in jobs} == {"queued"}
    assert [jobs[job] for job in order_of_ending(scheduler, jobs)] == [30, 7, 1, 0, -1, -100]


def test_an_urgent_job_does_not_wait_for_running_ones(scheduler):
    client = scheduler.daemon.connect()
    with scheduler.occupied():
        urgent = client.call("triangles", graph="small", priority=OCCUPYING_PRIORITY + 1)
        assert urgent["triangles"] == 1 and scheduler.unfinished()


def test_clients_take_turns(scheduler):
    greedy, modest = scheduler.daemon.connect(), scheduler.daemon.connect()
    with scheduler.occupied():
        backlog = [send_async(greedy, "triangles", graph="small") for _ in range(50)]
        greedy.call("triangles", graph="small", priority=OCCUPYING_PRIORITY + 1)
        late = send_async(modest, "triangles", graph="small")
    most_slices = 5  # Of a small job, each of which takes a turn.
    assert order_of_ending(scheduler, [*backlog, late]).index(late) <= most_slices


def test_a_long_job_sliced_among_others_gets_the_same_answer(scheduler):
    send_crowd(scheduler.daemon.connect())
    assert scheduler.observer.call("triangles", **LONG)["triangles"] == scheduler.triangles
    assert scheduler.unfinished()


def test_jobs_at_once_on_shared_and_changing_graphs_keep_their_answers(shared_daemon, client):
    client.call("graph.load", graph="shared", edges=clique(20))
    expected = []
    for size in range(5, 9):
        own = shared_daemon.connect()
        for step, strategy in enumerate(["one-phase", "two-phase", "bitmap"]):
            own.send("graph.load", graph=f"own {size}", edges=clique(size + step), replace=True)
            for graph, vertices in [("shared", 20), (f"own {size}", size + step)]:
                sent = own.send("triangles", graph=graph, strategy=strategy, per="vertex")
                expected.append((own, sent, vertices))
    for own, sent, vertices in expected:
        result = own.result(sent)
        assert result["triangles"] == comb(vertices, 3)
        assert [row["triangles"] for row in result["rows"]] == [comb(vertices - 1, 2)] * vertices
