"""What only a cluster has. `make test-cluster` runs many other tests on one too."""

import contextlib
import itertools
import math
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import oracle
import pytest
from harness import BUILD, PATIENCE_S, Client, Daemon, Refusal, wait_until
from launcher import DEFAULTS, MPIRUN, Difference
from rank_oracle import pagerank, scores_of
from service import Manager
from tables import parse_csv
from wire import TRIANGLE, Pipe, clique, stat, unfinished_jobs

pytestmark = pytest.mark.skipif(
    not (BUILD / "checked/gqd-mpi").exists(), reason="gqd-mpi was not built: Open MPI is absent"
)

Start = Callable[..., Daemon]
ENDLESS = {"graph": "dense", "pattern": "cycle24"}
UNFORCED = {"GQD_CLUSTER_TUNING": ""}
USUAL_GRACE = {"OMPI_MCA_odls_base_sigkill_timeout": "1"}


def ranks_of(client: Client) -> list[dict[str, Any]]:
    return client.call("server.stats")["cluster"]


def work(client: Client, name: str) -> list[int]:
    return [rank["work"][name] for rank in ranks_of(client)]


def memory(client: Client) -> list[tuple[int, int]]:
    """Of the engine and the host, on the ranks that have no server."""
    return [(rank["memory"]["used"], rank["memory"]["host_used"]) for rank in ranks_of(client)[1:]]


def random_edges(vertices: int, edges: int) -> list[tuple[int, int]]:
    return random.Random(8).sample(list(itertools.combinations(range(vertices), 2)), edges)


def start_endless_job(client: Client) -> int:
    """Returns the request's id, once every rank is at work."""
    client.call("graph.load", graph="dense", edges=clique(60))
    before = work(client, "pieces")
    request = client.send("match", **ENDLESS)
    wait_until(lambda: all(map(int.__lt__, before, work(client, "pieces"))))
    return request


def test_stats_describe_each_rank_and_all_have_the_least_budget(start_daemon: Start) -> None:
    daemon = start_daemon(
        "cpu", "--memory", "64M", ranks=3, last_rank=Difference(("--memory", "32M"))
    )
    client = daemon.connect()
    ranks = ranks_of(client)
    assert [rank["rank"] for rank in ranks] == [0, 1, 2]
    assert ranks[0]["pid"] == daemon.process.pid and len({rank["pid"] for rank in ranks}) == 3
    assert all(rank["host"] and "thread" in rank["device"] for rank in ranks)
    assert [rank["memory"]["budget"] for rank in ranks] == [32 << 20] * 3
    assert stat(client, "memory", "budget") == 32 << 20


def test_a_single_daemon_shows_no_ranks(start_daemon: Start) -> None:
    assert "cluster" not in start_daemon("cpu", ranks=0).connect().call("server.stats")


def test_every_rank_works_and_the_answers_are_the_oracle_s(
    start_daemon: Start, engine: str
) -> None:
    tuning = {"GQD_CLUSTER_TUNING": "shared_edges=0,alone_us=0,part_bytes=52"}
    client = start_daemon(engine, ranks=3, env=tuning).connect()
    edges = random_edges(60, 500)
    client.call("graph.load", graph="g", edges=edges[:400])
    client.call("graph.update", graph="g", insert=[*edges[400:], (-1, 0)], delete=edges[:20])
    edges = [*edges[20:], (-1, 0)]

    def shared(counter: str, method: str, **params: object) -> dict[str, Any]:
        before = work(client, counter)
        result = client.call(method, graph="g", **params)
        assert all(map(int.__lt__, before, work(client, counter)))
        return result

    assert shared("pieces", "triangles")["triangles"] == oracle.total(edges)
    rows = shared("pieces", "triangles", per="edge", top=1000)["rows"]
    found = {frozenset((row["source"], row["target"])): row["triangles"] for row in rows}
    assert found == oracle.per_edge(edges)

    around = oracle.neighbours_of(edges).values()
    squares = sum(math.comb(len(a & b), 2) for a, b in itertools.combinations(around, 2)) // 2
    for strategy in ["auto", "search"]:
        assert (
            shared("pieces", "match", pattern="cycle4", strategy=strategy)["subgraphs"] == squares
        )
    rows = shared("pieces", "match", pattern="triangle", limit=10_000)["rows"]
    triples = {frozenset(row.values()) for row in rows}
    assert len(rows) == len(triples) == oracle.total(edges)
    assert all(frozenset(pair) in found for t in triples for pair in itertools.combinations(t, 2))

    scored = shared("iterations", "rank.pagerank", top=100, precision="double", max_iterations=5)
    arcs = [(u, v, 1) for edge in edges for u, v in (edge, edge[::-1])]
    assert scores_of(scored) == pytest.approx(pagerank(arcs, scored["iterations"])[0])


def test_answers_equal_those_of_one_rank(start_daemon: Start) -> None:
    def answers(ranks: int) -> list[object]:
        client = start_daemon("cpu", ranks=ranks).connect()
        client.call("graph.generate", graph="g", kind="kron", scale=10)
        results = [
            client.call("triangles", graph="g", per="vertex", top=50),
            *(client.call("match", graph="g", pattern=p) for p in ["clique5", "house", "cycle5"]),
            client.call("match", graph="g", pattern="diamond", strategy="search"),
        ]
        return [result | {"timing": None} for result in results]

    assert answers(3) == answers(1) == answers(0)


def test_small_jobs_stay_on_rank_0_and_a_long_match_spreads(start_daemon: Start) -> None:
    client = start_daemon("cpu", ranks=3, env=UNFORCED).connect()
    client.call("graph.load", graph="g", edges=clique(20))
    held = memory(client)
    client.call("triangles", graph="g", per="edge", top=1)
    client.call("rank.pagerank", graph="g", top=1)
    assert work(client, "jobs") == [0, 0, 0] and memory(client) == held
    start_endless_job(client)
    assert work(client, "jobs") == [1, 1, 1]


def test_the_search_under_one_vertex_is_split_and_counted_once(start_daemon: Start) -> None:
    client = start_daemon("cpu", ranks=3).connect()
    size, length = 16, 8
    client.call("graph.load", graph="g", edges=clique(size))
    ask = {"pattern": f"cycle{length}", "pin": {"a": 0}, "strategy": "search"}
    result = client.call("match", graph="g", **ask)
    assert result["subgraphs"] == math.perm(size - 1, length - 1) // 2
    assert sum(work(client, "splits")) >= 2 and all(work(client, "pieces"))


def test_a_long_listing_has_each_row_once(start_daemon: Start) -> None:
    client = start_daemon("cpu", ranks=3).connect()
    client.call("graph.load", graph="g", edges=clique(28))
    result, table = client.output_of("match", "csv", graph="g", pattern="clique6")
    rows = table.splitlines()[1:]
    assert len({frozenset(row.split(b",")) for row in rows}) == len(rows) == math.comb(28, 6)
    assert result["complete"] and all(work(client, "pieces"))


def test_a_reader_that_stalls_holds_back_every_rank(start_daemon: Start, pipe: Pipe) -> None:
    client = start_daemon("cpu", ranks=3).connect()
    client.call("graph.load", graph="g", edges=clique(100))
    pipe.receive_matches(client, "g", "clique12", output_format="csv")
    while not all(work(client, "pieces")):
        pipe.reader.read(1 << 16)

    def is_at_rest() -> bool:
        before = work(client, "busy_ms")
        time.sleep(0.6)  # Each rank tells its figures more than twice in that time.
        return work(client, "busy_ms") == before

    wait_until(is_at_rest)
    assert unfinished_jobs(client) == 1


def test_a_limit_ends_a_listing_on_every_rank(start_daemon: Start) -> None:
    client = start_daemon("cpu", ranks=3).connect()
    client.call("graph.load", graph="dense", edges=clique(60))
    result, table = client.output_of(
        "match", "csv", graph="dense", pattern="clique12", limit=50_000
    )
    rows = {tuple(row.values()) for row in parse_csv(table)}
    assert len(rows) == 50_000 and not result["complete"]
    assert [host for _, host in memory(client)] == [0, 0]


def test_progress_cancel_and_time_out_span_the_ranks(start_daemon: Start, engine: str) -> None:
    client = start_daemon(engine, ranks=2).connect()
    idle = memory(client)
    request = start_endless_job(client)
    [job] = [j["job"] for j in client.call("job.list")["jobs"] if j["state"] == "running"]
    seen = client.call("job.status", job=job)["progress"]["fraction"]
    wait_until(lambda: seen < client.call("job.status", job=job)["progress"]["fraction"] < 1)
    client.call("job.cancel", job=job)
    with pytest.raises(Refusal, match="cancelled"):
        client.result(request)
    assert client.refusal("match", timeout_ms=50, **ENDLESS).kind == "timeout"
    endless = {"graph": "dense", "tolerance": 0, "max_iterations": 10**6}
    assert client.refusal("rank.pagerank", timeout_ms=50, **endless).kind == "timeout"
    client.call("graph.drop", graph="dense")
    assert memory(client) == idle


def test_forms_go_on_every_rank_when_memory_is_short(start_daemon: Start) -> None:
    client = start_daemon("cpu", "--memory", "1M", ranks=2).connect()
    client.call("graph.generate", graph="g", kind="kron", scale=10)
    bare = memory(client)
    triangles = client.call("triangles", graph="g")["triangles"]
    assert memory(client) > bare
    for count in range(1000, 100_000, 1000):  # A sort takes memory on rank 0 only.
        client.call("sort", keys=[0] * count, top=0)
        if not client.call("graph.info", graph="g")["derived_bytes"]:
            break
    assert memory(client) == bare
    assert client.call("triangles", graph="g")["triangles"] == triangles


def test_derived_bytes_are_those_of_the_rank_that_has_most(start_daemon: Start) -> None:
    """A job that fails on rank 0 as it prepares may have built its forms on the other."""
    failing = {"GQD_TUNING": "failing_allocations=40"}
    client = start_daemon("cpu", env=failing, ranks=2).connect()
    uneven = 0

    def try_fresh_graph() -> bool:
        nonlocal uneven
        with contextlib.suppress(Refusal):
            client.call("graph.load", graph="g", edges=clique(12), replace=True)
        for graph in client.call("graph.list")["graphs"]:
            for _ in range(2):
                with contextlib.suppress(Refusal):
                    client.call("match", graph="g", pattern="cycle4", strategy="search")
                used = [rank["memory"]["used"] for rank in ranks_of(client)]
                uneven += used[1] > used[0]
                derived = client.call("graph.info", graph="g")["derived_bytes"]
                assert graph["bytes"] + derived == max(used)
        return uneven >= 3

    wait_until(try_fresh_graph)


def test_a_rank_without_host_memory_fails_the_load_and_nothing_else(start_daemon: Start) -> None:
    poor = Difference(("--host-memory", "1M"))
    client = start_daemon("cpu", ranks=3, last_rank=poor).connect()
    idle = memory(client), stat(client, "memory", "used")
    with pytest.raises(Refusal, match="rank 2 on .*host-memory") as refused:
        client.load("g", "".join(f"{u} {v}\n" for u, v in clique(600)))
    assert refused.value.kind == "out_of_memory" and refused.value.data["available"] <= 1 << 20
    assert (memory(client), stat(client, "memory", "used")) == idle
    client.call("graph.load", graph="g", edges=TRIANGLE)
    assert client.call("triangles", graph="g")["triangles"] == 1


def test_a_rank_whose_allocations_fail_gives_errors_and_no_wrong_answer(
    start_daemon: Start,
) -> None:
    failing = Difference(env={"GQD_TUNING": "failing_allocations=12"})
    client = start_daemon("cpu", ranks=3, last_rank=failing).connect()
    idle = memory(client), stat(client, "memory", "used")
    failed = set()

    def insist(method: str, **params: object) -> dict[str, Any]:
        while True:
            try:
                return client.call(method, graph="g", **params)
            except Refusal as refusal:
                assert refusal.kind == "out_of_memory" and refusal.message.startswith("rank 2 on")
                failed.add(method)

    for _ in range(10):
        insist("graph.load", edges=clique(11))
        insist("graph.update", insert=clique(12))
        assert insist("triangles", per="vertex", top=1)["rows"][0]["triangles"] == math.comb(11, 2)
        assert insist("match", pattern="clique4")["subgraphs"] == math.comb(12, 4)
        assert insist("rank.pagerank", top=1)["rows"][0]["score"] == pytest.approx(1 / 12)
        client.call("graph.drop", graph="g")
        assert (memory(client), stat(client, "memory", "used")) == idle
    assert failed == {"graph.load", "graph.update", "triangles", "match", "rank.pagerank"}


def test_ranks_that_cut_a_job_differently_leave_it_to_rank_0(start_daemon: Start) -> None:
    other = Difference(env={"GQD_TUNING": "heavy_degree=1,task_chunks=1,long_arcs=2,piece_arcs=2"})
    client = start_daemon("simt", ranks=2, last_rank=other).connect()
    edges = random_edges(60, 500)
    client.call("graph.load", graph="g", edges=edges)
    # The other rank may have started on its piece before rank 0 knows, which must not count.
    for _ in range(5):
        counted = client.call("triangles", graph="g", strategy="bitmap")
        assert counted["triangles"] == oracle.total(edges)
    assert work(client, "jobs") == [0, 5] and work(client, "pieces")[0] == 0


def assert_ends_with_error(daemon: Daemon, client: Client, request: int, cause: str) -> None:
    with pytest.raises(Refusal, match=cause) as refused:
        client.result(request)
    assert refused.value.kind == "device_fault"
    daemon.expected_status = daemon.process.wait(PATIENCE_S)
    assert daemon.expected_status > 0 and not os.path.exists(daemon.socket_path)


def test_a_dead_rank_ends_the_run_and_the_next_has_the_graphs(
    start_daemon: Start, tmp_path: Path
) -> None:
    flags = ["--state-dir", tmp_path / "state"]
    daemon = start_daemon("cpu", *flags, ranks=3, env=USUAL_GRACE)
    client = daemon.connect()
    request = start_endless_job(client)
    client.call("graph.update", graph="dense", insert=clique(61))
    os.kill(ranks_of(client)[2]["pid"], signal.SIGKILL)
    assert_ends_with_error(daemon, client, request, "a rank has died")

    client = start_daemon("cpu", *flags, ranks=2).connect()
    assert client.call("triangles", graph="dense")["triangles"] == math.comb(61, 3)
    assert all(work(client, "pieces"))


def test_a_silent_rank_ends_the_run_without_the_launcher_s_help(start_daemon: Start) -> None:
    daemon = start_daemon("cpu", ranks=2, env={"GQD_CLUSTER_TUNING": "silence_ms=3000"})
    client = daemon.connect()
    os.kill(ranks_of(client)[1]["pid"], signal.SIGSTOP)
    request = client.send("graph.load", graph="g", edges=TRIANGLE)
    assert_ends_with_error(daemon, client, request, "rank 1 has been silent")


def test_a_fault_on_another_rank_s_card_ends_the_run(start_daemon: Start, tmp_path: Path) -> None:
    faulty = Difference(env={"SIMT_FAULT_FILE": str(tmp_path / "fault")})
    daemon = start_daemon("simt", ranks=2, last_rank=faulty)
    client = daemon.connect()
    request = start_endless_job(client)
    (tmp_path / "fault").touch()
    assert_ends_with_error(daemon, client, request, "rank 1")


def test_the_launcher_passes_on_what_systemd_needs(start_daemon: Start, pipe: Pipe) -> None:
    manager = Manager()
    try:
        daemon = start_daemon("cpu", ranks=2, env=manager.env | {"WATCHDOG_USEC": "400000"})
        manager.until("READY=1")
        manager.until("WATCHDOG=1")
        daemon.process.launcher.send_signal(signal.SIGUSR2)
        manager.until("RELOADING=1")
        client = daemon.connect()
        load = pipe.load(client, "g")
        wait_until(lambda: unfinished_jobs(client) == 1)
        daemon.process.launcher.send_signal(signal.SIGUSR1)
        manager.until("STOPPING=1")
        pipe.finish()
        assert client.result(load)["edges"] == 3 and daemon.process.wait(PATIENCE_S) == 0
    finally:
        manager.close()


def test_stopping_the_launcher_tells_the_clients(start_daemon: Start) -> None:
    daemon = start_daemon("cpu", ranks=2, env=USUAL_GRACE)
    client = daemon.connect()
    request = start_endless_job(client)
    daemon.process.launcher.terminate()
    assert_ends_with_error(daemon, client, request, "told to stop")


@pytest.mark.parametrize(
    ("first", "second", "status", "said"),
    [
        ("--engine cpu --run false", "--engine cpu", 1, "ranks: 2"),
        ("--engine cpu --workers none", "--engine cpu --workers none", 2, "--workers takes"),
        ("--engine cpu --socket /absent/gqd.sock", "--engine cpu", 1, "/absent"),
        ("--engine cpu --run true", "--engine gpu", 1, "has the gpu engine, and rank 0 the cpu"),
        ("--engine gpu --run true", "--engine gpu --memory 1000T", 1, "more than the card"),
    ],
)
def test_the_launcher_exits_with_rank_0_s_status(
    first: str, second: str, status: int, said: str
) -> None:
    rank = ["-n", "1", BUILD / "checked/gqd-mpi"]
    done = subprocess.run(
        [*MPIRUN, *rank, *first.split(), ":", *rank, *second.split()],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        env=DEFAULTS | os.environ,
    )
    assert done.returncode == status and said in done.stderr, done.stderr
    assert "Sanitizer" not in done.stderr
