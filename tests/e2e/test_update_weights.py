"""Loading A and updating with B gives the weights of loading both, bit for bit."""

import random
import struct

import pytest
from storage import ALWAYS_COMPACT, NEVER_COMPACT, Site, store_stats, wait_for_compaction

IDS = [7, 20, "m", "t", -3, 9, "a", "z"]


def weights_of(client, graph):
    rows = client.call("graph.export", graph=graph)["rows"]
    return {(row["source"], row["target"]): row["weight"] for row in rows}


def key_of(row, directed):
    return tuple(row[:2] if directed else sorted(row[:2], key=lambda v: (isinstance(v, str), v)))


def modelled(rows, directed, repeats):
    weights = {}
    for row in rows:
        key = key_of(row, directed)
        if row[0] != row[1] and (repeats != "first" or key not in weights):
            weights[key] = weights.get(key, 0.0) + row[2]
    return weights


def random_rows(rng, ids, count):
    return [[*rng.choices(ids, k=2), rng.random() * 10 ** rng.randint(-3, 3)] for _ in range(count)]


def as_text(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("repeats", ["auto", "sum", "first"])
@pytest.mark.parametrize("directed", [False, True], ids=["undirected", "directed"])
def test_updates_give_what_one_load_gives(start_daemon, tmp_path, directed, repeats):
    rng = random.Random(f"{directed} {repeats}")
    site = Site(start_daemon, tmp_path / "state")
    client = site.start(env=NEVER_COMPACT)
    kind = {"directed": directed, "weighted": True, "repeats": repeats}
    rows = random_rows(rng, IDS[:4], 20)
    client.call("graph.load", graph="g", edges=rows, **kind)
    for turn in range(18):
        batch = {"insert": random_rows(rng, IDS, 25), "delete": random_rows(rng, IDS, 4)}
        before = modelled(rows, directed, repeats)
        gone = {key_of(row, directed) for row in batch["delete"]} & before.keys()
        rows = [row for row in rows if key_of(row, directed) not in gone] + batch["insert"]
        after = modelled(rows, directed, repeats)
        if turn % 2:
            files = {name: as_text(given) for name, given in batch.items()}
            reply = client.call_with_files(
                "graph.update", files, graph="g", repeats=repeats, header=False
            )
        else:
            reply = client.call("graph.update", graph="g", repeats=repeats, **batch)
        added = len(after) - len(before) + len(gone)
        assert (reply["inserted"], reply["deleted"]) == (added, len(gone))
        if turn % 6 == 5:
            wait_for_compaction(client)
            assert bool(store_stats(client)["compactions"]) == (turn == 11)
            client = site.crash_and_start(env=ALWAYS_COMPACT if turn == 5 else NEVER_COMPACT)
        client.call("graph.load", graph="all", edges=rows, persist=False, replace=True, **kind)
        assert weights_of(client, "g") == after == weights_of(client, "all")


@pytest.mark.parametrize("directed", [False, True], ids=["undirected", "directed"])
def test_jobs_between_updates_answer_as_on_a_fresh_load(start_daemon, engine, directed):
    """The GPU is told to hand on the indexes of even so small a graph."""
    tuning = {"GQD_TUNING": "carried_min_edges=0,carried_percent=30,carried_lookups=1000"}
    client = start_daemon(engine, env=None if engine == "cpu" else tuning).connect()
    rng = random.Random(directed)
    kind = {"directed": directed, "weighted": True, "repeats": "sum"}
    rows = random_rows(rng, range(10, 40), 300)
    client.call("graph.load", graph="g", edges=rows, **kind)

    def scores(graph, weighted):
        query = {"weighted": weighted, "precision": "double", "max_iterations": 3}
        ranked = client.call("rank.pagerank", graph=graph, **query)["rows"]
        return {row["vertex"]: row["score"] for row in ranked}

    for turn in range(12):
        inserts = random_rows(rng, [*range(10 - turn, 40), "name"], 6) + rng.sample(rows, 2)
        deletes = rng.sample(rows, 3)
        gone = {key_of(row, directed) for row in deletes}
        loops = [[end, end, 0] for row in deletes for end in row[:2]]  # Vertices stay.
        rows = [row for row in rows if key_of(row, directed) not in gone] + inserts + loops
        client.call("graph.update", graph="g", insert=inserts, delete=deletes, repeats="sum")
        if turn % 3 == 2:
            continue
        client.call("graph.load", graph="all", edges=rows, replace=True, **kind)
        totals = [client.call("triangles", graph=name)["triangles"] for name in ("g", "all")]
        assert totals[0] == totals[1]
        weighted = turn != 4
        assert scores("g", weighted) == pytest.approx(scores("all", weighted), rel=1e-12)


def test_pagerank_follows_a_weight_that_grew(client):
    def scores(graph):
        return [row["score"] for row in client.call("rank.pagerank", graph=graph)["rows"]]

    rows = [["a", "b", 100], ["a", "c", 500]]
    client.call("graph.load", graph="g", edges=rows, weighted=True)
    before = scores("g")
    assert client.call("graph.update", graph="g", insert=[["a", "b", 900]])["inserted"] == 0
    client.call("graph.load", graph="all", edges=[*rows, ["a", "b", 900]], weighted=True)
    assert scores("g") == pytest.approx(scores("all")) != before


def test_a_total_that_is_not_finite_changes_nothing(connection):
    connection.call("graph.load", graph="g", edges=[[1, 2, 1e308]], weighted=True)
    refusal = connection.refusal("graph.update", graph="g", insert=[[3, 4, 1], [2, 1, 1e308]])
    assert refusal.kind == "bad_input" and "add up" in refusal.message
    assert weights_of(connection, "g") == {(1, 2): 1e308}
    assert connection.call("graph.info", graph="g")["version"] == 1


def as_npy(rows):
    header = f"{{'descr': '<i8', 'fortran_order': False, 'shape': ({len(rows)}, 3)}}\n".encode()
    items = b"".join(struct.pack("<3q", *row) for row in rows)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + items


WRITERS = {
    "inline": None,
    "table": as_text,
    "npy": as_npy,
    "dimacs": lambda rows: f"p sp 3 {len(rows)}\n" + as_text(["a", *row] for row in rows),
    "mtx": lambda rows: (
        f"%%MatrixMarket matrix coordinate real general\n3 3 {len(rows)}\n" + as_text(rows)
    ),
}


@pytest.mark.parametrize("form", WRITERS)
def test_listing_both_ways_is_decided_for_the_whole_input(connection, form):
    def send(method, parameter, rows, **params):
        if WRITERS[form]:
            files = {parameter: WRITERS[form](rows)}
            return connection.call_with_files(method, files, graph="g", **params)
        return connection.call(method, graph="g", **{parameter: rows}, **params)

    kind = {"weighted": True, "replace": True}
    twice = [[1, 2, 5], [2, 1, 5], [2, 3, 1], [3, 3, 9]]
    for more, both_ways, weights in [
        ([[3, 2, 1]], True, {(1, 2): 5, (2, 3): 1}),
        ([[3, 2, 2]], False, {(1, 2): 10, (2, 3): 3}),
        ([], False, {(1, 2): 10, (2, 3): 1}),
    ]:
        loaded = send("graph.load", "edges", twice + more, directed=False, **kind)
        assert loaded["both_ways"] is both_ways and weights_of(connection, "g") == weights
        updated = send("graph.update", "insert", twice + more)
        assert updated["read"]["insert"]["both_ways"] is both_ways
        assert weights_of(connection, "g") == {key: 2 * weight for key, weight in weights.items()}
    for undecided in [{"directed": True}, {"directed": False, "repeats": "sum"}]:
        assert "both_ways" not in send("graph.load", "edges", twice, **undecided, **kind)
