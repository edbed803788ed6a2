"""A file's integer ids are looked up in the graph as they are, in a way that depends on its ids."""

import random

import pytest
from graph_model import Model, id_order

LOADED_IDS = {
    "from 0": list(range(32)),
    "from 5": list(range(5, 37)),
    "across 0": list(range(-9, 23)),
    "with gaps": [-4, *range(3, 90, 3), 2**40],
    "far apart": [i << 25 for i in range(32)],
    "with names": [*range(30), "a", "b"],
    "only names": ["a", "b", "c"],
}
# They sort before, among and after those, so a graph that gains them has its ids out of order.
NEW_IDS = [-20, 0, 1, 4, 32, 37, 38, 63, 100, 2**31 - 1, 2**31, 2**32 + 3]


def as_text(rows):
    return "".join(" ".join(map(str, row)) + "\n" for row in rows)


def random_rows(rng, model):
    """Most batches have only small ids that the graph knows. One other id changes their path."""
    known = [v for v in model.by_id() if isinstance(v, int) and 0 <= v < 2**31] or [0, 1]
    ids = rng.choice([known, known, known[: len(known) // 2 + 1]])
    rows = [[*rng.choices(ids, k=2), 1 + i] for i in range(rng.choice([0, 1, 3, 60]))]
    if rows and rng.random() < 0.35:
        rng.choice(rows)[rng.randrange(2)] = rng.choice(NEW_IDS)
    return rows


def check(client, model):
    rows = client.call("graph.export", graph="g")["rows"]
    edges = {(row["source"], row["target"]): row.get("weight", 1) for row in rows}
    assert edges == model.edges
    rows = client.call("triangles", graph="g", per="vertex", top=1000)["rows"]
    assert sorted((row["vertex"] for row in rows), key=id_order) == model.by_id()


@pytest.mark.parametrize("weighted", [False, True], ids=["arcs", "weights"])
@pytest.mark.parametrize("kind", LOADED_IDS)
def test_batches_find_their_vertices_and_replay(start_daemon, tmp_path, kind, weighted):
    rng = random.Random(f"{kind} {weighted}")
    ids = LOADED_IDS[kind]
    rows = [[u, rng.choice(ids), 7] for u in ids * 5]
    model = Model(directed=not weighted, weighted=weighted).updated(rows)[0]
    params = {"format": "edgelist", "header": False} | ({"repeats": "first"} if weighted else {})
    for life in range(4):
        daemon = start_daemon("cpu", "--state-dir", tmp_path / "state")
        client = daemon.connect()
        if life == 0:
            client.load("g", as_text(rows), directed=not weighted, weighted=weighted, **params)
        check(client, model)
        for _ in range(15):
            batch = {"insert": random_rows(rng, model), "delete": random_rows(rng, model)}
            files = {name: as_text(rows) for name, rows in batch.items()}
            result = client.call_with_files("graph.update", files, graph="g", **params)
            model, counts = model.updated(**batch)
            assert (counts | model.sizes()).items() <= result.items(), batch
            check(client, model)
        daemon.kill()


@pytest.mark.parametrize("count", [4, 5])
def test_the_id_after_the_last_is_a_new_vertex(connection, count):
    ring = [[i, (i + 1) % count] for i in range(count)]
    connection.call("graph.load", graph="g", edges=ring)
    connection.call_with_files("graph.update", {"insert": f"0 {count}\n"}, graph="g", header=False)
    check(connection, Model().updated([*ring, [0, count]])[0])
