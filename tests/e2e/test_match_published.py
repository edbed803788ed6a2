"""Published counts of patterns in real graphs."""

import pytest
from harness import GRAPHS, Refusal
from published import ANSWERS, EMULATED_EDGES, load_published, rows_of

pytestmark = pytest.mark.usefixtures("real_graphs")

# By their columns in answers.tsv: the pattern and its symmetries.
SHAPES = {
    "k4": ("clique4", 24),
    "diamond": ("diamond", 4),
    "c4": ("cycle4", 8),
    "house": ("house", 2),
}
# A search takes time in rough proportion to what it finds, here under the sanitizers.
MOST_SEARCHED = {"cpu": 2 * 10**9, "simt": 10_000, "gpu": 10**11}


@pytest.mark.parametrize("strategy", ["formula", "search"])
@pytest.mark.parametrize("name", ANSWERS)
def test_small_shapes(client, engine, name, strategy):
    known = ANSWERS[name]
    columns = [c for c in SHAPES if strategy == "formula" or known[c] <= MOST_SEARCHED[engine]]
    if engine == "simt" and (known["edges"] > EMULATED_EDGES or not columns):
        pytest.skip("too large for the emulator")
    load_published(client, name)
    asked = "auto" if strategy == "formula" else strategy
    for column in columns:
        pattern, symmetries = SHAPES[column]
        result = client.call("match", graph="g", pattern=pattern, strategy=asked)
        assert (result["subgraphs"], result["strategy"]) == (known[column], strategy), pattern
        assert result["embeddings"] == known[column] * symmetries


def test_labelled_queries(client):
    queries = rows_of("matches.tsv")
    assert len(queries) == 100 and {query["data"] for query in queries} == {"HPRD.graph.gz"}
    assert load_published(client, "HPRD.graph.gz")["labels"] == 307
    for query in queries:
        content = (GRAPHS / query["query"]).read_bytes()
        counted = client.match_file("g", content)
        assert counted["embeddings"] == int(query["embeddings"]), query
        client.load("query", content, replace=True)
        listed = client.call("match", graph="g", pattern_graph="query", limit=100_000)
        assert listed["embeddings"] == counted["embeddings"], query
        assert len({tuple(row.values()) for row in listed["rows"]}) == counted["subgraphs"]


# Counts from 10^9 to 10^15, which only a second plan reaches. The emulator takes the first two.
YEAST_QUERIES = [
    *("sparse_24_1", "sparse_16_33", "sparse_24_65", "sparse_24_73", "sparse_24_149"),
    *("sparse_24_153", "sparse_24_169", "sparse_32_45", "sparse_32_161", "sparse_32_177"),
]


def test_large_labelled_queries(client, engine):
    queries = {row["query"]: row for row in rows_of("yeast-queries.tsv")}
    if not queries:
        pytest.skip("yeast-queries.tsv is not among the real graphs")
    load_published(client, "yeast.graph")
    for name in {"simt": YEAST_QUERIES[:2], "cpu": YEAST_QUERIES, "gpu": queries}[engine]:
        result = client.call(
            "match", graph="g", pattern=queries[name]["pattern"], strategy="search"
        )
        assert result["embeddings"] == int(queries[name]["embeddings"]), name


def test_a_first_clique_of_thirty(client, engine):
    if engine == "simt":
        pytest.skip("too large for the emulator")
    load_published(client, "facebook_combined.txt.gz")
    [row] = client.call("match", graph="g", pattern="clique30", limit=1)["rows"]
    among = dict.fromkeys("ab", list(row.values()))
    assert client.call("match", graph="g", pattern="a-b", pin=among)["subgraphs"] == 30 * 29 // 2


@pytest.mark.parametrize(
    "query", [pytest.param(row, id=row["query"]) for row in rows_of("lad-matches.tsv")]
)
def test_unlabelled_queries(client, query):
    load_published(client, query["data"])
    content = (GRAPHS / query["query"]).read_bytes()
    vertices = int(content.split()[0])
    if vertices > client.call("server.info")["limits"]["pattern_vertices"]:
        with pytest.raises(Refusal, match=f"{vertices} vertices.* 64") as caught:
            client.match_file("g", content, pattern_format="lad")
        assert (vertices, caught.value.kind) == (180, "too_large")
        return
    for induced, column in (False, "embeddings"), (True, "induced_embeddings"):
        result = client.match_file("g", content, pattern_format="lad", induced=induced)
        assert (result["embeddings"], result["induced"]) == (int(query[column]), induced)
