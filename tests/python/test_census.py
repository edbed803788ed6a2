"""Counts at each vertex as arrays and frames, and the census against ORCA and igraph."""

from typing import Any

import gqd
import igraph
import networkx as nx
import numpy as np
import orbit_count
import pytest
from harness import GRAPHS

KARATE = nx.karate_club_graph()
WAYS = [{}, {"top": 99}, {"output_format": "npy"}, {"output_format": "arrow"}]


def load_real(client: gqd.Client, file: str, directed: bool) -> gqd.Graph:
    if not (GRAPHS / file).exists():
        pytest.skip("the real graphs are absent; set GQD_GRAPHS to their folder")
    return client.load("g", GRAPHS / file, directed=directed)


def numbered_edges(graph: gqd.Graph) -> tuple[Any, list[list[int]]]:
    """The ids, and the edges by the positions of their ends among those."""
    ids, edges = graph.export(per="vertex").rows["vertex"], graph.export().rows
    ends = [np.searchsorted(ids, edges[end]) for end in ("source", "target")]
    return ids, np.stack(ends, axis=1).tolist()


@pytest.mark.parametrize(
    ("file", "size"),
    [
        ("karate.mtx", 5),
        ("hep-th.graph", 5),
        ("rome99.gr", 5),
        ("cryg2500.mtx.gz", 5),
        ("ca-GrQc.txt.gz", 4),
        ("flights-airport.csv", 4),
        ("as-caida20071105.txt.gz", 4),
    ],
)
def test_orbits_equal_orcas(client: gqd.Client, file: str, size: Any) -> None:
    graph = load_real(client, file, directed=False)
    ids, edges = numbered_edges(graph)
    peer = nx.empty_graph(len(ids))
    peer.add_edges_from(edges)
    frame = graph.census(size, per="vertex").to_pandas().set_index("vertex")
    assert frame.index.tolist() == ids.tolist()
    expected = orbit_count.node_orbit_counts(peer, size)  # This build of ORCA wraps at 32 bits.
    assert frame.to_numpy().astype(np.int32).tolist() == expected.tolist()


@pytest.mark.parametrize("file", ["wiki-Vote.txt.gz", "CollegeMsg.txt.gz", "flights-airport.csv"])
def test_triads_equal_igraphs(client: gqd.Client, file: str) -> None:
    graph = load_real(client, file, directed=True)
    ids, edges = numbered_edges(graph)
    expected = igraph.Graph(len(ids), edges, directed=True).triad_census()
    found = dict(graph.census(directed=True).rows.tolist())
    assert len(found) == 16 and found == {name: expected[name] for name in found}
    empty = graph.match("a, b, c", induced=True)
    assert (empty.subgraphs, empty.strategy) == (expected["003"], "decomposition")


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("name", [int, "member {}".format])
def test_every_form_of_the_tables(client: gqd.Client, name: Any, way: dict[str, Any]) -> None:
    peer = nx.relabel_nodes(KARATE, name)
    graph, triangles = client.load("g", peer), nx.triangles(peer)
    for ask, column, counts in (
        (lambda: graph.match("triangle", per="vertex", **way), "c", ["subgraphs", "a", "b", "c"]),
        (lambda: graph.census(per="vertex", **way), "o3", ["o0", "o1", "o2", "o3"]),
    ):
        types = {count: "uint64" for count in counts}
        frame = ask().to_pandas().set_index("vertex")
        assert frame[column].reindex(list(peer), fill_value=0).to_dict() == triangles
        assert frame.dtypes.to_dict() == types
        assert {count: ask().rows[count].dtype for count in counts} == types
        assert {count: ask().to_arrow()[count].type for count in counts} == types

    open_wedges = sum(degree * (degree - 1) // 2 for _, degree in peer.degree) - 3 * 45
    expected = [("G1", "a-b-c", open_wedges), ("G2", "a-b-c-a", 45)]
    assert graph.census(**way).rows.tolist() == expected
    assert list(graph.census(**way).to_pandas().itertuples(index=False)) == expected
    assert graph.census(induced=False, **way).to_arrow()["subgraphs"][0].as_py() == 528


def test_submitted_jobs_give_the_same_rows(client: gqd.Client) -> None:
    graph = client.load("g", KARATE)
    for method, params in ("match", {"pattern": "paw"}), ("census", {"size": 4}):
        job = client.submit(method, graph=graph, per="vertex", **params)
        rows = client.call(method, graph=graph, per="vertex", **params).rows
        assert job.wait().rows.tolist() == rows.tolist() and len(rows) > 30


@pytest.mark.parametrize("limit", [9, 10**6])
def test_a_listing_may_name_its_columns_as_the_counts_do(client: gqd.Client, limit: int) -> None:
    graph = client.load("g", [("x", "y")], directed=True)
    listed = graph.match("'vertex'->subgraphs", limit=limit)
    assert listed.to_pandas().to_numpy().tolist() == [["x", "y"]]
    assert listed.rows.tolist() == [("x", "y")]
