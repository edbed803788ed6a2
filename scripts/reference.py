#!/usr/bin/env python3
"""Turns the daemon's OpenRPC document, on standard input, into docs/methods.md."""

import json
import sys
from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]

PREAMBLE = """\
# Methods

Generated from `rpc.discover`; to change it, edit `protocol/methods.c` and run

```
build/gqd --run build/gqctl rpc.discover | scripts/reference.py > docs/methods.md
```

Parameters go by name, and `null` counts as absent. [protocol.md](protocol.md) describes requests,
errors, and what every job's result holds.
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
    yield f"Result: {method['result']['description']}.\n"


def render(document: Json) -> Iterator[str]:
    methods = document["methods"]
    yield PREAMBLE
    for method in methods:
        yield from method_section(method)
    for title, group in SHARED_GROUPS.items():
        example = next(method for method in methods if title in groups_of(method))
        yield f"## {title}\n"
        yield from parameter_table([param for param in example["params"] if param["name"] in group])
    yield "## Parameters of every method\n"
    yield from parameter_table([p for p in methods[0]["params"] if p["name"] == TAKEN_BY_ALL])


if __name__ == "__main__":
    print("\n".join(render(json.load(sys.stdin))).rstrip())
