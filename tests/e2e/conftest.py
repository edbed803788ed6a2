import contextlib
import functools
import subprocess

import pytest
from harness import BUILD, ENGINES, GRAPHS, Daemon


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

        def start(engine, *flags, env=None):
            daemon = Daemon(engine, flags, env)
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
def gqctl_path():
    return str(BUILD / "checked/gqctl")


@pytest.fixture(scope="session")
def real_graphs():
    if not (GRAPHS / "answers.tsv").exists():
        pytest.skip("the real graphs are absent; set GQD_GRAPHS to their folder")
    return GRAPHS
