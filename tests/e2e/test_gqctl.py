"""gqctl in a script: arguments, files, raw requests and exit statuses."""

import gzip
import json
import os
import signal
import subprocess

import pytest
from harness import PATIENCE_S, wait_until
from wire import TRIANGLE, TRIANGLE_TEXT, lines, notification, request, stat

VERTEX_CSV = "vertex,triangles,clustering\n1,1,1.0\n2,1,1.0\n3,1,1.0\n"


def result_of(done):
    assert (done.returncode, done.stderr) == (0, "")
    (line,) = done.stdout.splitlines()
    return json.loads(line)


@pytest.fixture
def loaded(connection):
    connection.call("graph.load", graph="g", edges=TRIANGLE)


def test_load_and_count(gqctl, tmp_path):
    (tmp_path / "web.txt.gz").write_bytes(gzip.compress(TRIANGLE_TEXT.encode()))
    assert result_of(gqctl("load", "web", "web.txt.gz", "directed=true"))["directed"]
    assert result_of(gqctl("triangles", "web"))["triangles"] == 1
    assert result_of(gqctl("graph.info", "graph=web")) == result_of(gqctl("info", "web"))


def test_every_way_to_give_edges(gqctl, tmp_path):
    (tmp_path / "year=2024").write_text(TRIANGLE_TEXT)
    for source in ["-", "./year=2024", "edges=@-", "path=year=2024", f"edges={TRIANGLE}"]:
        done = gqctl("load", "g", source, "replace=true", input=TRIANGLE_TEXT)
        assert result_of(done)["edges"] == 3


def test_values_are_typed_by_their_parameter(gqctl):
    table = "id;from;7\n1;a;b\n2;b;c\n"
    done = gqctl("load", "007", "-", "columns=from,2", "header=true", "separator=;", input=table)
    assert result_of(done)["graph"] == "007"
    assert result_of(gqctl("generate", "true", "kron", "4"))["vertices"] == 16
    rows = result_of(gqctl("triangles", "007", "per=vertex", "top=1e0", "offset=1"))["rows"]
    assert [row["vertex"] for row in rows] == ["b"]


def test_the_socket_is_found_by_flag_then_variable_then_runtime_directory(gqctl, daemon, tmp_path):
    absent, directory = str(tmp_path / "absent"), os.path.dirname(daemon.socket_path)
    for flags, env, status in [
        (["--socket", daemon.socket_path], {"GQD_SOCKET": absent}, 0),
        (["--socket", absent], {"GQD_SOCKET": daemon.socket_path}, 7),
        ([], {"GQD_SOCKET": absent, "XDG_RUNTIME_DIR": directory}, 7),
        ([], {"GQD_SOCKET": "", "XDG_RUNTIME_DIR": directory}, 0),
    ]:
        done = gqctl("list", *flags, env=env)
        assert done.returncode == status
        assert status == 0 or (absent in done.stderr and "gqd --run" in done.stderr)


def test_a_refusal_is_status_1_with_its_cause(gqctl, tmp_path):
    (tmp_path / "bad.txt").write_text("1 2\n2 3\n4\n")
    for arguments, cause in [
        (["triangles", "absent"], "'absent'"),
        (["triangles", "g", "stratgy=auto"], "'stratgy'"),
        (["frobnicate", "g"], "'frobnicate'"),
        (["load", "g", "bad.txt"], "bad.txt: line 3"),
    ]:
        done = gqctl(*arguments)
        assert (done.returncode, done.stdout) == (1, "") and cause in done.stderr


def test_skipped_rows_are_named_on_standard_error(gqctl):
    table = TRIANGLE_TEXT * 50 + "4\n" * 30
    for words, start in [
        (["load", "g", "-"], "gqctl: skipped line 151: "),
        (["update", "g", "--insert", "-"], "gqctl: insert: skipped line 151: "),
    ]:
        done = gqctl(*words, "bad_rows=skip", input=table)
        *named, rest = done.stderr.splitlines()
        assert done.returncode == 0 and '"rows_skipped":30' in done.stdout
        assert named[0].startswith(start) and rest.endswith(f"skipped {30 - len(named)} more")
    assert gqctl("-s", *words, "bad_rows=skip", input=table).stderr == ""


def test_a_mistake_of_usage_is_status_2(gqctl):
    for arguments, cause in [
        ([], "Usage"),
        (["--colour", "list"], "--colour"),
        (["list", "-o"], "wants a value"),
        (["list", "--max-time", "soon"], "'soon'"),
        (["triangles"], "missing 'graph'"),
        (["triangles", "g", "h"], "'h'"),
        (["triangles", "g", "top=1", "top=2"], "twice"),
        (["-s", "load", "g", "absent.txt"], "absent.txt"),
        (["-d", "{}", "list"], "not both"),
        (["-d", "@absent.json"], "absent.json"),
        (["help", "frobnicate"], "'frobnicate'"),
        (["list", "--dot"], "'match'"),
    ]:
        done = gqctl(*arguments)
        assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


@pytest.mark.parametrize("limit", ["--max-time=0.2", "timeout_ms=1"])
def test_running_out_of_time_is_status_28_and_stops_the_job(gqctl, pipe, limit):
    with pipe.reader:
        done = gqctl("load", "g", "-", limit, stdin=pipe.reader)
    assert done.returncode == 28 and "time" in done.stderr
    assert pipe.reader_has_closed()


def test_a_daemon_that_dies_is_status_7(gqctl_path, start_daemon, pipe):
    daemon = start_daemon("cpu")
    command = [gqctl_path, "--socket", daemon.socket_path, "load", "g", "-"]
    observer = daemon.connect()
    with subprocess.Popen(command, stdin=pipe.reader, stderr=subprocess.PIPE) as process:
        wait_until(lambda: stat(observer, "jobs", "running"))
        daemon.kill()
        assert process.wait(PATIENCE_S) == 7 and b"closed" in process.stderr.read()


def test_silent_and_verbose(gqctl):
    silent = gqctl("-s", "info", "absent")
    assert (silent.returncode, silent.stderr) == (1, "")
    assert "not_found" in gqctl("-sS", "info", "absent").stderr
    sent, received = gqctl("-v", "list").stderr.splitlines()
    assert json.loads(sent.removeprefix("> "))["method"] == "graph.list"
    assert json.loads(received.removeprefix("< "))["result"] == {"graphs": []}


def test_help_covers_every_method_and_parameter(gqctl, connection):
    assert gqctl("--version").stdout == f"gqctl {connection.call('server.info')['version']}\n"
    overview = gqctl("--help").stdout
    for method in connection.call("rpc.discover")["methods"]:
        assert method["summary"] in overview
        page = gqctl("help", method["name"]).stdout
        assert all(f"  {p['name']}=" in page for p in method["params"] if p["name"] != "fds")


def test_o_writes_the_table_in_the_format_of_its_name(gqctl, loaded, tmp_path):
    for name, start in [
        ("t.csv", b"vertex,"),
        ("t.tsv", b"vertex\t"),
        ("t.jsonl", b'{"vertex"'),
        ("t.JSON", b"["),
        ("t.npy", b"\x93NUMPY"),
        ("t.arrow", b"\xff\xff\xff\xff"),
        ("t.npy.zst", b"\x28\xb5\x2f\xfd"),
    ]:
        assert result_of(gqctl("triangles", "g", "per=vertex", "-o", name))["rows_written"] == 3
        assert (tmp_path / name).read_bytes().startswith(start)
    for words in (["-o", "t.csv.gz"], ["-o", "packed", "output_compression=gzip"]):
        result_of(gqctl("triangles", "g", "per=vertex", *words))
        assert gzip.decompress((tmp_path / words[1]).read_bytes()).decode() == VERTEX_CSV
    done = gqctl("triangles", "g", "per=vertex", "-o", "-")
    assert done.stdout == VERTEX_CSV and json.loads(done.stderr)["triangles"] == 1


def test_export_takes_its_format_from_the_name_unless_one_is_given(gqctl, loaded, tmp_path):
    for name, words, start in [
        ("g.mtx", [], b"%%MatrixMarket"),
        ("g.npy", [], b"\x93NUMPY"),
        ("g.jsonl", [], b'{"source"'),
        ("g.data", [], b"source,target"),
        ("g.mtx.gz", [], b"\x1f\x8b"),
        ("g.npy", ["format=mtx"], b"%%MatrixMarket"),
        ("g.mtx", ["output_format=jsonl"], b'{"source"'),
    ]:
        assert json.loads(gqctl("export", "g", "-o", name, *words).stdout)["rows_written"] == 3
        assert (tmp_path / name).read_bytes().startswith(start), (name, words)
    assert result_of(gqctl("export", "g", "-o", "g.txt"))["format"] == "edgelist"
    assert gqctl("export", "g", "-o", "-").stdout == "source,target\n1,2\n1,3\n2,3\n"


def test_o_refuses_a_name_that_promises_what_is_not_written(gqctl, loaded, tmp_path):
    for name, words, offer in [
        *[(name, "pagerank g", ".npy") for name in ["x.orc", "x.XLSX", "x.csv.xz", "x.xml.gz"]],
        ("x.graphml", "export g async=true", ".mtx"),
        ("x.xz", "export g format=csv", ".zst"),
        ("x.parquet.gz", "export g", ".parquet"),
        ("x.json.gz", "triangles g", "no table"),
        ("x.csv", "triangles g", "no table"),
        ("x.xlsx", "status", ".json"),
        ("x.svg", "match g edge --dot", ".dot"),
    ]:
        (tmp_path / name).write_text("old")
        done = gqctl(*words.split(), "-o", name)
        assert done.returncode == 2 and offer in done.stderr, name
        assert os.listdir(tmp_path) == [name] and (tmp_path / name).read_text() == "old"
        (tmp_path / name).unlink()
    assert result_of(gqctl("pagerank", "g", "output_format=jsonl", "-o", "x.json"))["rows_written"]


def test_escaped_cells_are_pointed_out(gqctl):
    gqctl("load", "g", "-", input="@ada bob\n")
    done = gqctl("pagerank", "g", "-o", "scores.csv")
    assert "1 cell was given a '" in done.stderr and json.loads(done.stdout)["escaped_cells"] == 1


def test_o_without_a_table_writes_the_result(gqctl, loaded, tmp_path):
    assert gqctl("triangles", "g", "-o", "result.json").stdout == ""
    assert json.loads((tmp_path / "result.json").read_text())["triangles"] == 1


def test_a_failure_leaves_the_output_as_it_was(gqctl, pipe, tmp_path):
    (tmp_path / "kept").write_text("old")
    assert gqctl("triangles", "absent", "per=edge", "-o", "kept").returncode == 1
    assert gqctl("load", "g", "-", "-m", "0.1", "-o", "kept", stdin=pipe.reader).returncode == 28
    assert os.listdir(tmp_path) == ["kept"] and (tmp_path / "kept").read_text() == "old"


def test_an_output_that_cannot_be_written_is_status_1(gqctl, loaded):
    for arguments in [["list", "-o", "absent/file"], ["list", "-o", "/dev/full"]]:
        done = gqctl(*arguments)
        assert done.returncode == 1 and "cannot write" in done.stderr


def test_a_reader_that_leaves_ends_gqctl_quietly(gqctl, loaded, pipe):
    pipe.reader.close()
    for arguments in [
        ["triangles", "g", "per=edge"],
        ["triangles", "g", "per=edge", "-o", "-"],
        ["triangles", "g", "-o", "/dev/stdout"],
        ["export", "g", "-o", "-"],
        ["match", "g", "edge", "--dot"],
        ["discover"],
        ["status"],
        ["-d", json.dumps(request(1, "server.info"))],
        ["--help"],
        ["--version"],
        ["help", "load"],
    ]:
        for restores in [True, False]:  # If not, SIGPIPE is inherited as ignored.
            done = gqctl(*arguments, stdout=pipe.writer, restore_signals=restores)
            assert (done.returncode, done.stderr) == (-signal.SIGPIPE, ""), arguments


def test_an_async_job_writes_its_file_after_gqctl_has_gone(gqctl, loaded, tmp_path):
    job = result_of(gqctl("triangles", "g", "per=vertex", "async=true", "-o", "t.csv"))["job"]
    assert result_of(gqctl("wait", str(job)))["state"] == "done"
    assert (tmp_path / "t.csv").read_text() == VERTEX_CSV


def test_waiting_for_a_job_that_did_not_succeed_is_status_1(gqctl, pipe):
    job = str(result_of(gqctl("load", "g", "-", "async=true", stdin=pipe.reader))["job"])
    assert gqctl("wait", job, "timeout_ms=1").returncode == 28
    assert result_of(gqctl("cancel", job))["state"] == "cancelled"
    done = gqctl("wait", job)
    assert done.returncode == 1 and "cancelled" in done.stderr


def test_raw_requests_come_from_an_argument_a_file_or_stdin(gqctl, tmp_path):
    (tmp_path / "pretty.json").write_text(json.dumps(request(2, "graph.info", graph="g"), indent=2))
    load = json.dumps(notification("graph.load", graph="g", edges=TRIANGLE))
    batch = lines([request(3, "triangles", graph="g")]).decode()
    done = gqctl("-d", load, "-d", "@pretty.json", "-d", "@-", input=batch)
    info, (count,) = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, info["id"], count["result"]["triangles"]) == (0, 2, 1)


def test_a_raw_error_is_printed_whole_with_status_1(gqctl):
    for text, code in [("{oops", -32700), (json.dumps(request(1, "no.such")), -32601)]:
        done = gqctl("-d", text)
        assert (done.returncode, json.loads(done.stdout)["error"]["code"]) == (1, code)
