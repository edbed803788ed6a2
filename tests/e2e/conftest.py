import contextlib
import functools
import os
import subprocess

import pytest
from harness import BUILD, ENGINES, GRAPHS, PATIENCE_S, Daemon
from scheduling import Scheduler
from terminal import Terminal
from tiers import pytest_collection_modifyitems  # noqa: F401
from wire import Pipe


@functools.cache
def why_no_gpu():
    probe = subprocess.run(
        [ENGINES["gpu"][0], "--engine", "gpu", "--run", "true"], capture_output=True, text=True
    )
    return probe.stderr.strip() if probe.returncode else None


@pytest.fixture(scope="session", params=["cpu", "simt", pytest.param("gpu", marks=pytest.mark.gpu)])
def engine(request):
    """Runs a test once on each engine. `pytest -m gpu` selects the real card."""
    if request.param == "gpu" and why_no_gpu():
        pytest.skip(why_no_gpu())
    return request.param


@pytest.fixture
def start_daemon():
    """start_daemon(engine, *flags, env=...), stopped and checked when the test ends."""
    with contextlib.ExitStack() as stack:

        def start(engine, *flags, env=None, **cluster):
            daemon = Daemon(engine, flags, env, **cluster)
            stack.callback(daemon.stop)
            return daemon

        yield start


@pytest.fixture
def daemon(start_daemon):
    return start_daemon("cpu")


@pytest.fixture(scope="module")
def shared_daemon(engine):
    """One daemon for each engine and test file, for tests that leave it as they found it."""
    daemon = Daemon(engine)
    yield daemon
    daemon.stop()


@pytest.fixture
def client(shared_daemon):
    """A connection to the shared daemon, whose graphs are dropped afterwards."""
    client = shared_daemon.connect()
    yield client
    for graph in client.call("graph.list")["graphs"]:
        client.call("graph.drop", graph=graph["graph"])
    client.close()


@pytest.fixture
def connection(daemon):
    """A connection to the test's own daemon."""
    return daemon.connect()


@pytest.fixture
def new_pipe():
    with contextlib.ExitStack() as stack:
        yield lambda: stack.enter_context(contextlib.closing(Pipe()))


@pytest.fixture
def pipe(new_pipe):
    return new_pipe()


@pytest.fixture(scope="session")
def shared_scheduler(engine):
    scheduler = Scheduler(engine)
    try:
        scheduler.prepare()
        yield scheduler
    finally:
        scheduler.daemon.stop()


@pytest.fixture
def scheduler(shared_scheduler):
    """Afterwards, hangs up the test's clients and checks that their jobs gave all memory back."""
    yield shared_scheduler
    for client in shared_scheduler.daemon.clients:
        if client is not shared_scheduler.observer:
            client.close()
    assert shared_scheduler.memory_once_idle() == shared_scheduler.idle_memory


@pytest.fixture
def gqctl_path():
    return str(BUILD / "checked/gqctl")


@pytest.fixture
def gqctl(gqctl_path, daemon, tmp_path):
    """gqctl(*arguments, **as_for_subprocess_run), in tmp_path and against the test's daemon."""

    def run(*arguments, **overrides):
        defaults = {
            "env": os.environ | {"GQD_SOCKET": daemon.socket_path},
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "timeout": PATIENCE_S,
        }
        done = subprocess.run([gqctl_path, *arguments], cwd=tmp_path, **defaults | overrides)
        assert "Sanitizer" not in str(done.stderr), done.stderr  # Its status of 1 is also ours.
        return done

    return run


@pytest.fixture
def open_terminal():
    with contextlib.ExitStack() as stack:

        def start(*command, pass_fds=()):
            terminal = Terminal(command, pass_fds)
            return stack.enter_context(contextlib.closing(terminal))

        yield start


@pytest.fixture(scope="session")
def real_graphs():
    if not (GRAPHS / "answers.tsv").exists():
        pytest.skip("the real graphs are absent; set GQD_GRAPHS to their folder")
    return GRAPHS
