"""Tables that many threads write, in every format but Arrow, which tests/python reads back; and
tables that come as memory files."""

import errno
import fcntl
import gzip
import itertools
import json
import mmap
import os
import random
import socket
import subprocess
from math import comb

import pytest
from harness import Daemon, wait_until
from tables import PARSERS, parse_csv, parse_npy, parse_tsv, plain_npy, split_npy, typed_like
from wire import ASYNC, TRIANGLE, clique, kind_of, lines, notification, request, stat

READERS = PARSERS | {"tsv": parse_tsv, "json": json.loads}
MEMORY = {"memory": True}
SEALS = fcntl.F_SEAL_WRITE | fcntl.F_SEAL_GROW | fcntl.F_SEAL_SHRINK | fcntl.F_SEAL_SEAL
PAGE = 4096
THREADS = 5


def unzstd(data):
    return subprocess.run(["zstd", "-d"], input=data, capture_output=True, check=True).stdout


def path_of(vertices):
    return [{"source": a, "target": b} for a, b in itertools.pairwise(vertices)]


NUMBERED = path_of(range(-7, 3 * 140_000, 3))
# Rows that are suddenly far longer overflow their blocks.
UNEVEN = path_of(
    f"v{i:05}" + "x" * (2000 if 20_000 < i < 21_500 else random.Random(i).randrange(9))
    for i in range(45_000)
)
GRAPHS = {"numbered": NUMBERED, "uneven": UNEVEN, "empty": []}


@pytest.fixture(scope="module")
def threaded():
    daemon = Daemon("cpu", env={"OMP_NUM_THREADS": str(THREADS)})
    client = daemon.connect()
    for name, rows in GRAPHS.items():
        edges = "".join("{source} {target}\n".format(**row) for row in rows)
        client.load(name, edges) if rows else client.call("graph.load", graph=name, edges=[])
    client.call("graph.load", graph="clique", edges=clique(110))
    yield daemon
    daemon.stop()


def receive(client):
    """The next message, which must be the only one on its way, and its descriptors."""
    line, fds = b"", []
    while not line.endswith(b"\n"):
        data, more, _, _ = socket.recv_fds(client.socket, 1 << 16, 16)
        assert data and not (line and more)
        line, fds = line + data, fds + more
    return json.loads(line), fds


def in_memory(client, method, descriptors=(), **params):
    """The result, and the bytes of each part."""
    client.send(method, descriptors, output=MEMORY, **params)
    reply, fds = receive(client)
    result, parts = reply["result"], []
    assert [part["fd"] for part in result["parts"]] == list(range(result["fds"]))
    for fd, part in zip(fds, result["parts"], strict=True):
        with open(fd, "rb") as file:
            assert fcntl.fcntl(fd, fcntl.F_GET_SEALS) & SEALS == SEALS
            parts.append(file.read())
        assert len(parts[-1]) == part["bytes"]
    assert sum(part["rows"] for part in result["parts"]) == result["rows_written"]
    return result, parts


@pytest.mark.parametrize(
    ("graph", "name"), [c for c in itertools.product(GRAPHS, READERS) if c != ("uneven", "npy")]
)
def test_rows_keep_their_order_however_many_threads_write_them(threaded, graph, name):
    _, data = threaded.connect().output_of("graph.export", name, graph=graph)
    if name == "npy":
        assert split_npy(data)[1].cast("q").tolist() == [
            end for row in GRAPHS[graph] for end in row.values()
        ]
    else:
        assert typed_like(READERS[name](data), GRAPHS[graph]) == GRAPHS[graph]


def test_a_reply_is_written_likewise(threaded):
    rows = threaded.connect().call("graph.export", graph="uneven", offset=11)["rows"]
    assert rows == UNEVEN[11:]


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("name", ["a.csv", "a.arrow", "a.txt"])
@pytest.mark.parametrize(("end", "unpack"), [(".gz", gzip.decompress), (".ZST", unzstd)])
def test_a_name_compresses_the_same_table(threaded, tmp_path, graph, name, end, unpack):
    client = threaded.connect()
    for path in (name, name + end):
        client.call("graph.export", graph=graph, output=str(tmp_path / path))
    assert unpack((tmp_path / (name + end)).read_bytes()) == (tmp_path / name).read_bytes()


def test_a_descriptor_is_compressed_on_request(threaded):
    client = threaded.connect()
    params = {"graph": "clique", "pattern": "triangle", "output_compression": "gzip"}
    _, data = client.output_of("match", "csv", **params)
    assert len({frozenset(row.values()) for row in parse_csv(gzip.decompress(data))}) == 215_820
    with open(os.memfd_create("out")) as file:
        refusal = client.refusal(
            "match", [file.fileno()], output={"fd": 0}, output_format="npy", **params
        )
    assert refusal.kind == "invalid_params" and "be compressed" in refusal.message
    assert "needs 'output'" in client.refusal("match", limit=1, **params).message


def test_tsv_keeps_text_from_running_as_a_formula(connection):
    connection.call("graph.load", graph="g", edges=[["=1", "a\tb"]])
    result, data = connection.output_of("graph.export", "tsv", graph="g")
    assert parse_tsv(data) == [{"source": "'=1", "target": "a\tb"}]
    connection.load("copy", data, **result["load_with"])
    rows = connection.call("graph.export", graph="copy")["rows"]
    assert rows == [{"source": "=1", "target": "a\tb"}]


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("name", ["csv", "json"])
def test_memory_files_are_whole_files_of_consecutive_rows(threaded, graph, name):
    result, parts = in_memory(threaded.connect(), "graph.export", graph=graph, output_format=name)
    assert len(parts) == {"numbered": THREADS, "uneven": 2, "empty": 1}[graph]
    rows = [row for part in parts for row in READERS[name](part)]
    assert result["output_format"] == name and typed_like(rows, GRAPHS[graph]) == GRAPHS[graph]


@pytest.mark.parametrize("limit", [0, 5, 40_001, 215_819, 10**6])
def test_the_arrays_of_a_listing_can_be_mapped_side_by_side(threaded, limit):
    result, parts = in_memory(
        threaded.connect(),
        "match",
        graph="clique",
        pattern="triangle",
        limit=limit,
        output_format="auto",
    )
    sizes = [len(split_npy(part)[1]) for part in parts]
    assert all(len(part) - size == PAGE for part, size in zip(parts, sizes, strict=True))
    assert not any(size % PAGE for size in sizes[:-1])
    triangles = {frozenset(row.values()) for part in parts for row in parse_npy(part)}
    assert len(triangles) == result["rows_written"] == min(limit, 215_820)
    assert all(len(triangle) == 3 for triangle in triangles)
    assert result["complete"] == (limit > 215_820)


def test_large_parts_hold_their_rows_and_nothing_more(threaded):
    client = threaded.connect()
    keys = range(4 << 20)
    with open(os.memfd_create("keys"), "w+b") as file:
        file.write(plain_npy("<i8", keys[::-1]))
        file.seek(0)
        params = {"keys": {"fd": 0}, "order": False, "output_format": "csv"}
        _, parts = in_memory(client, "sort", [file.fileno()], **params)
    assert b"".join(part.removeprefix(b"key\n") for part in parts) == b"".join(
        b"%d\n" % key for key in keys
    )
    client.call("graph.load", graph="wide", edges=clique(220))
    _, parts = in_memory(client, "match", graph="wide", pattern="triangle", output_format="npy")
    cells = [split_npy(part)[1].cast("q") for part in parts]
    assert sum(map(len, cells)) == 3 * comb(220, 3)
    assert sum(map(sum, cells)) == comb(219, 2) * sum(range(220))


def test_memory_files_are_arrow_unless_told_otherwise(threaded):
    client = threaded.connect()
    for params in ({"graph": "numbered"}, {"graph": "uneven", "output_format": "auto"}):
        result, parts = in_memory(client, "triangles", per="vertex", top=1, **params)
        assert result["output_format"] == "arrow" and len(result["rows"]) == 1
        assert all(part[:4] == part[-8:-4] == b"\xff" * 4 for part in parts)


def test_a_client_cannot_change_a_memory_file(connection):
    connection.send("sort", keys=[3, 1, 2], output=MEMORY)
    _, [fd] = receive(connection)
    with open(fd, "rb"), pytest.raises(OSError) as raised:
        mmap.mmap(fd, 0)
    assert raised.value.errno == errno.EPERM


def test_memory_files_go_only_with_a_reply_of_their_own(connection):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    params = {"graph": "g", "output": MEMORY}
    assert "async" in connection.refusal("rank.pagerank", **params, **ASYNC).message
    assert "Matrix Market" in connection.refusal("graph.export", format="mtx", **params).message
    assert "auto" in connection.refusal("sort", keys=[], output="a", output_format="auto").message
    connection.send_bytes(lines([request(1, "rank.pagerank", **params)]))
    [reply] = connection.receive()
    assert kind_of(reply) == "invalid_params" and "batch" in reply["error"]["message"]
    assert "parts" not in connection.call("rank.pagerank", estimate=True, **params)


def held(client):
    return stat(client, "user", "descriptors"), stat(client, "memory", "host_used")


def test_the_daemon_keeps_nothing_of_a_table_that_was_sent_or_abandoned(daemon):
    watcher, client = daemon.connect(), daemon.connect()
    watcher.call("graph.load", graph="g", edges=clique(110))
    params = {"graph": "g", "pattern": "triangle", "output": MEMORY}
    before, open_before = held(watcher), len(os.listdir(f"/proc/{daemon.process.pid}/fd"))
    client.send_bytes(lines(notification("match", **params)))
    client.send("match", **params)
    _, fds = receive(client)
    wait_until(lambda: held(watcher) == before)
    for fd in fds:
        os.close(fd)
    client.send("match", **params)
    wait_until(lambda: held(watcher)[0])
    client.close()
    wait_until(lambda: held(watcher) == before)
    wait_until(lambda: len(os.listdir(f"/proc/{daemon.process.pid}/fd")) < open_before + 1)


def test_a_table_in_memory_counts_against_its_user(start_daemon):
    client = start_daemon("cpu", "--host-memory", "24M").connect()
    client.call("graph.load", graph="g", edges=clique(300))
    before = held(client)
    refusal = client.refusal("match", graph="g", pattern="triangle", output=MEMORY)
    assert refusal.kind == "out_of_memory" and refusal.data["setting"] == "host-memory"
    wait_until(lambda: held(client) == before)


@pytest.mark.parametrize("how", [None, socket.SHUT_WR, socket.SHUT_RDWR])
def test_descriptors_that_lie_unread_count_against_their_user(start_daemon, how):
    daemon = start_daemon("cpu", "--user-descriptors", "3")
    hoarder, other = daemon.connect(), daemon.connect()
    for sent in range(1, 4):
        hoarder.send("sort", keys=[1], output=MEMORY)
        wait_until(
            lambda sent=sent: hoarder.socket.recv(1 << 16, socket.MSG_PEEK).count(b"\n")
            and stat(other, "jobs", "done") == sent
        )
    if how is not None:
        hoarder.socket.shutdown(how)
    refusal = other.refusal("sort", keys=[1], output=MEMORY)
    assert refusal.kind == "busy" and refusal.data["setting"] == "user-descriptors"
    hoarder.close()
    wait_until(lambda: held(other)[0] == 0)
    assert in_memory(other, "sort", keys=[1])[0]["rows_written"] == 1


def test_descriptors_that_were_read_do_not_count_while_later_ones_wait(start_daemon):
    daemon = start_daemon("cpu", "--user-descriptors", "20")
    client, other = daemon.connect(), daemon.connect()
    client.send("sort", keys=[1], output=MEMORY)
    for sent in range(2, 60):
        client.send("sort", keys=[1], output=MEMORY)
        wait_until(lambda sent=sent: stat(other, "jobs", "done") == sent)
        _, fds = receive(client)  # A read ends with the reply that has descriptors.
        assert len(fds) == 1
        os.close(fds[0])


def test_under_a_limit_on_memory_tables_count_until_they_are_released(start_daemon, tmp_path):
    (tmp_path / "cgroup").write_text("0::/\n")
    (tmp_path / "mountinfo").write_text(f"1 1 0:1 / {tmp_path} rw - cgroup2 cgroup2 rw\n")
    (tmp_path / "memory.max").write_text(f"{200 << 20}\n")
    client = start_daemon("cpu", env={"GQD_PROCESS_DIRECTORY": str(tmp_path)}).connect()
    client.call("graph.load", graph="g", edges=clique(110))

    def listing():
        client.send("match", graph="g", pattern="triangle", output=MEMORY)
        reply, fds = receive(client)
        mappings = [mmap.mmap(fd, 0, prot=mmap.PROT_READ) for fd in fds]
        for fd in fds:
            os.close(fd)
        return reply, mappings

    kept = []
    for _ in range(20):
        reply, mappings = listing()
        kept += mappings
    assert kind_of(reply) == "out_of_memory" and 60 << 20 < sum(map(len, kept)) < 80 << 20
    assert client.call("triangles", graph="g")["triangles"] == 215_820
    for mapping in kept:
        mapping.close()
    wait_until(lambda: "result" in listing()[0])
