"""Random graphs and patterns, and their matches by the definition."""

import dataclasses
import itertools


@dataclasses.dataclass
class Graph:
    vertices: list
    arcs: set  # Both ways round, if it is undirected.
    labels: dict
    directed: bool

    def load(self, client):
        labels = [[v, self.labels.get(v, "")] for v in self.vertices]  # Isolated ones too.
        edges = sorted(self.arcs, key=str)
        client.call(
            "graph.load",
            graph="g",
            edges=edges,
            labels=labels,
            directed=self.directed,
            replace=True,
        )


@dataclasses.dataclass
class Pattern:
    names: str
    links: dict  # For each pair (u, v) in the order of `names`: "-", "->", "<-" or "<->".
    labels: dict
    pins: dict  # An id, or a list of them.
    induced: bool

    def params(self):
        parts = [v + (f":{self.labels[v]}" if v in self.labels else "") for v in self.names]
        parts += [u + link + v for (u, v), link in self.links.items()]
        return {
            "graph": "g",
            "pattern": ", ".join(parts),
            "pin": self.pins,
            "induced": self.induced,
        }

    def choices(self, v):
        """The ids that `v` may have, or None for any."""
        pin = self.pins.get(v)
        return None if pin is None else set(pin) if isinstance(pin, list) else {pin}

    def may_move(self, v, image):
        choices = self.choices(v)
        return v == image or (choices == self.choices(image) and len(choices or ()) != 1)

    def link(self, u, v):
        turned = {"->": "<-", "<-": "->"}
        back = self.links.get((v, u))
        return self.links.get((u, v)) or turned.get(back, back)

    def allows(self, u, v, forward, backward):
        link = self.link(u, v)
        if link == "-":
            return forward or backward
        wanted = (link in ("->", "<->"), link in ("<-", "<->"))
        if self.induced:
            return (forward, backward) == wanted
        return forward >= wanted[0] and backward >= wanted[1]

    def symmetries(self):
        """Each as the positions that a row's cells move to."""
        found = []
        for images in itertools.permutations(self.names):
            image = dict(zip(self.names, images, strict=True))
            if (
                all(self.may_move(v, image[v]) for v in image)
                and all(self.labels.get(v) == self.labels.get(image[v]) for v in image)
                and all(self.link(u, v) == self.link(image[u], image[v]) for u, v in self.links)
            ):
                found.append([self.names.index(v) for v in images])
        return found


def embeddings(graph, pattern):
    rows = [()]
    for v in pattern.names:
        candidates = [
            x
            for x in graph.vertices
            if (v not in pattern.pins or x in pattern.choices(v))
            and pattern.labels.get(v) in (None, graph.labels.get(x))
        ]
        fitting = {
            (u, y): {
                x
                for x in candidates
                if x != y and pattern.allows(u, v, (y, x) in graph.arcs, (x, y) in graph.arcs)
            }
            for u in pattern.names
            for y in graph.vertices
        }
        rows = [
            (*row, x)
            for row in rows
            for x in set(candidates).intersection(
                *(fitting[pair] for pair in zip(pattern.names, row, strict=False))
            )
        ]
    return set(rows)


def random_graph(random, size, directed):
    vertices = [random.choice([7 * i - 20, f"v{i}"]) for i in range(size)]
    density = random.uniform(0.45, 0.8)
    pairs = (itertools.permutations if directed else itertools.combinations)(vertices, 2)
    arcs = {pair for pair in pairs if random.random() < density}
    arcs |= set() if directed else {(v, u) for u, v in arcs}
    labels = {v: label for v, label in zip(vertices, itertools.cycle("AAB ")) if label != " "}
    return Graph(vertices, arcs, labels, directed)


def random_pattern(random, graph, size):
    names = "".join(random.sample("abcdefgh", size))
    kinds = random.choice([["-"], ["->"], ["-", "->", "<-", "<->"]]) if graph.directed else ["-"]
    density, labelled, pinned = (
        random.choice(odds) for odds in ([0.4, 0.7, 0.9], [0, 0.4], [0, 0, 0.3])
    )
    return Pattern(
        names,
        {
            pair: random.choice(kinds)
            for pair in itertools.combinations(names, 2)
            if random.random() < density
        },
        {v: random.choice("AAB") for v in names if random.random() < labelled},
        {v: random.choice(graph.vertices) for v in names if random.random() < pinned},
        induced=random.random() < 0.3,
    )
