"""The daemon's rights over files never stand in for a client's."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import ENGINES, PATIENCE_S, Client, file_holding
from users import ADMINS, ALICE, BOB, CLIENTS, connect_as, needs_root, open_to_users, usage
from wire import TRIANGLE, TRIANGLE_TEXT

pytestmark = needs_root

TABLE = {"graph": "g", "per": "vertex"}


@pytest.fixture
def daemon(start_daemon):
    return open_to_users(start_daemon, "--admin-group", str(ADMINS))


@pytest.fixture
def alice(daemon):
    client = connect_as(daemon, ALICE)
    client.call("graph.load", graph="g", edges=TRIANGLE)
    yield client
    assert client.call("triangles", graph="g")["triangles"] == 1
    assert usage(client, "descriptors") == 0


@pytest.fixture
def bobs_daemon():
    with tempfile.TemporaryDirectory(prefix="gqd-") as home:
        os.chown(home, BOB, BOB)
        program, path = shutil.copy(ENGINES["cpu"][0], home), f"{home}/gqd.sock"
        command = [program, "--engine", "cpu", "--socket", path]
        options = {"user": BOB, "group": BOB, "extra_groups": [], "cwd": home, "env": {}}
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
            daemon = SimpleNamespace(socket_path=path, home=Path(home), clients=[])
            try:
                assert any("listening" in line for line in process.stderr)
                yield daemon
            finally:
                for client in daemon.clients:
                    client.close()
                process.terminate()
                assert process.wait(PATIENCE_S) == 0


@contextlib.contextmanager
def opened(path, flags):
    descriptor = os.open(path, flags)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def refused_input(client, descriptor):
    return client.refusal("graph.load", [descriptor], graph="h", edges={"fd": 0})


def refused_output(client, descriptor):
    return client.refusal("triangles", [descriptor], output={"fd": 0}, **TABLE)


def check_paths_are_denied(client, directory):
    edges, output = directory / "edges", directory / "output"
    edges.write_text(TRIANGLE_TEXT)
    client.call("graph.load", graph="g", edges=TRIANGLE)
    for path in [edges, directory / "absent"]:
        assert client.refusal("graph.load", graph="h", path=str(path)).kind == "denied"
    for path in [edges, output]:
        assert client.refusal("triangles", output=str(path), **TABLE).kind == "denied"
        assert client.refusal("match", graph="g", pattern="a-b", output=str(path)).kind == "denied"
    assert edges.read_text() == TRIANGLE_TEXT and not output.exists()


@pytest.mark.parametrize("groups", [[CLIENTS], [CLIENTS, ADMINS]])
def test_a_root_daemon_opens_no_path_for_another_user(daemon, tmp_path, groups):
    check_paths_are_denied(connect_as(daemon, ALICE, groups=groups), tmp_path)


def test_a_users_daemon_opens_paths_for_that_user_and_not_for_root(bobs_daemon):
    with contextlib.closing(Client(bobs_daemon.socket_path)) as root:
        check_paths_are_denied(root, bobs_daemon.home)
    bob = connect_as(bobs_daemon, BOB)
    assert bob.call("graph.load", graph="h", path="edges")["edges"] == 3
    assert bob.call("graph.drop", graph="g")["owner"] == 0


def test_a_descriptor_gives_only_the_access_that_it_was_opened_for(alice, tmp_path):
    path = tmp_path / "edges"
    path.write_text(TRIANGLE_TEXT)
    for flags in [os.O_PATH, os.O_ACCMODE, os.O_WRONLY]:
        with opened(path, flags) as descriptor:
            assert "not open for reading" in refused_input(alice, descriptor).message
    for flags in [os.O_PATH, os.O_ACCMODE, os.O_RDONLY]:
        with opened(path, flags) as descriptor:
            assert "not open for writing" in refused_output(alice, descriptor).message
    assert path.read_text() == TRIANGLE_TEXT


def test_an_output_is_not_truncated(alice, tmp_path):
    path = tmp_path / "output"
    path.write_text("x" * 1000)
    with opened(path, os.O_WRONLY) as descriptor:
        alice.call("triangles", [descriptor], output={"fd": 0}, **TABLE)
    assert path.read_text().startswith("vertex,") and path.stat().st_size == 1000


def test_files_that_judge_by_the_caller_are_denied(alice, tmp_path):
    for path in ["/proc/self/stat", "/dev/zero", tmp_path]:
        with opened(path, os.O_RDONLY) as descriptor:
            assert refused_input(alice, descriptor).kind == "denied", path
    ours, theirs = socket.socketpair(type=socket.SOCK_DGRAM)
    with ours, theirs:
        assert refused_output(alice, theirs.fileno()).kind == "denied"


@pytest.mark.parametrize("mode", [0o4666, 0o2676])
def test_a_set_id_file_is_not_written(alice, tmp_path, mode):
    path = tmp_path / "program"
    path.touch()
    path.chmod(mode)
    with opened(path, os.O_WRONLY) as descriptor:
        assert refused_output(alice, descriptor).kind == "denied"
        matches = {"graph": "g", "pattern": "a-b", "output": {"fd": 0}}
        assert alice.refusal("match", [descriptor], **matches).kind == "denied"
    assert path.read_text() == ""


def test_files_pipes_terminals_and_streams_serve_any_user(alice, pipe):
    with contextlib.ExitStack() as stack:
        ends = [stack.enter_context(end) for end in socket.socketpair()]
        terminal = [stack.enter_context(open(end, "wb")) for end in os.openpty()]
        null = stack.enter_context(open(os.devnull, "wb"))
        for output in [
            stack.enter_context(file_holding("")),
            pipe.writer,
            ends[0],
            terminal[1],
            null,
        ]:
            result = alice.call("triangles", [output.fileno()], output={"fd": 0}, **TABLE)
            assert result["rows_written"] == 3
    assert alice.load("h", TRIANGLE_TEXT)["edges"] == 3


def test_a_graphs_name_is_no_path(start_daemon, tmp_path):
    alice = connect_as(open_to_users(start_daemon, "--state-dir", tmp_path / "state"), ALICE)
    for name in str(tmp_path / "graph"), "../graph":
        loaded = alice.call("graph.load", graph=name, edges=TRIANGLE)
        assert loaded["graph"] == name and loaded["timing"]["store_ms"] > 0
    assert [path.name for path in tmp_path.iterdir()] == ["state"]
