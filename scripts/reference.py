#!/usr/bin/env python3
"""Turns the daemon's OpenRPC document, on standard input, into docs/methods.md."""

import itertools
import json
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

PREAMBLE = """\
# Methods

Generated from `rpc.discover`. To change it, edit `jobs/NAME/method.c` or `protocol/builtin.c`,
and run `make reference`.

Parameters go by name, and `null` counts as absent. [protocol.md](protocol.md) describes requests,
errors, and what every job's result holds. A result has only the members that apply. A `count` is an
integer, or beyond 2^63 - 1 a decimal string. In an `.npy` file, the numbers of `rows` have 64 bits.
The examples run in `examples/`, after `gqctl load friends friends.csv`.
"""

# Described once, for all the methods that take a whole group.
SHARED_GROUPS = {
    "Table parameters": {"top", "offset"},
    "Output parameters": {"output", "output_format"},
    "Job parameters": {"timeout_ms", "priority", "progress", "async", "estimate"},
}
TAKEN_BY_ALL = "fds"
NO_PRACTICAL_LIMIT = 2**31 - 1


def describe_type(schema: Json) -> str:
    if "oneOf" in schema:
        return " or ".join(describe_type(option) for option in schema["oneOf"])
    if "enum" in schema:
        return ", ".join(f"`{word}`" for word in schema["enum"])
    if schema["type"] == "integer" and schema["maximum"] < NO_PRACTICAL_LIMIT:
        return f"{schema['minimum']} to {schema['maximum']}"
    if "minimum" in schema and schema["minimum"] > -NO_PRACTICAL_LIMIT:
        below = f", below {schema['exclusiveMaximum']}" if "exclusiveMaximum" in schema else ""
        return f"{schema['type']} from {schema['minimum']}{below}"
    return "descriptor" if "fd" in schema.get("properties", {}) else str(schema["type"])


def parameter_table(params: list[Json]) -> Iterator[str]:
    yield "| Parameter | Type | Meaning |"
    yield "| --- | --- | --- |"
    for param in params:
        name = f"`{param['name']}`" + (" (required)" if param["required"] else "")
        yield f"| {name} | {describe_type(param['schema'])} | {param['description']} |"
    yield ""


def describe_value(schema: Json) -> str:
    if "items" in schema:
        return f"array of {describe_value(schema['items'])}"
    types = schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if "title" in schema:
        types = [schema["title"], *{"null"} & set(types)]
    return " or ".join(types)


def member_rows(members: Json, parent: str = "") -> Iterator[str]:
    """Neighbours that have one schema take one row, and an object's members follow it."""
    for schema, group in itertools.groupby(members, members.__getitem__):
        names = list(group)
        inner = schema.get("items", schema)
        shown = (f"in `{parent}`: " if parent else "") + ", ".join(f"`{name}`" for name in names)
        meaning = schema.get("description", inner.get("description", ""))
        yield f"| {shown} | {describe_value(schema)} | {meaning} |"
        path = names[0] if len(names) == 1 else "{" + ",".join(names) + "}"
        yield from member_rows(inner.get("properties", {}), f"{parent}.{path}".lstrip("."))


def member_table(heading: str, members: Json) -> Iterator[str]:
    if members:
        yield f"| {heading} | Type | Meaning |"
        yield "| --- | --- | --- |"
        yield from member_rows(members)
        yield ""


def result_tables(members: Json) -> Iterator[str]:
    own = {name: schema for name, schema in members.items() if "$ref" not in schema}
    rows = own.pop("rows", {"items": {"anyOf": []}})["items"]["anyOf"]
    yield from member_table("Result", own)
    for columns, alike in itertools.groupby(rows, columns_of):
        conditions = [
            "`" + "=".join(row[key] for key in ("x-when", "x-equals") if key in row) + "`"
            for row in alike
            if "x-when" in row
        ]
        heading = "Column of `rows`" + (f", with {' or '.join(conditions)}" if conditions else "")
        yield from member_table(heading, columns)


def columns_of(row: Json) -> Json:
    repeated = {row["x-repeated"]: row["additionalProperties"]} if "x-repeated" in row else {}
    return {**row["properties"], **repeated}


def groups_of(method: Json) -> list[str]:
    names = {param["name"] for param in method["params"]}
    return [title for title, group in SHARED_GROUPS.items() if group <= names]


def link(text: str) -> str:
    return f"[{text}](#{text.lower().replace(' ', '-').replace('.', '')})"


def method_section(method: Json) -> Iterator[str]:
    groups = groups_of(method)
    shared = {TAKEN_BY_ALL}.union(*(SHARED_GROUPS[title] for title in groups))
    yield f"## {method['name']}\n\n{method['summary']}\n"
    if own := [param for param in method["params"] if param["name"] not in shared]:
        yield from parameter_table(own)
    if groups:
        yield f"Also takes the {' and the '.join(link(title.lower()) for title in groups)}.\n"
    schema = method["result"]["schema"]
    yield from result_tables(schema.get("anyOf", [schema])[0]["properties"])
    yield f"```sh\n{method['x-shell-examples']}```\n"


def render(document: Json) -> Iterator[str]:
    methods = document["methods"]
    yield PREAMBLE
    for method in methods:
        yield from method_section(method)
    for title, group in SHARED_GROUPS.items():
        example = next(method for method in methods if title in groups_of(method))
        yield f"## {title}\n"
        yield from parameter_table([param for param in example["params"] if param["name"] in group])
    yield "## Results of jobs and tables\n"
    yield "With `async`, a job replies as [job.status](#jobstatus) does.\n"
    shared = document["components"]["schemas"]
    yield from member_table("Result", {k: v for k, v in shared.items() if k != "job_status"})
    yield "## Parameters of every method\n"
    yield from parameter_table([p for p in methods[0]["params"] if p["name"] == TAKEN_BY_ALL])


if __name__ == "__main__":
    print("\n".join(render(json.load(sys.stdin))).rstrip())
