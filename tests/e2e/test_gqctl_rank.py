"""gqctl's commands for ranking and sorting."""

import json

import pytest
from rank_oracle import pagerank, scores_of
from tables import parse_csv, parse_plain_npy


def result_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_pagerank_with_weights_and_files(gqctl, tmp_path):
    text = "km,a,b\n3,x,y\n1,x,z\n"
    load = ["load", "g", "-", "weighted=true", "directed=true", "columns=a,b,km"]
    assert result_of(gqctl(*load, input=text))["weighted"]
    (tmp_path / "seeds.csv").write_text("x,1\n")
    words = ["pagerank", "g", "damping=.5", "tolerance=0", "max_iterations=3"]
    words += ["personalization=@seeds.csv", 'dangling=[["y",1]]']
    expected, _ = pagerank([["x", "y", 3], ["x", "z", 1]], 3, 0.5, [["x", 1]], [["y", 1]])
    assert scores_of(result_of(gqctl(*words))) == pytest.approx(expected)
    assert result_of(gqctl(*words, "-o", "scores.csv"))["rows_written"] == 3
    rows = parse_csv((tmp_path / "scores.csv").read_bytes())
    assert {row["vertex"]: float(row["score"]) for row in rows} == pytest.approx(expected)


def test_lists_and_trees(gqctl, tmp_path):
    (tmp_path / "weights").write_text("5 7\n")
    ranked = result_of(gqctl("rank-list", "-", "weights=@weights", input="-1\n0\n"))
    assert ranked["ranks"] == [7, 0]
    result_of(gqctl("load", "g", "-", "directed=true", input="007 8\n"))
    assert [row["head"] for row in result_of(gqctl("rank-list", "graph=g"))["rows"]] == ["007"] * 2
    for root, parents in ("007", ["007", None]), ("8", [None, 8]):
        rows = result_of(gqctl("tree", "g", f"root={root}"))["rows"]
        assert [row["parent"] for row in rows] == parents
    missing = gqctl("rank-list")
    assert missing.returncode == 2 and "rank-list FILE|graph=NAME" in missing.stderr


def test_standard_input_serves_one_parameter(gqctl):
    done = gqctl("rank-list", "-", "weights=@-", input="-1\n")
    assert done.returncode == 2 and "standard input is given twice" in done.stderr


def test_sort(gqctl, tmp_path):
    (tmp_path / "keys.lad").write_text(
        "3\n1\n2\n"
    )  # The extension means something only to a graph.
    result_of(gqctl("sort", "keys.lad", "type=i32", "order=false", "-o", "sorted.npy"))
    assert parse_plain_npy((tmp_path / "sorted.npy").read_bytes()) == ("<i4", [1, 2, 3])
    assert gqctl("sort", "sorted.npy", "-o", "-").stdout == "key,order\n1,0\n2,1\n3,2\n"
    assert '"keys":[-0.0,0.1,"nan"]' in gqctl("sort", 'keys=["nan",0.1,-0.0]').stdout


def test_a_refusal_names_the_file_at_fault(gqctl, tmp_path):
    for name, text in {"good": "1\n-1\n", "cycle": "1\n0\n", "words": "1\nx\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "seeds").write_text("1,-1\n")
    result_of(gqctl("load", "g", "edges=[[1,2]]"))
    for words, start in [
        (["rank-list", "cycle", "weights=[1,1]"], "cycle: node 0"),
        (["rank-list", "good", "weights=@words"], "words: weights"),
        (["rank-list", "good", "weights=[1,-1]"], "weights[1]"),
        (["sort", "words"], "words: keys"),
        (["pagerank", "g", "start=@seeds"], "seeds: start"),
    ]:
        done = gqctl(*words)
        assert done.returncode == 1 and done.stderr.startswith(f"gqctl: {start}")


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        (
            ["sort", 'keys=[1234567.25,"-inf"]'],
            "       key  order\n      -inf      1\n1234567.25      0\n",
        ),
        (["sort", f"keys={list(range(25))}", "order=false"], " 18\n 19\n(20 of 25 rows)\n"),
        (
            ["rank-list", "successors=[-1,0,1]", "offset=2"],
            "node  rank\n   2     0\n(1 of 3 rows)\n",
        ),
    ],
)
def test_arrays_are_a_table_on_a_terminal(open_terminal, gqctl_path, daemon, words, ending):
    status, shown = open_terminal(gqctl_path, "--socket", daemon.socket_path, *words).finish()
    assert status == 0 and shown.endswith(ending)
