"""Graphs that are too large for --memory, and stay in host memory."""

import functools
import random

import oracle
import pytest
from harness import Refusal, wait_until
from rank_oracle import pagerank, scores_of
from storage import Site
from wire import SMALL_BUDGETS_HOST, TRIANGLE, send_async, stat

BUDGET = 1 << 20
# The lists of the first are more than BUDGET. The second fits, but no derived form does beside it.
LARGE, MIDDLING = 125_000, 70_000
SCORING = {"tolerance": 0, "max_iterations": 2}


@functools.cache
def edges_of(count):
    draw = random.Random(count)
    pairs = {tuple(sorted(draw.sample(range(0, 24_000, 3), 2))) for _ in range(count)}
    return sorted(pairs)


@functools.cache
def total_of(count):
    return oracle.total(edges_of(count))


def load(client, graph, count, **params):
    return client.load(graph, "".join(f"{u} {v}\n" for u, v in edges_of(count)), **params)


def count(client, graph="g"):
    return client.call("triangles", graph=graph)["triangles"]


def host_used(client):
    return stat(client, "memory", "host_used")


@pytest.fixture
def connect(start_daemon):
    def start(engine, *flags, budget=BUDGET, env=None):
        env = SMALL_BUDGETS_HOST | (env or {})
        return start_daemon(engine, "--memory", str(budget), *flags, env=env).connect()

    return start


@pytest.mark.parametrize(("edges", "location"), [(LARGE, "hosted"), (MIDDLING, "engine")])
def test_triangles_run_within_the_budget(connect, engine, edges, location):
    client = connect(engine)
    idle = host_used(client)
    loaded = load(client, "g", edges)
    assert (loaded["location"], loaded["edges"]) == (location, len(edges_of(edges)))
    assert loaded["bytes"] >= 8 * loaded["edges"]
    assert client.call("graph.list")["graphs"][0]["location"] == location
    assert client.call("triangles", graph="g", estimate=True)["fits"]
    first, second = (client.call("triangles", graph="g") for _ in range(2))
    assert first["triangles"] == second["triangles"] == total_of(edges)
    assert first["timing"]["prepare_ms"] > 0 == second["timing"]["prepare_ms"]
    assert stat(client, "memory", "peak") <= BUDGET
    client.call("graph.drop", graph="g")
    wait_until(lambda: host_used(client) == idle)


def test_pagerank_takes_all_its_options(connect, engine):
    client = connect(engine)
    arcs = [(u, v, (u + v) % 5) for u, v in edges_of(2 * LARGE)]
    text = "".join(f"{u} {v} {weight}\n" for u, v, weight in arcs)
    assert client.load("g", text, directed=True, weighted=True)["location"] == "hosted"
    options = {"personalization": [[3, 1], [6, 3]], "dangling": [[9, 1]], "damping": 0.6}
    result = client.call(
        "rank.pagerank", graph="g", precision="double", top=500, **SCORING, **options
    )
    expected, change = pagerank(arcs, SCORING["max_iterations"], **options)
    best = sorted(expected.values(), reverse=True)[:500]
    assert list(scores_of(result).values()) == pytest.approx(best, abs=1e-13)
    assert [expected[vertex] for vertex in scores_of(result)] == pytest.approx(best, abs=1e-13)
    assert result["residual"] == pytest.approx(change, abs=1e-12)


def test_other_jobs_are_refused_with_the_memory_that_they_need(connect, engine):
    client = connect(engine)
    load(client, "g", 2 * LARGE, directed=True)
    jobs = [
        ("match", {"pattern": "a->b, b->c, a->c"}),
        ("triangles", {"per": "vertex"}),
        ("triangles", {"per": "edge"}),
        ("rank.list", {}),
        ("rank.tree", {}),
        ("census", {}),
        ("cliques", {}),
        ("graph.update", {"insert": [[1, 2]], "triangles": True}),
    ]
    figures = []
    for method, params in jobs:
        refusal = client.refusal(method, graph="g", **params)
        assert refusal.kind == "out_of_memory" and "hosted" in refusal.message
        estimate = client.call(method, graph="g", estimate=True, **params)
        assert not estimate["fits"] and estimate["bytes"] == refusal.data["needed"] > BUDGET
        figures.append(refusal.data["needed"])
    if engine == "simt":  # The rest is slow there.
        return
    for (method, params), needed in zip(jobs, figures, strict=True):
        client = connect(engine, budget=needed)
        assert load(client, "g", 2 * LARGE, directed=True)["location"] == "engine"
        assert client.call(method, graph="g", estimate=True, **params)["fits"], method


def test_a_graph_that_the_host_cannot_hold_is_refused_with_both_figures(connect, engine):
    client = connect(engine, "--host-memory", "64M")
    huge = {"graph": "g", "kind": "kron", "scale": 27, "density": 18}
    assert not client.call("graph.generate", estimate=True, **huge)["fits"]
    refusal = client.refusal("graph.generate", **huge)
    assert refusal.kind == "out_of_memory" and refusal.data["needed"] > 4 << 32
    image_bytes = int(refusal.message.split("the graph needs ")[1].split()[0])
    assert 0 < image_bytes - (8 + 8 * 18) * 2**27 < 100 and "host-memory" in refusal.message


def test_nothing_is_hosted_under_a_small_budget(start_daemon):
    client = start_daemon("cpu", "--memory", str(BUDGET)).connect()
    with pytest.raises(Refusal, match="this job needs"):
        load(client, "g", LARGE)


def test_export_gives_the_edges_back(connect):
    client = connect("cpu")
    load(client, "g", LARGE)
    written = client.output_of("graph.export", "csv", graph="g")[1].decode().split()
    assert written[1:] == [f"{u},{v}" for u, v in edges_of(LARGE)]


def test_a_stored_graph_is_hosted_or_not_as_the_new_budget_allows(start_daemon, engine, tmp_path):
    site = Site(start_daemon, tmp_path / "state", engine)
    tight = ["--memory", str(BUDGET)]
    size = load(site.start(*tight, env=SMALL_BUDGETS_HOST), "g", LARGE)["bytes"]
    # There is room for the image once.
    client = site.crash_and_start(
        *tight, "--host-memory", str(size * 3 // 2), env=SMALL_BUDGETS_HOST
    )
    assert client.call("graph.info", graph="g")["location"] == "disk"
    assert client.call("graph.export", graph="g", top=1)["total_rows"] == len(edges_of(LARGE))
    for flags, location in (tight, "hosted"), ([], "engine"):
        client = site.crash_and_start(*flags, env=SMALL_BUDGETS_HOST)
        assert count(client) == total_of(LARGE)
        assert client.call("graph.info", graph="g")["location"] == location


def test_a_cancelled_job_gives_its_memory_back(connect, engine):
    client = connect(engine)
    idle = stat(client, "memory", "used")
    load(client, "g", LARGE)
    job = send_async(client, "rank.pagerank", graph="g", tolerance=0, max_iterations=10**6)
    wait_until(lambda: client.call("job.status", job=job)["progress"].get("done"))
    client.call("graph.load", graph="small", edges=TRIANGLE)
    assert count(client, "small") == 1
    for graph in "g", "small":
        client.call("graph.drop", graph=graph)
    client.call("job.cancel", job=job)
    assert client.call("job.wait", job=job)["state"] == "cancelled"
    wait_until(lambda: stat(client, "memory", "used") == idle and host_used(client) < BUDGET // 8)


def test_idle_forms_make_way_in_host_memory(connect):
    def generate(client, graph):
        return client.call("graph.generate", graph=graph, kind="kron", scale=15)["bytes"]

    def is_prepared(client, graph):
        return client.call("rank.pagerank", graph=graph, **SCORING)["timing"]["prepare_ms"] == 0

    roomy = connect("cpu")
    size = generate(roomy, "a")
    generate(roomy, "b")
    assert [is_prepared(roomy, graph) for graph in "aba"] == [False, False, True]
    # This holds both graphs, and the forms of one.
    client = connect("cpu", "--host-memory", str(size * 9 // 2), env={"OMP_NUM_THREADS": "1"})
    generate(client, "a")
    generate(client, "b")
    assert [is_prepared(client, graph) for graph in "abab"] == [False] * 4


def test_a_hosted_graph_counts_against_its_owner(connect):
    client = connect("cpu", "--user-memory", str(BUDGET))
    with pytest.raises(Refusal, match="this graph needs .*user-memory"):
        load(client, "g", 2 * LARGE)


def test_failing_allocations_fail_only_their_job(connect, engine):
    one_in = 12 if engine == "cpu" else 60  # A job on the card makes many more.
    client = connect(engine, env={"GQD_TUNING": f"failing_allocations={one_in}"})
    idle = stat(client, "memory", "used"), host_used(client)
    refusals = []

    def persist(job):
        for _ in range(50):
            try:
                return job()
            except Refusal as refusal:
                refusals.append(refusal.kind)
        raise AssertionError("the job never got through")

    persist(lambda: load(client, "g", LARGE))
    assert persist(lambda: count(client)) == total_of(LARGE)
    persist(lambda: client.call("rank.pagerank", graph="g", **SCORING))
    assert set(refusals) == {"out_of_memory"}
    client.call("graph.drop", graph="g")
    wait_until(lambda: (stat(client, "memory", "used"), host_used(client)) == idle)
