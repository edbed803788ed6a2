"""Clients do random things at once under a tight budget. The order of events is left to chance,
so only what must hold in every order is checked, with the sanitizers watching."""

import random
from math import comb

import pytest
from harness import wait_until
from wire import clique, kind_of, lines, request, unfinished_jobs

CLIENTS, ROUNDS, REQUESTS_PER_ROUND = 4, 25, 12
EXPECTED_KINDS = {"not_found", "exists", "timeout", "cancelled", "out_of_memory"}
SIZES = [3, 10, 60]


def random_request(rng, request_id, last_job):
    graph = rng.choice("abc")
    job = {"graph": graph, "priority": rng.randint(-1, 1), "async": rng.random() < 0.2}
    if rng.random() < 0.2:
        job["timeout_ms"] = rng.randint(1, 5)
    recent = max(1, last_job + rng.randint(0, REQUESTS_PER_ROUND * CLIENTS // 2))
    method, params = rng.choice(
        [
            ("graph.load", job | {"edges": clique(rng.choice(SIZES)), "replace": graph != "a"}),
            ("triangles", job | {"strategy": rng.choice(["two-phase", "bitmap"])}),
            ("triangles", job | {"per": rng.choice(["vertex", "edge"]), "top": 3}),
            ("match", job | {"pattern": "triangle", "strategy": "search"}),
            ("match", job | {"pattern": "triangle", "output": "/dev/null"}),
            ("match", job | {"pattern_graph": rng.choice("abc"), "explain": True}),
            (rng.choice(["graph.list", "job.list"]), {}),
            ("graph.drop", {"graph": graph}),
            (rng.choice(["job.cancel", "job.wait"]), {"job": recent}),
        ]
    )
    return request(request_id, method, **params)


def check(reply):
    if "error" in reply:
        assert kind_of(reply) in EXPECTED_KINDS
        return
    for total in reply["result"].keys() & {"triangles", "subgraphs"}:
        assert reply["result"][total] in {comb(size, 3) for size in SIZES}


@pytest.mark.parametrize("seed", range(3))
def test_every_request_is_answered_once_and_nothing_is_left(start_daemon, seed):
    rng = random.Random(seed)
    daemon = start_daemon("cpu", "--memory", "150K", "--workers", "2", env={"OMP_NUM_THREADS": "2"})
    observer = daemon.connect()
    for _ in range(ROUNDS):
        last_job = sum(observer.call("server.stats")["jobs"].values())
        staying = []
        for client in [daemon.connect() for _ in range(CLIENTS)]:
            requests = [random_request(rng, i, last_job) for i in range(REQUESTS_PER_ROUND)]
            is_batch = rng.random() < 0.3
            client.send_bytes(lines(requests) if is_batch else lines(*requests))
            if rng.random() < 0.3:
                client.close()
            else:
                staying.append((client, is_batch))
        for client, is_batch in staying:
            ids = range(REQUESTS_PER_ROUND)
            replies = client.receive() if is_batch else [client.receive() for _ in ids]
            assert sorted(reply["id"] for reply in replies) == list(ids)
            for reply in replies:
                check(reply)
            client.close()

    wait_until(lambda: observer.call("server.stats")["connections"] == 1)
    wait_until(lambda: unfinished_jobs(observer) == 0)
    for graph in observer.call("graph.list")["graphs"]:
        observer.call("graph.drop", graph=graph["graph"])
    stats = observer.call("server.stats")
    assert stats["memory"]["used"] == 0 and stats["jobs"]["done"] > ROUNDS
