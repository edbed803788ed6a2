"""Labelled, directed, pinned and induced patterns against brute force."""

from random import Random

import pytest
from harness import Refusal
from match_oracle import Pattern, embeddings, random_graph, random_pattern
from wire import stat

PATTERNS = {"cpu": 40, "simt": 8, "gpu": 100}


def check(client, graph, pattern, strategies=("auto", "search")):
    """Returns the number of embeddings."""
    expected, symmetries, params = (
        embeddings(graph, pattern),
        pattern.symmetries(),
        pattern.params(),
    )
    totals = (len(expected) // len(symmetries), len(expected))
    for strategy in strategies:
        result = client.call("match", **params, strategy=strategy)
        assert (result["subgraphs"], result["embeddings"]) == totals, params

    listed = client.call("match", **params, limit=totals[0])
    assert listed["complete"] and (listed["subgraphs"], listed["embeddings"]) == totals, params
    rows = [tuple(row[v] for v in pattern.names) for row in listed["rows"]]
    assert len(rows) == totals[0], params
    assert {tuple(row[i] for i in moved) for row in rows for moved in symmetries} == expected, (
        params
    )

    if rows:
        cut = client.call("match", **params, limit=len(rows) // 2)
        some = {tuple(row[v] for v in pattern.names) for row in cut["rows"]}
        assert len(some) == len(rows) // 2 and some <= expected, params
        assert not cut["complete"] and not cut.keys() & {"subgraphs", "embeddings"}
    return len(expected)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_random_patterns(client, engine, seed, directed):
    random = Random(f"{seed} {directed}")
    graph = random_graph(random, 9, directed)
    graph.load(client)
    patterns = [
        random_pattern(random, graph, random.choice([1, 2, 3, 4, 4, 5, 5, 6]))
        for _ in range(PATTERNS[engine])
    ]
    assert sum(check(client, graph, pattern) for pattern in patterns) > 0


def bytes_lacking(client, graph, patterns):
    try:
        graph.load(client)
    except Refusal as refusal:
        return refusal.data["needed"] - refusal.data["available"]
    ways = {"strategy": "search"}, {"limit": 10**6}
    estimates = [
        client.call("match", **p.params(), **way, estimate=True) for p in patterns for way in ways
    ]
    return max(estimate["bytes"] - estimate["available"] for estimate in estimates)


@pytest.mark.parametrize("directed", [False, True])
def test_in_the_least_memory_that_the_daemon_accepts(start_daemon, engine, directed):
    """That leaves a search room for a few hundred partial matches, and these have thousands."""
    random = Random(f"tight {directed}")
    graph = random_graph(random, 12, directed)
    link = "->" if directed else "-"
    patterns = [
        Pattern("abcde", dict.fromkeys(zip("abcd", "bcde", strict=True), link), {}, {}, False)
    ]
    patterns += [random_pattern(random, graph, 5) for _ in range(PATTERNS[engine] // 4)]
    budget, lacking = 0, 4096
    while lacking > 0:
        budget += lacking
        client = start_daemon(engine, "--memory", str(budget)).connect()
        lacking = bytes_lacking(client, graph, patterns)

    assert max(check(client, graph, pattern, ["search"]) for pattern in patterns) > 2000
    assert stat(client, "memory", "peak") <= budget < 1 << 20
