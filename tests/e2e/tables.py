"""Readers for the tables that the daemon writes, and a writer of the arrays that it reads."""

import ast
import csv
import io
import json
import struct

# In the order of their bytes, which is the order of rows that tie.
AWKWARD_NAMES = [" pad ", "#hash", "007", "a,b", "back\\slash", 'say "hi"', "two\nlines", "é€😀"]


def parse_csv(data, delimiter=","):
    return list(csv.DictReader(io.StringIO(data.decode(), newline=""), delimiter=delimiter))


def parse_tsv(data):
    return parse_csv(data, "\t")


def parse_jsonl(data):
    return [json.loads(line) for line in data.splitlines()]


NPY_CODES = {"<i4": "i", "<u4": "I", "<f4": "f", "<i8": "q", "<u8": "Q", "<f8": "d"}


def split_npy(data):
    """The header, and the bytes of the elements."""
    preamble = {b"\x93NUMPY\x01\x00": 10, b"\x93NUMPY\x02\x00": 12}[data[:8]]
    start = preamble + int.from_bytes(data[8:preamble], "little")
    header = ast.literal_eval(data[preamble:start].decode("ascii"))
    assert start % 64 == 0 and not header["fortran_order"]
    return header, memoryview(data)[start:]


def parse_npy(data):
    header, body = split_npy(data)
    layout = "".join(NPY_CODES.get(kind) or f"{4 * int(kind[2:])}s" for _, kind in header["descr"])
    rows = [
        {
            name: cell.decode("utf-32-le").rstrip("\0") if isinstance(cell, bytes) else cell
            for (name, _), cell in zip(header["descr"], cells, strict=True)
        }
        for cells in struct.iter_unpack("<" + layout, body)
    ]
    assert header["shape"] == (len(rows),)
    return rows


def parse_plain_npy(data):
    """The type and the items of a one-dimensional array."""
    header, body = split_npy(data)
    items = body.cast(NPY_CODES[header["descr"]]).tolist()
    assert header["shape"] == (len(items),)
    return header["descr"], items


def plain_npy(kind, items):
    header = f"{{'descr': '{kind}', 'fortran_order': False, 'shape': ({len(items)},), }}"
    body = struct.pack(f"<{len(items)}{NPY_CODES[kind]}", *items)
    return b"\x93NUMPY\x01\x00\x76\x00" + header.ljust(0x75).encode() + b"\n" + body


PARSERS = {"csv": parse_csv, "jsonl": parse_jsonl, "npy": parse_npy}


def typed_like(rows, models):
    """CSV has only text, and one .npy column has only one type."""
    assert len(rows) == len(models)
    return [
        {name: type(model[name])(cell) for name, cell in row.items()}
        for row, model in zip(rows, models, strict=True)
    ]
