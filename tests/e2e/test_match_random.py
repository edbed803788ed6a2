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

    listed = client.call("match", **params, limit=totals[1], all_embeddings=True)
    assert listed["complete"] and (listed["subgraphs"], listed["embeddings"]) == totals, params
    every = [tuple(row[v] for v in pattern.names) for row in listed["rows"]]
    assert len(every) == len(expected) and set(every) == expected, params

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


def with_lists(random, graph, pattern):
    """Some vertices share a list, which each spells in its own order and with its own repeats."""
    lists = [random.sample(graph.vertices, random.choice([1, 2, 4, 6, 7])) for _ in range(2)]
    for v in random.sample(pattern.names, random.randint(1, len(pattern.names))):
        ids = random.choice([lists[0], *lists])
        pattern.pins[v] = random.sample(ids, len(ids)) + random.choices(ids, k=random.randrange(3))
    return pattern


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("updated", [False, True])
@pytest.mark.parametrize("tuning", ["", "small_level=0,short_list=0", "patience_us=0"])
def test_random_lists_of_pins(start_daemon, engine, tuning, updated, directed):
    """After an update, a pinned search keeps the graph's own numbering."""
    random = Random(f"lists {tuning} {updated} {directed}")
    client = start_daemon(engine, env={"GQD_TUNING": tuning}).connect()
    graph = random_graph(random, 9, directed)
    graph.load(client)
    embedded = 0
    for _ in range(2 * PATTERNS[engine]):
        if updated:
            edge = random.choice(sorted(graph.arcs, key=str))
            client.call("graph.update", graph="g", delete=[edge])
            client.call("graph.update", graph="g", insert=[edge])
        pattern = random_pattern(random, graph, random.choice([1, 2, 3, 3, 4, 4, 5]))
        embedded += check(client, graph, with_lists(random, graph, pattern), ["auto"])
    assert embedded > 0


def test_a_slow_search_starts_again(start_daemon, engine):
    """Its first slice is too short to finish, and what that found must not count twice."""
    random = Random("again")
    tuning = "patience_us=1,slice_us=1,level_nodes=1"
    client = start_daemon(engine, env={"GQD_TUNING": tuning}).connect()
    graph = random_graph(random, 18, directed=False)
    graph.load(client)
    links = dict.fromkeys([tuple(pair) for pair in ("ab", "bc", "cd", "ae", "bf", "cg")], "-")
    pattern = Pattern("abcdefg", links, dict(zip("abcdefg", "AAABABB", strict=True)), {}, False)
    result = client.call("match", **pattern.params(), strategy="search")
    assert result["embeddings"] == len(embeddings(graph, pattern)) > 0


def test_a_star_that_needs_every_leaf(client):
    """Leaves are taken in falling order, and nearly all such orders run out."""
    client.call("graph.load", graph="g", edges=[[0, leaf] for leaf in range(1, 64)], replace=True)
    result = client.call("match", graph="g", pattern="star64", limit=2)
    assert result["complete"] and [sorted(row.values()) for row in result["rows"]] == [[*range(64)]]


@pytest.mark.parametrize("name", ["path9", "cycle9", "wheel9", "a-b-c-d-e-a, a-f, a-g, c-h, c-i"])
def test_a_listing_planned_for_its_first_rows_has_them_all(client, name):
    """It breaks symmetries the other way round. A listing without a limit does not."""
    ring = [[v, (v + step) % 9] for v in range(9) for step in (1, 2)[: 1 + (v < 3)]]
    edges = ring + [[9, v] for v in range(9)]
    client.call("graph.load", graph="g", edges=edges, replace=True)
    ask = {"graph": "g", "pattern": name}
    levels = client.call("match", **ask, limit=60_000, explain=True)["plan"]["levels"]
    assert any("above" in level for level in levels)

    def subgraphs(limit):
        result = client.call("match", **ask, limit=limit)
        names, pairs = result["pattern"]["vertices"], result["pattern"]["edges"]
        assert result["complete"]
        return sorted(
            sorted(sorted((row[names[u]], row[names[v]])) for u, v in pairs)
            for row in result["rows"]
        )

    assert subgraphs(60_000) == subgraphs(10**6) != []


def test_thousands_of_pins_give_what_each_would(client):
    random = Random(1)
    client.call("graph.generate", graph="g", kind="kron", scale=12, density=3)
    neighbours = [set() for _ in range(1 << 12)]
    for row in client.call("graph.export", graph="g")["rows"]:
        neighbours[row["source"]].add(row["target"])
        neighbours[row["target"]].add(row["source"])
    some, others = (random.sample(range(1 << 12), 2500) for _ in range(2))
    inside, far = set(some), set(others)

    def match(pattern, **params):
        return client.call("match", graph="g", pattern=pattern, **params)

    for ask in {}, {"limit": 10}:
        assert (
            match("a-b-c-d", pin={"d": some[:20]}, explain=True, **ask)["plan"]["order"][0] == "d"
        )
    rows = match("a-b", pin={"a": some, "b": others}, limit=10**6)["rows"]
    edges = [(a, b) for a in some for b in neighbours[a] & far]
    assert sorted((row["a"], row["b"]) for row in rows) == sorted(edges)
    corners = [(b, neighbours[a] & neighbours[b]) for a in some for b in neighbours[a]]
    assert match("triangle", pin={"a": some})["embeddings"] == sum(len(c) for _, c in corners)
    within = sum(len(c & inside) for b, c in corners if b in inside)
    assert match("triangle", pin=dict.fromkeys("abc", some))["subgraphs"] == within // 6 > 0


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
