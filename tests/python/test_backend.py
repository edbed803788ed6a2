"""The NetworkX backend, against NetworkX itself."""

import copy
import gc
import json
import logging
import os
import pickle
import random
import re
from fractions import Fraction
from pathlib import Path

import networkx as nx
import pytest
from gqd import _backend

pytestmark = [
    pytest.mark.usefixtures("client"),
    pytest.mark.filterwarnings("ignore:Note. conversions to backend graphs"),
]

KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]
NODES = [7, "7", "007", "", (0, 1), frozenset([1]), 2.5, -3, 2**70, b"x", object(), *range(8, 30)]


def random_graph(generator, kind, loops):
    nodes = generator.sample(NODES, generator.choice([0, 1, 2, 6, 12, len(NODES)]))
    graph = kind()
    graph.add_nodes_from(nodes)
    for _ in range(generator.randint(0, 4 * len(nodes))):
        u, v = generator.choices(nodes, k=2)
        weight = generator.choice([0, 1, 3, Fraction(1, 3), generator.random()])
        if loops or u != v:
            graph.add_edge(u, v, **generator.choice([{}, {"weight": weight}, {"km": weight}]))
    return graph


def outcome(function, graph, params, backend):
    try:
        return function(graph, **params, backend=backend)
    except (nx.NetworkXException, ZeroDivisionError, AttributeError, TypeError) as error:
        return error


def check(function, graph, **params):
    """Values, types, order and errors are NetworkX's; only PageRank may differ, by rounding."""
    ours, theirs = (outcome(function, graph, params, name) for name in ("gqd", "networkx"))
    if function is nx.pagerank and isinstance(theirs, dict):
        assert ours == pytest.approx(theirs, rel=1e-11, abs=1e-15)
        assert list(ours) == list(theirs) and all(type(score) is float for score in ours.values())
    elif isinstance(theirs, Exception):
        assert (type(ours), str(ours)) == (type(theirs), str(theirs))
    else:
        assert repr(ours) == repr(theirs)


@pytest.mark.parametrize("seed", range(24))
def test_triangles_and_clustering(seed):
    generator = random.Random(seed)
    graph = random_graph(generator, nx.Graph if seed % 3 else nx.MultiGraph, loops=True)
    check(nx.transitivity, graph)
    some = generator.choices(NODES, k=6)
    for nodes in (None, some, [], *some[:3], 99, 7.0, "7 ", [[]]):
        check(nx.triangles, graph, nodes=nodes)
        check(nx.clustering, graph, nodes=nodes)
        check(nx.average_clustering, graph, nodes=nodes, count_zeros=seed % 2)
    check(nx.clustering, graph, weight="absent")
    check(nx.triangles, graph.to_directed())
    check(nx.clustering, nx.MultiDiGraph(graph))


@pytest.mark.parametrize("seed", range(16))
def test_triadic_census(seed):
    generator = random.Random(seed)
    graph = random_graph(generator, nx.DiGraph if seed % 3 else nx.MultiDiGraph, loops=True)
    graph.add_edges_from([(v, u) for u, v in graph.edges() if generator.random() < 0.4])
    check(nx.triadic_census, graph)
    check(nx.triadic_census, graph.to_undirected())


@pytest.mark.parametrize("seed", range(40))
def test_pagerank(seed):
    generator = random.Random(seed)
    graph = random_graph(generator, KINDS[seed % 4], loops=False)

    def vector():
        shares = {node: generator.choice([0, 2, 0.3]) for node in generator.sample(NODES, 9)}
        return generator.choice([None, shares | dict.fromkeys(list(graph)[:1], 1)])

    for weight in ("weight", None, "km"):
        check(
            nx.pagerank,
            graph,
            alpha=generator.choice([0, 0.5, 0.85, 0.99]),
            personalization=vector(),
            max_iter=generator.choice([5, 100, 10**12]),
            tol=generator.choice([1e-2, 1e-6, 1e-11]),
            nstart=vector(),
            weight=weight,
            dangling=vector(),
        )


@pytest.mark.parametrize(
    "params",
    [
        {"max_iter": 0},
        {"max_iter": 1.5},
        {"tol": 0},
        {"tol": -1},
        {"tol": float("inf")},
        {"alpha": 0, "tol": 0},
        {"personalization": {}},
        {"personalization": {"absent": 1}, "max_iter": 0},
        {"personalization": {0: -1, 1: -3}},
        {"weight": len},
    ],
)
def test_pagerank_at_the_edges(params):
    check(nx.pagerank, nx.karate_club_graph(), **params)


def test_equal_weights_are_answered():
    graph = nx.karate_club_graph()
    nx.set_edge_attributes(graph, 2.5, "weight")
    check(nx.average_clustering, graph, weight="weight")


@pytest.mark.parametrize(
    "function, graph, params",
    [
        (nx.clustering, nx.karate_club_graph(), {"weight": "weight"}),
        (nx.average_clustering, nx.complete_graph(3, nx.DiGraph), {}),
        (nx.transitivity, nx.complete_graph(3, nx.DiGraph), {}),
        (nx.triadic_census, nx.complete_graph(3, nx.DiGraph), {"nodelist": [0]}),
        (nx.pagerank, nx.Graph([(0, 0), (0, 1)]), {}),
        (nx.pagerank, nx.Graph([(0, 1, {"weight": -1})]), {}),
        (nx.pagerank, nx.Graph([(0, 1, {"weight": "2"})]), {}),
        (nx.pagerank, nx.path_graph(2), {"alpha": 1}),
        (nx.pagerank, nx.path_graph(2), {"personalization": {0: 2, 1: -1}}),
    ],
)
def test_what_it_cannot_answer_is_declined(function, graph, params):
    with pytest.raises(NotImplementedError) as caught:
        function(graph, **params, backend="gqd")
    assert str(caught.value.__cause__).startswith("gqd ")


def copies_in(client):
    gc.collect()
    return [graph for graph in client.graphs() if graph.name.startswith("networkx-")]


def test_the_daemons_copy_lives_as_long_as_the_cache(client, caplog):
    caplog.set_level(logging.INFO, "gqd")
    assert copies_in(client) == []
    graph = nx.karate_club_graph()
    check(nx.pagerank, graph)
    check(nx.transitivity, graph)
    assert f"triangles ran on the {client.info().engine}" in caplog.text
    (loaded,) = copies_in(client)
    loaded.drop()
    check(nx.pagerank, graph)
    for twin in (copy.deepcopy(graph), pickle.loads(pickle.dumps(graph))):
        check(nx.pagerank, twin)
    del twin
    graph.add_edge(0, 33)
    assert copies_in(client) == []
    check(nx.triangles, graph)
    del graph
    assert copies_in(client) == []


@pytest.mark.parametrize("kind", KINDS)
def test_a_graph_converts_back(kind):
    graph = kind([("a", 1, {"km": 2.5}), (1, (2,), {"km": "far"}), (1, (2,), {"km": 3})])
    converted = _backend.convert_from_nx(graph, preserve_edge_attrs=True)
    assert nx.utils.graphs_equal(_backend.convert_to_nx(converted), graph)


def test_without_a_daemon_it_starts_its_own_and_says_so(python, tmp_path, client):
    (tmp_path / "gqd.sock").touch()
    script = """
import logging, networkx as nx
logging.basicConfig(level="INFO")
print(nx.transitivity(nx.complete_graph(4), backend="gqd"))"""
    done = python("-c", script, GQD_SOCKET="", XDG_RUNTIME_DIR=str(tmp_path))
    socket = re.search(r"a private daemon at (\S+), on the [cg]pu", done.stderr)[1]
    assert done.stdout == "1.0\n" and not os.path.exists(socket)


def test_with_neither_a_daemon_nor_its_program_networkx_answers(python, tmp_path):
    script = """
import gqd, networkx as nx
G = nx.complete_graph(4)
print(nx.transitivity(G), nx.triangles(G, 0), nx.clustering(G, 0))
try:
    nx.triangles(G, backend="gqd")
except gqd.CannotConnect as error:
    print(error)"""
    absent = {"GQD_SOCKET": str(tmp_path / "absent.sock"), "GQD_PROGRAM": "absent"}
    done = python("-c", script, NETWORKX_BACKEND_PRIORITY="gqd", **absent)
    assert done.stdout.startswith("1.0 3 1.0\ncannot start a daemon: there is no program 'absent'")
    assert done.stderr.count("leaving the work to NetworkX") == 1


def test_networkx_answers_once_the_daemon_is_gone(python):
    script = """
import gqd, networkx as nx, os
with gqd.local("cpu") as daemon:
    os.environ.update(GQD_SOCKET=daemon.socket, GQD_PROGRAM="absent")
    print(nx.transitivity(G := nx.complete_graph(4)), len(daemon.graphs()))
print(nx.transitivity(G), nx.transitivity(G))"""
    assert python("-c", script, NETWORKX_BACKEND_PRIORITY="gqd").stdout == "1.0 1\n1.0 1.0\n"


def test_networkxs_own_tests_pass(daemon, client, python, tmp_path, capsys):
    """NetworkX answers the calls that are declined, as it would for a user with a fallback."""
    logged_before = len(daemon.log())
    done = python(
        *["-m", "pytest", "-q", "-p", "count_dispatches", "-p", "no:cacheprovider", "--pyargs"],
        "networkx.algorithms.tests.test_cluster",
        "networkx.algorithms.link_analysis.tests.test_pagerank",
        NETWORKX_TEST_BACKEND="gqd",
        NETWORKX_FALLBACK_TO_NX="True",
        PYTHONPATH=f"{os.environ['PYTHONPATH']}:{Path(__file__).parent}",
    )
    summary = done.stdout.splitlines()[-1]
    assert "passed" in summary and not re.search("xfailed|skipped", summary)
    tally = json.loads((tmp_path / "tally.json").read_text())
    log = daemon.log()[logged_before:]
    jobs = {
        method: log.count(f"method={method} outcome=ok")
        for method in ("triangles", "rank.pagerank")
    }
    with capsys.disabled():
        print(f"\nNetworkX {nx.__version__}: {summary}\n{sorted(tally.items())}\njobs: {jobs}")
    served = {name.split()[0]: count for name, count in tally.items() if "served" in name}
    assert (
        len(served) == 5 and "triangles declined" not in tally and "pagerank declined" not in tally
    )
    # The rest raise or give an empty answer before there is anything to compute.
    assert jobs["rank.pagerank"] > served.pop("pagerank") / 2
    assert jobs["triangles"] > sum(served.values()) / 2
    assert copies_in(client) == []
