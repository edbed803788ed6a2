"""Every kind of data gives the graph that it holds, or an error that names the cause."""

import gzip
import io
import os
import random
import tracemalloc
import warnings

import gqd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from frames import edges_of, vertices_of

ARCS = [(0, 1), (1, 2), (2, 0), (2, 5), (7, 5)]
WEIGHTED = [(u, v, 0.1 + i) for i, (u, v) in enumerate(ARCS)]
TEXT = "".join(f"{u} {v}\n" for u, v in ARCS)
ARRAY = np.array(ARCS)
FRAME = pd.DataFrame(WEIGHTED, columns=["a", "b", "km"])


@pytest.mark.parametrize(
    "data, params",
    [
        (ARCS, {}),
        (set(ARCS), {}),
        (WEIGHTED, {}),
        ([(str(u), np.int8(v)) for u, v in ARCS], {}),
        (ARRAY, {}),
        (ARRAY.T, {}),
        (ARRAY.T.copy(), {}),
        (np.asfortranarray(ARRAY), {}),
        (ARRAY[::-1], {}),
        (ARRAY[:, ::-1], {"columns": (1, 0)}),
        *[(ARRAY.astype(kind), {}) for kind in ["u1", ">i2", "u8", "f4", "U3", "S3", "T", object]],
        (np.ma.masked_equal(ARRAY, 99), {}),
        (np.array(WEIGHTED), {}),
        (FRAME[["a", "b"]], {}),
        (FRAME[["a", "b"]].astype("Int64"), {}),
        (FRAME[["a", "b"]].astype("category"), {}),
        (FRAME[["a", "b"]].astype(str), {}),
        (FRAME[["a", "b"]].astype(str).astype("category"), {}),
        (FRAME[["km", "b", "a"]], {"columns": ["a", "b"]}),
        (FRAME[["km", "b", "a"]].set_axis(["km", "Target", "SOURCE"], axis=1), {}),
        (FRAME.to_records(), {"columns": ["a", "b"]}),
        (nx.DiGraph(ARCS), {}),
        (nx.DiGraph(ARCS).edges, {}),
    ],
)
def test_arcs(client, data, params):
    graph = client.load("g", data, directed=True, **params)
    assert edges_of(graph) == ARCS and not graph.loaded.weighted


@pytest.mark.parametrize(
    "data, params",
    [
        (WEIGHTED, {"weighted": True}),
        ([(str(u), str(v), w) for u, v, w in WEIGHTED], {"weighted": True}),
        (np.array(WEIGHTED), {"weighted": True}),
        (FRAME, {"weighted": True}),
        (FRAME[["km", "a", "b"]], {"weight": "km"}),
        (FRAME[["km", "b", "a"]], {"columns": ["a", "b", "km"]}),
        (nx.DiGraph((u, v, {"weight": w}) for u, v, w in WEIGHTED), {"weighted": True}),
        (nx.DiGraph((u, v, {"km": w}) for u, v, w in WEIGHTED), {"weight": "km"}),
    ],
)
def test_weights(client, data, params):
    assert edges_of(client.load("g", data, directed=True, **params)) == WEIGHTED


@pytest.mark.parametrize("layout", ["coo", "csr", "csc", "lil", "dok", "bsr", "dia"])
@pytest.mark.parametrize("kind", [scipy.sparse.coo_array, scipy.sparse.coo_matrix])
def test_a_matrix_is_directed_and_keeps_isolated_vertices(client, kind, layout):
    matrix = kind((FRAME.km, (FRAME.a, FRAME.b)), shape=(9, 9)).asformat(layout)
    graph = client.load("g", matrix, weighted=True)
    assert edges_of(graph) == WEIGHTED and list(vertices_of(graph)) == list(range(9))
    assert not client.load("h", matrix, directed=False).loaded.directed


@pytest.mark.parametrize("dtype", [bool, np.int8, float])
@pytest.mark.parametrize("directed", [False, True])
def test_a_matrix_gives_the_graph_of_its_dense_form(client, dtype, directed):
    rng = np.random.default_rng(3)
    rows, columns = rng.integers(0, 12, (2, 60))
    values = rng.integers(1, 9, 60).astype(dtype)
    if not directed:  # Symmetric, but stored whole on one side and in parts on the other.
        upper = scipy.sparse.triu(scipy.sparse.coo_array((values, (rows, columns))), 1)
        lower = upper.T.tocsr().tocoo()
        rows, columns = np.r_[upper.row, lower.row], np.r_[upper.col, lower.col]
        values = np.r_[upper.data, lower.data]
    repeated = scipy.sparse.coo_array((values, (rows, columns)), shape=(12, 12))
    dense = repeated.toarray()
    expected = [(u, v, dense[u, v]) for u, v in np.argwhere(dense) if u < v or directed and u != v]
    blocks = [repeated.tocsr().tobsr(size) for size in [(2, 2), (3, 4), (12, 12)]]
    for matrix in [repeated, repeated.copy().todia(), *blocks]:
        graph = client.load("g", matrix, directed=directed, weighted=True, replace=True)
        assert edges_of(graph) == expected
        graph = client.load("g", matrix, directed=directed, replace=True)
        assert edges_of(graph) == [edge[:2] for edge in expected]
    assert repeated.nnz == len(values)


@pytest.mark.parametrize("layout", ["coo", "csr", "csc"])
def test_a_zero_that_was_stored_by_itself_is_an_arc(client, layout):
    matrix = scipy.sparse.coo_array(([0, 2], ([0, 1], [1, 0]))).asformat(layout)
    assert edges_of(client.load("g", matrix, weighted=True)) == [(0, 1, 0), (1, 0, 2)]


@pytest.mark.filterwarnings("ignore:some ids are integers")
@pytest.mark.parametrize(
    "contain",
    [
        *[lambda rows, kind=kind: np.array(rows, kind) for kind in ["T", "U", "S", object]],
        lambda rows: np.array(rows, np.dtypes.StringDType(na_object=None)),
        lambda rows: np.ma.array(rows, "T"),
        *[
            lambda rows, kind=kind: pd.DataFrame(rows, dtype=kind)
            for kind in ["string", "category"]
        ],
    ],
)
def test_text_stays_text(client, contain):
    rows = [("+7", "1_0"), ("007", "7"), ("7", " 7"), ("7", "10")]
    graph = client.load("g", contain(rows), directed=True)
    assert edges_of(graph) == rows
    assert graph.update(delete=contain([("07", "7"), ("007", "7")])).deleted == 1


def test_the_daemon_does_not_guess_at_data_in_memory(client):
    """The first two columns share no ids, and the weights are the sources over again."""
    rows = [(str(i), f"#{i}", float(i + 1)) for i in range(1, 300)] + [("%", "'@a", 1.0)]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gqd.DaemonWarning)
        graph = client.load("g", rows, directed=True, weighted=True)
        assert edges_of(graph) == sorted(rows)
        changed = graph.update(insert=[("#a", "#b", 2)], delete=[("%", "'@a")])
    assert (changed.inserted, changed.deleted) == (1, 1)


def test_escaped_gives_back_the_ids_of_a_csv_export(client, tmp_path):
    arcs, path = [("'@ada", "@ada"), ("@ada", "bob")], tmp_path / "g.csv"
    result = client.load("g", arcs, directed=True).export(path)
    assert result.escaped_cells == 3
    assert edges_of(client.load("h", path, **result.load_with)) == arcs
    assert edges_of(client.load("i", pd.read_csv(path), directed=True, escaped=True)) == arcs


def test_weights_of_vertices_name_exact_ids(client):
    graph = client.load("g", [("@ada", "'@ada"), ("''@ada", "@bob")])
    for name in ["@ada", "'@ada", "''@ada"]:
        assert graph.pagerank(personalization={name: 1}, damping=0, top=1).rows[0][0] == name
    with pytest.raises(gqd.NotFound):
        graph.pagerank(personalization={"'@bob": 1})


def test_label_columns_choose_among_a_tables_columns(client, tmp_path):
    table = pd.DataFrame({"city": ["X", "Y"], "who": [0, 1], "team": ["A", "B"]})
    table.to_csv(tmp_path / "labels.csv", index=False)
    for labels in (table, table.to_records(), tmp_path / "labels.csv"):
        graph = client.load(
            "g", [(0, 1)], labels=labels, label_columns=["who", "team"], replace=True
        )
        assert vertices_of(graph) == {0: "A", 1: "B"}
        graph.update(labels=labels, label_columns=["who", "city"])
        assert vertices_of(graph) == {0: "X", 1: "Y"}


@pytest.mark.parametrize(
    "data", [[], ARRAY[:0], FRAME[["a", "b"]][:0], nx.Graph(), scipy.sparse.csr_array((0, 0))]
)
def test_an_empty_graph(client, data):
    graph = client.load("g", data)
    assert graph.loaded.vertices == len(graph.pagerank(top=3).rows["score"]) == 0


@pytest.mark.filterwarnings("ignore:some ids are integers")
def test_any_text_is_an_id(client):
    generator = random.Random(1)
    pieces = [*"\"',;|\t\r\n #%=\\\xa0\ufeff\x1a7é漢😀", "source", "target", "id", "label", "NA"]
    names = {"".join(generator.choices(pieces, k=generator.randint(1, 3))) for _ in range(600)}
    names = sorted(names | {"x" * 4096, "007", str(2**64), *pieces})
    arcs = {tuple(generator.sample(names, 2)) for _ in range(2000)} | {("source", "target")}
    labels = {name: generator.choice(pieces[-5:]) for name in names} | {"id": "label"}
    graph = client.load("g", sorted(arcs), directed=True, labels=labels)
    assert set(edges_of(graph)) == arcs and vertices_of(graph) == labels
    for name in pieces:
        assert str(graph.pagerank(personalization={name: 1}, damping=0, top=1).rows[0][0]) == name


def test_large_integers_stay_exact(client):
    arcs = [(-(2**63), 2**63 - 1), (2**53 + 1, 3)]
    weighted = [(u, v, 0.5) for u, v in arcs]
    assert edges_of(client.load("g", weighted, directed=True, weighted=True)) == weighted
    unsigned = np.array([[2**64 - 1, 1]], np.uint64)
    assert edges_of(client.load("h", unsigned, directed=True)) == [(str(2**64 - 1), "1")]


@pytest.mark.parametrize("prefix", ["", "v"])
def test_many_chunks(client, prefix):
    arcs = np.unique(np.random.default_rng(2).integers(0, 5000, (140_000, 2)), axis=0)
    frame = pd.DataFrame(arcs[arcs[:, 0] != arcs[:, 1]], columns=["source", "target"])
    frame = prefix + frame.astype(str) if prefix else frame
    rows = client.load("g", frame, directed=True).export().rows
    assert sorted(rows.tolist()) == sorted(frame.itertuples(index=False, name=None))


@pytest.mark.parametrize("arrange", [np.asarray, np.transpose, pd.DataFrame])
def test_integers_are_not_copied_whole(client, arrange):
    array = np.zeros((1_000_000, 2), np.int64)
    data = arrange(array)
    tracemalloc.start()
    try:
        assert client.load("g", data).loaded.loops_dropped == len(array)
        assert tracemalloc.get_traced_memory()[1] < array.nbytes / 4
    finally:
        tracemalloc.stop()


def test_prefixes(client):
    graph = client.load("g", np.array([[17, 17]]), source_prefix="a", target_prefix="m")
    assert edges_of(graph) == [("a17", "m17")]


def test_a_networkx_graph_keeps_its_nodes_labels_and_weights(client):
    source = nx.MultiGraph([("b", (0, 1), {"weight": 2}), ((0, 1), "b"), ("b", "b")])
    source.add_nodes_from([("alone", {"kind": "X"}), ("b", {"kind": 5}), 9])
    graph = client.load("g", source, weighted=True, label="kind")
    assert vertices_of(graph) == {"9": "", "(0, 1)": "", "alone": "X", "b": "5"}
    assert edges_of(graph) == [("(0, 1)", "b", 3.0)]
    assert (graph.loaded.directed, graph.loaded.loops_dropped) == (False, 1)
    assert edges_of(client.load("h", nx.path_graph(2), directed=True)) == [(0, 1), (1, 0)]
    assert client.load("i", nx.empty_graph(40)).loaded.vertices == 40


@pytest.mark.parametrize(
    "labels",
    [
        {0: "A", 1: None, 5: "B"},
        [(0, "A"), (5, "B")],
        pd.Series({0: "A", 1: None, 5: "B"}, dtype="category"),
        pd.Series({0: "A", 1: None, 5: "B"}, dtype="string"),
        {0: "A", 1: pd.NA, 2: float("nan"), 5: "B"},
        np.ma.array([(0, "A"), (1, "C"), (5, "B")], "i4,S1", mask=[(0, 0), (0, 1), (0, 0)]),
        pd.DataFrame({"who": [0, 5], "what": ["A", "B"]}),
    ],
)
def test_labels(client, labels):
    assert vertices_of(client.load("g", ARCS, labels=labels)) == {
        0: "A",
        1: "",
        2: "",
        5: "B",
        7: "",
    }


@pytest.mark.parametrize(
    "data, params, message",
    [
        (pd.DataFrame({"a": [1, None], "b": [2, 3]}), {}, "'a', row 1 .* missing"),
        (pd.DataFrame({"a": ["x", "y"], "b": ["z", None]}), {}, "'b', row 1 .* missing"),
        (pd.DataFrame({"a": [None], "b": [1]}, dtype="Int64"), {}, "row 0 .* missing"),
        (FRAME.assign(km=[1, 2, None, 4, 5]), {"weight": "km"}, "'km', row 2 .* missing"),
        (np.ma.masked_equal(ARRAY, 7), {}, "row 4 .* missing"),
        (np.array([["a", None]], np.dtypes.StringDType(na_object=None)), {}, "None is not"),
        (np.array([[b"a", b"\xff"]]), {}, "is not UTF-8"),
        ([(1, np.timedelta64(2, "ns"))], {}, "not an integer or a string"),
        (FRAME.assign(km=pd.Timedelta(1)), {"weight": "km"}, "'km': times are not"),
        ([(1, 2, np.datetime64(3, "ns"))], {"weighted": True}, "not a real number"),
        (ARCS, {"labels": np.array([(0, 5)], "i4,M8[ns]")}, "labels: times are not"),
        (ARCS, {"labels": FRAME}, "has 3; choose them with label_columns"),
        (ARCS, {"labels": {0: "A"}, "label_columns": [1, 0]}, "does not apply to a dict"),
        (FRAME, {}, "Give columns"),
        (FRAME.assign(more=1), {"columns": ["a", "b"], "weighted": True}, "Give weight"),
        (FRAME, {"columns": ["a", "c"]}, "'c' does not name"),
        (FRAME, {"columns": ["a", "a"]}, "different columns"),
        (FRAME, {"columns": ["a", "km"]}, "0.1 is not an exact integer"),
        (FRAME.assign(a=pd.Timestamp(0)), {"columns": ["a", "b"]}, "times are not ids"),
        (np.array([[2.0**53, 1]]), {}, "not an exact integer"),
        (np.array([[True, False]]), {}, "not an integer or a string"),
        (np.zeros((4, 4), int), {}, r"not \(4, 4\)"),
        (np.zeros((2, 3), int), {}, "two edges or three"),
        (ARRAY, {"weighted": True}, r"\(m, 3\)"),
        (ARRAY, {"header": True}, "header is for files"),
        (ARRAY, {"label": "kind"}, "label does not apply"),
        (scipy.sparse.csr_array((2, 3)), {}, "must be square"),
        ([(1, 2), (3,)], {}, "row 1 .* expected 2 items"),
        (["ab"], {}, "expected 2 items"),
        ([(1, None)], {}, "None is not an integer"),
        ([("a", "")], {}, "cannot be empty"),
        (np.array([["a\0b", "c"]]), {}, "may not hold"),
        ([("<:Source:>", "<:target:>")], {}, "may not hold"),
        ([("\ud800", "a")], {}, "cannot be written as utf-8"),
        ([(1, 2, -1)], {"weighted": True}, "negative"),
        ([(1, 2, "3")], {"weighted": True}, "not a real number"),
        ({1: 2}, {}, "cannot be a dict"),
        (nx.Graph([(7, "7")]), {}, "7 and '7' would be one vertex"),
        (nx.Graph(ARCS), {"weight": "km"}, "no edge has the attribute 'km'"),
        (nx.Graph(ARCS), {"label": "kind"}, "no node has the attribute 'kind'"),
    ],
)
def test_what_cannot_be_read_is_refused(client, data, params, message):
    with pytest.raises((gqd.BadInput, gqd.InvalidParams), match=message):
        client.load("g", data, **params)
    assert "g" not in [graph.name for graph in client.graphs()]


@pytest.mark.parametrize("label, dtype", [(2**60 + 1, "Int64"), (3, "Float32"), (True, "boolean")])
def test_nullable_labels_stay_exact(client, label, dtype):
    labels = pd.Series([label, None], dtype=dtype)
    for form in (labels, labels.astype("category")):
        graph = client.load("g", [(0, 1)], labels=form, replace=True)
        assert vertices_of(graph) == {0: str(label), 1: ""}


def test_a_missing_number_is_not_made_nan(client):
    with pytest.raises(gqd.BadInput, match="keys, row 1 .* missing"):
        client.sort(pd.array([2**53 + 1, None], "Int64"))


def test_paths_and_open_files(client, tmp_path):
    def loads(data):
        return edges_of(client.load("g", data, directed=True, replace=True)) == ARCS

    plain, packed, wide = tmp_path / "plain", tmp_path / "packed.gz", tmp_path / "wide"
    plain.write_text("8 9\n" + TEXT)
    packed.write_bytes(gzip.compress(TEXT.encode()))
    wide.write_text(TEXT, encoding="utf-16")
    assert loads(packed) and loads(str(packed))
    assert loads(io.StringIO(TEXT)) and loads(io.BytesIO(TEXT.encode()))
    with gzip.open(packed) as unpacked, open(wide, encoding="utf-16") as decoded:
        assert loads(unpacked) and loads(decoded)
    reader, writer = os.pipe()
    os.write(writer, plain.read_bytes())
    os.close(writer)
    with open(plain, "rb") as binary, open(plain) as text, open(reader, "rb") as pipe:
        for file in (binary, text, pipe):
            file.readline()
            assert loads(file)


def test_a_files_name_gives_its_format_and_is_in_its_errors(client, tmp_path):
    path = tmp_path / "graph.LAD.gz"
    path.write_bytes(gzip.compress(b"3\n1 1\n0\n0\n"))
    assert client.load("g", path).loaded.format == "lad"
    (tmp_path / "graph.adjlist").write_text("a b c\nd\n")
    with open(tmp_path / "graph.adjlist") as file:
        assert client.load("h", file).loaded.vertices == 4
    path.write_text("3\n1 1\nx\n0\n")
    with pytest.raises(gqd.BadInput, match="graph.LAD.gz: line 3") as caught:
        client.load("i", path)
    assert caught.value.line == 3


def test_an_update_refuses_inputs_that_are_named_as_different_formats(client, tmp_path):
    graph = client.load("g", [(1, 2), (1, 3)])
    new, gone = tmp_path / "new.adjlist", tmp_path / "gone.txt"
    new.write_text("4 5 6\n")
    gone.write_text("1 2 3\n")  # An edge with its weight, or two edges.
    for insert, delete in (new, gone), (gone, new), (new, [(1, 2)]):
        with pytest.raises(gqd.InvalidParams, match="insert and delete .* different formats"):
            graph.update(insert=insert, delete=delete)
    changed = graph.update(insert=new, delete=gone, format="adjlist")
    assert (changed.inserted, changed.deleted) == (2, 2)
    assert graph.update(insert=new, delete=new).deleted == 2


def test_updates_take_the_graphs_direction_and_weights(client, tmp_path):
    graph = client.load("g", WEIGHTED, directed=True, weighted=True)
    changed = graph.update(insert=[(0, "x", 2)], delete=ARRAY[1:], triangles=True)
    assert (changed.inserted, changed.deleted, changed.triangles) == (1, 4, 0)
    (tmp_path / "gone").write_text("0 1\n")
    graph.update(insert=nx.Graph([(1, 2)]), delete=tmp_path / "gone", labels={"x": "X"})
    assert edges_of(graph) == [("0", "x", 2), ("1", "2", 1), ("2", "1", 1)]
    assert vertices_of(graph)["x"] == "X"
    assert graph.update(insert=[], delete=[]).edges == 3
    with pytest.raises(gqd.Conflict):
        graph.update(delete=ARCS, if_version=changed.version)


@pytest.mark.parametrize("weighted", [False, True])
def test_a_few_edges_update_a_graph_as_many_do(client, weighted):
    """A short list goes in the request, and an iterator in a file."""
    new = [(0, 1, 2), ("007", 7, 0.1), ("7", "'=x", 1e-9), [2**64, -(2**63), 0], (" é,", "#", 3)]
    outcomes = []
    for form in (list, iter):
        graph = client.load("g", WEIGHTED, directed=True, weighted=weighted, replace=True)
        changed = graph.update(insert=form(new), delete=form([("1", 2), (2, 0, 9), (8, 9)]))
        outcomes.append((changed.inserted, changed.deleted, edges_of(graph)))
        for bad in [("", 1, 1), ("a\0", 1, 1), ("\ud800", 1, 1), (True, 1, 1), (1,), (0.5, 1, 1)]:
            with pytest.raises(gqd.BadInput):
                graph.update(insert=form([bad]))
    assert outcomes[0] == outcomes[1] and outcomes[0][:2] == (4, 2)
