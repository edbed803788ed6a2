"""The benchmark's whole requests run, at a tiny size. No test looks at a time."""

import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from harness import BUILD, ROOT

sys.path.append(str(ROOT))
from bench import daemon, interfaces, report, requests, rows  # noqa: E402


def bench(*flags, build=BUILD):
    """How it ended, and the cells of each row by its name."""
    command = [sys.executable, "-m", "bench", "--build", build, "--shrink", "10", *flags]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    ended = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    lines = [line.strip("| ").split(" | ") for line in ended.stdout.splitlines()]
    return ended, {cells[0]: cells for cells in lines if cells[0] in ALL_ROWS}


ALL_ROWS = [*requests.ROWS, *interfaces.ROWS]


def test_every_row_gets_the_right_answer():
    ended, found = bench("--only", "requests", "interfaces")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert list(found) == ALL_ROWS


def test_rows_are_chosen_by_name_and_need_no_others():
    ended, found = bench("--rows", "after-w*", "insert-named")
    assert ended.returncode == 0 and list(found) == ["after-weighted", "insert-named"]
    ended, _ = bench("--rows", "neighbours", "nieghbours")
    assert ended.returncode == 2 and "no row is named nieghbours" in ended.stderr


def test_a_failure_costs_only_its_own_cell(tmp_path):
    (tmp_path / "gqd").symlink_to(BUILD / "gqd")
    ended, found = bench("--rows", "insert-small", "after-triangles", "sort", build=tmp_path)
    failed = {name: ["FAILED" in cell for cell in cells] for name, cells in found.items()}
    assert ended.returncode == 1 and any(failed["insert-small"])
    assert not any(failed["after-triangles"])
    assert failed["sort"][1:] == [False, False, True, False, False] * 2  # There is no gqctl.


@pytest.mark.parametrize("fate", [signal.SIGKILL, signal.SIGSTOP])
def test_a_daemon_that_ends_or_hangs_is_replaced(monkeypatch, fate):
    def start(stack):
        return SimpleNamespace(gqd=stack.enter_context(daemon.start(BUILD, "cpu")))

    def pid_of(fixture):
        return fixture.gqd.call("server.info")["pid"]

    with rows.Runner(start) as runner:
        first = runner.attempt(pid_of)
        assert "no graph" in runner.attempt(lambda f: f.gqd.call("graph.info", graph="absent"))
        assert runner.attempt(pid_of) == first
        with monkeypatch.context() as hurried:
            hurried.setattr(rows, "LIMIT_S", 1)
            hurried.setattr(daemon, "STOP_PATIENCE_S", 0.1)
            os.kill(first, fate)
            assert runner.attempt(pid_of) == report.failures[-1]
        second = runner.attempt(pid_of)
        assert isinstance(second, int) and second != first
