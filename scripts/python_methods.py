#!/usr/bin/env python3
"""Turns the daemon's OpenRPC document, on standard input, into client/python/gqd/_methods.py."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

PREAMBLE = '''\
"""What the package knows of the methods. `make reference` generates it from their declarations."""

# fmt: off
from typing import Any
'''


def unbreakable(string: re.Match[str]) -> str:
    """Adjacent literals that each fit on a line, with NUL for their spaces."""
    parts = textwrap.wrap(string[1], 80, drop_whitespace=False) or [""]
    return " ".join(f"'{part}'".replace(" ", "\0") for part in parts)


def wrapped(text: str) -> str:
    glued = re.sub(r"'([^']*)'", unbreakable, text)
    lines = textwrap.fill(glued, 100, subsequent_indent=" " * 8, break_on_hyphens=False)
    return lines.replace("\0", " ")


def words(name: str, values: list[str], comment: str = "") -> str:
    line = wrapped(f"{name} = {list(dict.fromkeys(values))!r}")
    return f"# {comment}\n{line}" if comment else line


def mapping(name: str, entries: Json, comment: str) -> str:
    lines = [wrapped(f"    {key!r}: {value!r},") for key, value in entries.items() if value]
    return "\n".join([f"# {comment}", f"{name}: dict[str, Any] = {{", *lines, "}"])


def members(method: Json) -> Json:
    schema = method["result"]["schema"]
    found: Json = schema.get("anyOf", [schema])[0]["properties"]
    return found


def rows(method: Json) -> list[Json]:
    return members(method)["rows"]["items"]["anyOf"] if "rows" in members(method) else []


def arrays(method: Json) -> Json:
    return {name: schema for name, schema in members(method).items() if "x-column" in schema}


def asked_by(method: Json) -> list[str | None]:
    conditions = [table.get("x-when") for table in [*rows(method), *arrays(method).values()]]
    return [None] if None in conditions else list(dict.fromkeys(conditions))


def column_type(cell: Json) -> str:
    may_be_null = cell["title"] == "id" and "null" in cell["type"]
    return "id or null" if may_be_null else str(cell["title"])


def row_columns(method: Json) -> list[tuple[str | None, str | None, list[str], Json]]:
    return [
        (row.get("x-when"), row.get("x-equals"), row["required"], types)
        for row in rows(method)
        if row["required"]
        for cells in [row["properties"] | {"*": row["additionalProperties"]}]
        for types in [{name: column_type(cell) for name, cell in cells.items() if cell}]
    ]


def array_types(method: Json) -> Json:
    return {
        schema["x-column"]: (name, title if title != "number" else None)
        for name, schema in arrays(method).items()
        for title in [schema["items"]["title"]]
    }


def counts(properties: Json) -> Iterator[str]:
    for name, member in properties.items():
        if member.get("title") == "count":
            yield name
        yield from counts(member.get("properties", {}))


def naming(kind: Json) -> tuple[str, str, dict[str, str]]:
    formats = {end: name for name, ends in kind["formats"].items() for end in ends}
    return kind["usual"], kind["offer"], formats


def render(document: Json) -> Iterator[str]:
    methods, names = document["methods"], document["x-file-names"]
    params = [(method["name"], param) for method in methods for param in method["params"]]

    def taking(name: str) -> list[str]:
        return [method for method, param in params if param["name"] == name]

    def titled(title: str) -> list[str]:
        return [param["name"] for _, param in params if param["schema"].get("title") == title]

    yield PREAMBLE
    yield wrapped("JOBS = {" + ", ".join(map(repr, taking("async"))) + "}")
    yield words("PAGED", taking("top"), "Methods that take top and offset.")
    yield words("NUMBERS", titled("numbers"), "Parameters, by the data that they take.")
    yield words("VERTEX_WEIGHTS", titled("weights"))
    wide = [name for method in methods for name in counts(members(method))]
    yield words("COUNTS", wide, "Members that are decimal strings beyond 2^63 - 1.")
    for name, describe, comment in [
        ("TABLE_ASKED_BY", asked_by, "The parameters that ask for a table; None if none need."),
        ("ROWS", row_columns, "Given a parameter: the sure columns, and all types, * for others."),
        ("ARRAYS", array_types, "Each column's member, and its type unless the request decides."),
    ]:
        yield mapping(name, {method["name"]: describe(method) for method in methods}, comment)
    yield words("INPUTS", names["inputs"], "Extensions of files' names.")
    for key in ("packed_inputs", "compressed", "formats"):
        yield words(key.upper(), names[key])
    yield mapping("COMPRESSIONS", names["output_compressions"], "Those that are written.")
    outputs = {kind: naming(names[kind]) for kind in ("table", "graph")}
    yield mapping("OUTPUTS", outputs, "The usual format, what to offer, and each extension's.")


if __name__ == "__main__":
    print("\n".join(render(json.load(sys.stdin))))
