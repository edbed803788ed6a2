"""Real replies agree with the result schemas of rpc.discover."""

import pytest

jsonschema = pytest.importorskip("jsonschema")

PATH = [["a", "b"], ["b", 7]]
HUGE_STAR = [[0, leaf] for leaf in range(1, 1001)]
UNTIDY = "Roads\n# note\nfrom,to\n1,2\n2,1\nfrom,to\n3\n2,3\n"


@pytest.fixture
def checked(start_daemon, engine, tmp_path):
    """checked(method, **params) gives the result, once it has passed the method's schema."""
    connection = start_daemon(engine, "--state-dir", str(tmp_path / "state")).connect()
    document = connection.call("rpc.discover")

    def call(method, **params):
        result = connection.call(method, **params)
        call.validator(method).validate(result)
        call.unused.discard(method)
        return result

    def validator(method):
        (described,) = [m for m in document["methods"] if m["name"] == method]
        schema = described["result"]["schema"] | {"components": document["components"]}
        jsonschema.Draft7Validator.check_schema(schema)
        return jsonschema.Draft7Validator(schema)

    call.validator = validator
    call.unused = {method["name"] for method in document["methods"]}
    return call


def test_every_method_keeps_to_its_schema(checked, tmp_path):
    (tmp_path / "untidy.csv").write_text(UNTIDY)
    (tmp_path / "more.csv").write_text("from,to\n8,9\n")
    checked("graph.load", graph="file", path=str(tmp_path / "untidy.csv"), bad_rows="skip")
    checked("graph.load", graph="path", edges=PATH, directed=True, labels=[["a", "=A"]])
    checked("graph.load", graph="weights", edges=[[1, 2, 0.5]], weighted=True)
    checked("graph.load", graph="star", edges=HUGE_STAR)
    checked("graph.generate", graph="made", kind="kron", scale=4)
    checked("graph.update", graph="made", insert=[[1, 99]], triangles=True)
    with open(tmp_path / "more.csv") as more:
        read = checked("graph.update", graph="file", insert={"fd": 0}, descriptors=[more.fileno()])[
            "read"
        ]
    assert "insert" in read
    assert isinstance(checked("match", graph="star", pattern="star12")["subgraphs"], str)

    tables = [
        ("graph.export", {"graph": "path"}),
        ("graph.export", {"graph": "path", "per": "vertex"}),
        ("graph.export", {"graph": "weights"}),
        ("triangles", {"graph": "made", "per": "vertex"}),
        ("triangles", {"graph": "path", "per": "edge"}),
        ("match", {"graph": "path", "pattern": "x->y-z", "limit": 3}),
        ("match", {"graph": "path", "pattern": "x:Absent-y", "limit": 3}),
        ("match", {"graph": "path", "pattern": "x->y-z", "per": "vertex"}),
        ("census", {"graph": "made", "size": 4}),
        ("census", {"graph": "path", "per": "vertex"}),
        ("census", {"graph": "path", "directed": True}),
        ("rank.pagerank", {"graph": "path"}),
        ("rank.list", {"graph": "path"}),
        ("rank.list", {"successors": [1, -1], "weights": [0.5, 1], "offset": 1}),
        ("rank.tree", {"graph": "path"}),
        ("cliques", {"graph": "path"}),
        ("sort", {"keys": [2, "nan", 0.5], "offset": 1}),
        ("sort", {"keys": [2, 1], "order": False}),
    ]
    others = [
        ("triangles", {"graph": "made"}),
        ("match", {"graph": "made", "pattern": "diamond", "explain": True}),
        (
            "match",
            {"graph": "made", "pattern": "gem", "strategy": "decomposition", "explain": True},
        ),
        (
            "match",
            {
                "graph": "made",
                "pattern": "a-b-c-a, c-d, c-e",
                "pin": {"a": 1, "b": [2, 3]},
                "explain": True,
            },
        ),
    ]
    for method, params in tables:
        checked(method, output=str(tmp_path / "out.csv"), **params)
    for method, params in tables + others:
        checked(method, **params)
        checked(method, estimate=True, **params)
        job = checked(method, **params, **{"async": True})["job"]
        checked.validator(method).validate(checked("job.wait", job=job)["result"])

    failed = checked("rank.tree", graph="made", **{"async": True})["job"]
    assert "error" in checked("job.wait", job=failed)
    for method in ("job.status", "job.cancel"):
        checked(method, job=failed)
    for method in ("server.info", "server.stats", "rpc.discover", "graph.list", "job.list"):
        checked(method)
    for method in ("graph.info", "graph.drop"):
        checked(method, graph="path")
    assert checked.unused == set(), "give each new method a request above"


def test_a_schema_refuses_what_is_not_declared(checked):
    checked("graph.load", graph="g", edges=PATH)
    result = checked("rank.pagerank", graph="g")
    for change in [
        {"surprise": 1},
        {"converged": "yes"},
        {"timing": {"surprise_ms": 1}},
        {"rows": [{"vertex": 1}]},
        {"rows": [{"vertex": 1, "score": "high"}]},
        {"rows": [{"vertex": 1, "score": 0.5, "surprise": 1}]},
    ]:
        assert not checked.validator("rank.pagerank").is_valid(result | change), change
