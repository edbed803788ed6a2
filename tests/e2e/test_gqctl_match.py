"""gqctl match, and the files that go with it."""

import gzip
import json
import os
import re
import signal
import subprocess

import pytest
from harness import PATIENCE_S, ROOT
from tables import PARSERS
from wire import TRIANGLE_TEXT, clique

LAD_TRIANGLE = b"3\n2 1 2\n1 2\n0\n"


@pytest.fixture(autouse=True)
def graph(connection):
    connection.call("graph.load", graph="g", edges=[*clique(5), [4, "x=y"]], labels=[[0, "A"]])


@pytest.fixture
def result_of(gqctl):
    def run(*arguments, **options):
        done = gqctl(*arguments, **options)
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout)

    return run


def test_every_way_to_give_a_pattern(result_of, tmp_path):
    (tmp_path / "p.txt").write_text(TRIANGLE_TEXT)
    (tmp_path / "p.lad.gz").write_bytes(gzip.compress(LAD_TRIANGLE))
    (tmp_path / "bare").write_bytes(LAD_TRIANGLE)
    assert result_of("load", "p", "p.lad.gz")["format"] == "lad"
    for words in [
        ["triangle"],
        ["a-b, b-c, c-a"],
        ["pattern=clique3"],
        ["@p.txt"],
        ["@-"],
        ["@p.lad.gz"],
        ["@bare", "pattern_format=lad"],
        ["pattern_graph=@p.txt"],
        ["pattern_graph=p"],
    ]:
        assert result_of("match", "g", *words, input=TRIANGLE_TEXT)["subgraphs"] == 10, words
    assert [graph["graph"] for graph in result_of("list")["graphs"]] == ["g", "p"]


def test_a_file_of_pattern_text_is_not_taken_for_one_edge(gqctl):
    gqctl("load", "g", "-", "replace=true", input=TRIANGLE_TEXT)
    refused = gqctl("match", "g", "@-", input="a-b, b-c, c-a\n")
    assert refused.returncode == 1 and "looks like a pattern's text" in refused.stderr
    assert gqctl("match", "g", "@-", "pattern_format=csv", input="a-b, b-c\n").returncode == 0
    assert gqctl("match", "g", "@-", input="n-1,n-2\nn-2,n-3\n").returncode == 0


def test_pins(result_of):
    for pin in "a=4,b=x=y", '{"a": 4, "b": "x=y"}':
        assert result_of("match", "g", "a-b", f"pin={pin}", "limit=9")["rows"] == [
            {"a": 4, "b": "x=y"}
        ]


def test_a_vertex_that_is_pinned_again_has_a_list(result_of):
    for pin in "a=1,b=4,a=3,a=x=y", '{"a": [1, 3, "x=y"], "b": 4}':
        rows = result_of("match", "g", "a-b", f"pin={pin}", "limit=9")["rows"]
        singly = [
            result_of("match", "g", "a-b", f"pin=a={a},b=4", "limit=9") for a in (1, 3, "x=y")
        ]
        assert len(rows) > 1
        assert sorted(rows, key=str) == sorted((r for s in singly for r in s["rows"]), key=str)


def test_mistakes_of_usage(gqctl):
    for words, cause in [
        ([], "match GRAPH PATTERN|@FILE"),
        (["@absent"], "cannot open absent"),
        (["edge", "edge"], "unexpected argument"),
        (["edge", "pin=a"], "VERTEX=ID"),
        (["edge", "pin=a=1,"], "VERTEX=ID"),
    ]:
        done = gqctl("match", "g", *words)
        assert done.returncode == 2 and cause in done.stderr, words


def test_labels_by_file_or_inline(result_of, tmp_path):
    (tmp_path / "labels.txt").write_text("1 A\n2 B\n")
    for labels in "labels.txt", "@labels.txt", '[[1,"A"],[2,"B"]]':
        assert (
            result_of("load", "h", "-", f"labels={labels}", "replace=true", input=TRIANGLE_TEXT)[
                "labels"
            ]
            == 2
        )


def test_a_refusal_names_the_file_at_fault(gqctl, tmp_path):
    files = {"good.txt": TRIANGLE_TEXT, "labels.txt": "1 A\n", "bad.txt": "1 2\n2 3\n1 3\n4\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for words in [
        ["load", "h", "bad.txt", "labels=labels.txt"],
        ["load", "h", "good.txt", "labels=bad.txt"],
        ["match", "g", "@bad.txt"],
    ]:
        done = gqctl(*words)
        assert done.returncode == 1 and done.stderr.startswith("gqctl: bad.txt: "), words


@pytest.mark.parametrize(
    "pattern, shown, mark",
    [
        ("a-b, b-, c", "a-b, b-, c", 7),
        ("a-", "a-", 2),
        ("a-b\r\n日本-*c\nd", "日本-*c", 5),
        ("a-b, " * 20 + "*" + "c" * 30, "..." + "a-b, " * 10 + "*" + "c" * 19 + "...", 53),
    ],
)
def test_a_mistake_in_a_pattern_is_pointed_out(gqctl, pattern, shown, mark):
    done = gqctl("match", "g", pattern)
    assert done.returncode == 1
    assert done.stderr.splitlines()[1:] == ["    " + shown, "    " + " " * mark + "^"]
    assert gqctl("-s", "match", "g", pattern).stderr == ""


def test_warnings_go_to_standard_error(gqctl):
    done = gqctl("match", "g", "a:Nope-b")
    (warning,) = json.loads(done.stdout)["warnings"]
    assert (done.returncode, done.stderr) == (0, f"gqctl: warning: {warning}\n")
    assert gqctl("-s", "match", "g", "a:Nope-b").stderr == ""


def test_o_takes_the_matches_but_with_explain_the_plan(gqctl, result_of, tmp_path):
    for name, parse in PARSERS.items():
        assert result_of("match", "g", "triangle", "-o", f"rows.{name}")["rows_written"] == 10
        assert len(parse((tmp_path / f"rows.{name}").read_bytes())) == 10
    assert len(gqctl("match", "g", "triangle", "limit=3", "-o", "-").stdout.splitlines()) == 4
    assert gqctl("match", "g", "triangle", "explain=true", "-o", "plan.json").returncode == 0
    assert json.loads((tmp_path / "plan.json").read_text())["plan"]["symmetries"] == 6


def test_an_endless_listing_ends_quietly_when_its_reader_leaves(gqctl_path, daemon, connection):
    connection.call("graph.load", graph="dense", edges=clique(40))
    command = [gqctl_path, "--socket", daemon.socket_path, "match", "dense", "cycle8", "-o", "-"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"a,b,c,d,e,f,g,h\n"
        process.stdout.close()
        assert (process.wait(PATIENCE_S), process.stderr.read()) == (-signal.SIGPIPE, b"")


def test_on_a_terminal(open_terminal, gqctl_path, daemon):
    def shown(*words):
        status, text = open_terminal(
            gqctl_path, "--socket", daemon.socket_path, "match", "g", *words
        ).finish()
        assert status == 0
        return text

    table = shown("path3", "limit=25").partition("\n\n")[2].splitlines()
    assert table[0].split() == ["a", "b", "c"] and len(table) == 26
    assert "\n\n" not in shown("triangle")
    assert shown("a:Nope").count("Nope") == 1
    assert re.search(
        r"\nvertex +min_degree +joined +below", shown("clique4", "explain=true", "limit=1")
    )


def test_the_demo_runs(gqctl_path, daemon):
    script = (ROOT / "examples/demo.sh").read_text()
    assert "scale=18" in script
    small = script.replace("scale=18", "scale=8")
    path = os.path.dirname(gqctl_path) + os.pathsep + os.environ["PATH"]
    env = os.environ | {"GQD_SOCKET": daemon.socket_path, "PATH": path}
    printed = subprocess.check_output(
        ["sh", "-c", small, ROOT / "examples/demo.sh"], env=env, text=True
    )
    assert '"subgraphs"' in printed and "warnings" not in printed
    assert """$ gqctl pagerank trails 'personalization=[["gate",1]]'\n""" in printed
