"""Tables that libgqd maps from a real daemon's memory files."""

import itertools
import json
import os
import random
import resource
import subprocess

import pytest
from harness import BUILD, PATIENCE_S, ROOT
from tables import parse_csv, parse_npy, parse_plain_npy
from wire import clique

MEMORY = {"output": {"memory": True}}
THREADS = 5


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("c-library") / "fetch_tables"
    sources = [ROOT / "tests/e2e/fetch_tables.c", BUILD / "libgqd.a"]
    subprocess.check_call(["cc", f"-I{ROOT}", *sources, "-ljansson", "-o", path])
    return path


@pytest.fixture
def fetch(program, start_daemon, tmp_path):
    """fetch(*requests, most_files=N) gives each one's reply, with the bytes of its `parts`."""
    daemon = start_daemon("cpu", env={"OMP_NUM_THREADS": str(THREADS)})
    daemon.connect().call("graph.load", graph="clique", edges=clique(110))

    def run(*requests, most_files=64):
        printed = subprocess.check_output(
            [program],
            input=json.dumps(requests),
            stderr=subprocess.STDOUT,
            text=True,
            cwd=tmp_path,
            env=os.environ | {"GQD_SOCKET": daemon.socket_path},
            timeout=PATIENCE_S,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (most_files,) * 2),
        )
        replies = [json.loads(line) for line in printed.splitlines()]
        for number, reply in enumerate(replies, 1):
            paths = [tmp_path / f"{number}.{i}" for i in range(len(reply["part_rows"]))]
            reply["parts"] = [path.read_bytes() for path in paths]
        return replies

    return run


def sort(keys):
    return "sort", MEMORY | {"keys": keys, "order": False, "output_format": "npy"}


def keys_of(reply):
    return [key for part in reply["parts"] for key in parse_plain_npy(part)[1]]


def listing(form, **params):
    triangles = {"graph": "clique", "pattern": "triangle", "output_format": form}
    return "match", MEMORY | triangles | params


def test_the_parts_of_a_table_are_its_rows_in_order(fetch):
    keys = random.Random(1).choices(range(-(10**12), 10**12), k=170_000)
    [reply] = fetch(sort(keys))
    assert len(reply["parts"]) == THREADS and keys_of(reply) == sorted(keys)


def test_pipelined_requests_each_get_their_own_table(fetch):
    few, first, second, refused, plain, empty, last = fetch(
        sort([3, 1, 2]),
        listing("npy", progress=True),
        listing("csv", progress=True),
        listing("npy", graph="absent"),
        ("triangles", {"graph": "clique"}),
        listing("jsonl", limit=0),
        sort([9, 8]),
    )
    for reply, parse in (first, parse_npy), (second, parse_csv):
        parts = [parse(part) for part in reply["parts"]]
        assert reply["part_rows"] == [len(part) for part in parts]
        found = sorted(tuple(sorted(map(int, row.values()))) for part in parts for row in part)
        assert found == list(itertools.combinations(range(110), 3))
    assert (keys_of(few), keys_of(last), empty["parts"]) == ([1, 2, 3], [8, 9], [b""])
    assert "error" in refused and refused["parts"] == plain["parts"] == []


def test_more_tables_may_wait_than_the_process_has_descriptors(fetch):
    inputs = [[number, -number, 0] for number in range(100)]
    replies = fetch(*map(sort, inputs), most_files=16)
    assert [keys_of(reply) for reply in replies] == [sorted(keys) for keys in inputs]


def test_a_lack_of_descriptors_is_named(fetch):
    with pytest.raises(subprocess.CalledProcessError) as raised:
        fetch(listing("npy"), most_files=5)
    assert "too_many_files" in raised.value.output and "ulimit -n" in raised.value.output
