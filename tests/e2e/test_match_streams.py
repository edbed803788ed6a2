"""Matches written to an output as they are found, and the ways that can end."""

import os
import resource
import signal
from math import comb

import pytest
from harness import Refusal, wait_until
from tables import AWKWARD_NAMES, PARSERS, parse_jsonl, parse_npy, typed_like
from wire import TRIANGLE, clique, stat, unfinished_jobs

ENDLESS = "cycle8"  # In the clique below.


@pytest.fixture
def stream(connection):
    connection.call("graph.load", graph="g", edges=clique(40))

    def call(pattern, descriptors=(), **params):
        return connection.call("match", descriptors, graph="g", pattern=pattern, **params)

    return call


@pytest.mark.parametrize("name", PARSERS)
def test_an_output_holds_every_match_or_the_limit(client, tmp_path, name):
    client.call("graph.load", graph="g", edges=clique(7))
    path = tmp_path / f"rows.{name}"
    for limit, rows in (None, 35), (35, 35), (34, 34), (0, 0):
        result = client.call("match", graph="g", pattern="triangle", output=str(path), limit=limit)
        assert (result["rows_written"], result["complete"]) == (rows, rows == 35)
        assert "rows" not in result and result.get("embeddings") == (210 if rows == 35 else None)
        written = [
            frozenset(int(row[v]) for v in "abc") for row in PARSERS[name](path.read_bytes())
        ]
        assert len(written) == len(set(written)) == rows and all(len(row) == 3 for row in written)


def test_rows_are_neither_lost_nor_repeated_between_batches(client, engine, tmp_path):
    if engine == "simt":
        pytest.skip("too large for the emulator")
    client.call("graph.load", graph="g", edges=clique(22))
    path, total = tmp_path / "rows.npy", comb(22, 7)  # Over two batches of 2 MiB.
    assert (
        client.call("match", graph="g", pattern="clique7", output=str(path))["subgraphs"] == total
    )
    assert len({frozenset(row.values()) for row in parse_npy(path.read_bytes())}) == total
    for limit in total - 1, (2 << 20) // 28:
        result = client.call("match", graph="g", pattern="clique7", limit=limit)
        assert (
            len({frozenset(row.values()) for row in result["rows"]}) == len(result["rows"]) == limit
        )
        assert not result["complete"]


@pytest.mark.parametrize("padding", [0, 4000])
def test_64_awkward_column_names_survive_every_format(connection, tmp_path, padding):
    """The long ones need version 2 of the .npy header."""
    names = [*AWKWARD_NAMES, "it's", "\x01\x7f\x9b", 12]
    names += [f"v{i}" + "é\t" * (padding // 3) for i in range(64 - len(names))]
    connection.call(
        "graph.load", graph="g", edges=list(zip(names, names[1:], strict=False)), directed=True
    )
    params = {"graph": "g", "pattern_graph": "g"}
    rows = connection.call("match", **params, limit=2)["rows"]
    assert rows == [{str(name): name for name in names}]
    for name, parse in PARSERS.items():
        connection.call("match", **params, output=str(tmp_path / f"rows.{name}"))
        assert typed_like(parse((tmp_path / f"rows.{name}").read_bytes()), rows) == rows


def test_csv_disarms_a_column_name_that_looks_like_a_formula(stream, tmp_path):
    stream("'=1+1'-b", limit=0, output=str(tmp_path / "rows.csv"))
    assert (tmp_path / "rows.csv").read_text() == "'=1+1,b\n"


def test_npy_is_written_from_the_descriptors_position(stream, tmp_path):
    with open(tmp_path / "rows", "wb", buffering=0) as file:
        file.write(b"before")
        stream("edge", [file.fileno()], output={"fd": 0}, output_format="npy")
        file.write(b"after")
    content = (tmp_path / "rows").read_bytes()
    assert content.startswith(b"before") and content.endswith(b"after")
    assert len(parse_npy(content[len("before") : -len("after")])) == comb(40, 2)


def test_npy_refuses_an_output_that_cannot_be_rewritten(stream, pipe, tmp_path):
    with open(tmp_path / "rows", "ab") as appended, pipe.writer:
        for file in pipe.writer, appended:
            with pytest.raises(Refusal, match="pipe.*csv or jsonl") as caught:
                stream(ENDLESS, [file.fileno()], output={"fd": 0}, output_format="npy")
            assert caught.value.kind == "invalid_params"
    assert pipe.drain() == (tmp_path / "rows").read_bytes() == b""


def test_a_pipe_gets_everything_and_its_end_before_the_reply(stream, connection, pipe):
    request_id = pipe.receive_matches(connection, "g", "triangle", output_format="jsonl")
    assert (
        len(parse_jsonl(pipe.drain())) == connection.result(request_id)["subgraphs"] == comb(40, 3)
    )


def test_a_stream_waits_for_its_reader_in_constant_memory_and_without_a_worker(start_daemon, pipe):
    # Each thread that formats rows has a few megabytes of its own.
    client = start_daemon("cpu", "--workers", "1", env={"OMP_NUM_THREADS": "2"}).connect()
    client.call("graph.load", graph="g", edges=clique(40))
    client.call("graph.load", graph="small", edges=TRIANGLE)
    pipe.receive_matches(client, "g", ENDLESS)
    for _ in range(3):
        wanted = 16 << 20
        while wanted > 0:
            wanted -= len(pipe.reader.read(wanted))
        assert client.call("match", graph="small", pattern="edge")["subgraphs"] == 3
        stats = client.call("server.stats")
        assert stats["memory"]["host_used"] < 12 << 20
        assert (stats["jobs"]["running"], stats["jobs"]["queued"]) == (1, 0)
        assert stats["queues"]["reading_or_writing"] == 1


@pytest.mark.parametrize("ending", ["cancel", "timeout", "hang-up", "reader leaves", "stall"])
def test_however_a_stream_ends_its_memory_comes_back(start_daemon, engine, pipe, ending):
    daemon = start_daemon(engine, *(["--idle-ms", "100"] if ending == "stall" else []))
    client, observer = daemon.connect(), daemon.connect()
    client.call("graph.load", graph="g", edges=clique(40))
    client.call("match", graph="g", pattern=ENDLESS, limit=1)  # Builds the derived forms.
    used = stat(observer, "memory", "used")

    timeout_ms = 500 if ending == "timeout" else None
    request_id = pipe.receive_matches(client, "g", ENDLESS, timeout_ms=timeout_ms)
    if ending not in ("timeout", "stall"):
        assert pipe.reader.readline() == b"a,b,c,d,e,f,g,h\n" and pipe.reader.readline()
        assert stat(observer, "memory", "used") > used
    if ending == "hang-up":
        client.close()
    else:
        if ending == "cancel":
            observer.call("job.cancel", job=observer.call("job.list")["jobs"][0]["job"])
        elif ending == "reader leaves":
            pipe.reader.close()
        causes = {
            "cancel": "cancelled",
            "timeout": "timeout_ms",
            "reader leaves": "Broken pipe",
            "stall": "not read",
        }
        with pytest.raises(Refusal, match=causes[ending]):
            client.result(request_id)
    wait_until(lambda: unfinished_jobs(observer) == 0)
    stats = observer.call("server.stats")
    assert stats["memory"]["used"] == used and stats["memory"]["host_used"] < 1 << 16
    assert stats["queues"]["reading_or_writing"] == 0
    if not pipe.reader.closed:
        pipe.drain()  # Would hang if the daemon had kept its copy open.


def test_the_daemon_stops_cleanly_in_the_middle_of_a_stream(stream, daemon, connection, pipe):
    request_id = pipe.receive_matches(connection, "g", ENDLESS)
    assert pipe.reader.readline() and pipe.reader.readline()
    daemon.process.send_signal(signal.SIGINT)
    with pytest.raises(Refusal, match="shutting down"):
        connection.result(request_id)
    assert daemon.process.wait() == 0


def test_a_stream_that_fails_leaves_the_existing_file(stream, daemon, connection, tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("old")
    with pytest.raises(Refusal, match="timeout_ms"):
        stream(ENDLESS, output=str(path), timeout_ms=50)
    resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (10_000, 10_000))
    with pytest.raises(Refusal, match="File too large"):
        stream(ENDLESS, output=str(path))
    with pytest.raises(Refusal, match="cannot write"):
        stream(ENDLESS, output=str(tmp_path / "absent/rows.csv"))
    connection.call("server.stats")  # Answered after the jobs have been cleared away.
    assert path.read_text() == "old" and os.listdir(tmp_path) == ["rows.csv"]


def test_a_reply_with_too_many_rows_is_refused(stream):
    with pytest.raises(Refusal, match="lower 'limit', or give 'output'") as caught:
        stream("a, b, c-d, e", limit=10**12)
    assert caught.value.kind == "too_large"
