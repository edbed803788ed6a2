"""Parquet in and out, through the package and through gqctl."""

import io
import json
import os
import subprocess
import sys

import duckdb
import gqd
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from frames import ARCS, NAMED, edges_of, table_of, vertices_of
from harness import BUILD, PATIENCE_S

GQCTL = BUILD / "gqctl"

WRITERS = {
    "pyarrow": lambda table, path: pq.write_table(table, path, row_group_size=2),
    "polars": lambda table, path: pl.from_arrow(table).write_parquet(path),
    "duckdb": lambda table, path: duckdb.from_arrow(table).write_parquet(str(path)),
}
PARTITIONERS = {
    "pyarrow": lambda table, path, key: pq.write_to_dataset(table, path, [key]),
    "polars": lambda table, path, key: pl.from_arrow(table).write_parquet(path, partition_by=key),
    "duckdb": lambda table, path, key: duckdb.from_arrow(table).write_parquet(
        str(path), partition_by=[key]
    ),
}


def gqctl(*words, status=0, **how):
    done = subprocess.run([GQCTL, *map(str, words)], capture_output=True, timeout=PATIENCE_S, **how)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(params=["python", "gqctl"])
def call(request, client, tmp_path, monkeypatch):
    """call(method, **params) takes files by their names, and raises gqd.Error for any failure."""
    monkeypatch.chdir(tmp_path)
    files = {"edges", "insert", "delete", "labels", "personalization", "keys", "pattern_graph"}

    def by_gqctl(method, output=None, **params):
        words = [
            f"{key}=@{value}" if key in files else f"{key}={json.dumps(value).strip(chr(34))}"
            for key, value in params.items()
        ]
        command = [GQCTL, method, *words, *(["-o", output] if output else [])]
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S)
        if done.returncode:
            assert done.returncode in (1, 2, 28) and done.stderr.count("\n") == 1, done.stderr
            raise gqd.Error(done.stderr)
        return json.loads(done.stdout)

    def by_python(method, **params):
        paths = {key: tmp_path / value for key, value in params.items() if key in files}
        return vars(client.call(method, **params | paths))

    return by_python if request.param == "python" else by_gqctl


@pytest.mark.parametrize(
    "write, arcs",
    [(WRITERS["pyarrow"], NAMED), (WRITERS["polars"], NAMED), (WRITERS["duckdb"], ARCS)],
    ids=WRITERS,
)
def test_every_input(client, call, write, arcs):
    weighted = [(u, v, 0.1 + i) for i, (u, v) in enumerate(arcs)]
    (first, second), last = arcs[0], arcs[-1][1]
    wide = table_of([([1], w, v, u) for u, v, w in weighted], "tags", "weight", "dst", "src")
    write(wide, "edges.parquet")
    write(table_of([("x", None, first), ("y", "B", second)], "other", "team", "who"), "labels")
    files = {"edges": "edges.parquet", "labels": "labels", "label_columns": ["who", 1]}
    call("graph.load", graph="g", directed=True, weighted=True, **files)
    graph = client.graph("g")
    assert edges_of(graph) == sorted(weighted)
    assert {v: label for v, label in vertices_of(graph).items() if label} == {second: "B"}

    write(table_of([(last, 3)], "id", "weight"), "jumps.pq")
    call("rank.pagerank", graph="g", personalization="jumps.pq", damping=0, output="best.jsonl")
    assert pl.read_ndjson("best.jsonl").row(0) == (last, 1)
    assert call("match", graph="g", pattern_graph="edges.parquet")["subgraphs"] == 1

    write(table_of([(first, second, 4)], "a", "b", "km"), "new.parquet")
    write(table_of([(v, u) for u, v in arcs[1:]], "a", "b"), "gone.parquet")
    call("graph.update", graph="g", insert="new.parquet", delete="gone.parquet", columns=["b", "a"])
    assert edges_of(graph) == sorted([weighted[0], (second, first, 4)])

    write(pa.table({"x": [3.5, -1, 2]}), "keys.parquet")
    assert list(call("sort", keys="keys.parquet")["order"]) == [1, 2, 0]
    write(wide[:0], "none.parquet")
    assert call("graph.load", graph="e", edges="none.parquet")["vertices"] == 0


@pytest.mark.filterwarnings("ignore:some ids are integers")
@pytest.mark.parametrize("write", PARTITIONERS.values(), ids=PARTITIONERS)
def test_hive_partitions(client, call, tmp_path, write):
    arcs = [("007", "x"), ("7", "x"), ("7", "y"), ("a/b=c d", "y")]
    write(table_of(arcs), "edges", "source")
    for name in ("_SUCCESS", ".hidden", "part.crc", "_temporary/0", "source=7/.0.parquet.crc"):
        (tmp_path / "edges" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "edges" / name).write_text("no table")
    write(table_of([("x", "A"), ("y", None)], "id", "label"), "labels", "label")
    call("graph.load", graph="g", edges="edges", labels="labels", directed=True)
    assert edges_of(client.graph("g")) == arcs
    assert {v: label for v, label in vertices_of(client.graph("g")).items() if label} == {"x": "A"}


def test_parts_are_read_in_order_and_by_their_columns_names(client, call):
    for folder in ("keys", "edges"):
        os.mkdir(folder)
    for number, kind in [(2, "i1"), (10, "i8"), (9, "i4")]:
        pq.write_table(pa.table({"key": pa.array([-number], kind)}), f"keys/part-{number}")
    assert list(call("sort", keys="keys")["order"]) == [2, 1, 0]
    pq.write_table(pa.table({"source": [1], "target": [2]}), "edges/a")
    pq.write_table(pa.table({"target": [3], "source": [4]}), "edges/b")
    call("graph.load", graph="g", edges="edges", directed=True)
    assert edges_of(client.graph("g")) == [(1, 2), (4, 3)]


def test_the_index_of_pandas_is_no_column_even_before_a_partition(client, call):
    shuffled = table_of(ARCS, "a", "b").to_pandas().iloc[[3, 0, 4, 1, 2]]
    shuffled.to_parquet("edges", partition_cols=["b"])
    call("graph.load", graph="g", edges="edges", directed=True)
    assert edges_of(client.graph("g")) == ARCS


def test_parts_need_agree_only_on_the_columns_that_are_needed(client, call):
    os.mkdir("edges")
    pq.write_table(table_of([(1, 2, "x")], "source", "target", "note"), "edges/a")
    pq.write_table(table_of([(3, 4, 0.5)], "source", "target", "note"), "edges/b")
    call("graph.load", graph="g", edges="edges", directed=True)
    assert edges_of(client.graph("g")) == [(1, 2), (3, 4)]
    with pytest.raises(gqd.Error, match="edges/b: .*note has incompatible types"):
        call("graph.load", graph="h", edges="edges", columns=["source", "note"])
    pq.write_table(pa.table([[1], [2], [3], [4], [5]], list("xxabc")), "twice.parquet")
    with pytest.raises(gqd.Error, match="two columns have the same name"):
        call("graph.load", graph="h", edges="twice.parquet", columns=[2, 3])


def test_a_damaged_input_changes_nothing(client, call, tmp_path):
    graph = client.load("g", ARCS, directed=True)
    os.mkdir("parts")
    many = pa.table({"source": np.arange(200_000), "target": np.arange(200_000) + 1})
    pq.write_table(many, "parts/a", row_group_size=70_000, write_page_checksum=True)
    whole = (tmp_path / "parts/a").read_bytes()
    late = len(whole) * 5 // 6
    (tmp_path / "parts/b").write_bytes(whole[:late] + bytes(64) + whole[late + 64 :])
    (tmp_path / "short.parquet").write_bytes(whole[:-9])
    (tmp_path / "gone.txt").write_text("0 1\n")
    os.mkdir("empty")
    os.makedirs("lake/_delta_log")
    pq.write_table(pa.table({"source": [1, None], "target": [2, 3]}), "null.parquet")
    for name, message in [
        ("parts", "parts/b: cannot be read as Parquet"),
        ("short.parquet", "short.parquet: cannot be read as Parquet"),
        ("empty", "has no parts"),
        ("lake", "Delta Lake"),
        ("null.parquet", "null.parquet: .*source"),
    ]:
        with pytest.raises(gqd.Error, match=message):
            call("graph.load", graph="g", edges=name, replace=True)
    for name in ("parts", "short.parquet"):
        with pytest.raises(gqd.Error, match="cannot be read as Parquet"):
            call("graph.update", graph="g", insert=name, delete="gone.txt")
    with pytest.raises(gqd.Error, match="already"):
        call("graph.load", graph="g", edges="parts/a")
    assert edges_of(graph) == ARCS


def test_an_edge_list_may_start_as_parquet_does(client, call, tmp_path):
    (tmp_path / "genes").write_text("PAR1 PAR2\nPAR2 PAR3\n")
    assert call("graph.load", graph="g", edges="genes")["edges"] == 2


def test_outputs(client, call, tmp_path):
    client.load("g", NAMED, directed=True)
    reply = call("graph.export", graph="g", output="g.parquet", output_compression="zstd")
    assert pq.read_metadata("g.parquet").row_group(0).column(0).compression == "ZSTD"
    call("graph.load", graph="h", edges="g.parquet", **reply["load_with"])
    assert edges_of(client.graph("h")) == sorted(NAMED)
    os.mkdir("made")
    call("graph.export", graph="g", output="made", output_format="parquet")
    call("graph.export", graph="g", output="new.parquet/")
    for folder in ("made", "new.parquet"):
        assert duckdb.sql(f"from '{folder}/*.parquet'").fetchall() == sorted(NAMED)
    assert sorted(os.listdir()) == ["g.parquet", "made", "new.parquet"]


def test_a_failed_output_replaces_nothing(client, call, tmp_path):
    client.load("g", ARCS)
    client.generate("k", "kron", 12)
    (tmp_path / "old.parquet").write_text("precious")
    (tmp_path / "full.parquet").mkdir()
    (tmp_path / "full.parquet/mine").write_text("precious")
    for output in ("old.parquet", "new.parquet/"):
        with pytest.raises(gqd.Error, match="cycle"):
            call("rank.tree", graph="g", output=output)
        with pytest.raises(gqd.Error, match="timeout_ms"):
            call("match", graph="k", pattern="path6", output=output, timeout_ms=400)
    for graph in ("g", "k"):
        with pytest.raises(gqd.Error, match="full.parquet is in the way"):
            call("graph.export", graph=graph, output="full.parquet")
        with pytest.raises(gqd.Error, match="cannot write Parquet: No space"):
            call("graph.export", graph=graph, output="/dev/full", output_format="parquet")
    for name, params in [("a.parquet.gz", {}), ("a.gz", {"output_format": "parquet"})]:
        with pytest.raises(gqd.Error, match=r"\.gz"):
            call("graph.export", graph="g", output=name, **params)
    left = {str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")}
    assert left == {"old.parquet", "full.parquet", "full.parquet/mine"}
    assert (tmp_path / "old.parquet").read_text() == "precious"


@pytest.mark.filterwarnings("ignore:.* isolated vertices")
def test_large_outputs_have_several_groups_or_parts(client, tmp_path, monkeypatch):
    monkeypatch.setattr("gqd._parquet._GROUP_BYTES", 1)
    graph = client.generate("g", "kron", 15)
    graph.export(tmp_path / "one.parquet")
    graph.export(f"{tmp_path}/many.parquet/")
    assert pq.read_metadata(tmp_path / "one.parquet").num_row_groups > 1
    assert len(os.listdir(tmp_path / "many.parquet")) > 1
    for name in ("one.parquet", "many.parquet"):
        assert pl.read_parquet(tmp_path / name).equals(pl.DataFrame(graph.export()))


def test_open_files_and_submitted_jobs(client, tmp_path):
    client.load("g", ARCS, directed=True).export(file := io.BytesIO(), output_format="parquet")
    file.seek(0)
    assert edges_of(client.load("h", file, directed=True)) == ARCS
    (tmp_path / "g.parquet").write_bytes(file.getvalue())
    assert client.submit("graph.load", graph="i", edges=tmp_path / "g.parquet").wait().edges == 5
    with pytest.raises(gqd.InvalidParams, match="use call"):
        client.submit("graph.export", graph="g", output=tmp_path / "late.parquet")


def test_gqctl_with_pipes_and_async_jobs(client, tmp_path):
    client.load("g", ARCS, directed=True)
    piped = gqctl("export", "g", "-o", "-", "output_format=parquet").stdout
    gqctl("load", "h", "-", "format=parquet", "directed=true", input=piped)
    assert edges_of(client.graph("h")) == ARCS
    (tmp_path / "g.parquet").write_bytes(piped)
    started = json.loads(gqctl("load", "i", tmp_path / "g.parquet", "async=true").stdout)
    assert client.job(started["job"]).wait().edges == 5
    refusal = gqctl("export", "g", "-o", tmp_path / "late.parquet", "async=true", status=2)
    assert b"async" in refusal.stderr and os.listdir(tmp_path) == ["g.parquet"]


@pytest.mark.parametrize(
    "script, message",
    [
        (None, b"pip install './client/python[arrow]'"),
        ("sys.modules['pyarrow'] = None; sys.exit(main())", b"pip install 'pyarrow>=18'"),
        ("os.kill(os.getpid(), 9)", b"signal"),
        # It dies between two batches, or after all of a table has reached it.
        (
            "import gqd._parquet as p; p.END_OF_STREAM = b''; main(); os.kill(os.getpid(), 9)",
            b"signal",
        ),
    ],
)
def test_gqctl_with_a_converter_that_is_missing_or_fails(client, tmp_path, script, message):
    graph = client.load("g", ARCS, directed=True)
    pq.write_table(table_of([(8, 9)]), path := tmp_path / "g.parquet")
    before, program = path.read_bytes(), tmp_path / "bin/gqd-parquet"
    program.parent.mkdir()
    if script:
        prelude = "import os, sys\nfrom gqd._parquet_command import main"
        program.write_text(f"#!{sys.executable}\n{prelude}\n{script}\n")
        program.chmod(0o755)
    how = {"env": os.environ | {"PATH": str(program.parent)}, "status": 1}
    for words in (
        ["load", "g", path, "replace=true"],
        ["update", "g", "--insert", path, "delete=[[0,1]]"],
        ["export", "g", "-o", path],
    ):
        assert message in gqctl(*words, **how).stderr
    assert edges_of(graph) == ARCS and path.read_bytes() == before
    assert sorted(os.listdir(tmp_path)) == ["bin", "g.parquet"]


@pytest.mark.parametrize(
    "flags, kept",
    [
        ([], ["note", "km", "to", "from"]),
        (["--edges"], ["to", "from"]),
        (["--edges", "--weights"], ["note", "km", "to", "from"]),
        (["--edges", "--weights", "--columns", "[3, 2, 1]"], ["km", "to", "from"]),
        (["--edges", "--columns", '["note", 2]'], ["note", "to"]),
        (["--edges", "--columns", '["note", "absent"]'], ["note", "km", "to", "from"]),
    ],
)
def test_only_needed_columns_are_converted(tmp_path, flags, kept):
    table = pa.table({"note": ["x"], "km": [0.5], "to": ["a"], "from": ["b"]})
    pq.write_table(table, tmp_path / "t")
    stream = subprocess.check_output(["gqd-parquet", "read", *flags, tmp_path / "t"])
    expected = {
        name: cells if name in kept else [None] for name, cells in table.to_pydict().items()
    }
    assert list(pa.ipc.open_stream(stream).read_all().to_pydict().items()) == list(expected.items())
