"""Triangles by their definition, on sets."""

import collections
import itertools


def neighbours_of(edges):
    neighbours = collections.defaultdict(set)
    for u, v in edges:
        neighbours[u] |= {v} - {u}
        neighbours[v] |= {u} - {v}
    return neighbours


def per_edge(edges):
    neighbours = neighbours_of(edges)
    return {frozenset((u, v)): len(neighbours[u] & neighbours[v]) for u, v in edges if u != v}


def per_vertex(edges):
    """{vertex: (triangles, clustering coefficient)}"""
    neighbours = neighbours_of(edges)
    rows = {}
    for vertex, around in neighbours.items():
        closed = [w in neighbours[v] for v, w in itertools.combinations(around, 2)]
        rows[vertex] = (sum(closed), sum(closed) / len(closed) if closed else 0.0)
    return rows


def total(edges):
    return sum(per_edge(edges).values()) // 3
