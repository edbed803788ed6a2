"""Random graphs and patterns, and their matches by the definition."""

import collections
import dataclasses
import itertools
import math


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


def embeddings(graph, pattern, most=math.inf):
    """None if there are more than `most` of the pattern, or of its first vertices."""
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
        if len(rows) > most:
            return None
    return set(rows)


def tally(pattern, found, symmetries):
    """The rows of per=vertex. A subgraph is a set of embeddings that symmetries exchange."""
    rows, left = collections.defaultdict(collections.Counter), set(found)
    while left:
        first = left.pop()
        alike = {tuple(first[i] for i in moved) for moved in symmetries}
        left -= alike
        places = {place for row in alike for place in zip(row, pattern.names, strict=True)}
        for x, column in [*places, *((x, "subgraphs") for x in first)]:
            rows[x][column] += 1
    return [
        {"vertex": x} | {column: rows[x][column] for column in ("subgraphs", *pattern.names)}
        for x in sorted(rows, key=lambda x: (-rows[x]["subgraphs"], x))
    ]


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


def skewed_graph(random, size, directed):
    """It has hubs and leaves, and its ids are in no order of degree."""
    ids = random.sample(range(-5, 3 * size), size)
    ends = [ids[int(size * random.random() ** 1.7)] for _ in range(2 * (7 * size // 2))]
    arcs = {(u, v) for u, v in zip(ends[::2], ends[1::2], strict=True) if u != v}
    arcs |= set() if directed else {(v, u) for u, v in arcs}
    return Graph(ids, arcs, {v: random.choice("AAB") for v in ids}, directed)


def planted_pattern(random, graph, size):
    """It is cut from the graph, so it has a match."""

    def kinds(x, y):
        return {
            (True, True): ["-", "<->", *["->", "<-"] * (not induced)],
            (True, False): ["-", "->"],
            (False, True): ["-", "<-"],
        }.get(((x, y) in graph.arcs, (y, x) in graph.arcs))

    induced, chosen = random.random() < 0.25, []
    while len(chosen) < size:
        others = [x for x in graph.vertices if x not in chosen]
        near = [x for x in others for y in chosen if kinds(x, y)]
        chosen.append(random.choice(near if near and random.random() < 0.9 else others))
    at = dict(zip(random.sample("abcdefgh", size), chosen, strict=True))
    kept, turned, labelled, pinned = (
        random.choice(odds) for odds in ([0.6, 0.8, 1], [0, 1], [0, 0.5], [0, 0, 0.25])
    )
    some = random.sample(graph.vertices, len(graph.vertices) // 2)
    return Pattern(
        "".join(at),
        {
            (u, v): random.choice(kinds(at[u], at[v])) if turned and graph.directed else "-"
            for u, v in itertools.combinations(at, 2)
            if kinds(at[u], at[v]) and (induced or random.random() < kept)
        },
        {
            v: graph.labels[x]
            for v, x in at.items()
            if random.random() < labelled and x in graph.labels
        },
        {v: random.choice([x, [x, *some]]) for v, x in at.items() if random.random() < pinned},
        induced,
    )
