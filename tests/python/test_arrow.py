"""pyarrow, Polars and DuckDB read what gqd writes, and gqd reads what they write."""

import gc
import gzip
import io
import json
import os
import pickle
import subprocess
import warnings
from decimal import Decimal
from functools import partial
from pathlib import Path

import duckdb
import gqd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pyarrow.json
import pyarrow.parquet
import pytest
from frames import (
    ARCS,
    LIBRARIES,
    NAMED,
    TABLES,
    edges_of,
    load_example,
    reference,
    table_of,
    vertices_of,
)
from harness import ENGINES, wait_until


def result_files():
    """Those that this process has mapped, and those that it has open."""
    maps = Path("/proc/self/maps").read_text().count("/memfd:")
    listed = subprocess.run(["ls", "-l", f"/proc/{os.getpid()}/fd"], capture_output=True, text=True)
    return maps, listed.stdout.count("/memfd:")


@pytest.fixture
def many_threads(monkeypatch):
    """Small data is then divided as large data is on a large machine."""
    monkeypatch.setattr("gqd._threads._BYTES_PER_THREAD", 1 << 10)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))


@pytest.mark.parametrize("prefix", ["", "v", "é"])
@pytest.mark.parametrize("method, params", TABLES)
def test_a_result_is_the_same_however_it_came(client, prefix, method, params):
    params = load_example(client, prefix, method, params)
    expected = reference(client, method, params)
    cut = {"limit": 100} if method == "match" else {"top": 10_000}
    ways = [{}, *({"output_format": name} for name in ("npy", "arrow", "auto"))]
    ways += [cut] * ("successors" not in params)  # In a reply, ranks have no type but JSON's.
    calls = [lambda way=way: client.call(method, **params, **way) for way in ways]
    calls += [lambda way=way: client.submit(method, **params, **way).wait() for way in ways[:4]]
    schemas, frames = set(), []
    for call in calls:
        result = call()
        views = [result.to_arrow(), pa.table(result), pl.DataFrame(result).to_arrow()]
        views.append(pa.table(duckdb.sql("select * from result")))
        frame = result.to_pandas()
        arrays = [part for part in vars(result).values() if isinstance(part, np.ndarray)]
        assert arrays and all(a.flags.writeable and a.flags.c_contiguous for a in arrays)
        views.append(pickle.loads(pickle.dumps(result)).to_arrow())
        for view in views:
            assert expected.is_held_by(view, as_result=True)
        views[0].validate(full=True)
        schemas |= {
            views[0].schema.to_string().replace(" not null", ""),
            views[-1].schema.to_string(),
        }
        plain = pd.DataFrame(
            result.rows if "rows" in vars(result) else dict(zip(frame, arrays, strict=True))
        )
        pd.testing.assert_frame_equal(frame, plain)
        pd.testing.assert_frame_equal(result.to_pandas(), plain)
        frames.append(frame.sort_values(list(frame), ignore_index=True))
    assert len(schemas) == 1 or not expected.rows
    for frame in frames[1:]:
        pd.testing.assert_frame_equal(frame, frames[0], check_dtype=bool(expected.rows))


def read_by_pyarrow(path):
    with pa.input_stream(path) as file:  # It unpacks by the name.
        data = pa.BufferReader(file.read())
    if ".arrow" in path.name:
        return pa.ipc.open_stream(data).read_all()
    if ".tsv" in path.name:
        return pyarrow.csv.read_csv(
            data,
            parse_options=pyarrow.csv.ParseOptions(delimiter="\t"),
            convert_options=pyarrow.csv.ConvertOptions(strings_can_be_null=True),
        )
    return pyarrow.parquet.read_table(data)


def read_by_duckdb(path):
    return pa.table(duckdb.sql(f"select * from '{path}'"))


READERS = {
    "t.arrow": [read_by_pyarrow, pl.read_ipc_stream],
    "t.arrow.zst": [read_by_pyarrow],
    "t.parquet": [read_by_pyarrow, pl.read_parquet, read_by_duckdb],
    "t.tsv": [read_by_pyarrow, lambda path: pl.read_csv(path, separator="\t"), read_by_duckdb],
    "t.tsv.gz": [read_by_pyarrow, read_by_duckdb],
    "t.csv.zst": [pl.read_csv, read_by_duckdb],
    "t.json": [pl.read_json, read_by_duckdb],
    "t.jsonl.gz": [pyarrow.json.read_json, pl.read_ndjson, read_by_duckdb],
}


@pytest.mark.filterwarnings("ignore::gqd.DaemonWarning")
@pytest.mark.parametrize("prefix", ["", "é"])
@pytest.mark.parametrize("method, params", TABLES)
def test_others_read_our_files(client, tmp_path, prefix, method, params):
    params = load_example(client, prefix, method, params)
    params.pop("rows", None)
    expected = reference(client, method, params)
    for name, readers in READERS.items():
        path = tmp_path / name
        # In an export, the name stands for an edge list.
        given = {"output_format": "tsv"} if ".tsv" in name and method == "graph.export" else {}
        assert client.call(method, output=path, **params, **given).rows_written == len(
            expected.rows
        )
        if not expected.rows and ".json" in name:  # There is no row to name the columns.
            assert json.loads(pa.input_stream(path).read() or "[]") == []
            continue
        for read in readers:
            assert expected.is_held_by(pa.table(read(path))), (name, read)


@pytest.mark.filterwarnings("ignore::gqd.DaemonWarning")
@pytest.mark.parametrize("prefix", ["", "é"])
@pytest.mark.parametrize("method, params", TABLES)
def test_others_read_our_stream_from_a_pipe(client, prefix, method, params):
    params = load_example(client, prefix, method, params)
    params.pop("rows", None)
    expected = reference(client, method, params)

    def by_duckdb(file):
        return duckdb.connect().from_arrow(pa.ipc.open_stream(file))

    for read in (pa.ipc.open_stream, lambda file: pl.read_ipc_stream(file.read()), by_duckdb):
        source, sink = os.pipe()
        with open(source, "rb") as file:
            with open(sink, "wb") as output:  # The table fits in the pipe.
                client.call(method, output=output, output_format="arrow", **params)
            assert expected.is_held_by(pa.table(read(file))), read


@pytest.mark.parametrize("is_named", [False, True])
def test_tables_of_many_batches_and_parts(daemon, tmp_path, monkeypatch, is_named):
    """Runs of long names cut batches short, and nulls fall at every place in a byte."""
    count = 150_000
    ids = [
        f"{i:06}é" + "x" * (200 if i % 50_000 < 3000 else i % 3) if is_named else i * 2**40
        for i in range(count)
    ]
    parents = [None if i % 11 == 0 else ids[i - 1] for i in range(count)]
    labels = [None if i % 3 == 0 else "漢" * (1 + i % 7) for i in range(count)]
    arcs = [(u, v) for u, v in zip(parents, ids, strict=True) if u is not None]
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    with gqd.local(daemon.engine, program=ENGINES[daemon.engine][0]) as client:
        labelled = pa.table({"id": ids, "label": labels})
        graph = client.load("g", table_of(arcs), directed=True, labels=labelled)
        for job, expected in [
            (partial(graph.export, per="vertex"), list(zip(ids, labels, strict=True))),
            (graph.rank_tree, list(zip(ids, parents, strict=True))),
            (partial(graph.match, "a->b", limit=count), arcs),
        ]:
            with warnings.catch_warnings(action="ignore"):
                job(output=tmp_path / "t.arrow")
                job(output=tmp_path / "t.parquet")
            in_memory = job(output_format="arrow").to_arrow()
            for table in (in_memory, read_by_pyarrow(tmp_path / "t.arrow")):
                table.validate(full=True)
                assert table[0].num_chunks > 1
            for frame in (
                pl.DataFrame(in_memory),
                pl.read_ipc_stream(tmp_path / "t.arrow"),
                pl.DataFrame(read_by_duckdb(tmp_path / "t.parquet")),
            ):
                assert frame[:, :2].sort(frame.columns[0]).rows() == expected


@pytest.mark.parametrize("convert", LIBRARIES.values(), ids=LIBRARIES)
@pytest.mark.parametrize("arcs", [ARCS, NAMED], ids=["integers", "names"])
def test_every_input_takes_a_table(client, convert, arcs):
    weighted = [(u, v, 0.1 + i) for i, (u, v) in enumerate(arcs)]
    wide = table_of([([1], w, v, u) for u, v, w in weighted], "tags", "km", "dst", "src")
    (first, second), last = arcs[0], arcs[-1][1]
    labels = table_of([("x", None, first), ("y", "B", second)], "other", "team", "who")
    graph = client.load(
        "g",
        convert(wide),
        directed=True,
        weight="km",
        labels=convert(labels),
        label_columns=["who", "team"],
    )
    assert graph.loaded.format != "csv" and edges_of(graph) == sorted(weighted)
    assert {v: label for v, label in vertices_of(graph).items() if label} == {second: "B"}

    jumps = convert(table_of([(first, 1), (last, 3)], "id", "weight"))
    best = graph.pagerank(personalization=jumps, damping=0, top=2).rows
    assert best.tolist() == [(last, 0.75), (first, 0.25)]
    assert graph.match(convert(table_of([("a", "b")]))).subgraphs == len(arcs)

    changed = graph.update(
        insert=convert(table_of([(second, first, 4)], "a", "b", "c")),
        delete=convert(table_of(arcs[1:])),
    )
    assert (changed.inserted, changed.deleted) == (1, len(arcs) - 1)
    assert edges_of(graph) == sorted([weighted[0], (second, first, 4)])
    assert graph.update(insert=[(first, last, 1)], delete=convert(table_of(arcs))).edges == 2

    empty = client.load("e", convert(table_of(arcs)[:0]))
    assert empty.loaded.vertices == 0
    keys = pa.table({"key": pa.array([3, -1, 0, -1], pa.int32())})
    ordered = client.sort(convert(keys)).keys
    assert ordered.tolist() == [-1, -1, 0, 3]
    assert ordered.dtype == (np.int64 if convert is LIBRARIES["objects"] else np.int32)
    assert client.rank_list(convert(keys)).ranks.tolist() == [1, 0, 0, 2]
    steps = convert(pa.table({"km": [0.5, 1, 2, 4]}))
    assert client.rank_list(convert(keys), weights=steps).ranks.tolist() == [2, 0, 0, 2.5]
    assert len(client.sort(convert(keys[:0])).keys) == 0


@pytest.mark.parametrize(
    "column",
    [
        *[
            lambda ids, kind=kind: pa.array(ids).cast(kind)
            for kind in ["u1", "i2", "u8", "f4", "string", "large_string", "string_view"]
        ],
        lambda ids: pa.array(ids).dictionary_encode(),
        lambda ids: pa.chunked_array([ids[:1], [], ids[1:]]),
        lambda ids: pa.array([9, *ids])[1:],
        lambda ids: pa.chunked_array(pl.Series(ids).cast(str).cast(pl.Categorical)),
        lambda ids: pa.chunked_array([pa.array([str(i)]).dictionary_encode() for i in ids]),
    ],
)
def test_types_of_ids(client, column):
    sources, targets = map(list, zip(*ARCS, strict=True))
    table = pa.table({"a": column(sources), "b": targets})
    assert edges_of(client.load("g", table, directed=True)) == ARCS


def test_lone_columns_and_exact_types(client):
    for keys in (pa.array([2, 1]), pa.chunked_array([[2], [], [1]]), pl.Series([2, 1])):
        assert client.sort(keys).order.tolist() == [1, 0]
    priced = duckdb.sql("select 1::hugeint as a, 2 as b, 0.1 as weight")  # Two are decimals.
    graph = client.load("g", priced, weighted=True, labels=pa.table({"a": [1, 2], "b": [7, None]}))
    assert edges_of(graph) == [(1, 2, 0.1)] and vertices_of(graph) == {1: "7", 2: ""}
    graph.update(labels=pl.DataFrame({"a": [1, 2], "b": [None, True]}))
    assert vertices_of(graph) == {1: "", 2: "True"}
    huge = pa.table({"a": pa.array([2**64 - 1], pa.uint64()), "b": [-(2**63)]})
    assert edges_of(client.load("h", huge, directed=True)) == [(str(2**64 - 1), str(-(2**63)))]
    assert edges_of(client.load("i", graph.export(), weighted=True)) == [(1, 2, 0.1)]


def test_the_widest_integers_of_polars_and_duckdb(client):
    wide = pl.Series([2**127 - 1, 5], dtype=pl.Int128)
    frame = pl.DataFrame({"src": wide, "dst": pl.Series(["x", 6], dtype=pl.Object), "other": wide})
    graph = client.load("g", frame, directed=True)
    assert edges_of(graph) == [(str(2**127 - 1), "x"), ("5", "6")]
    relation = duckdb.sql(f"select '{2**128 - 1}'::uhugeint as a, 7::uhugeint as b")
    assert edges_of(client.load("h", relation, directed=True)) == [(str(2**128 - 1), "7")]


def test_the_index_of_pandas_is_no_column(client):
    shuffled = pa.table(pd.DataFrame(ARCS, columns=["a", "b"]).iloc[[3, 0, 4, 1, 2]])
    assert shuffled.num_columns == 3
    assert edges_of(client.load("g", shuffled, directed=True)) == ARCS
    with pytest.raises(gqd.BadInput, match="Give"):
        client.load("h", shuffled, weighted=True)


def test_duckdb_computes_only_the_columns_that_are_needed(client):
    relation = duckdb.sql("select error('no') as c, range as source, 9 as target from range(2)")
    assert edges_of(client.load("g", relation)) == [(0, 9), (1, 9)]


@pytest.mark.parametrize("convert", [LIBRARIES[name] for name in ("pyarrow", "polars", "duckdb")])
@pytest.mark.parametrize(
    "columns, params, message",
    [
        ({"a": [1, None], "b": [2, 3]}, {}, "column 'a', row 1 .* missing"),
        ({"a": ["x", "y"], "b": ["z", None]}, {}, "column 'b', row 1 .* missing"),
        ({"a": ["x", ""], "b": ["z", "x"]}, {}, "row 1: column 'a': .* empty"),
        ({"a": [1.0, 1.5], "b": [2, 3]}, {}, "column 'a', row 1 .* not an exact integer"),
        ({"a": [Decimal("1.5")], "b": [2]}, {}, "column 'a'.* (decimal|integer)"),
        ({"a": [True], "b": [2]}, {}, "not an integer or a string"),
        ({"a": [[1]], "b": [2]}, {}, "not an integer or a string"),
        ({"a": pa.array([1], "timestamp[us]"), "b": [2]}, {}, "times are not ids"),
        ({"a": [1, 2], "b": [2, 3], "c": [1, None]}, {"weighted": True}, "row 1 .* missing"),
        ({"a": [1, 2], "b": [2, 3], "c": [1, -1]}, {"weighted": True}, "row 1: column 'c'.* neg"),
        ({"a": [1], "b": [2], "c": ["3"]}, {"weighted": True}, "not a real number"),
        ({"a": [1], "b": [2], "c": [3]}, {}, "Give columns"),
    ],
)
def test_a_bad_table_changes_nothing(client, convert, columns, params, message):
    graph = client.load("g", ARCS, directed=True)
    with pytest.raises(gqd.BadInput, match=message):
        client.load("g", convert(pa.table(columns)), replace=True, **params)
    assert edges_of(graph) == ARCS


def test_an_update_names_the_column_of_the_table_at_fault(client):
    graph = client.load("g", ARCS)
    good, bad = table_of([("x", "y")], "a", "b"), table_of([("x", "")], "c", "d")
    with pytest.raises(gqd.BadInput, match="^delete: row 0: column 'd': the id '' is empty"):
        graph.update(insert=good, delete=bad)


def test_bad_keys(client):
    with pytest.raises(gqd.BadInput, match="keys, row 2 .* missing"):
        client.sort(pa.chunked_array([[1], [2, None]]))
    with pytest.raises(gqd.BadInput, match="keys needs one column, but has 2"):
        client.sort(table_of(ARCS))


def test_large_data_goes_in_parts(client, many_threads, tmp_path):
    rng, count = np.random.default_rng(5), 600_000
    keys = rng.integers(0, 1000, count)
    for form in (keys, keys[::-1], pa.chunked_array(np.array_split(keys, 7))):
        result = client.sort(form)
        assert np.array_equal(result.order, np.argsort(form, kind="stable"))
        assert np.array_equal(result.keys, np.sort(keys))
    successors = np.r_[1:count, -1]
    client.rank_list(successors, weights=keys, output=tmp_path / "r.npy")
    for ranks in (np.load(tmp_path / "r.npy"), client.rank_list(successors, weights=keys).ranks):
        assert np.array_equal(ranks, np.cumsum(keys) - keys)

    arcs = np.c_[np.arange(count // 3), count + keys[: count // 3]]
    names = np.char.add(np.where(arcs % 5000, "v", "é"), arcs.astype(str))
    for ids in (arcs, names):
        expected = ids[np.lexsort(ids.T[::-1])]
        for data in (ids, ids.T, pl.DataFrame(ids), pd.DataFrame(ids)):
            graph = client.load("g", data, directed=True, replace=True)
            assert graph.loaded.format != "csv" and graph.loaded.edges == len(ids)
            assert np.array_equal(graph.export().to_pandas().to_numpy(), expected)
        for form in ("npy", "arrow"):
            result = graph.export(output_format=form, offset=3)
            for _ in ("before its rows are made", "after"):
                assert result.to_arrow()["source"].to_pylist() == expected[3:, 0].tolist()
                assert np.array_equal(
                    np.c_[result.rows["source"], result.rows["target"]], expected[3:]
                )


@pytest.mark.parametrize("form", ["npy", "arrow"])
def test_a_mapping_goes_with_its_last_array(client, form):
    graph = client.generate("g", "kron", 13)
    gc.collect()
    wait_until(lambda: result_files() == (0, 0))
    result = graph.export(output_format=form)
    kept = result.rows["target"][5:] if form == "npy" else result.to_arrow()["target"][5:]
    total = np.sum(kept)
    del result
    graph.drop()
    assert result_files()[0] > 0 == result_files()[1] and np.sum(kept) == total > 0
    del kept
    wait_until(lambda: result_files() == (0, 0))


@pytest.mark.parametrize("form", ["npy", "arrow"])
def test_a_change_to_rows_shows_in_that_result_alone(client, form):
    job = client.submit("graph.export", graph=client.generate("g", "kron", 13), output_format=form)
    result = job.wait()
    result.rows["source"][:] = -1
    assert result.to_pandas().source.max() == np.max(result.to_arrow()["source"]) == -1
    assert job.wait().rows["source"].min() >= 0


def test_a_result_that_waits_as_arrow_still_has_its_members(client):
    result = client.load("g", NAMED).pagerank(output_format="arrow")
    with pytest.raises(AttributeError, match="no 'keys'; it has .*iterations.*rows"):
        _ = result.keys
    assert len(vars(result)["rows"]) == 6 and "rows=array(" in repr(result)
    assert not {"parts", "fds", "output_format", "rows_written"} & set(vars(result))


def test_with_numpy_alone(client, python):
    script = """
import sys
sys.modules["pyarrow"] = None
import gqd, polars
client = gqd.connect()
graph = client.load("g", polars.DataFrame({"a": ["x", "y"], "b": ["y", "z"]}), labels={"x": "X"})
print(graph.match("a:X-b", rows=True).rows.tolist(), len(graph.pagerank().to_pandas()))
for call in (graph.pagerank().to_arrow, lambda: graph.export("g.parquet")):
    try:
        call()
    except ImportError as error:
        print(str(error).split(": ")[1])"""
    assert python("-c", script).stdout == "[('x', 'y')] 3\n" + 2 * "pip install 'pyarrow>=18'\n"


@pytest.mark.filterwarnings("ignore:graph.load cannot read")
def test_open_files_are_compressed_once(client, tmp_path):
    graph = client.load("g", [(1, 2)])
    with (
        gzip.open(tmp_path / "a.json.gz", "wt") as packing,
        open(tmp_path / "b.json.gz", "wb") as plain,
    ):
        graph.export(packing)
        graph.export(plain)
    graph.export(given := io.BytesIO(), output_format="json", output_compression="gzip")
    for packed in (given.getvalue(), *(path.read_bytes() for path in tmp_path.iterdir())):
        assert json.loads(gzip.decompress(packed)) == [{"source": 1, "target": 2}]
