"""sort, and how arrays of numbers come and go."""

import math
import random
import struct

import pytest
from harness import Refusal
from tables import NPY_CODES, parse_jsonl, parse_npy, parse_plain_npy, plain_npy
from wire import send_async, stat

TYPES = {"int32": "<i4", "uint32": "<u4", "float32": "<f4"}
TYPES |= {"int64": "<i8", "uint64": "<u8", "float64": "<f8"}


def as_json(key):
    return key if math.isfinite(key) and (isinstance(key, float) or key < 2**63) else str(key)


def stable_order(keys, descending=False):
    numbers = [i for i, key in enumerate(keys) if not math.isnan(key)]
    nans = [i for i, key in enumerate(keys) if math.isnan(key)]
    return sorted(numbers, key=keys.__getitem__, reverse=descending) + nans


def random_keys(kind, count):
    """Of any bit pattern, and with many repeats."""
    draw = random.Random(kind)
    pool = list(struct.unpack(f"<500{NPY_CODES[kind]}", draw.randbytes(500 * int(kind[2]))))
    pool += [0.0, -0.0, math.inf, -math.inf, math.nan] * 4 if "f" in kind else [0]
    return draw.choices(pool, k=count)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("name", TYPES)
def test_seeded_keys_come_back_exactly_and_stably(client, name, descending):
    keys = random_keys(TYPES[name], 1500)
    order = stable_order(keys, descending)
    inline = {"keys": [as_json(key) for key in keys], "descending": descending}
    file = {"keys": plain_npy(TYPES[name], keys)}
    for result in (
        client.call("sort", type=name[0] + name[-2:] if descending else name, **inline),
        client.call_with_files("sort", file, descending=descending),
    ):
        assert (result["type"], result["count"], result["order"]) == (name, 1500, order)
        assert list(map(repr, result["keys"])) == [repr(as_json(keys[i])) for i in order]


@pytest.mark.parametrize(
    ("keys", "name", "expected"),
    [
        ([], "int64", []),
        ([2**53 + 1, "-7", -(2**63)], "int64", [-(2**63), -7, 2**53 + 1]),
        ([str(2**63), 1], "uint64", [1, str(2**63)]),
        ([str(2**63), -1], "float64", [-1.0, 2.0**63]),
        (["nan", 0.0, 5e-324, -0.0, 1, "-inf"], "float64", ["-inf", -0.0, 0.0, 5e-324, 1.0, "nan"]),
    ],
)
def test_the_type_is_that_of_the_data(client, keys, name, expected):
    result = client.call("sort", keys=keys, order=False)
    assert (result["type"], repr(result["keys"])) == (name, repr(expected))
    assert "order" not in result


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        ([1, None], None),
        ([1, "x"], None),
        ([1, "-"], None),
        ([1, str(2**64)], None),
        ([0.5, 2**53 + 1], None),
        ([-1, str(2**64 - 1)], None),
        ([1, 2**31], "int32"),
        ([1, -1], "uint64"),
        ([1, 1.5], "int64"),
        ([1, 1e300], "float32"),
        ([0.5, 2**24 + 1], "float32"),
        ([1, 2.0**53], "int64"),
    ],
)
def test_a_key_is_never_changed_to_fit(client, keys, name):
    refusal = client.refusal("sort", keys=keys, type=name)
    assert refusal.kind == "bad_input" and refusal.message.startswith("keys[1] ")


def test_type_applies_to_each_key_as_it_is_written(connection):
    odd = 2**53 + 1
    assert connection.call("sort", keys=[odd, 1.0], type="int64")["keys"] == [1, odd]
    for text in f"{odd}\n1.0\n", f"{odd}.0\n1\n", "9.007199254740993e15;1,0\n":
        assert connection.call_with_files("sort", {"keys": text}, type="i64")["keys"] == [1, odd]
    for name in TYPES:
        result = connection.call_with_files("sort", {"keys": "3 1e0 2.0"}, type=name)
        assert (result["type"], result["keys"]) == (name, [1, 2, 3])


@pytest.mark.parametrize(
    ("key", "name"),
    [
        (f"{2**52}.5", "int64"),
        ("nan", "int64"),
        (2**64, "uint64"),
        (-1, "uint32"),
        (2**24 + 1, "float32"),
        ("1e39", "float32"),
        (2**64 + 1, "float64"),
    ],
)
def test_a_written_key_that_its_type_cannot_hold_has_its_line(connection, key, name):
    with pytest.raises(Refusal, match="^keys: line 2.*cannot hold"):
        connection.call_with_files("sort", {"keys": f"1.0\n{key}\n"}, type=name)


def test_an_output_that_starts_with_minus_infinity_reads_back_whole(connection):
    _, data = connection.output_of("sort", "csv", keys=[1, "-inf"], order=False)
    assert connection.call_with_files("sort", {"keys": data})["keys"] == ["-inf", 1.0]


def test_a_mistake_in_a_file_has_its_line(connection):
    with pytest.raises(Refusal, match="^keys: line 3") as caught:
        connection.call_with_files("sort", {"keys": "1\n2\nthree\n"})
    assert caught.value.data == {"kind": "bad_input", "line": 3}


def test_nearly_sorted_keys_are_noticed(client, engine):
    keys = list(range(20_000 if engine == "simt" else 200_000))
    draw = random.Random(0)
    nearly = keys.copy()
    for _ in range(len(keys) // 200):
        i, j = draw.sample(range(len(keys)), 2)
        nearly[i], nearly[j] = nearly[j], nearly[i]
    for given, expected in (nearly, True), (draw.sample(keys, len(keys)), False):
        result = client.call_with_files("sort", {"keys": plain_npy("<i8", given)}, order=False)
        assert result["nearly_sorted"] == expected and result["keys"] == keys


def test_both_arrays_are_cut_by_top_and_offset(client):
    for offset, top in (1, 2), (3, 9), (9, 1), (0, 0):
        result = client.call("sort", keys=[30, 10, 40, 20], offset=offset, top=top)
        cut = slice(offset, offset + top)
        assert (result["keys"], result["order"]) == ([10, 20, 30, 40][cut], [1, 3, 0, 2][cut])


def test_text_outputs(client):
    keys = ["nan", 0.1, "-inf", -0.0]
    result, data = client.output_of("sort", "csv", keys=keys, top=1)
    assert data == b"key,order\n-inf,2\n-0.0,3\n0.1,1\nnan,0\n"
    assert (result["keys"], result["order"], result["rows_written"]) == (["-inf"], [2], 4)
    rows = parse_jsonl(client.output_of("sort", "jsonl", keys=keys)[1])
    assert rows == [{"key": keys[i], "order": i} for i in (2, 3, 1, 0)]
    huge = {"keys": [str(2**63), 1], "order": False}
    assert client.output_of("sort", "csv", **huge)[1] == b"key\n1\n9223372036854775808\n"
    assert parse_jsonl(client.output_of("sort", "jsonl", **huge)[1])[1] == {"key": str(2**63)}


@pytest.mark.parametrize("name", TYPES)
def test_npy_outputs_keep_the_type(client, name):
    _, plain = client.output_of("sort", "npy", keys=[3, 1, 2], type=name, order=False)
    assert parse_plain_npy(plain) == (TYPES[name], [1, 2, 3])
    _, structured = client.output_of("sort", "npy", keys=[3, 1, 2], type=name)
    assert f"[('key', '{TYPES[name]}'), ('order', '<u4'), ]".encode() in structured
    assert parse_npy(structured) == [{"key": key, "order": key % 3} for key in (1, 2, 3)]


def test_more_keys_than_a_reply_holds(connection, tmp_path):
    count = connection.call("server.info")["limits"]["reply_rows"] + 1
    files, path = {"keys": plain_npy("<i4", range(count, 0, -1))}, tmp_path / "sorted.npy"
    with pytest.raises(Refusal, match="'top' and 'offset'"):
        connection.call_with_files("sort", files)
    assert connection.call_with_files("sort", files, top=0)["keys"] == []
    connection.call_with_files("sort", files, output=str(path), order=False)
    assert parse_plain_npy(path.read_bytes()) == ("<i4", list(range(1, count + 1)))
    connection.call_with_files("sort", files, output=str(path))
    pairs = (struct.pack("<iI", key, count - key) for key in range(1, count + 1))
    assert path.read_bytes().endswith(b"\n" + b"".join(pairs))
    assert stat(connection, "memory", "host_used") == 0


def test_an_async_sort_keeps_both_arrays(connection):
    result = connection.call("job.wait", job=send_async(connection, "sort", keys=[2, 1]))["result"]
    assert (result["keys"], result["order"]) == ([1, 2], [1, 0])


def test_the_sort_and_the_rank_jobs_can_be_estimated(client):
    client.call("graph.load", graph="g", edges=[[1, 2]], directed=True)
    requests = [("sort", {"keys": [2, 1]}), ("rank.list", {"successors": [-1]})]
    requests += [(f"rank.{name}", {"graph": "g"}) for name in ("pagerank", "list", "tree")]
    for method, params in requests:
        result = client.call(method, estimate=True, **params)
        assert result["fits"] and "total_rows" not in result
