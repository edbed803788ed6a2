"""graph.export writes what other programs can read, and what loads back as the same graph."""

import csv
import io
import math
import os
import random
import re
import resource
import struct
import tempfile

import pytest
from graph_model import id_order
from harness import Refusal, wait_until
from squeeze import squeeze_for
from storage import Site
from tables import AWKWARD_NAMES, parse_csv, parse_jsonl, parse_npy, split_npy
from users import ALICE, BOB, connect_as, needs_root, open_to_users
from wire import TRIANGLE, clique, send_async, stat

FORMATS = ["edgelist", "csv", "mtx", "npy"]
FORMULAS = ["=1+1", "-", "--", "-1.5", "+7", "@ada", " =x", "\tx", "\r", "\n", "'@ada", "'' -"]
NAMES = [
    *AWKWARD_NAMES,
    *["source", "target", "Source", "weight", "vertex", "p", "c", "t", "v", "e", "1 2", "5 2"],
    *["%%MatrixMarket", "%", "#", "\ufeff", "\ufeffa", "\xa0", "a\xa0", "\xa0a", " ", "a\tb"],
    *['"', '""', "'", "|", ";", ",", "a|b", "a;b", "\x1a", "a\r\nb", "a\r", "{'weight': 2}", "(a"],
    *["BZh91AY&SY", "PK00", "PK\x03\x04", "P*M\x18", "<?xml", "7.0", "1,5", "nan", str(2**63)],
]
WEIGHTS = [0.0, 1.0, 0.1, 1.234, 1 / 3, 1e-4, 5e-324, 1e15, 1e22, 1e300, 2.0**53 + 2]
ID_POOLS = {
    "from 0": lambda rng: list(range(rng.randrange(2, 12))),
    "from 1": lambda rng: list(range(1, rng.randrange(3, 12))),
    "integers": lambda rng: rng.sample([-(2**63), 2**63 - 1, *range(-9, 30)], 8),
    "names": lambda rng: rng.sample([-3, 1, 2, 10, *NAMES], rng.choice([2, 3, 12, 30])),
    "formulas": lambda rng: rng.sample([-3, 1, *FORMULAS, *NAMES[:8]], 9),
}


def disarmed(text):
    return "'" + text if isinstance(text, str) and re.match(r"'* *[-=+@\t\r\n]", text) else text


class Graph:
    """A model. `weights` has None for each edge of a graph without any."""

    def __init__(self, directed, weighted):
        self.directed, self.weighted = directed, weighted
        self.weights, self.labels = {}, {}

    def key(self, source, target):
        return (source, target) if self.directed else tuple(sorted([source, target], key=id_order))

    def grow(self, rng, ids, count):
        """Returns the parameters that add the same edges, vertices and labels to a real graph."""
        edges = []
        for ends in [rng.sample(ids, 2) for _ in range(count)]:
            if self.key(*ends) not in self.weights:
                weight = rng.choice([*WEIGHTS, rng.random(), rng.expovariate(1e-6)])
                self.weights[self.key(*ends)] = weight if self.weighted else None
                edges.append(ends + [weight] * self.weighted)
        labels = {v: rng.choice(["", "", "A", "-1", *NAMES[:8], "5 2", "|"]) for v in ids}
        self.labels |= labels
        return edges, list(labels.items())

    def vertices(self):
        return sorted(self.labels, key=id_order)

    def joined(self):
        return {vertex for edge in self.weights for vertex in edge}

    def rows(self):
        ordered = sorted(self.weights, key=lambda edge: [id_order(end) for end in edge])
        return [(*edge, self.weights[edge])[: 2 + self.weighted] for edge in ordered]

    def renamed(self, names):
        other = Graph(self.directed, self.weighted)
        other.weights = {other.key(names[u], names[v]): w for (u, v), w in self.weights.items()}
        other.labels = {names[vertex]: label for vertex, label in self.labels.items()}
        return other


def random_graph(client, rng, pool, directed, weighted):
    """Loads it as g. Updates bring ids that sort among the earlier ones."""
    model, ids = Graph(directed, weighted), ID_POOLS[pool](rng)
    updates = rng.choice([0, 2])
    first = rng.sample(ids, max(2, len(ids) // 2)) if updates else ids
    edges, labels = model.grow(rng, first, rng.choice([1, 4, 40]))
    kind = {"directed": directed, "weighted": weighted}
    client.call("graph.load", graph="g", edges=edges, labels=labels, replace=True, **kind)
    for _ in range(updates):
        gone = rng.sample(list(model.weights), len(model.weights) // 3)
        for edge in gone:
            del model.weights[edge]
        edges, labels = model.grow(rng, ids, rng.choice([2, 20]))
        client.call("graph.update", graph="g", delete=gone, insert=edges, labels=labels)
    return model


def export(client, graph="g", **params):
    """The result, and the bytes that were written."""
    with tempfile.TemporaryFile() as file:
        result = client.call(
            "graph.export", [file.fileno()], graph=graph, output={"fd": 0}, **params
        )
        file.seek(0)
        return result, file.read()


def rows_of(client, graph="g", **params):
    result = client.call("graph.export", graph=graph, **params)
    return [tuple(row.values()) for row in result["rows"]]


def as_text(rows):
    return [(str(u), str(v), *map(float, weight)) for u, v, *weight in rows]


def read_delimited(data, delimiter):
    return list(csv.reader(io.StringIO(data.decode(), newline=""), delimiter=delimiter))


def read_matrix(data, model):
    banner, size, *entries = [line.split() for line in data.decode().splitlines()]
    kind = ["real" if model.weighted else "pattern", "general" if model.directed else "symmetric"]
    assert banner == ["%%MatrixMarket", "matrix", "coordinate", *kind]
    assert list(map(int, size)) == [len(model.labels), len(model.labels), len(entries)]
    return entries if model.directed else [(v, u, *weight) for u, v, *weight in entries]


def read_array(data, model):
    if model.weighted or any(isinstance(vertex, str) for vertex in model.labels):
        return [tuple(row.values()) for row in parse_npy(data)]
    header, body = split_npy(data)
    assert (header["descr"], header["shape"]) == ("<i8", (len(model.weights), 2))
    return list(struct.iter_unpack("<qq", body))


def read_independently(name, data, model):
    if name in ("mtx", "npy"):
        return (read_matrix if name == "mtx" else read_array)(data, model)
    rows = read_delimited(data, "," if name == "csv" else "\t")
    if name == "csv" or not model.weights:
        assert rows.pop(0) == ["source", "target", "weight"][: 2 + model.weighted]
    return rows


def check_round_trip(client, model, name):
    vertices = model.vertices()
    names = {vertex: vertex for vertex in vertices}
    if name == "mtx":
        names = {vertex: place + 1 for place, vertex in enumerate(vertices)}
    keeps_all = name == "mtx" or (name == "npy" and vertices == list(range(len(vertices))))
    kept = vertices if keeps_all else model.joined()
    losses = {
        "isolated_vertices": len(vertices) - len(kept),
        "names": sum(names[vertex] != vertex for vertex in kept),
        "labels": sum(map(bool, model.labels.values())),
    }
    result, data = export(client, format=name)
    assert (result["format"], result["rows_written"]) == (name, len(model.weights))
    assert result["lost"] == {what: count for what, count in losses.items() if count}
    assert [int(text.split()[0]) for text in result["warnings"]] == list(result["lost"].values())
    cells = {v: disarmed(v) for v in vertices} if name == "csv" else names
    escaped = sum(cells[end] != names[end] for edge in model.weights for end in edge)
    assert result.get("escaped_cells") == (escaped or None)
    written = [(cells[u], cells[v], *weight) for u, v, *weight in model.rows()]
    assert as_text(read_independently(name, data, model)) == as_text(written)

    loaded = client.load("again", data, replace=True, **result["load_with"])
    assert (loaded["directed"], loaded["weighted"]) == (model.directed, model.weighted)
    assert rows_of(client, "again") == model.renamed(names).rows()
    expected = sorted((names[vertex] for vertex in kept), key=id_order)
    assert rows_of(client, "again", per="vertex") == [(vertex, None) for vertex in expected]


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("directed", [False, True], ids=["undirected", "directed"])
@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
def test_a_random_graph_loads_back_but_for_what_was_lost(client, name, directed, weighted):
    rng = random.Random(f"{name} {directed} {weighted}")
    for pool in [*ID_POOLS, "names"]:
        model = random_graph(client, rng, pool, directed, weighted)
        assert rows_of(client) == model.rows()
        check_round_trip(client, model, name)


@pytest.mark.parametrize("name", ["edgelist", "csv"])
def test_the_table_of_vertices_restores_labels_and_isolated_vertices(client, name):
    rng = random.Random(name)
    for pool in [*ID_POOLS, "names"]:
        model = random_graph(client, rng, pool, rng.random() < 0.5, rng.random() < 0.5)
        assert rows_of(client, per="vertex") == [
            (vertex, model.labels[vertex] or None) for vertex in model.vertices()
        ]
        result, edges = export(client, format=name)
        table, labels = export(client, format=name, per="vertex")
        assert table["lost"] == {}
        files, params = {"edges": edges, "labels": labels}, result["load_with"] | table["load_with"]
        client.call_with_files("graph.load", files, graph="h", replace=True, **params)
        assert rows_of(client, "h") == model.rows()
        assert dict(rows_of(client, "h", per="vertex")) == {
            vertex: label or None for vertex, label in model.labels.items()
        }


@pytest.mark.parametrize("name", ["edgelist", "csv"])
def test_any_name_may_start_a_file(connection, name):
    pairs = [(text, text + "x") for text in NAMES] + [("source", "target"), (":-", ":--")]
    for pair in pairs + [("-", "--")]:
        connection.call("graph.load", graph="g", edges=[pair], directed=True, replace=True)
        result, data = export(connection, format=name)
        connection.load("again", data, replace=True, **result["load_with"])
        assert (rows_of(connection, "again"), result["lost"]) == ([pair], {})


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])
def test_a_graph_without_edges_loads_back(client, name, weighted):
    for vertices in [[], [0, 1], ["a"]]:
        model = Graph(directed=True, weighted=weighted)
        model.labels = dict.fromkeys(vertices, "A")
        params = {"labels": list(model.labels.items()), "directed": True, "weighted": weighted}
        client.call("graph.load", graph="g", edges=[], replace=True, **params)
        check_round_trip(client, model, name)


def test_weights_are_exact_and_no_longer_than_they_need_be(connection):
    rng = random.Random(1)
    round_ones = [base**power for base in (2.0, 10.0) for power in range(-20, 60)]
    weights = [math.nextafter(x, way) for x in round_ones for way in (0, x, math.inf)]
    weights += [10 ** rng.uniform(-6, 17) for _ in range(10_000)]
    short = [round(rng.uniform(1, 1000), rng.randrange(9)) for _ in range(2000)]
    edges = [[-1, leaf, weight] for leaf, weight in enumerate(short + weights)]
    connection.call("graph.load", graph="g", edges=edges, weighted=True)
    result, data = export(connection)
    written = [row["weight"] for row in parse_csv(data)]
    assert list(map(float, written)) == short + weights
    assert written[: len(short)] == list(map(repr, short))
    connection.load("again", data, **result["load_with"])
    assert rows_of(connection, "again") == list(map(tuple, edges))


def test_integers_of_every_length_are_exact(connection):
    ids = {sign * (10**power + step) for sign in (1, -1) for power in range(19) for step in (-1, 0)}
    connection.call("graph.load", graph="g", edges=[[vertex, "hub"] for vertex in ids])
    assert export(connection, format="edgelist")[1].decode() == "".join(
        f"{vertex}\thub\n" for vertex in sorted(ids)
    )


def test_the_apostrophes_of_csv_are_counted_and_come_off_exactly(connection):
    rng = random.Random(2)
    texts = sorted({"".join(rng.choices("'''=-@ a\"", k=rng.randint(1, 4))) for _ in range(400)})
    edges = list(zip(texts, texts[1:], strict=False))
    labels = [(text, rng.choice([*texts, "-1"]) + "1") for text in texts]
    connection.call("graph.load", graph="g", edges=edges, labels=labels, directed=True)
    files, params = {}, {}
    for file, per in [("edges", "edge"), ("labels", "vertex")]:
        result, files[file] = export(connection, per=per)
        exact = [cell for row in rows_of(connection, per=per) for cell in row]
        cells = [cell for row in read_delimited(files[file], ",")[1:] for cell in row]
        assert cells == [cell if re.fullmatch("-1+", cell) else disarmed(cell) for cell in exact]
        assert result["escaped_cells"] == sum(map(str.__ne__, cells, exact)) > 100
        assert result["load_with"]["escaped"] and "names" not in result["lost"]
        params |= result["load_with"]
    connection.call_with_files("graph.load", files, graph="h", **params)
    for per in ["edge", "vertex"]:
        assert rows_of(connection, "h", per=per) == rows_of(connection, per=per)
    gone = connection.call_with_files(
        "graph.update", {"delete": files["edges"]}, graph="g", escaped=True
    )
    assert gone["deleted"] == len(edges)


def test_every_job_that_writes_csv_counts_its_apostrophes(connection, tmp_path):
    connection.call("graph.load", graph="g", edges=[["@a", "b"], ["b", -1]])
    for method, params, cells in [
        ("rank.pagerank", {"top": 3}, 1),
        ("triangles", {"per": "edge"}, 1),
        ("match", {"pattern": "'=x'-y"}, 2),
        ("rank.pagerank", {"output_format": "jsonl"}, None),
    ]:
        result = connection.call(method, graph="g", output=str(tmp_path / "t"), **params)
        assert result.get("escaped_cells") == cells, method


def test_a_name_that_promises_another_format_is_refused(connection, tmp_path):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    for method, name, params in [
        ("graph.export", "a.Parquet", {}),
        ("graph.export", "a.txt.xz", {"format": "edgelist"}),
        ("rank.pagerank", "a.csv.bz2", {}),
        ("rank.pagerank", "a.mtx", {}),
        ("match", "a.xlsx", {"pattern": "edge"}),
    ]:
        refusal = connection.refusal(method, graph="g", output=str(tmp_path / name), **params)
        assert refusal.kind == "invalid_params" and os.listdir(tmp_path) == []
        assert f"ends in .{name.split('.')[-1]}," in refusal.message and ".npy" in refusal.message


@pytest.mark.parametrize("name", ["edgelist", "csv"])
def test_a_row_that_reads_as_the_header_loads_back(connection, name):
    arcs, labels = [("Source", "target"), ("source", "vertex")], [("vertex", "Label")]
    connection.call("graph.load", graph="g", edges=arcs, labels=labels, directed=True)
    result, edges = export(connection, format=name)
    table, vertices = export(connection, format=name, per="vertex")
    assert "columns" not in result["load_with"] and table["lost"] == {}
    files = {"edges": edges, "labels": vertices}
    loaded = connection.call_with_files("graph.load", files, graph="h", **result["load_with"])
    assert "headers_repeated" not in loaded and rows_of(connection, "h") == arcs
    assert rows_of(connection, "h", per="vertex") == rows_of(connection, per="vertex")


def test_the_formats_of_any_table_say_if_they_do_not_load_back(connection):
    connection.call("graph.load", graph="g", edges=TRIANGLE, labels=[[1, "é"], [2, "long"]])
    result, data = export(connection, output_format="jsonl")
    assert [tuple(row.values()) for row in parse_jsonl(data)] == rows_of(connection)
    assert "load_with" not in result and "cannot read" in result["warnings"][-1]
    result, data = export(connection, output_format="npy", per="vertex")
    assert [row["label"] for row in parse_npy(data)] == ["é", "long", ""]
    assert "load_with" not in result and result["lost"] == {}


def test_the_name_of_a_path_chooses_the_format(connection, tmp_path):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    for file, params, name in [
        ("a.mtx", {}, "mtx"),
        ("a.tsv", {}, "edgelist"),
        ("a.npy", {}, "npy"),
        ("a.jsonl", {}, "jsonl"),
        ("a", {}, "csv"),
        ("b.mtx", {"format": "csv"}, "csv"),
        ("c.mtx", {"output_format": "npy"}, "npy"),
    ]:
        result = connection.call("graph.export", graph="g", output=str(tmp_path / file), **params)
        assert result["format"] == name and "rows" not in result
        parameter = "output_format" if name == "jsonl" else "format"
        assert (tmp_path / file).read_bytes() == export(connection, **{parameter: name})[1]


def test_top_and_offset_cut_only_the_reply(connection):
    connection.call("graph.load", graph="g", edges=[[f"n{u}", v] for u, v in clique(6)])
    for per in ["edge", "vertex"]:
        rows = rows_of(connection, per=per)
        for offset, top in [(0, 0), (3, 4), (len(rows) - 1, 5), (2**63 - 1, 1)]:
            assert rows_of(connection, per=per, offset=offset, top=top) == rows[offset:][:top]
    result, data = export(connection, format="mtx", offset=7, top=2)
    assert [tuple(row.values()) for row in result["rows"]] == rows_of(connection)[7:9]
    assert data == export(connection, format="mtx")[1]


def test_a_request_that_makes_no_sense_leaves_the_file(connection, tmp_path):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    path = tmp_path / "old.mtx"
    path.write_text("old")
    for params, cause in [
        ({"format": "mtx", "output_format": "csv"}, "'format' is mtx but 'output_format' is csv"),
        ({"format": "csv", "output": None}, "'format' needs 'output'"),
        ({"per": "vertex"}, "Matrix Market cannot hold"),
        ({"graph": "absent"}, "no graph"),
    ]:
        with pytest.raises(Refusal, match=cause):
            connection.call("graph.export", **{"graph": "g", "output": str(path)} | params)
    assert connection.call("graph.export", graph="g", output=str(path), estimate=True)["fits"]
    assert path.read_text() == "old"


def test_a_write_that_fails_leaves_the_file(daemon, connection, tmp_path):
    connection.call("graph.generate", graph="g", kind="kron", scale=11)
    path = tmp_path / "old.mtx"
    path.write_text("old")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
    refusal = connection.refusal("graph.export", graph="g", output=str(path))
    assert "File too large" in refusal.message
    assert os.listdir(tmp_path) == ["old.mtx"] and path.read_text() == "old"


def start_export(client, pipe, **params):
    """The job cannot end before the pipe is drained. Returns its number."""
    with pipe.writer:
        job = send_async(
            client, "graph.export", [pipe.writer.fileno()], graph="g", output={"fd": 0}, **params
        )
    pipe.wait_for_bytes()
    return job


def test_an_array_goes_down_a_pipe_while_the_graph_changes(connection, pipe):
    connection.call("graph.generate", graph="g", kind="kron", scale=11)
    expected = export(connection, format="npy")[1]
    job = start_export(connection, pipe, format="npy")
    connection.call("graph.update", graph="g", insert=[["new", 1]])
    connection.call("graph.drop", graph="g")
    assert pipe.drain() == expected
    assert connection.call("job.wait", job=job)["result"]["load_with"]["vertices"] == 2**11


def test_an_export_shows_progress_counts_its_memory_and_can_be_cancelled(connection, pipe):
    edges = connection.call("graph.generate", graph="g", kind="kron", scale=13)["edges"]
    idle = stat(connection, "memory", "host_used")
    job = start_export(connection, pipe)
    progress = connection.call("job.status", job=job)["progress"]
    assert (progress["phase"], progress["total"]) == ("writing", edges)
    assert stat(connection, "memory", "host_used") > idle + 4 * edges
    assert connection.call("job.cancel", job=job)["state"] == "cancelled"
    wait_until(lambda: stat(connection, "memory", "host_used") == idle)


def test_a_graph_on_the_host_is_exported(start_daemon, engine):
    squeeze = squeeze_for(engine)
    client = start_daemon(engine, *squeeze.flags()).connect()
    model = random_graph(client, random.Random(5), "names", directed=False, weighted=True)
    squeeze.run(client)
    assert client.call("graph.info", graph="g")["location"] == "host"
    assert rows_of(client) == model.rows()


@pytest.mark.parametrize("per", ["edge", "vertex"])
def test_a_graph_on_the_disk_is_exported(start_daemon, engine, tmp_path, per):
    site = Site(start_daemon, tmp_path / "state", engine)
    client = site.start()
    random_graph(client, random.Random(5), "names", directed=False, weighted=True)
    client.call("graph.update", graph="g", insert=[[-99, 99, 0.5]], labels=[[99, "new"]])
    before = export(client, per=per)[1]
    site.stop()
    client = site.start()
    assert client.call("graph.info", graph="g")["location"] == "disk"
    assert export(client, per=per)[1] == before


@needs_root
def test_another_user_exports_only_what_is_shared(start_daemon, tmp_path):
    daemon = open_to_users(start_daemon)
    alice, bob = connect_as(daemon, ALICE), connect_as(daemon, BOB)
    alice.call("graph.load", graph="private", edges=TRIANGLE)
    alice.call("graph.load", graph="g", edges=TRIANGLE, shared=True)
    assert export(bob, format="edgelist")[1] == b"1\t2\n1\t3\n2\t3\n"
    for per in ["edge", "vertex"]:
        refusal = bob.refusal("graph.export", graph="private", per=per)
        assert refusal.kind == bob.refusal("triangles", graph="private").kind
    assert bob.refusal("graph.export", graph="g", output=str(tmp_path / "g.csv")).kind == "denied"
