"""Rows in the reply, and tables written to a descriptor or a path."""

import os
import resource

import pytest
from harness import Refusal
from tables import AWKWARD_NAMES, PARSERS, parse_csv, parse_jsonl, typed_like
from wire import TRIANGLE

FORMULAS = [" =1", "+1", "-1.5", "=cmd|'x'!A0", '=f("a",1)', "@sum"]


@pytest.fixture
def count(connection):
    """Counts per vertex in a generated graph, or in one that the test puts in its place."""
    connection.call("graph.generate", graph="g", kind="kron", scale=11)

    def call(descriptors=(), **params):
        return connection.call("triangles", descriptors, **{"graph": "g", "per": "vertex"} | params)

    return call


def load_star(connection, leaves):
    connection.call("graph.load", graph="g", edges=[[-5, leaf] for leaf in leaves], replace=True)


@pytest.mark.parametrize("per", ["vertex", "edge"])
def test_top_and_offset_cut_the_table(count, per):
    rows = count(per=per)["rows"]
    total = len(rows)
    for offset, top in [(0, 0), (0, 5), (7, 5), (total - 2, 5), (total, 1), (2**63 - 1, 2**63 - 1)]:
        page = count(per=per, offset=offset, top=top)
        assert (page["rows"], page["total_rows"]) == (rows[offset : offset + top], total)


@pytest.mark.parametrize("per", ["vertex", "edge"])
@pytest.mark.parametrize("name", PARSERS)
def test_an_output_holds_the_same_rows_as_the_reply(count, tmp_path, per, name):
    rows = count(per=per)["rows"]
    by_path = tmp_path / f"rows.{name}"
    result = count(per=per, output=str(by_path))
    assert "rows" not in result and result["total_rows"] == result["rows_written"] == len(rows)
    assert typed_like(PARSERS[name](by_path.read_bytes()), rows) == rows
    with open(tmp_path / "passed", "wb") as file:
        count([file.fileno()], per=per, output={"fd": 0}, output_format=name)
    assert (tmp_path / "passed").read_bytes() == by_path.read_bytes()


def test_with_an_output_top_cuts_only_the_reply(count, tmp_path):
    rows = count()["rows"]
    assert count(output=str(tmp_path / "all.jsonl"), top=2, offset=1)["rows"] == rows[1:3]
    assert parse_jsonl((tmp_path / "all.jsonl").read_bytes()) == rows


def test_an_empty_table_is_valid_in_every_format(connection, count, tmp_path):
    load_star(connection, [])
    assert count()["rows"] == []
    for name, parse in PARSERS.items():
        count(output=str(tmp_path / f"empty.{name}"))
        assert parse((tmp_path / f"empty.{name}").read_bytes()) == []


def test_awkward_ids_survive_every_format(connection, count, tmp_path):
    load_star(connection, [-(2**63), 2**63 - 1, *AWKWARD_NAMES])
    rows = count()["rows"]
    assert [row["vertex"] for row in rows] == [-(2**63), -5, 2**63 - 1, *AWKWARD_NAMES]
    for name, parse in PARSERS.items():
        count(output=str(tmp_path / f"ids.{name}"))
        assert typed_like(parse((tmp_path / f"ids.{name}").read_bytes()), rows) == rows


def test_only_csv_disarms_names_that_look_like_formulas(connection, count, tmp_path):
    load_star(connection, FORMULAS)
    for name, parse in PARSERS.items():
        count(output=str(tmp_path / f"ids.{name}"))
        ids = [str(row["vertex"]) for row in parse((tmp_path / f"ids.{name}").read_bytes())]
        assert ids == ["-5"] + [("'" if name == "csv" else "") + text for text in FORMULAS]


def test_a_table_of_edges_can_be_loaded_again(connection, count, tmp_path):
    load_star(connection, [name for name in AWKWARD_NAMES if "\n" not in name])
    count(per="edge", output=str(tmp_path / "edges.csv"))
    connection.call("graph.load", graph="again", path=str(tmp_path / "edges.csv"))
    assert count(graph="again", per="edge")["rows"] == count(per="edge")["rows"]


def test_a_pipe_is_closed_before_the_reply_is_needed(connection, count, pipe):
    request_id = pipe.receive_table(connection, "g", per="edge")
    assert len(parse_csv(pipe.drain())) == connection.result(request_id)["rows_written"]


def test_a_reader_that_leaves_fails_only_the_job(connection, count, pipe):
    request_id = pipe.receive_table(connection, "g", per="edge")
    pipe.wait_for_bytes()
    pipe.reader.close()
    with pytest.raises(Refusal, match="Broken pipe"):
        connection.result(request_id)
    assert count(top=1)["rows"]


def test_a_replaced_file_keeps_its_mode_and_its_links(count, tmp_path):
    target, link = tmp_path / "target", tmp_path / "link.csv"
    target.write_text("old" * 100_000)
    target.chmod(0o660)
    link.symlink_to(target)
    written = count(output=str(link))["rows_written"]
    assert link.is_symlink() and target.stat().st_mode & 0o777 == 0o660
    assert len(parse_csv(target.read_bytes())) == written


def test_a_job_that_fails_leaves_the_existing_file(daemon, count, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("old")
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
    for params, cause in [
        ({"graph": "absent"}, "no graph"),
        ({"per": "edge"}, "File too large"),  # Part of the way through.
    ]:
        with pytest.raises(Refusal, match=cause):
            count(output=str(path), **params)
    assert "bytes" in count(output=str(path), estimate=True)
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["rows.csv"]


def test_a_place_that_cannot_be_written_is_a_storage_error(connection, tmp_path):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    for path in [tmp_path / "absent/rows.csv", tmp_path]:
        refusal = connection.refusal("triangles", graph="g", per="edge", output=str(path))
        assert refusal.kind == "storage" and tmp_path.name in refusal.message
