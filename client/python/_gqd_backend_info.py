"""Every `import networkx` loads this, so it stands outside the package, which imports NumPy."""

_CLUSTERING = "Declines directed graphs, and weights that are not all the same."
_NOTES = {
    "average_clustering": _CLUSTERING,
    "clustering": _CLUSTERING,
    "pagerank": "Declines self-loops, negative weights, and an alpha outside [0, 1).",
    "transitivity": "Declines directed graphs.",
    "triadic_census": "Declines a nodelist.",
    "triangles": "",
}


def describe() -> dict[str, object]:
    return {
        "backend_name": "gqd",
        "project": "gqd",
        "package": "gqd",
        "short_summary": "Runs in the gqd daemon, on a GPU if there is one.",
        "functions": {name: {"additional_docs": note} for name, note in _NOTES.items()},
    }
