"""gqctl match --dot, judged by what Graphviz draws from it."""

import json
import subprocess
from xml.etree import ElementTree

import pytest
from wire import TRIANGLE_TEXT, clique

SVG = {"": "http://www.w3.org/2000/svg"}


@pytest.fixture
def draw(gqctl):
    def run(*words, **options):
        """The number of clusters, the nodes' texts, and each line as (text, text, has an arrow)."""
        done = gqctl("match", "g", *words, "--dot", **options)
        assert done.returncode == 0, done.stderr
        drawn = subprocess.run(["dot", "-Tsvg"], input=done.stdout, capture_output=True, text=True)
        assert (drawn.returncode, drawn.stderr) == (0, "")
        svg = ElementTree.fromstring(drawn.stdout)
        clusters, nodes, edges = (
            svg.findall(f".//g[@class='{kind}']", SVG) for kind in ["cluster", "node", "edge"]
        )
        texts = {
            node.findtext("title", "", SVG): "".join(t.text for t in node.findall("text", SVG))
            for node in nodes
        }
        lines = [
            (
                *map(texts.get, edge.findtext("title", "", SVG).split("->")),
                edge.find("polygon", SVG) is not None,
            )
            for edge in edges
        ]
        return len(clusters), sorted(texts.values()), sorted(lines)

    return run


def test_every_kind_of_pattern_is_drawn_up_to_the_limit(draw, connection):
    connection.call("graph.load", graph="g", edges=clique(6))
    connection.load("p", TRIANGLE_TEXT)
    for words, matches in [
        (["triangle"], 10),
        (["x-y-z-x", "limit=99"], 20),
        (["pattern_graph=p", "limit=2"], 2),
        (["@-", "limit=1"], 1),
        (["clique7"], 0),
        (["a:Absent"], 0),
    ]:
        clusters, nodes, lines = draw(*words, input=TRIANGLE_TEXT)
        assert (clusters, len(nodes), len(lines)) == (matches, 3 * matches, 3 * matches), words
        assert not any(has_arrow for _, _, has_arrow in lines)


def test_arcs_are_arrows_and_other_edges_of_the_graph_are_left_out(draw, connection):
    edges = [[1, 2], [3, 2], [3, 4], [4, 3], [5, 4], [1, 5]]
    connection.call("graph.load", graph="g", edges=edges, directed=True)
    assert draw("a->b<-c<->d-e, a-b")[2] == [
        ("a: 1", "b: 2", True),
        ("c: 3", "b: 2", True),
        ("c: 3", "d: 4", True),
        ("d: 4", "c: 3", True),
        ("d: 4", "e: 5", False),
    ]


def test_ids_and_names_stay_text(draw, connection):
    plain = ['"]; x [label="', "a\\", "\\N\\G\\n", "<b>x</b>", "&lt;", "日本", "007", "&" * 4096]
    shown = {**{name: name for name in plain}, "a\r\nb\033": "a\\x0d\\x0ab\\x1b"}
    connection.call("graph.load", graph="g", edges=[[0, name] for name in shown])
    assert draw("'\\N\"'")[1] == sorted(f'\\N": {text}' for text in [0, *shown.values()])


def test_o_takes_the_drawing_and_what_lists_nothing_is_refused(gqctl, connection, tmp_path):
    connection.call("graph.load", graph="g", edges=clique(6))
    assert gqctl("match", "g", "edge", "--dot", "-o", "m.dot").stdout == ""
    assert "more matches" in (tmp_path / "m.dot").read_text()
    for word in [
        "--json",
        "async=true",
        "explain=true",
        "estimate=true",
        "output=rows.csv",
        "per=vertex",
    ]:
        done = gqctl("match", "g", "edge", "--dot", word)
        assert (done.returncode, done.stdout) == (2, "") and "--dot" in done.stderr


def test_a_listing_describes_its_pattern(gqctl, connection):
    connection.call("graph.load", graph="g", edges=clique(3), directed=True)
    described = {"vertices": ["x", "y", "z"], "edges": [[0, 1]], "arcs": [[2, 1]]}
    assert json.loads(gqctl("match", "g", "x-y<-z", "limit=0").stdout)["pattern"] == described
    assert "pattern" not in connection.call("match", graph="g", pattern="x-y<-z")
