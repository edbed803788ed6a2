"""The benchmark's whole requests run, at a tiny size. No test looks at a time."""

import itertools
import os
import signal
import subprocess
import sys
from types import SimpleNamespace

import networkx as nx
import numpy as np
import pytest
from harness import BUILD, ROOT

sys.path.append(str(ROOT))
from bench import (  # noqa: E402
    daemon,
    inputs,
    interfaces,
    patterns,
    peers,
    report,
    requests,
    rows,
    sweep,
)


def bench(*flags, build=BUILD):
    """How it ended, and the cells of each row by its name."""
    command = [sys.executable, "-m", "bench", "--build", build, "--shrink", "10", *flags]
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    ended = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    lines = [line.strip("| ").split(" | ") for line in ended.stdout.splitlines()]
    return ended, {cells[0]: cells for cells in lines if cells[0] in ALL_ROWS}


ALL_ROWS = [*requests.ROWS, *interfaces.ROWS, *patterns.ROWS, *sweep.ROWS]


def test_every_row_gets_the_right_answer():
    ended, found = bench("--only", "requests", "interfaces")
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert list(found) == [*requests.ROWS, *interfaces.ROWS]


def test_patterns_agree_with_the_search():
    wanted = ["d*", "k*", "r24-*"]
    ended, found = bench("--rows", *wanted)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert list(found) == rows.chosen(patterns.ROWS, wanted)


def test_a_late_count_misses_its_target_and_a_wrong_one_fails(monkeypatch, capsys):
    def measure(row, shrink, timeout_ms):
        none = peers.CliqueCounters(None, None)
        patterns.measure_patterns(BUILD, "cpu", shrink, [row], ROOT, timeout_ms, none)
        return capsys.readouterr().out

    monkeypatch.setattr(report, "failures", [])
    assert "over 1 MISSED" in measure("k16-wheel5", 2, 1) and not report.failures
    wrong = patterns.Row("k6", patterns.Count("gem", 1), 1, 1)
    monkeypatch.setitem(patterns.TIMED, "k18-gem", wrong)
    assert "but the answer is 1" in measure("k18-gem", 0, None) and report.failures


def test_dressed_graphs_are_the_same_everywhere():
    """The known counts depend on these. splitmix64's first output from seed 0 is published."""
    assert inputs.mix(np.array([0]))[0] == 0xE220A8397B1DCDAF
    assert inputs.labels_as_csv(2) == b"id,label\n0,D\n1,B\n"
    assert inputs.one_way(np.array([[0, 1], [2, 0]])).tolist() == [[1, 0], [0, 2]]


def test_the_sweep_has_every_shape_of_five_vertices_and_compares_strategies():
    shapes = [nx.Graph(edges) for edges in sweep.SHAPES.values()]
    assert [len(shape) for shape in shapes] == [5] * 21 + [6] * 15 + [7] * 15
    assert all(map(nx.is_connected, shapes))
    assert not any(nx.is_isomorphic(*pair) for pair in itertools.combinations(shapes, 2))
    ended, found = bench("--rows", "skewed-5.*", "--every-row", "--timeout-ms", "10000")
    assert ended.returncode == 0 and len(found) == 4 * 21, ended.stdout + ended.stderr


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
