"""Published counts of real graphs."""

import csv

import pytest

READABLE = [
    "karate.mtx",
    "facebook_combined.txt.gz",
    "email-Enron.txt.gz",
    "wiki-Vote.txt.gz",
    "ca-GrQc.txt.gz",
    "as-caida20071105.txt.gz",
    "bcsstk13.mtx.gz",
    "cryg2500.mtx.gz",
    "flights-airport.csv",
]
OTHER_FORMATS = ["rome99.gr", "hep-th.graph", "HPRD.graph.gz", "lad/scalefree-A.01/target"]
EMULATED_EDGES = 15_000


@pytest.fixture(scope="module")
def answers(real_graphs):
    with (real_graphs / "answers.tsv").open() as file:
        return {row["file"]: row for row in csv.DictReader(file, delimiter="\t")}


@pytest.mark.parametrize("name", READABLE)
def test_every_strategy_gives_the_published_count(client, engine, real_graphs, answers, name):
    known = {key: int(answers[name][key]) for key in ("vertices", "edges", "triangles")}
    if engine == "simt" and known["edges"] > EMULATED_EDGES:
        pytest.skip("too large for the emulator")
    loaded = client.load("g", (real_graphs / name).read_bytes(), directed=False)
    assert (loaded["vertices"], loaded["edges"]) == (known["vertices"], known["edges"])

    for strategy in "auto", "one-phase", "two-phase", "bitmap":
        for orientation in "id", "degree":
            result = client.call("triangles", graph="g", strategy=strategy, orientation=orientation)
            assert result["triangles"] == known["triangles"], (strategy, orientation)
    for per, rows in ("vertex", known["vertices"]), ("edge", known["edges"]):
        table = client.call("triangles", graph="g", per=per)["rows"]
        assert len(table) == rows
        assert sum(row["triangles"] for row in table) == 3 * known["triangles"]


def test_direction_is_ignored(client, real_graphs, answers):
    name = "flights-airport.csv"
    loaded = client.call("graph.load", graph="g", path=str(real_graphs / name), directed=True)
    assert loaded["directed"]
    assert loaded["edges"] > int(answers[name]["edges"])
    assert client.call("triangles", graph="g")["triangles"] == int(answers[name]["triangles"])


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_a_format_without_a_reader_is_refused_rather_than_misread(daemon, real_graphs, name):
    refusal = daemon.connect().refusal("graph.load", graph="g", path=str(real_graphs / name))
    assert refusal.kind == "bad_input"
