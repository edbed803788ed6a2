"""The graphs that patterns are counted in: bare, with labels, or with a direction on each edge.

`k16` and `r16` are generated, and any other name is a file among the real graphs. Labels and
directions come from a hash of the ids, so they are the same everywhere.
"""

import re
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bench import daemon
from bench.daemon import memory_file

Dress = Literal["bare", "labelled", "directed"]
LABELS = "ABCD"
LEAST_SCALE, LEAST_REAL_VERTICES = 6, 256  # However much a graph is shrunk.


def mix(numbers: Any) -> Any:
    """The output function of splitmix64, as in generator_uniform()."""
    bits = numbers.astype(np.uint64)
    bits += np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ bits >> np.uint64(31)


def one_way(edges: Any) -> Any:
    """Each edge as an arc from its lower id, or from its higher if the pair's hash is odd."""
    low, high = np.minimum(*edges.T), np.maximum(*edges.T)
    source = np.where(mix(low << 32 | high) & np.uint64(1), high, low)
    return np.stack([source, low + high - source], axis=1)


def labels_as_csv(vertices: int) -> bytes:
    choices = (mix(np.arange(vertices)) % np.uint64(len(LABELS))).tolist()
    rows = (f"{vertex},{LABELS[choice]}\n" for vertex, choice in enumerate(choices))
    return ("id,label\n" + "".join(rows)).encode()


class Inputs:
    """A daemon whose graphs are made at first use, each with its vertices halved `shrink` times."""

    def __init__(self, build: Path, engine: str, folder: Path, shrink: int, stack: ExitStack):
        self.gqd = stack.enter_context(daemon.start(build, engine))
        self.folder, self.shrink = folder, shrink
        self.resident: set[str] = set()

    def graph(self, name: str, dress: Dress = "bare") -> str:
        """Returns its name in the daemon."""
        graph = name if dress == "bare" else f"{name}.{dress}"
        if graph not in self.resident:
            if dress == "bare":
                self._make(name)
            else:
                self._load(graph, self.edges(self.graph(name)), dress)
            self.resident.add(graph)
        return graph

    def keep_only(self, name: str) -> None:
        for graph in [g for g in self.resident if not g.startswith(name)]:
            self.gqd.call("graph.drop", graph=graph)
            self.resident.remove(graph)

    def edges(self, graph: str) -> Any:
        with memory_file() as file:
            self.gqd.call(
                "graph.export", [file.fileno()], graph=graph, format="npy", **daemon.OUTPUT
            )
            file.seek(0)
            return np.load(file)

    def _make(self, name: str) -> None:
        if recipe := generated(name):
            kind, scale = recipe
            scale = max(scale - self.shrink, LEAST_SCALE)
            self.gqd.call("graph.generate", graph=name, kind=kind, scale=scale, replace=True)
            return
        layout = {"format": "adjlist"} if ".adjlist" in name else {}
        vertices = self.gqd.load(name, self.folder / name, **layout)["vertices"]
        if self.shrink:
            edges = self.edges(name)
            kept = max(vertices >> self.shrink, LEAST_REAL_VERTICES)
            self._load(name, edges[edges.max(axis=1) < kept], "bare")

    def _load(self, graph: str, edges: Any, dress: Dress) -> None:
        vertices = int(edges.max(initial=0)) + 1
        params: dict[str, Any] = {"graph": graph, "vertices": vertices, "edges": {"fd": 0}}
        params |= {"directed": dress == "directed", "replace": True}
        with memory_file() as pairs, memory_file() as labels:
            np.save(pairs, one_way(edges) if dress == "directed" else edges)
            pairs.seek(0)
            descriptors = [pairs.fileno()]
            if dress == "labelled":
                labels.write(labels_as_csv(vertices))
                labels.seek(0)
                descriptors.append(labels.fileno())
                params["labels"] = {"fd": 1}
            self.gqd.call("graph.load", descriptors, fds=len(descriptors), **params)


def generated(name: str) -> tuple[str, int] | None:
    """Its kind and scale, unless it is a file."""
    found = re.fullmatch(r"([kr])(\d+)", name)
    return ({"k": "kron", "r": "rgg"}[found[1]], int(found[2])) if found else None


def is_at_hand(name: str, folder: Path) -> bool:
    return bool(generated(name)) or (folder / name).exists()


def dress_for(pattern: str) -> Dress:
    return "directed" if ">" in pattern else "labelled" if ":" in pattern else "bare"
