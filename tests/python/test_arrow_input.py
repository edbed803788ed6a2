"""Arrow IPC as the daemon reads it, from the writers that people use, over the bare protocol."""

import collections
import contextlib
import datetime
import gzip
import io
import json
import random
import struct
import threading
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from harness import Daemon, Refusal, file_holding
from wire import Pipe

END_MARKER = b"\xff\xff\xff\xff\0\0\0\0"
NAMES = ["ann", "7", "007", "-3", "NA", "a,b", ' "q" ', "Zoë", "a name of more than 12 bytes", "#x"]


@pytest.fixture
def wire(daemon):
    with contextlib.closing(daemon.connect()) as wire:
        yield wire
        with contextlib.suppress(Refusal):
            wire.call("graph.drop", graph="g")


def ipc(table, new=pa.ipc.new_stream, batch_rows=None, **options):
    """`table` may be a dictionary of columns, or a list of batches."""
    batches = table if isinstance(table, list) else pa.table(table).to_batches(batch_rows)
    schema = batches[0].schema if batches else pa.table(table).schema
    sink = io.BytesIO()
    with new(sink, schema, options=pa.ipc.IpcWriteOptions(**options)) as writer:
        for batch in batches:
            writer.write_batch(batch)
    return sink.getvalue()


def written(write, **options):
    sink = io.BytesIO()
    write(sink, **options)
    return sink.getvalue()


def load(wire, content, piped=False, **params):
    params = {"replace": True, "directed": True} | params
    if not piped:
        return wire.load("g", content, **params)
    pipe = Pipe()
    request = pipe.load(wire, "g", **params)

    def feed():
        with (
            contextlib.suppress(BrokenPipeError),
            open(pipe.writer.fileno(), "wb", closefd=False) as out,
        ):
            out.write(content)
        pipe.close()

    feeder = threading.Thread(target=feed)
    feeder.start()
    try:
        return wire.result(request)
    finally:
        feeder.join()


def exported(wire, **params):
    lines = wire.output_of("graph.export", "jsonl", graph="g", **params)[1].splitlines()
    return [tuple(row.values()) for row in json.loads(b"[" + b",".join(lines) + b"]")]


def arcs(wire):
    """As the texts of their ids, with any weight after them."""
    return {(str(row[0]), str(row[1]), *row[2:]) for row in exported(wire)}


def arcs_of(sources, targets, weights=None):
    ends = [(str(u), str(v)) for u, v in zip(sources, targets, strict=True)]
    if weights is None:
        return {(u, v) for u, v in ends if u != v}
    totals = collections.defaultdict(float)
    for arc, weight in zip(ends, weights, strict=True):
        totals[arc] += float(weight)
    return {(u, v, total) for (u, v), total in totals.items() if u != v}


def refusal(wire, content, **params):
    """The graph that it would have replaced must stay."""
    wire.call("graph.load", graph="g", edges=[[1, 2]], replace=True)
    with pytest.raises(Refusal) as raised:
        load(wire, content, **params)
    assert arcs(wire) == {("1", "2")}
    return raised.value


def draw(values, count, seed):
    return random.Random(seed).choices(values, k=count)


def from_pandas(columns, **options):
    frame = pd.DataFrame(columns, index=[i * i for i in range(len(columns["source"]))])
    return written(frame.astype({"target": "category"}).to_feather, **options)


def from_polars(columns):
    return pl.DataFrame(columns).with_columns(pl.col("target").cast(pl.String).cast(pl.Categorical))


def from_duckdb(columns):
    with duckdb.connect() as database:
        database.register("edges", pa.table(columns))
        query = "select source, target, weight::decimal(18, 2) as weight from edges"
        return ipc(list(database.sql(query).to_arrow_reader(700)))


WRITERS = {
    "stream": ipc,
    "file": lambda columns: ipc(columns, pa.ipc.new_file, 1000),
    "small batches": lambda columns: ipc(columns, batch_rows=7),
    "lz4": lambda columns: ipc(columns, batch_rows=1000, compression="lz4"),
    "zstd file": lambda columns: ipc(columns, pa.ipc.new_file, compression="zstd"),
    "version 4": lambda columns: ipc(columns, metadata_version=pa.ipc.MetadataVersion.V4),
    "gzip": lambda columns: gzip.compress(ipc(columns, pa.ipc.new_file)),
    "pandas": from_pandas,
    "polars file": lambda columns: written(from_polars(columns).write_ipc),
    "polars sink": lambda columns: written(from_polars(columns).lazy().sink_ipc),
    "polars stream": lambda columns: written(from_polars(columns).write_ipc_stream),
    "polars lz4": lambda columns: written(from_polars(columns).write_ipc, compression="lz4"),
    "polars zstd": lambda columns: written(
        from_polars(columns).write_ipc_stream, compression="zstd"
    ),
    "duckdb": from_duckdb,
}


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("ids", [range(-50, 50), NAMES], ids=["integers", "names"])
@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer_is_read_with_equal_values(wire, writer, ids, piped):
    count = 20_000 if writer != "small batches" else 3000
    weights = [quarters / 4 for quarters in draw(range(1000), count, 3)]
    columns = {"weight": weights, "target": draw(ids, count, 1), "source": draw(ids, count, 2)}
    reply = load(wire, WRITERS[writer](columns), piped, weighted=True)
    assert arcs(wire) == arcs_of(columns["source"], columns["target"], weights)
    assert reply["format"] == "arrow"
    assert reply["columns"] == ["source", "target", "weight"]


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize("compression", [None, "lz4"])
def test_one_large_batch_is_shared_among_threads_and_keeps_its_order(wire, compression, piped):
    count, rng = 300_001, np.random.default_rng(1)
    sources, targets = rng.integers(0, 40, (2, count))
    names = pa.array([f"a rather long name {target}" for target in targets], pa.string_view())
    content = ipc({"s": sources, "t": names, "w": np.arange(count)}, compression=compression)
    load(wire, content, piped, weighted=True, repeats="first")
    first = {}
    for row, arc in enumerate(zip(map(str, sources), names.to_pylist(), strict=True)):
        first.setdefault(arc, row)
    assert arcs(wire) == {(*arc, row) for arc, row in first.items()}


def limits(name):
    return [int(np.iinfo(name).min), int(np.iinfo(name).max), 1, 2]


ID_TYPES = [
    *(
        (f"{sign}int{bits}", limits(f"{sign}int{bits}"))
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    ),
    ("float32", [-(2**24) + 1, 0, 2**24 - 1]),
    ("float64", [-(2**53) + 1, 0, 2**53 - 1]),
    (pa.decimal32(9, 0), [-999_999_999, 5]),
    (pa.decimal128(38, 0), [-(10**38) + 1, -(2**63), 2**63, 5]),
    *((kind, NAMES) for kind in ["string", "large_string", "string_view", "binary", "binary_view"]),
    (pa.dictionary(pa.int8(), pa.string()), NAMES),
    (pa.dictionary(pa.uint64(), pa.int16()), [-7, 300, 4]),
]


@pytest.mark.parametrize(("kind", "ids"), ID_TYPES, ids=[str(kind) for kind, _ in ID_TYPES])
def test_each_type_of_id_in_a_sliced_array(wire, kind, ids):
    sources, targets = draw(ids, 1500, 1), draw(ids, 1500, 2)
    table = pa.table({"a": pa.array(sources, kind), "b": pa.array(targets, kind)})
    load(wire, ipc(table.slice(3, 20)), format="arrow")
    assert arcs(wire) == arcs_of(sources[3:23], targets[3:23])
    load(wire, ipc(table))
    assert arcs(wire) == arcs_of(sources, targets)


def test_the_wide_integers_of_polars(wire):
    signed, unsigned = [-(2**127), 2**127 - 1, 3], [2**128 - 1, 2**63, 4]
    frame = pl.DataFrame(
        {"a": pl.Series(signed, dtype=pl.Int128), "b": pl.Series(unsigned, dtype=pl.UInt128)}
    )
    load(wire, written(frame.write_ipc))
    assert arcs(wire) == arcs_of(signed, unsigned)


def test_a_string_that_spells_an_integer_is_that_integer(wire):
    assert load(wire, ipc({"a": [7, 8], "b": ["8", "07"]}))["vertices"] == 3


@pytest.mark.parametrize(
    ("kind", "weights"),
    [
        ("uint64", [2**64 - 1, 2**53 + 1, 0]),
        ("int8", [127, 1, 0]),
        ("float32", [0.5, 2.0**100, 0]),
        (pa.decimal64(18, 3), ["0.100", "999999999999999.999", "0.007"]),
        (pa.decimal128(38, 30), ["0.1", "1e-30", "12345678.123456789012345678901234567891"]),
        (pa.decimal128(5, -3), ["1e3", "12345e3", "0"]),
    ],
)
def test_a_weight_is_the_nearest_double(wire, kind, weights):
    weights = [Decimal(weight) if isinstance(weight, str) else weight for weight in weights]
    load(wire, ipc({"a": [1, 2, 3], "b": [2, 3, 4], "c": pa.array(weights, kind)}), weighted=True)
    assert {(u, v, float(w)) for u, v, w in arcs(wire)} == arcs_of([1, 2, 3], [2, 3, 4], weights)


@pytest.mark.parametrize("piped", [False, True])
@pytest.mark.parametrize(
    ("new", "deltas"),
    [(pa.ipc.new_stream, False), (pa.ipc.new_stream, True), (pa.ipc.new_file, True)],
)
def test_dictionaries_that_are_replaced_or_grow(wire, new, deltas, piped):
    batches = []
    for step in range(1, 12):
        words = [f"w{i}" for i in range(0 if deltas else step, 10 * step)] + ["unused"] * (
            not deltas
        )
        indexes = draw(range(len(words) - 1), 0 if step == 4 else 1000, step)
        ends = pa.DictionaryArray.from_arrays(pa.array(indexes, "int32"), words)
        batches.append(pa.record_batch({"a": ends, "b": pa.array([step] * len(ends), "int64")}))
    reply = load(wire, ipc(batches, new, emit_dictionary_deltas=deltas), piped)
    expected = arcs_of(*pa.Table.from_batches(batches).to_pydict().values())
    assert arcs(wire) == expected
    assert reply["vertices"] == len({end for arc in expected for end in arc})


@pytest.mark.parametrize("version", [pa.ipc.MetadataVersion.V4, pa.ipc.MetadataVersion.V5])
def test_other_columns_are_ignored_whatever_their_types(wire, version):
    numbers, long = pa.array([1, None]), "a string that is too long for a view"
    kinds, offsets = pa.array([0, 1], "int8"), pa.array([0, 0], "int32")
    others = [
        pa.nulls(2),
        pa.array([True, None]),
        pa.array([datetime.datetime(2020, 1, 1)] * 2),
        pa.array(np.ones(2, "float16")),
        pa.array([b"ab", b"cd"], pa.binary(2)),
        pa.array([1, 2], pa.decimal256(70, 2)),
        pa.array([[long], None], pa.list_(pa.string_view())),
        pa.array([[1], []], pa.large_list_view(pa.int8())),
        pa.array([[1, 2], [3, 4]], pa.list_(pa.int8(), 2)),
        pa.array([{"x": [1], "y": "z"}, None]),
        pa.array([[("k", 1)], []], pa.map_(pa.string(), pa.int8())),
        pa.array([["u"], ["v"]], pa.list_(pa.dictionary(pa.int8(), pa.string()))),
        pa.DictionaryArray.from_arrays([0, 0], pa.array([[1]])),
        pa.UnionArray.from_sparse(kinds, [numbers, pa.array(["a", "b"])]),
        pa.UnionArray.from_dense(kinds, offsets, [numbers, pa.array(["a"])]),
        *([pa.RunEndEncodedArray.from_arrays([2], [5])] * (version == pa.ipc.MetadataVersion.V5)),
    ]
    columns = {f"other {i}": other for i, other in enumerate(others)}
    columns |= {"to": pa.array([long, "b"], pa.string_view()), "from": [1, 2]}
    load(wire, ipc(columns, metadata_version=version))
    assert arcs(wire) == {("1", long), ("2", "b")}


@pytest.mark.parametrize(
    ("names", "params"),
    [
        ("dst,x,src", {}),
        ("user,item,rating", {"weighted": True}),
        ("a,b,c", {"columns": ["C", 0, "b"], "weighted": True}),
        ("FromNodeId,ToNodeId,year,cost", {"weighted": True}),
        ("a,b", {"source_prefix": "s:", "target_prefix": "-"}),
        (":END_ID(Shop),:START_ID(Buyer)", {}),
        ("id,who,whom", {}),
        ("source,src,target", {}),
        ("source,target,x,y", {"weighted": True}),
        ("source,target", {"weighted": True}),
    ],
)
def test_columns_are_chosen_as_in_a_csv_file(wire, names, params):
    frame = pd.DataFrame({name: draw(range(1, 9), 50, name) for name in names.split(",")})

    def outcome(content, **more):
        try:
            return load(wire, content, **params, **more)["columns"], arcs(wire)
        except Refusal as refused:
            return refused.kind

    assert outcome(written(frame.to_feather)) == outcome(frame.to_csv(index=False), header=True)


def test_a_guess_among_like_columns_gets_a_warning(wire):
    columns = {"txn": [1], "x": [2], "y": [3]}
    assert "give columns" in load(wire, ipc(columns))["warnings"][0]
    assert "warnings" not in load(wire, ipc(columns), columns=["x", "y"])
    assert "warnings" not in load(wire, ipc(columns | {"y": ["z"]}))


def test_the_index_of_pandas_is_never_a_weight(wire):
    frame = pd.DataFrame({"a": [1, 2, 3], "b": [2, 3, 4]}, index=[9, 4, 6])
    assert (
        "no column for the weight"
        in refusal(wire, written(frame.to_feather), weighted=True).message
    )


def test_vertices_and_escaped(wire):
    assert load(wire, ipc({"a": [0], "b": [3]}), vertices=9)["vertices"] == 9
    assert "row 1: column 'b'" in refusal(wire, ipc({"a": [0, 1], "b": [3, 9]}), vertices=9).message
    load(wire, ipc({"a": ["'@ada", "'bob"], "b": ["'-5", "x"]}), escaped=True)
    assert arcs(wire) == {("@ada", "-5"), ("'bob", "x")}


def test_a_table_without_rows_is_an_empty_graph(wire):
    for content in [
        ipc({"a": pa.nulls(0), "b": pa.nulls(0)}),
        written(pl.DataFrame(schema={"a": pl.String, "b": pl.Categorical}).write_ipc),
    ]:
        assert load(wire, content)["vertices"] == 0


def test_a_text_may_start_with_the_magic_word(wire):
    load(wire, "ARROW1 b\n", header=False)
    assert arcs(wire) == {("ARROW1", "b")}


def with_fault(kind, good, bad, row):
    return pa.array([good] * row + [bad, good, bad], kind)


@pytest.mark.parametrize(
    ("column", "kind", "good", "bad", "cause"),
    [
        ("src", "int64", 1, None, "the id is null"),
        ("dst", "string", "a", None, "the id is null"),
        ("dst", "string_view", "a", None, "the id is null"),
        ("src", pa.dictionary(pa.int8(), pa.string()), "a", None, "the id is null"),
        ("src", "string", "a", "", "is empty"),
        ("src", "string", "a", "a\0b", "NUL"),
        ("src", "string_view", "a", "é" * 3000, "longer than 4096"),
        ("dst", "binary", b"a", b"\xc3(", "is not UTF-8"),
        ("src", "float64", 1, 1.5, "not a whole number"),
        ("src", "float64", 1, float("nan"), "not a whole number"),
        ("dst", "float32", 1, 2.0**24, "too large for a float32"),
        ("weight", "float64", 1, None, "the weight is null"),
        ("weight", "float64", 1, float("inf"), "the weight inf"),
        ("weight", "int8", 1, -1, "the weight -1"),
        ("weight", pa.decimal128(9, 1), 1, Decimal("-0.5"), "the weight -0.5"),
    ],
)
def test_a_bad_value_is_named_by_its_row_and_column(wire, column, kind, good, bad, cause):
    row = 20_011
    columns = {"src": [5] * (row + 3), "dst": [6] * (row + 3), "weight": [1] * (row + 3)}
    content = ipc(columns | {column: with_fault(kind, good, bad, row)}, batch_rows=19_000)
    refused = refusal(wire, content, weighted=True)
    assert refused.kind == "bad_input" and cause in refused.message
    assert f"row {row}: column '{column}'" in refused.message

    read = load(wire, content, weighted=True, bad_rows="skip")
    assert [skipped["line"] for skipped in read["skipped"]] == [row, row + 2]
    assert [weight for _, _, weight in arcs(wire)] == [row + 1]


@pytest.mark.parametrize(
    ("columns", "params", "cause"),
    [
        ({"a": [1], "b": [True]}, {}, "column 'b' has the type boolean"),
        ({"a": [datetime.date(2020, 1, 1)], "b": [1]}, {}, "column 'a' has the type date"),
        ({"a": [[1]], "b": [1]}, {}, "column 'a' has the type list"),
        ({"a": [Decimal("1.0")], "b": [1]}, {}, "column 'a' has the type decimal"),
        ({"a": [1], "b": [2], "c": ["3"]}, {"weighted": True}, "column 'c' has the type string"),
        ({"a": [None], "b": [2]}, {}, "row 0: column 'a'"),
        ({"a": [1], "b": [None]}, {"bad_rows": "skip"}, "no good row"),
        ({"a": [1]}, {}, "only the column 'a'"),
        ({}, {}, "no columns"),
        ({"a": [1], "b": [2]}, {"columns": [0, 2]}, "position 2"),
        ({"a": [1], "b": [2]}, {"columns": ["a", "c"]}, "no column is named 'c'"),
        ({"a": [1], "b": [2]}, {"header": True}, "header does not apply"),
        ({"a": [1], "b": [2]}, {"format": "csv"}, "the input is Arrow"),
    ],
)
def test_a_table_that_cannot_serve_is_refused(wire, columns, params, cause):
    assert cause in refusal(wire, ipc(columns), **params).message


def test_text_is_not_arrow(wire):
    assert "not Arrow" in refusal(wire, "1 2\n", format="arrow").message


@pytest.mark.parametrize("new", [pa.ipc.new_stream, pa.ipc.new_file])
def test_no_shorter_or_longer_input_loads(wire, new):
    whole = ipc({"a": [1, 2, 3], "b": ["x", "y", "z"]}, new, batch_rows=1)
    for length in range(8, len(whole), 4):
        assert "truncated" in refusal(wire, whole[:length]).message
    assert refusal(wire, whole + ipc({"a": [1], "b": ["x"]})).kind == "bad_input"


@pytest.mark.parametrize("piped", [False, True])
def test_a_long_stream_without_its_end_marker_is_truncated(wire, piped):
    whole = ipc({"a": range(50_000), "b": range(50_000)}, batch_rows=1000)
    message = refusal(wire, whole.removesuffix(END_MARKER), piped=piped).message
    assert "without the end-of-stream marker, after 50000 rows" in message


def replaced(content, old, new):
    assert content.count(old) == 1
    return content.replace(old, new)


@pytest.mark.parametrize(
    ("ends", "old", "new", "cause"),
    [
        (pa.array(["abc", "de", "f"]), (0, 3, 5, 6), (0, 3, 2, 6), "row 1: column 'b'"),
        (pa.array(["abc", "de", "f"]), (0, 3, 5, 6), (0, 3, 5, 99), "outside their buffer"),
        (
            pa.array(["a", "b", "\1\0\0\0" * 4], "string_view"),
            (16, 1, 0, 0),
            (16, 1, 1, 0),
            "row 2: column 'b'",
        ),
        (
            pa.array(["a", "b", "\1\0\0\0" * 4], "string_view"),
            (16, 1, 0, 0),
            (16, 1, 0, 1),
            "row 2: column 'b'",
        ),
        (
            pa.DictionaryArray.from_arrays(pa.array([2, 1, 2], "int32"), list("xyz")),
            (2, 1, 2),
            (2, 3, 2),
            "row 1: column 'b'",
        ),
    ],
)
def test_a_value_that_points_outside_its_buffer_is_never_skipped(wire, ends, old, new, cause):
    old, new = (struct.pack(f"<{len(words)}i", *words) for words in (old, new))
    content = replaced(ipc({"a": [7, 8, 9], "b": ends}), old, new)
    message = refusal(wire, content, bad_rows="skip").message
    assert "malformed" in message and cause in message


def test_deep_nesting_is_refused(wire):
    kind = pa.int8()
    for _ in range(60):
        kind = pa.list_(kind)
    assert "too deeply" in refusal(wire, ipc({"a": [1], "b": [2], "c": pa.nulls(1, kind)})).message


def test_fields_that_share_their_children_are_refused_at_once(wire):
    """Forty levels of structs, each of which lists the next twice."""
    kind, other = pa.int8(), pa.null()
    for _ in range(40):
        kind = pa.struct([("x", kind), ("y", other)])
    content = bytearray(pa.schema({"a": pa.int8(), "b": pa.int8(), "c": kind}).serialize())
    shared = 0
    for at in range(8, len(content) - 12, 4):
        count, first, second = struct.unpack_from("<3i", content, at)
        if count == 2 and 8 < second < first < len(content):
            struct.pack_into("<i", content, at + 8, first - 4)
            shared += 1
    assert shared == 40
    assert "malformed" in refusal(wire, bytes(content) + END_MARKER).message


@pytest.mark.parametrize(
    ("flags", "kind"),
    [(["--host-memory", "64M"], "out_of_memory"), (["--max-decompressed", "1M"], "too_large")],
)
def test_what_a_body_unpacks_to_is_counted(flags, kind):
    zeros = np.zeros(6_000_000, "int64")
    daemon = Daemon("cpu", flags)
    try:
        content = ipc({"a": zeros, "b": zeros}, compression="zstd")
        assert refusal(daemon.connect(), content).kind == kind
    finally:
        daemon.stop()


def test_labels(wire):
    frame = pl.DataFrame(
        {"n": [0.5] * 4, "kind": ["A", None, "", "7"], "id": ["1", "2", "x", "lone"]}
    )
    files = {"edges": "1 2\n2 x\n", "labels": written(frame.write_ipc)}
    reply = wire.call_with_files("graph.load", files, graph="g", header=False)
    assert reply["label_columns"] == ["id", "kind"]
    assert dict(exported(wire, per="vertex")) == {1: "A", 2: None, "x": None, "lone": "7"}

    files["labels"] = ipc({"p": [5, 6], "q": [1, 2]})
    wire.call_with_files(
        "graph.load", files, graph="g", header=False, replace=True, label_columns=["q", "p"]
    )
    assert dict(exported(wire, per="vertex")) == {1: "5", 2: "6", "x": None}


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ({"id": [1, None], "label": ["a", "b"]}, "row 1: column 'id': the id is null"),
        ({"id": [1, 1], "label": ["a", "b"]}, "row 1: vertex '1' is given the label 'b'"),
        ({"id": [1], "label": [0.5]}, "row 0: column 'label': the label 0.5"),
        ({"id": [1], "type": ["a"], "role": ["b"]}, "give label_columns"),
        ({"id": range(10, 30), "label": ["a"] * 20}, "none of the 20 rows"),
    ],
)
def test_bad_labels(wire, labels, cause):
    with pytest.raises(Refusal, match=cause):
        wire.call_with_files("graph.load", {"labels": ipc(labels)}, graph="g", edges=[[1, 2]])


def test_an_update_and_a_pattern(wire):
    load(wire, "a b 1\nb c 2\n", weighted=True, header=False)
    files = {
        "insert": ipc({"weight": [4, 8], "from": ["c", "a"], "to": ["d", "b"]}),
        "delete": written(pl.DataFrame({"from": ["b"], "to": ["c"]}).write_ipc),
        "labels": ipc({"id": ["d"], "label": ["new"]}),
    }
    wire.call_with_files("graph.update", files, graph="g")
    assert arcs(wire) == {("a", "b", 9), ("c", "d", 4)}
    assert dict(exported(wire, per="vertex"))["d"] == "new"

    load(wire, "1 2\n2 3\n3 1\n3 4\n", directed=False)
    path = {"a": [0, 1], "b": [1, 2]}
    assert (
        wire.match_file("g", ipc(path))["subgraphs"]
        == wire.match_file("g", "0 1\n1 2\n")["subgraphs"]
        > 0
    )


def test_the_distributions_of_pagerank(wire):
    load(wire, "1 2\n2 x\nx 1\nx 4\n", header=False)

    def scores(given):
        if isinstance(given, list):
            return wire.call("rank.pagerank", graph="g", personalization=given)["rows"]
        return wire.call_with_files("rank.pagerank", {"personalization": given}, graph="g")["rows"]

    assert scores(ipc({"pagerank": [1, 3, 2], "vertex": ["x", "1", "x"]})) == scores(
        [["x", 3], [1, 3]]
    )
    seeds = pd.DataFrame({"id": [1, 4, 2]}, index=[9, 2, 5])
    assert scores(written(seeds.to_feather)) == scores([[1, 1], [4, 1], [2, 1]])
    for content, cause in [
        (ipc({"id": [1, 9], "weight": [1, 1]}), "row 1: column 'id': the graph has no vertex '9'"),
        (ipc({"id": [1], "weight": [-1]}), "row 0: column 'weight'"),
        (ipc({"weight": [1, 2]}), "only the column 'weight'"),
        (written(seeds.rename(columns={"id": "x"}).to_feather), "only the column 'x'"),
    ]:
        with pytest.raises(Refusal, match=cause):
            scores(content)


@pytest.mark.parametrize("wrap", [bytes, gzip.compress])
@pytest.mark.parametrize(
    ("kind", "read_as"),
    [
        ("int8", "int32"),
        ("uint16", "uint32"),
        *((kind, kind) for kind in ["uint64", "int64", "float32", "float64"]),
    ],
)
def test_the_keys_of_sort(wire, kind, read_as, wrap):
    keys = np.random.default_rng(1).integers(-(2**63), 2**63 - 1, 70_001).astype(kind)
    content = wrap(ipc({"key": keys}, batch_rows=20_000))
    result, output = sort_to_npy(wire, content)
    assert result["type"] == read_as
    assert np.array_equal(output, np.sort(keys))


def sort_to_npy(wire, content):
    with file_holding(content) as keys, file_holding(b"") as output:
        descriptors = [keys.fileno(), output.fileno()]
        result = wire.call(
            "sort", descriptors, keys={"fd": 0}, output={"fd": 1}, output_format="npy", order=False
        )
        output.seek(0)
        return result, np.load(output)


def test_the_inputs_of_rank_list(wire):
    weights = pa.array([0.5, 2, 0.5]).dictionary_encode()
    files = {
        "successors": written(pl.DataFrame({"next": [2, -1, 1]}).write_ipc),
        "weights": ipc({"w": weights}),
    }
    assert wire.call_with_files("rank.list", files)["ranks"] == [0, 1, 0.5]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"k": [1, None]}, "row 1: column 'k': the number is null"),
        ({"k": ["1"]}, "column 'k' has the type string"),
        ({"k": [1], "l": [2]}, "an array has one"),
    ],
)
def test_bad_keys(wire, keys, cause):
    with pytest.raises(Refusal, match=cause):
        wire.call_with_files("sort", {"keys": ipc(keys)})
