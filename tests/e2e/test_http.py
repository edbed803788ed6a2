"""/metrics, /healthz and /rpc, through curl and through a bare socket."""

import contextlib
import json
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, PATIENCE_S, wait_until
from users import ALICE, CLIENTS, needs_root
from wire import TRIANGLE, clique, kind_of, notification, request, stat, unfinished_jobs

HOPELESS = request(1, "match", graph="dense", pattern="cycle9", strategy="search")


class Site:
    def __init__(self, start_daemon, directory, *flags):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.path = f"{directory}/http.sock"
        places = ["--http-socket", self.path, "--http-port", str(self.port)]
        self.daemon = start_daemon("cpu", *places, *flags)
        self.client = self.daemon.connect()

    def curl(self, path, *flags, body=None, on_port=False, **who):
        """The status and the body."""
        place = [] if on_port else ["--unix-socket", self.path]
        data = [] if body is None else ["--data-binary", "@-"]
        command = ["curl", "-sS", "--noproxy", "*", "-w", "%{http_code}", *place, *data, *flags]
        url = f"http://127.0.0.1:{self.port}{path}"
        done = subprocess.run([*command, url], input=body, capture_output=True, text=True, **who)
        assert done.returncode == 0, done.stderr
        return int(done.stdout[-3:]), done.stdout[:-3]

    def rpc(self, message, *flags, **who):
        status, body = self.curl("/rpc", *flags, body=json.dumps(message, indent=2), **who)
        assert status == 200
        return json.loads(body)

    def post(self, message):
        """A connection whose request has been sent."""
        body = json.dumps(message).encode()
        peer = socket.socket(socket.AF_UNIX)
        peer.settimeout(PATIENCE_S)
        peer.connect(self.path)
        peer.sendall(b"POST /rpc HTTP/1.0\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body))
        return peer


@pytest.fixture
def start_site(start_daemon):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    with tempfile.TemporaryDirectory(prefix="gqd-") as directory:
        yield lambda *flags: Site(start_daemon, directory, *flags)


@pytest.fixture
def site(start_site):
    return start_site()


def reply_on(peer):
    with peer, peer.makefile("rb") as stream:
        return json.loads(stream.read().split(b"\r\n\r\n", 1)[1])


def test_there_is_no_http_unless_it_is_asked_for(start_daemon):
    daemon = start_daemon("cpu", ranks=0)  # MPI has TCP sockets of its own.
    with open(f"/proc/{daemon.process.pid}/net/tcp") as table:
        tcp_sockets = {f"socket:[{line.split()[9]}]" for line in list(table)[1:]}
    held = {str(fd.readlink()) for fd in Path(f"/proc/{daemon.process.pid}/fd").iterdir()}
    assert not held & tcp_sockets


@pytest.mark.parametrize("on_port", [False, True])
def test_health_and_mistakes(site, on_port):
    assert site.curl("/healthz", on_port=on_port) == (200, "ok\n")
    assert site.curl("/nothing", on_port=on_port)[0] == 404
    assert site.curl("/metrics", body="x", on_port=on_port)[0] == 405
    assert site.curl("/rpc", on_port=on_port)[0] == (404 if on_port else 405)


def test_the_port_takes_no_calls(site):
    load = json.dumps(request(1, "graph.load", graph="g", edges=TRIANGLE))
    assert site.curl("/rpc", body=load, on_port=True)[0] == 404
    assert site.client.call("graph.list")["graphs"] == []


def test_a_taken_port_is_named(site):
    command = [BUILD / "checked/gqd", "--engine", "cpu", "--http-port", str(site.port)]
    done = subprocess.run([*command, "--run", "true"], capture_output=True, text=True)
    assert done.returncode == 1 and f"127.0.0.1:{site.port}" in done.stderr


def busy_metrics(site):
    site.client.call("graph.load", graph='secret"\\name', edges=TRIANGLE)
    site.client.call("triangles", graph='secret"\\name')
    site.client.refusal("triangles", graph="absent")
    status, page = site.curl("/metrics", on_port=True)
    assert status == 200
    return page


def test_metrics_count_what_happened_and_hold_no_names(site):
    page = busy_metrics(site)
    values = dict(re.findall(r"^(gqd_\S+) (\S+)$", page, re.MULTILINE))
    assert "secret" not in page and "absent" not in page
    assert values['gqd_jobs_total{method="triangles",outcome="ok"}'] == "1"
    assert values['gqd_jobs_total{method="triangles",outcome="not_found"}'] == "1"
    assert values['gqd_job_duration_seconds_bucket{method="triangles",le="+Inf"}'] == "2"
    assert values['gqd_graphs{location="engine"}'] == values["gqd_healthy"] == "1"
    assert int(values['gqd_memory_used_bytes{kind="pool"}']) == stat(site.client, "memory", "used")


def test_promtool_accepts_the_metrics(site):
    promtool = shutil.which("promtool") or shutil.which(BUILD / "tools/promtool")
    if not promtool:
        pytest.skip("promtool is not installed")
    command = [promtool, "check", "metrics"]
    done = subprocess.run(command, input=busy_metrics(site), capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")


@pytest.mark.parametrize("flags", [[], ["-H", "Transfer-Encoding: chunked"], ["--http1.0"]])
def test_large_requests_and_replies_pass_whole(site, flags):
    keys = [i * 7919 % 100_003 for i in range(100_000)]
    assert site.rpc(request("x", "sort", keys=keys), *flags)["result"]["keys"] == sorted(keys)


def test_batches_notifications_and_errors_are_as_on_the_socket(site):
    load = notification("graph.load", graph="g", edges=TRIANGLE)
    assert site.curl("/rpc", body=json.dumps(load)) == (204, "")
    wait_until(lambda: site.client.call("graph.list")["graphs"])
    replies = site.rpc([request(1, "triangles", graph="g"), request(2, "triangles", graph="h")])
    replies.sort(key=lambda reply: reply["id"])
    assert replies[0]["result"]["triangles"] == 1 and kind_of(replies[1]) == "not_found"
    for broken in ["{not json", '{"jsonrpc":"2.0","id":"a\nb","method":"server.info"}']:
        assert kind_of(json.loads(site.curl("/rpc", body=broken)[1])) == "invalid_request"


def test_memory_files_are_refused(site):
    error = site.rpc(request(1, "sort", keys=[2, 1], output={"memory": True}))["error"]
    assert error["data"]["kind"] == "invalid_params" and "over HTTP" in error["message"]


@needs_root
def test_a_call_has_the_rights_of_its_user(start_site):
    site = start_site("--socket-group", str(CLIENTS))
    Path(site.path).parent.chmod(0o755)
    site.client.call("graph.load", graph="private", edges=TRIANGLE)
    site.client.call("graph.load", graph="open", edges=TRIANGLE, shared=True)

    def as_alice(method, **params):
        return site.rpc(
            request(1, method, **params), user=ALICE, group=CLIENTS, extra_groups=[], cwd="/"
        )

    assert as_alice("triangles", graph="open")["result"]["triangles"] == 1
    assert as_alice("graph.load", graph="hers", edges=TRIANGLE)["result"]["owner"] == ALICE
    assert kind_of(as_alice("triangles", graph="private")) == "denied"
    assert kind_of(as_alice("graph.drop", graph="open")) == "denied"
    assert kind_of(as_alice("graph.load", graph="file", path="/dev/null")) == "denied"


def test_limits_hold(start_site):
    site = start_site("--max-request-bytes", "64K", "--user-connections", "4")
    large = request(1, "sort", keys=[0] * 100_000)
    assert site.curl("/rpc", body=json.dumps(large))[0] == 413
    assert kind_of(site.rpc(large, "-H", "Transfer-Encoding: chunked")) == "too_large"
    with contextlib.ExitStack() as stack:
        for _ in range(4):
            idle = stack.enter_context(socket.socket(socket.AF_UNIX))
            idle.connect(site.path)
        assert re.search(rb" 429 .*user-connections", idle.recv(1000), re.DOTALL)


def test_a_reload_moves_the_limit_on_connections(start_site, tmp_path):
    config = tmp_path / "gqd.conf"
    config.write_text("max-connections = 2\n")
    site = start_site("--config", config)

    def reload(limit):
        config.write_text(f"max-connections = {limit}\n")
        site.daemon.process.send_signal(signal.SIGHUP)
        wait_until(lambda: site.client.call("server.info")["limits"]["connections"] == limit)

    with contextlib.ExitStack() as stack:
        for _ in range(2):
            stack.enter_context(socket.socket(socket.AF_UNIX)).connect(site.path)
        reload(3)
        assert site.curl("/healthz") == (200, "ok\n")
        reload(2)
        late = stack.enter_context(socket.socket(socket.AF_UNIX))
        late.settimeout(PATIENCE_S)
        late.connect(site.path)
        assert re.search(rb" 429 .*max-connections", late.recv(1000), re.DOTALL)
        page = site.curl("/metrics", on_port=True)[1]
        assert 'gqd_refusals_total{limit="max-connections"} 1\n' in page

    def is_served():
        with contextlib.suppress(ConnectionError), site.post(request(1, "graph.list")) as peer:
            return b" 200 " in peer.recv(1000)

    wait_until(is_served)


def test_hanging_up_cancels_the_job(site):
    site.client.call("graph.load", graph="dense", edges=clique(120))
    with site.post(HOPELESS):
        wait_until(lambda: unfinished_jobs(site.client) == 1)
    wait_until(lambda: stat(site.client, "jobs", "cancelled") == 1)
    wait_until(lambda: site.client.call("server.stats")["connections"] == 1)


def test_a_call_is_answered_when_the_daemon_stops(start_site):
    site = start_site("--drain-ms", "1")
    site.client.call("graph.load", graph="dense", edges=clique(120))
    peer = site.post(HOPELESS)
    wait_until(lambda: unfinished_jobs(site.client) == 1)
    site.daemon.process.terminate()
    assert kind_of(reply_on(peer)) == "cancelled"
    assert site.daemon.process.wait(PATIENCE_S) == 0


def test_idle_connections_to_the_port_do_not_shut_out_a_health_check(start_site):
    site = start_site()
    with contextlib.ExitStack() as stack:
        idle = [
            stack.enter_context(socket.create_connection(("127.0.0.1", site.port), PATIENCE_S))
            for _ in range(300)
        ]
        assert site.curl("/healthz", on_port=True) == (200, "ok\n")
        assert idle[0].recv(1) == b""


def test_a_census_and_counts_at_each_vertex(start_site):
    site = start_site()
    site.client.call("graph.load", graph="g", edges=clique(5))
    rows = site.rpc(request(1, "census", graph="g"))["result"]["rows"]
    assert [row["subgraphs"] for row in rows] == [0, 10]
    reply = site.rpc(request(1, "match", graph="g", pattern="edge", per="vertex", top=1))
    assert reply["result"]["rows"] == [{"vertex": 0, "subgraphs": 4, "a": 4, "b": 4}]
