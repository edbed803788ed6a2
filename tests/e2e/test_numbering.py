"""Ids and weights come out the same whether the host or the card numbers and merges them."""

import csv
import io
import random
import struct

import pytest
from harness import Refusal

ON_THE_CARD = {"GQD_TUNING": "least_raw_rows=1,summed_rows=50"}
EXTREMES = [-(2**63), -1, 0, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63 - 1]
IDS = {
    "small": lambda rng: [rng.randrange(500) for _ in range(60)],
    "consecutive": lambda _: list(range(2**40, 2**40 + 9)),
    "extreme": lambda _: EXTREMES,
    "sparse": lambda rng: [rng.randrange(-(2**63), 2**63) for _ in range(300)],
}


def draw_rows(ids, count, rng):
    return [(rng.choice(ids), rng.choice(ids), rng.random() * 10**6) for _ in range(count)]


def as_csv(rows):
    return "source,target,weight\n" + "".join(f"{u},{v},{w!r}\n" for u, v, w in rows)


def as_npy(rows):
    fields = [("source", "<i8"), ("target", "<i8"), ("weight", "<f8")]
    header = repr({"descr": fields, "fortran_order": False, "shape": (len(rows),)}).encode()
    items = b"".join(struct.pack("<qqd", *row) for row in rows)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + items


def order_of(vertex):
    return isinstance(vertex, str), vertex


def expected_table(rows, directed=False, repeats="sum"):
    weights = {}
    for u, v, weight in rows:
        edge = (u, v) if directed else tuple(sorted((u, v), key=order_of))
        if u != v and not (repeats == "first" and edge in weights):
            weights[edge] = weights.get(edge, 0) + weight
    edges = sorted(weights, key=lambda edge: [*map(order_of, edge)])
    return [(str(u), str(v), weights[u, v]) for u, v in edges]


def exported(client):
    _, *rows = csv.reader(
        io.StringIO(client.output_of("graph.export", "csv", graph="g")[1].decode())
    )
    return [(u, v, *map(float, weight)) for u, v, *weight in rows]


def check_load(client, rows, write, **params):
    loaded = client.load("g", write(rows), weighted=True, replace=True, **params)
    assert exported(client) == expected_table(rows, **params)
    assert loaded["vertices"] == len({end for row in rows for end in row[:2]})
    assert loaded["loops_dropped"] == sum(u == v for u, v, _ in rows)


@pytest.mark.parametrize("write", [as_csv, as_npy])
def test_integer_ids_of_any_kind(start_daemon, engine, write):
    client = start_daemon(engine, env=ON_THE_CARD).connect()
    rng = random.Random(1)
    for draw_ids in IDS.values():
        rows = draw_rows(draw_ids(rng), 3000, rng)
        check_load(client, rows, write)
        check_load(client, rows, write, directed=True, repeats="first")
        client.load("g", write(rows), replace=True, columns=["source", "target"])
        assert exported(client) == [row[:2] for row in expected_table(rows)]


@pytest.mark.parametrize(
    ("flags", "last_id"),
    [((), 2**50), ((), "name"), (("--memory", "4M"), 2**50), (("--memory", "20M"), 2**50)],
    ids=["on the card", "a name among them", "too many to keep whole", "too many for the card"],
)
def test_many_threads_read_ids_that_change_in_kind(start_daemon, engine, flags, last_id):
    daemon = start_daemon(engine, *flags, env=ON_THE_CARD | {"OMP_NUM_THREADS": "4"})
    rng = random.Random(2)
    sparse = IDS["sparse"](rng)[:30]
    kinds = [range(20), sparse, range(40), [*sparse, last_id], sparse]
    rows = [row for ids in kinds for row in draw_rows(ids, 9000, rng)]
    check_load(daemon.connect(), rows, as_csv)


def test_an_input_that_lists_every_edge_both_ways(start_daemon, engine):
    client = start_daemon(engine, env=ON_THE_CARD).connect()
    rows = [row for row in draw_rows(EXTREMES, 2000, random.Random(3)) if row[0] < row[1]]
    mirrored = rows + [(v, u, weight) for u, v, weight in reversed(rows)]
    assert client.load("g", as_npy(mirrored), weighted=True)["both_ways"] is True
    assert exported(client) == expected_table(rows)
    assert client.load("g", as_npy(mirrored[1:]), weighted=True, replace=True)["both_ways"] is False
    assert exported(client) == expected_table(mirrored[1:])
    assert "both_ways" not in client.load("h", as_npy([(5, 5, 1.0)]), weighted=True)


def test_weights_without_a_finite_total_change_nothing(start_daemon, engine):
    client = start_daemon(engine, env=ON_THE_CARD).connect()
    client.load("g", as_csv([(-1, 2, 0.5)]), weighted=True)
    with pytest.raises(Refusal, match="add up to more"):
        client.load("g", as_csv([(1, 2, 1e308), (2, 3, 1e308)]), weighted=True, replace=True)
    assert exported(client) == [("-1", "2", 0.5)]


def test_such_a_graph_is_stored_and_updated(start_daemon, engine, tmp_path):
    rows = draw_rows(EXTREMES, 200, random.Random(4))
    first = start_daemon(engine, "--state-dir", tmp_path / "state", env=ON_THE_CARD)
    client = first.connect()
    client.load("g", as_npy(rows[:100]), weighted=True, repeats="sum")
    client.call("graph.update", graph="g", insert=rows[100:], repeats="sum")
    assert exported(client) == expected_table(rows)
    first.stop()
    again = start_daemon(engine, "--state-dir", tmp_path / "state").connect()
    assert exported(again) == expected_table(rows)


def test_the_card_does_the_work_only_where_it_has_room_to_spare(start_daemon):
    content = as_npy(draw_rows(EXTREMES, 20_000, random.Random(5)))

    def estimate_and_load(*flags):
        # A cluster numbers on the host, once for all its ranks.
        client = start_daemon("simt", *flags, env=ON_THE_CARD, ranks=0).connect()
        idle = client.call("server.stats")["memory"]["used"]
        estimate = client.load("g", content, weighted=True, estimate=True)["bytes"]
        client.load("g", content, weighted=True)
        assert client.call("server.stats")["memory"]["peak"] - idle <= estimate
        return estimate

    on_the_card = estimate_and_load()
    assert estimate_and_load("--memory", str(on_the_card + 10_000)) < on_the_card
    assert estimate_and_load("--user-memory", str(on_the_card - 1)) < on_the_card


@pytest.mark.parametrize("separator", [",", " ", "\t"])
def test_texts_just_outside_the_integers_are_names(connection, separator):
    names = [str(2**63), str(-(2**63) - 1), "-0", "-07", "0" * 8 + "1", "1" * 20, "1e9"]
    ids = [*EXTREMES, *names]
    rows = [(u, v, 0.25) for u in ids for v in ids]
    text = "".join(separator.join(map(str, row)) + "\r\n" for row in rows)
    loaded = connection.load("g", text, weighted=True, repeats="sum", header=False)
    assert loaded["vertices"] == len(ids)
    table = connection.call("graph.export", graph="g")["rows"]
    assert [(str(r["source"]), str(r["target"]), r["weight"]) for r in table] == expected_table(
        rows
    )
