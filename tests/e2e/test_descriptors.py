"""Descriptors queue on a connection, go to the requests that claim them, and are always closed."""

import contextlib
import fcntl
import gzip
import itertools
import os
import random

import pytest
from harness import file_holding
from tables import plain_npy
from wire import TRIANGLE, kind_of, lines, request

FIRST = {"fd": 0}


def filled(pipe, edge_count):
    pipe.finish("".join(f"0 {v + 1}\n" for v in range(edge_count)))
    return pipe.reader.fileno()


def test_descriptors_sent_early_are_taken_in_order(connection, new_pipe):
    connection.send_bytes(b"\n", [filled(new_pipe(), edges) for edges in (1, 2, 3)])
    connection.send("graph.list", [filled(new_pipe(), 4)], fds=0)
    assert connection.call("graph.load", graph="a", edges=FIRST, fds=1)["edges"] == 1
    assert connection.call("graph.load", graph="b", edges={"fd": 1}, fds=2)["edges"] == 3
    assert connection.call("graph.load", graph="c", edges=FIRST, fds=1)["edges"] == 4


def test_the_requests_of_a_batch_take_theirs_in_turn(connection, new_pipe):
    batch = [request(n, "graph.load", graph=str(n), edges=FIRST, fds=1) for n in (1, 2)]
    connection.send_bytes(lines(batch), [filled(new_pipe(), edges) for edges in (1, 2)])
    assert {reply["id"]: reply["result"]["edges"] for reply in connection.receive()} == {1: 1, 2: 2}


def test_a_request_takes_its_descriptors_even_if_it_fails(connection, new_pipe):
    connection.call("graph.load", graph="taken", edges=TRIANGLE)
    load = request(0, "graph.load", graph="g", edges=FIRST, fds=1)
    for failing in [
        request(0, "no.such", fds=1),
        request(0, "graph.load", graph="g", edges=FIRST, fds=1, colour="red"),
        request(0, "graph.load", graph="g", edges={"fd": 1}, fds=1),
        request(0, "graph.load", graph="taken", edges=FIRST, fds=1),
        load | {"jsonrpc": "1.0"},
        [load] + [request(0, "graph.list")] * 1024,
    ]:
        unused = new_pipe()
        with unused.reader:
            connection.send_bytes(lines(failing), [unused.reader.fileno()])
        assert "error" in connection.receive()
        assert unused.reader_has_closed()
        assert connection.load("g", "1 2\n", replace=True)["edges"] == 1


def test_a_missing_descriptor_is_explained(connection):
    assert "SCM_RIGHTS" in connection.refusal("graph.load", graph="g", edges=FIRST, fds=1).message
    assert "'fds' is 0" in connection.refusal("graph.load", graph="g", edges=FIRST).message


def test_a_descriptor_must_be_open_the_right_way(connection, pipe):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    reading, writing = [pipe.reader.fileno()], [pipe.writer.fileno()]
    assert "reading" in connection.refusal("graph.load", writing, graph="h", edges=FIRST).message
    refusal = connection.refusal("triangles", reading, graph="g", per="edge", output=FIRST)
    assert "writing" in refusal.message


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
def test_another_user_may_pass_descriptors_but_not_name_paths(daemon, tmp_path):
    nobody = 65534
    os.chmod(daemon.directory.name, 0o711)
    os.chmod(daemon.socket_path, 0o666)
    os.seteuid(nobody)
    try:
        stranger = daemon.connect()
    finally:
        os.seteuid(0)
    path = str(tmp_path / "file")
    assert stranger.load("g", "1 2\n")["owner"] == nobody
    assert stranger.refusal("graph.load", graph="h", path=path).kind == "denied"
    assert stranger.refusal("triangles", graph="g", per="edge", output=path).kind == "denied"


def test_a_directory_is_bad_input(connection, tmp_path):
    directory = os.open(tmp_path, os.O_RDONLY)
    refusal = connection.refusal("graph.load", [directory], graph="g", edges=FIRST)
    os.close(directory)
    assert refusal.kind == "bad_input" and "directory" in refusal.message


def test_unclaimed_descriptors_are_closed_with_the_connection(connection, pipe):
    with pipe.reader:
        connection.call("graph.list", [pipe.reader.fileno()], fds=0)
    connection.close()
    assert pipe.reader_has_closed()


@pytest.mark.parametrize("excess", [0, 1])
def test_too_many_waiting_descriptors_end_the_connection(connection, pipe, excess):
    limit = connection.call("server.info")["limits"]["queued_fds"]
    copies = [pipe.reader.fileno()] * (limit // 2)
    connection.call("graph.list", copies, fds=0)
    connection.send("graph.list", copies + copies[:excess], fds=0)
    reply = connection.receive()
    if excess:
        assert kind_of(reply) == "too_large" and connection.receive() is None
    else:
        assert reply["result"] == {"graphs": []}


def call_in_parts(connection, method, parameter, parts, **params):
    with contextlib.ExitStack() as stack:
        files = [stack.enter_context(file_holding(b"skipped" + part)) for part in parts]
        for file in files:
            os.lseek(file.fileno(), len(b"skipped"), os.SEEK_SET)
        params[parameter] = {"fd": 0, "parts": len(parts)}
        result = connection.call(method, [file.fileno() for file in files], **params)
        assert all(os.read(file.fileno(), 1) == b"" for file in files)
        return result


def cut_anywhere(content, count, rng):
    """One part has a single byte, and one has none."""
    cuts = sorted([0, 1, 1, len(content), *rng.choices(range(len(content)), k=count - 3)])
    return [content[start:end] for start, end in itertools.pairwise(cuts)]


@pytest.mark.parametrize("rows", [5, 60_000])
@pytest.mark.parametrize(
    ("pack", "encoding"), [(bytes, None), (gzip.compress, None), (bytes, "utf-16")]
)
def test_an_input_in_parts_is_their_bytes_in_order(connection, rows, pack, encoding):
    rng = random.Random(rows)
    edges = {(rng.randrange(1000), rng.randrange(1000, 2000)) for _ in range(rows)}
    content = pack("".join(f"{u} {v}\n" for u, v in edges).encode(encoding or "utf-8"))
    for count in 3, 16:
        parts = cut_anywhere(content, count, rng)
        call_in_parts(
            connection, "graph.load", "edges", parts, graph="g", replace=True, encoding=encoding
        )
        _, *lines = connection.output_of("graph.export", "csv", graph="g")[1].split()
        assert {tuple(map(int, line.split(b","))) for line in lines} == edges


def test_every_kind_of_input_may_come_in_parts(connection):
    def call(method, parameter, text, **params):
        return call_in_parts(connection, method, parameter, [text[:3], text[3:]], **params)

    call("graph.load", "labels", b"1 A\n2 B\n", graph="g", edges=[[1, 2], [2, 3]])
    assert connection.call("match", graph="g", pattern="a:A-b:B")["subgraphs"] == 1
    assert call("graph.update", "insert", b"3 10\n1 3\n", graph="g")["edges"] == 4
    assert call("match", "pattern_graph", b"1 2\n2 3\n3 1\n", graph="g")["subgraphs"] == 1
    assert call("sort", "keys", b"3\n20\n1\n")["keys"] == [1, 3, 20]


@contextlib.contextmanager
def sealed(content, hole=0):
    with open(os.memfd_create("sealed", os.MFD_ALLOW_SEALING), "w+b", buffering=0) as file:
        file.write(b"skipped" + content)
        file.truncate(file.tell() + hole)
        file.seek(len(b"skipped"))
        fcntl.fcntl(file, fcntl.F_ADD_SEALS, fcntl.F_SEAL_WRITE | fcntl.F_SEAL_SHRINK)
        yield file


@pytest.mark.parametrize(("kind", "zeros"), [("<i8", 0), ("<u4", 0), ("<i8", 3000)])
def test_keys_in_sealed_parts_are_sorted_and_left_as_they_were(client, kind, zeros):
    rng = random.Random(kind)
    keys = [rng.randrange(1 << 32) for _ in range(20_000)] + [0] * zeros
    content = plain_npy(kind, keys)
    *firsts, last = parts = cut_anywhere(content[: len(content) - 8 * zeros], 6, rng)
    with contextlib.ExitStack() as stack:
        files = [
            stack.enter_context(file) for file in [*map(sealed, firsts), sealed(last, 8 * zeros)]
        ]
        fds = [file.fileno() for file in files]
        blocks = os.fstat(fds[-1]).st_blocks
        result = client.call("sort", fds, keys={"fd": 0, "parts": len(fds)})
        assert os.fstat(fds[-1]).st_blocks == blocks  # The daemon would have paid for a hole.
        assert [os.pread(fd, len(part), 7) for fd, part in zip(fds, parts, strict=True)] == parts
    assert result["keys"] == sorted(keys)
    assert result["order"] == sorted(range(len(keys)), key=keys.__getitem__)


@pytest.mark.parametrize("last", [-1, 2**31, -(2**31) - 1, 2**32 - 1, 2**32 + 5, 70_000])
def test_wide_successors_are_narrowed_only_if_that_changes_none(connection, last):
    content = plain_npy("<i8", [*range(1, 70_000), last])
    with file_holding(content) as file:
        request_id = connection.send("rank.list", [file.fileno()], successors=FIRST)
    if last == -1:
        assert connection.result(request_id)["ranks"] == list(range(70_000))
    else:
        assert f"node 69999 has the successor {last}," in connection.refusal_of(request_id).message


def test_parts_that_cannot_be_read_are_refused(connection, pipe):
    with file_holding("1 2\n") as file:
        fd = file.fileno()

        def refusal(descriptors, edges):
            return connection.refusal("graph.load", descriptors, graph="g", edges=edges).message

        two = {"fd": 0, "parts": 2}
        assert "part 1 of the input is not a regular" in refusal([fd, pipe.reader.fileno()], two)
        assert "not open for reading" in refusal([fd, pipe.writer.fileno()], two)
        assert "descriptor 1, but 'fds' is 1" in refusal([fd], two)
        assert "but 'fds' is 1" in refusal([fd], {"fd": 2**31 - 1, "parts": 2**31 - 1})
        for parts in 0, -1, "1", None:
            assert "must be" in refusal([fd], {"fd": 0, "parts": parts})

        connection.call("graph.load", graph="g", edges=TRIANGLE)
        assert (
            "must be"
            in connection.refusal("rank.pagerank", [fd, fd], graph="g", output=two).message
        )
        both = connection.refusal("graph.update", [fd, fd], graph="g", insert=two, delete={"fd": 1})
        assert "same descriptor" in both.message
