"""The tests use the package as pip installs it, since NetworkX finds a backend by its metadata."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1] / "e2e"))
from harness import ENGINES, PATIENCE_S, ROOT, Daemon  # noqa: E402

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-index", "--no-build-isolation", "--no-deps"]


def pytest_configure(config):
    place = Path(tempfile.mkdtemp())
    config.add_cleanup(lambda: shutil.rmtree(place))
    source = shutil.copytree(ROOT / "client/python", place / "source")
    subprocess.check_call([*PIP, "wheel", *OFFLINE, "--wheel-dir", place, source])
    subprocess.check_call([*PIP, "install", *OFFLINE, "-t", place / "site", *place.glob("*.whl")])
    sys.path.insert(0, str(place / "site"))
    inherited = filter(None, [os.environ.get("PYTHONPATH")])
    os.environ["PYTHONPATH"] = os.pathsep.join([str(place / "site"), *inherited])
    os.environ["PATH"] = os.pathsep.join([str(place / "site/bin"), os.environ["PATH"]])
    os.environ["GQD_SOCKET"] = str(place / "absent.sock")  # Keeps tests off the user's daemon.
    os.environ["GQD_PROGRAM"] = str(ENGINES["cpu"][0])
    config.addinivalue_line("filterwarnings", "error::gqd.DaemonWarning")


@pytest.fixture(scope="session", params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def daemon(request):
    """One for each engine, at GQD_SOCKET. `pytest -m gpu` selects the real card."""
    import gqd

    if request.param == "gpu":
        try:
            gqd.local("gpu", program=ENGINES["gpu"][0]).close()
        except gqd.CannotConnect as reason:
            pytest.skip(str(reason))
    daemon = Daemon(request.param)
    yield daemon
    daemon.stop()


@pytest.fixture
def client(daemon, monkeypatch):
    """Its graphs are dropped afterwards."""
    import gqd

    monkeypatch.setenv("GQD_SOCKET", daemon.socket_path)
    monkeypatch.setenv("GQD_PROGRAM", str(ENGINES[daemon.engine][0]))
    with gqd.connect() as client:
        yield client
        for graph in client.graphs():
            if not graph.name.startswith("networkx-"):
                graph.drop()


@pytest.fixture
def pip_install():
    return lambda *arguments: subprocess.check_call([*PIP, "install", *OFFLINE, *arguments])


@pytest.fixture
def python(tmp_path):
    """python(*arguments, **environment) runs in tmp_path, must succeed, and gives its output."""

    def run(*arguments, **environment):
        done = subprocess.run(
            [sys.executable, *arguments],
            cwd=tmp_path,
            env=os.environ | environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    return run
