"""Results as arrays, frames and files."""

import gzip
import io
import json
import math
import pickle
import re
from pathlib import Path
from typing import Any

import gqd
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from harness import ROOT

KARATE = nx.karate_club_graph()


def test_triangles_and_pagerank_agree_with_networkx(client):
    graph = client.load("g", KARATE, weighted=True)
    result = graph.triangles(per="vertex")
    assert (result.triangles, result.engine) == (45, client.info().engine)
    assert dict(result.rows[["vertex", "triangles"]].tolist()) == nx.triangles(KARATE)
    jumps = {0: 1, 5: 3}
    expected = nx.pagerank(KARATE, 0.7, jumps, tol=1e-13)
    exact = {"damping": 0.7, "precision": "double", "tolerance": 1e-12}
    for form in (jumps, pd.Series(jumps), list(jumps.items())):
        result = graph.pagerank(personalization=form, **exact)
        assert result.to_pandas().set_index("vertex").score.to_dict() == pytest.approx(expected)
    assert graph.pagerank(personalization=jumps, start=result.rows, **exact).iterations == 1


@pytest.mark.parametrize("size", [5, 70])
@pytest.mark.parametrize(
    "way", [{}, {"top": 99}, {"output_format": "npy"}, {"output_format": "arrow"}]
)
def test_counts_of_cliques_are_exact(client: gqd.Client, size: int, way: dict[str, Any]) -> None:
    graph = client.load("g", nx.complete_graph(size))
    counts = [math.comb(size, k) for k in range(1, size + 1)]
    assert graph.cliques(**way).to_pandas().cliques.tolist() == counts
    in_arrow = counts if size == 5 else list(map(str, counts))
    result = graph.cliques(**way)
    assert result.to_arrow()["cliques"].to_pylist() == in_arrow
    assert result.rows.tolist() == list(enumerate(counts, 1))
    assert result.rows["cliques"].dtype == (np.int64 if size == 5 else object)
    assert result.to_arrow()["cliques"].to_pylist() == in_arrow


@pytest.mark.parametrize("names", [[0, 1, 2, 3], ["a", "b", "c", "d"]])
@pytest.mark.parametrize(
    "method, params",
    [
        ("graph.export", {}),
        ("graph.export", {"per": "vertex"}),
        ("triangles", {"per": "vertex"}),
        ("triangles", {"per": "edge"}),
        ("match", {"pattern": "x-y-z", "per": "vertex"}),
        ("census", {"size": 4}),
        ("census", {"size": 4, "per": "vertex"}),
        ("census", {"directed": True}),
        ("rank.pagerank", {}),
        ("rank.tree", {}),
        ("rank.list", {}),
    ],
)
def test_a_cut_table_is_a_slice_of_the_whole(client, names, method, params):
    graph = client.load("g", nx.path_graph(names, nx.DiGraph))
    whole = client.call(method, graph=graph, **params).rows
    for top, offset in [(2, 0), (0, 0), (1, 9), (None, 1), (10**6, 2), (np.int64(1), np.uint8(1))]:
        part = client.call(method, graph=graph, top=top, offset=offset, **params).rows
        assert part.tolist() == whole[offset:][:top].tolist()
        assert part.dtype.names == whole.dtype.names
        kinds = [[table.dtype[name].kind for name in whole.dtype.names] for table in (part, whole)]
        assert kinds[0] == kinds[1] or not len(part)
    with pytest.raises(gqd.InvalidParams, match="offset"):
        client.call(method, graph=graph, offset=-1, **params)


def test_trees_and_chains(client):
    graph = client.load("g", [("a", "b"), ("b", "c")], directed=True)
    assert graph.rank_tree(root="b").rows["parent"].tolist() == ["b", "b", "b"]
    assert graph.rank_list().rows.tolist() == [("a", "a", 0), ("b", "a", 1), ("c", "a", 2)]


@pytest.mark.parametrize("top", [None, 100])
def test_lists_and_sorting(client, top):
    assert client.rank_list([3, -1, 0, -1], top=top).ranks.tolist() == [1, 0, 0, 2]
    weighed = client.rank_list(np.array([1, -1]), weights=pd.Series([0.5, 2]), top=top)
    assert weighed.to_pandas().ranks.tolist() == [0, 0.5]
    for kind in ("i4", "u8", "f4"):
        keys = np.random.default_rng(3).integers(0, 9, 100).astype(kind)[::2]
        result = client.sort(keys, top=top)
        assert result.keys.dtype == kind and result.keys.tolist() == sorted(keys)
        assert result.order.tolist() == np.argsort(keys, kind="stable").tolist()
    assert client.sort([2**64 - 1, 1], order=False, top=top).keys.tolist() == [1, 2**64 - 1]
    assert str(client.sort([math.nan, 1, -math.inf], top=top).keys.tolist()) == "[-inf, 1.0, nan]"
    assert len(client.sort([], top=top).keys) == 0
    for inexact in ([2**53 + 1, 0.5], [1, "2"], pd.Series([1, None], dtype="Int64")):
        with pytest.raises(gqd.BadInput):
            client.sort(inexact)


def test_every_form_of_pattern(client, tmp_path):
    graph = client.load("g", KARATE, label="club")
    (tmp_path / "p.lad").write_text("3\n2 1 2\n1 2\n0\n")
    triangle = nx.cycle_graph(3)
    for pattern in (
        "triangle",
        triangle,
        triangle.edges,
        client.load("p", triangle),
        tmp_path / "p.lad",
    ):
        assert graph.match(pattern).subgraphs == 45
    arcs = client.load("d", [(1, 2), (2, 3), (1, 3)], directed=True)
    assert arcs.match(nx.cycle_graph(3, nx.DiGraph)).subgraphs == 0
    listed = graph.match("a-b, b-score, score-a", rows=True).rows.tolist()
    cliques = [clique for clique in nx.enumerate_all_cliques(KARATE) if len(clique) == 3]
    assert sorted(map(sorted, listed)) == sorted(map(sorted, cliques))
    ends = range(0, 34, 33)
    for many in (ends, [*ends], {*ends}, np.array(ends), pd.Series(ends, index=[5, 6])):
        near = graph.match("a-b", pin={"a": many}, rows=True).rows.tolist()
        assert sorted(near) == sorted(KARATE.edges([0, 33]))
    some = graph.match("a-b", pin={"a": np.int64(0)}, limit=3)
    assert some.rows["a"].tolist() == [0, 0, 0] and not some.complete
    assert graph.match("clique4", limit=1, explain=True).plan["symmetries"] == 24
    assert graph.pagerank(estimate=True).fits


def test_counts_beyond_64_bits_are_integers(client):
    result = client.load("g", nx.star_graph(1000)).match("star12")
    assert (result.subgraphs, result.embeddings) == (math.comb(1000, 11), math.perm(1000, 11))


def test_a_warning_is_raised_at_the_caller(client):
    with pytest.warns(gqd.DaemonWarning, match="label 'X'") as caught:
        assert len(client.load("g", KARATE).match("a:X-b", limit=1).rows) == 0
    assert caught[0].filename == __file__


def test_a_result_is_plain_data(client):
    result = client.load("g", KARATE).triangles()
    assert json.loads(json.dumps(vars(result)))["triangles"] == 45
    assert pickle.loads(pickle.dumps(result)) == result
    with pytest.raises(AttributeError, match="no 'rows'; it has triangles"):
        result.to_pandas()


def test_outputs(client, tmp_path):
    graph = client.load("g", [("é", "b")], directed=True)
    graph.pagerank(output=tmp_path / "s.npy")
    assert np.load(tmp_path / "s.npy").tolist() == graph.pagerank().rows.tolist()
    graph.match("a->z", output=tmp_path / "m.jsonl")
    assert json.loads((tmp_path / "m.jsonl").read_text()) == {"a": "é", "z": "b"}
    text, raw, expected = io.StringIO(), io.BytesIO(), "source,target\né,b\n"
    with gzip.open(tmp_path / "e.gz", "wt") as packed, open(tmp_path / "e", "wb") as plain:
        plain.write(b"before\n")
        for file in (text, raw, packed, plain):
            assert graph.export(file).rows_written == 1
        plain.write(b"after")
    assert text.getvalue() == raw.getvalue().decode() == expected
    assert gzip.decompress((tmp_path / "e.gz").read_bytes()).decode() == expected
    assert (tmp_path / "e").read_text() == f"before\n{expected}after"


@pytest.mark.filterwarnings("ignore:graph.load cannot read")
def test_the_package_and_the_daemon_treat_every_name_alike(client, tmp_path):
    """The names are those that either knows. The package gives the daemon only descriptors."""
    source = (ROOT / "protocol/extensions.c").read_text() + Path(gqd._files.__file__).read_text()
    words = set(re.findall(r"[a-z0-9]+", " ".join(re.findall(r'"([a-z0-9 |]+)"', source))))
    words -= {"parquet", "pq"}  # These the package writes itself.
    words |= {"jsonl.gz", "txt.zst", "tar.gz", "xlsx.gz", "parquet.gz", "csv.xz"}
    client.load("g", [(1, 2)])

    def outcome(path, call, *arguments, **params):
        path.write_text("old")
        try:
            call(*arguments, **params)
        except gqd.InvalidParams as refusal:
            assert path.read_text() == "old" and path.suffix.lower() in str(refusal).lower()
        return path.read_bytes()

    for method in ("graph.export", "rank.pagerank"):
        written = {}
        for word in words:
            path = tmp_path / f"a.{word.upper()}"
            written[word] = outcome(path, client.call, method, graph="g", output=path)
            by_path = {"graph": "g", "output": str(path)}
            assert written[word] == outcome(path, client._pool.exchange, method, by_path), word
        assert written["xlsx"] == written["tar.gz"] == written["csv.xz"] == b"old" != written["txt"]
        assert gzip.decompress(written["jsonl.gz"]) == written["jsonl"]


def test_a_given_format_wins_over_a_name_but_not_over_its_compression(client, tmp_path):
    graph = client.load("g", [(1, 2)])
    graph.pagerank(output=tmp_path / "a.json", output_format="jsonl")
    client.submit(
        "rank.pagerank", graph=graph, output=tmp_path / "b.gz", output_format="jsonl"
    ).wait()
    assert gzip.decompress((tmp_path / "b.gz").read_bytes()) == (tmp_path / "a.json").read_bytes()
    assert len([json.loads(line) for line in (tmp_path / "a.json").read_text().splitlines()]) == 2
    with pytest.raises(gqd.InvalidParams, match=r"ends in \.xz"):
        client.submit("graph.export", graph=graph, output=tmp_path / "c.xz", format="csv")
    assert not (tmp_path / "c.xz").exists()
    with open(tmp_path / "d.gz", "w") as text, pytest.raises(gqd.InvalidParams, match="binary"):
        graph.export(text)


def test_a_failed_job_leaves_its_output_alone(client, tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    with pytest.raises(gqd.BadInput):
        client.load("g", KARATE).rank_tree(output=tmp_path / "out.csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize("name", ["g.csv", "g.mtx", "g.npy", "g.txt"])
def test_an_export_loads_back(client, tmp_path, name):
    graph = client.load("g", [(1, 2, 0.1), (3, 2, 7)], directed=True, weighted=True)
    result = graph.export(tmp_path / name)
    again = client.load("h", tmp_path / name, **result.load_with)
    assert again.export().rows.tolist() == [(1, 2, 0.1), (3, 2, 7)]
    assert result.format == name[2:].replace("txt", "edgelist")
