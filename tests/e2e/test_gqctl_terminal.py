"""gqctl for a person: tables, the progress bar, typed input and Ctrl-C."""

import json
import os
import re
import signal

import pytest
from harness import ENGINES, wait_until
from terminal import CTRL_C, CTRL_D
from wire import ASYNC, TRIANGLE, TRIANGLE_TEXT, clique, stat

ERASE_LINE = "\r\033[K"


@pytest.fixture
def on_terminal(open_terminal, gqctl_path, daemon):
    def start(*arguments, **options):
        return open_terminal(gqctl_path, "--socket", daemon.socket_path, *arguments, **options)

    return start


@pytest.fixture
def start_stalled_load(on_terminal, connection, pipe):
    def start(*flags):
        fd = pipe.reader.fileno()
        with pipe.reader:
            terminal = on_terminal("load", "g", f"/dev/fd/{fd}", *flags, pass_fds=[fd])
        wait_until(lambda: stat(connection, "jobs", "running"))
        return terminal

    return start


def test_a_result_is_facts_and_then_an_aligned_table(on_terminal, connection):
    connection.load("g", "ash elm\nelm 日本\n日本 ash\n")
    status, shown = on_terminal("triangles", "g", "per=vertex").finish()
    assert status == 0 and re.search(r"^(\r\033\[K)?triangles +1$", shown, re.MULTILINE)
    assert shown.endswith(
        "\n\n"
        "vertex  triangles  clustering\n"
        "ash             1           1\n"
        "elm             1           1\n"
        "日本            1           1\n"
    )


def test_a_long_table_is_cut_unless_top_asks_for_more(on_terminal, connection):
    connection.call("graph.load", graph="g", edges=clique(10))
    for arguments, rows in [([], 20), (["top=30"], 30)]:
        _, shown = on_terminal("triangles", "g", "per=edge", *arguments).finish()
        assert len(re.findall(r"^ +\d +\d +8$", shown, re.MULTILINE)) == rows
        assert shown.endswith(f"({rows} of 45 rows)\n")


def test_counts_at_each_vertex_are_a_table_and_not_a_listing(on_terminal, gqctl, connection):
    connection.call("graph.load", graph="g", edges=clique(25))
    for words, row in (["match", "g", "edge"], "24 +24 +24"), (["census", "g"], "24 +0 +0 +276"):
        _, shown = on_terminal(*words, "per=vertex").finish()
        assert len(re.findall(rf"^ +\d+ +{row}$", shown, re.MULTILINE)) == 20
        assert shown.endswith("(20 of 25 rows)\n")
        assert len(gqctl(*words, "per=vertex", "-o", "-").stdout.splitlines()) == 26
    assert re.search(r"(?m)^G2 +a-b-c-a +2,?300$", on_terminal("census", "g").finish()[1])


def test_names_cannot_control_the_terminal(on_terminal, connection):
    connection.call("graph.load", graph="g", edges=[["\033[2J", "\x9b\u202e"]])
    for flags in [[], ["--json"], ["-v"]]:
        status, shown = on_terminal("-s", "triangles", "g", "per=edge", *flags).finish()
        assert status == 0 and "[2J" in shown and not set(shown) & {"\033", "\x9b"}


def test_json_is_the_same_as_in_a_pipe(on_terminal, connection):
    connection.call("graph.load", graph="g", edges=TRIANGLE)
    _, shown = on_terminal("info", "g", "--json").finish()
    assert json.loads(shown) == connection.call("graph.info", graph="g")


def test_the_progress_bar_is_erased_before_the_result(start_stalled_load, pipe):
    terminal = start_stalled_load()
    terminal.wait_for(ERASE_LINE + "reading")
    pipe.finish()
    status, shown = terminal.finish()
    assert status == 0 and re.match(r"graph +g\n", shown.rpartition(ERASE_LINE)[2])


def test_the_bar_fills_while_the_size_is_known(on_terminal, connection, pipe):
    connection.call("graph.generate", graph="g", kind="kron", scale=12)
    job = connection.result(pipe.receive_table(connection, "g", per="edge", **ASYNC))
    terminal = on_terminal("wait", str(job["job"]))
    terminal.wait_for("writing   [")
    pipe.drain()
    status, shown = terminal.finish()
    assert status == 0 and re.search(r"writing +\[#* *\] +[\d.]+%", shown)


def test_a_pipe_shows_its_bytes_and_rate(start_stalled_load, pipe):
    terminal = start_stalled_load()
    while not re.search(rb"reading +[\d.]+ .?i?B  [\d.]+ .?i?B/s", terminal.shown):
        os.write(pipe.writer.fileno(), b"1 2\n" * 8192)
        assert terminal.read_more()


def test_a_long_search_shows_the_time_left(on_terminal, connection):
    connection.call("graph.load", graph="g", edges=clique(60))
    terminal = on_terminal("match", "g", "cycle9", "strategy=search")
    terminal.wait_for(" left")
    assert re.search(rb"searching \[#* *\] +\S+%  [\d.]+ m?s, about \S+ \w+ left", terminal.shown)


def test_ctrl_c_cancels_the_job_and_leaves_no_file(start_stalled_load, connection, pipe, tmp_path):
    terminal = start_stalled_load("-o", str(tmp_path / "result.json"))
    terminal.type(CTRL_C)
    assert terminal.finish()[0] == -signal.SIGINT
    assert pipe.reader_has_closed() and stat(connection, "jobs", "cancelled") == 1
    assert not list(tmp_path.iterdir())


def test_edges_can_be_typed_to_a_daemon_in_the_background(open_terminal, gqctl_path, tmp_path):
    script = f"""
        cd {tmp_path} && mkfifo started finished
        {ENGINES["cpu"][0]} --run sh -c 'echo "$GQD_SOCKET" >started; cat finished' &
        {gqctl_path} --socket "$(cat started)" load g - --json
        : >finished
        wait
    """
    terminal = open_terminal("sh", "-mc", script)
    terminal.type(TRIANGLE_TEXT + CTRL_D)
    assert '"edges":3' in terminal.finish()[1]


def test_status_shows_the_daemon_at_a_glance(on_terminal, gqctl, connection, pipe):
    connection.call("graph.load", graph="friends", edges=TRIANGLE)
    connection.call("triangles", graph="friends", **ASYNC)
    pipe.load(connection, "slow")
    wait_until(lambda: stat(connection, "jobs", "done") == 2)
    status, shown = on_terminal("status").finish()
    assert status == 0
    for line in [
        r"engine +cpu",
        r"memory +[\d.]+ (Ki)?B of [\d.]+ [MG]iB",
        r"jobs +1 running, 0 queued; 2 done, 0 failed, 0 cancelled",
        r"friends +1 +3 +3 +engine .*B",
        r" +3 +graph.load +slow +running .*s",
    ]:
        assert re.search(f"^{line}$", shown, re.MULTILINE), shown
    assert "triangles" not in shown

    piped = json.loads(gqctl("status").stdout)
    assert piped["info"]["healthy"] and piped["stats"]["jobs"]["done"] == 2
    assert [graph["graph"] for graph in piped["graphs"]] == ["friends"]
    assert len(piped["jobs"]) == 2
