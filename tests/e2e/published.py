"""The real graphs and their published counts."""

import csv

from harness import GRAPHS

EMULATED_EDGES = 15_000


def rows_of(name):
    """None are found where the graphs are absent; the `real_graphs` fixture says so."""
    if not (GRAPHS / name).exists():
        return []
    with (GRAPHS / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t"))


ANSWERS = {
    row["file"]: {key: int(row[key]) for key in row if key != "file"}
    for row in rows_of("answers.tsv")
}


def dimacs_edges(lines):
    rows = [line.split() for line in lines]
    vertices = next(row[2] for row in rows if row[:1] == ["p"])
    return vertices, [row[1:3] for row in rows if row[:1] == ["a"]]


def metis_edges(lines):
    edges = [(u, v) for u, line in enumerate(lines[1:], 1) for v in line.split()]
    return lines[0].split()[0], edges


# Their formats have no reader. A Matrix Market edge list keeps their isolated vertices.
CONVERTERS = {"rome99.gr": dimacs_edges, "hep-th.graph": metis_edges}


def load_published(client, name, directed=False):
    """As the graph "g"."""
    content = (GRAPHS / name).read_bytes()
    if name in CONVERTERS:
        vertices, edges = CONVERTERS[name](content.decode().splitlines())
        content = "%%MatrixMarket matrix coordinate pattern general\n"
        content += f"{vertices} {vertices} {len(edges)}\n"
        content += "".join(f"{u} {v}\n" for u, v in edges)
    named = {"format": "lad"} if name.startswith("lad/") else {}
    return client.load("g", content, directed=directed, **named)
