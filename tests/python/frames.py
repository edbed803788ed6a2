"""Tables of other libraries, and every kind of table that a job gives."""

import dataclasses
import io
import json
import warnings

import duckdb
import polars as pl
import pyarrow as pa

LIBRARIES = {
    "pyarrow": lambda table: table,
    "reader": lambda table: table.to_reader(2),
    "polars": pl.from_arrow,
    "lazy": lambda table: pl.from_arrow(table).lazy(),
    "duckdb": lambda table: duckdb.connect().from_arrow(table),
    "pandas": pa.Table.to_pandas,
    "objects": lambda table: table.to_pandas().astype(object),
}

ARCS = [(0, 1), (1, 2), (2, 0), (2, 5), (7, 5)]
NAMED = [("007", "7a"), ('a,"b"', "é\n"), ("é\n", "漢😀" * 9), ("漢😀" * 9, "'@x")]
DIAMOND = [(0, 1, 0.1), (1, 2, 2.5), (2, 0, 1e-9), (2, 3, 4.0), (3, 0, 1 / 3), (3, 10, 6.0)]
CHAINS = [(0, 1, 1.0), (1, 2, 1.0), (10, 3, 1.0)]
TABLES = [
    ("graph.export", {"graph": DIAMOND}),
    ("graph.export", {"graph": DIAMOND, "per": "vertex"}),
    ("triangles", {"graph": DIAMOND, "per": "vertex"}),
    ("triangles", {"graph": DIAMOND, "per": "edge"}),
    ("triangles", {"graph": [], "per": "edge"}),
    ("match", {"graph": DIAMOND, "pattern": "a-score-label-a", "rows": True}),
    ("match", {"graph": CHAINS, "pattern": "a-b-c-a", "rows": True}),
    ("rank.pagerank", {"graph": DIAMOND}),
    ("rank.tree", {"graph": CHAINS}),
    ("rank.list", {"graph": CHAINS}),
    ("rank.list", {"successors": [3, -1, 0, -1]}),
    ("sort", {"keys": [0.5, -2, 1e300]}),
    ("sort", {"keys": [3, -(2**62) - 1, 2], "order": False}),
    ("sort", {"keys": []}),
]
MEMBERS = {"key": "keys", "order": "order", "rank": "ranks"}


def table_of(rows, *names):
    return pa.table(dict(zip(names or ("source", "target"), zip(*rows, strict=True), strict=True)))


def edges_of(graph):
    return sorted(graph.export(top=10_000).rows.tolist())


def vertices_of(graph):
    return dict(graph.export(per="vertex", top=10_000).rows.tolist())


def load_example(client, prefix, method, params):
    """Returns the parameters for an entry of TABLES. With a prefix, the ids are names."""
    if "graph" not in params:
        return dict(params)
    edges = [(f"{prefix}{u}", f"{prefix}{v}", weight) for u, v, weight in params["graph"]]
    labels = {f"{prefix}1": "Ünï", f"{prefix}3": "B"} if edges else None
    graph = client.load("g", edges, directed=True, weighted=True, labels=labels, replace=True)
    return params | {"graph": graph}


@dataclasses.dataclass
class Reference:
    rows: list
    is_listing: bool
    is_arrays: bool

    def is_held_by(self, table, as_result=False):
        """A result has only the plain arrays, under the names of its members."""
        expected, found = self.rows, table.to_pylist()
        if as_result and self.is_arrays:
            expected = [{MEMBERS[k]: row[k] for k in row if k in MEMBERS} for row in expected]
        if self.is_listing:  # Neither the order of matches nor the turn of each is fixed.
            expected, found = (
                sorted((list(row), sorted(row.values())) for row in rows)
                for rows in (expected, found)
            )
        return found == expected and table.num_columns > 0


def reference(client, method, params):
    """The job's JSON Lines, which pass through neither NumPy nor Arrow."""
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):  # Of what an export cannot load back.
        client.call(method, output=file, output_format="jsonl", **params)
    rows = [json.loads(line) for line in file.getvalue().splitlines()]
    return Reference(rows, method == "match", "graph" not in params)
