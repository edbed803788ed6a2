"""The NetworkX backend.

Each function answers or raises as NetworkX's own does, down to the integer 0 that it gives for a
coefficient without triangles. Where it cannot, it raises NotImplementedError with the reason.
"""

import operator
from collections.abc import Hashable, Mapping
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from ._columns import Column
from ._converted import Converted, why_no_daemon

_MOST_ITERATIONS = 2**31 - 1
_LARGEST_CHANGE = 4.0  # Two vectors that each sum to 1 differ by at most 2.
# Beyond these, a sum of weights or its reciprocal may overflow, and NetworkX's scores go astray.
_WEIGHT_RANGE = (1e-290, 1e290)


def should_run(name: str, args: object, kwargs: object) -> bool | str:
    """NetworkX does not ask this of a backend that the call names, which then gets the error."""
    return why_no_daemon() or True


def convert_from_nx(
    graph: Any,
    edge_attrs: Mapping[Hashable, Any] | None = None,
    *unused: object,
    preserve_edge_attrs: bool = False,
    preserve_all_attrs: bool = False,
    **also_unused: object,
) -> Converted:
    return Converted(graph, None if preserve_edge_attrs or preserve_all_attrs else edge_attrs or {})


def convert_to_nx(result: object, *, name: str | None = None) -> object:
    if not isinstance(result, Converted):
        return result
    classes: Any = [[nx.Graph, nx.DiGraph], [nx.MultiGraph, nx.MultiDiGraph]]
    graph = classes[result.is_multigraph()][result.is_directed()]()
    graph.add_nodes_from(result.index)
    attributes = {name: values.tolist() for name, values in result.attributes.items()}
    graph.add_edges_from(
        (result.nodes[u], result.nodes[v], {name: values[i] for name, values in attributes.items()})
        for i, (u, v) in enumerate(result.edges.tolist())
    )
    return graph


def _decline_if(condition: object, what: str) -> None:
    if condition:
        raise NotImplementedError(f"gqd cannot give NetworkX's answer for {what}")


def _require_simple(G: Converted) -> None:
    if G.is_multigraph():
        raise nx.NetworkXNotImplemented("not implemented for multigraph type")
    _decline_if(G.is_directed(), "a directed graph")


def _choose(G: Converted, nodes: Any) -> tuple[list[Any], slice | list[int]]:
    """The nodes that were asked about, and their vertices."""
    if nodes is None:
        return G.nodes, slice(None)
    chosen = list(G.edgeless.nbunch_iter(nodes))
    return chosen, [G.index[node] for node in chosen]


def _one_or_all(G: Converted, nodes: Any, answers: dict[Any, Any]) -> Any:
    return answers[nodes] if nodes is not None and nodes in G.edgeless else answers


def triangles(G: Converted, nodes: Any = None) -> Any:
    if nodes is not None:
        _require_simple(G)
    chosen, vertices = _choose(G, nodes)
    counts = G.triangles(reuse=nodes is not None)[vertices].tolist()
    return _one_or_all(G, nodes, dict(zip(chosen, counts, strict=True)))


def clustering(G: Converted, nodes: Any = None, weight: Hashable = None) -> Any:
    _require_simple(G)
    weights = G.weights(weight)
    if len(weights):  # NetworkX divides them by the largest, so equal weights are as none.
        _decline_if(not 0 < weights.min() == weights.max() < np.inf, "weights that differ")
    chosen, vertices = _choose(G, nodes)
    counts = G.triangles(reuse=nodes is not None)[vertices].tolist()
    rows = zip(chosen, counts, G.wedges[vertices].tolist(), strict=True)
    return _one_or_all(
        G, nodes, {node: count and 2 * count / wedges for node, count, wedges in rows}
    )


def average_clustering(
    G: Converted, nodes: Any = None, weight: Hashable = None, count_zeros: bool = True
) -> float:
    counted = [value for value in clustering(G, nodes, weight).values() if value or count_zeros]
    return float(sum(counted) / len(counted))


def transitivity(G: Converted) -> float:
    _require_simple(G)
    corners: int = sum(G.triangles(reuse=False).tolist())
    wedges: int = sum(G.wedges.tolist())
    return corners and 2 * corners / wedges


def triadic_census(G: Converted, nodelist: Any = None) -> dict[str, int]:
    _decline_if(nodelist is not None, "a nodelist")
    return dict(G.run("census", None, directed=True).rows.tolist())


def _vector(G: Converted, values: Any) -> Column | None:
    return None if values is None else np.array([values.get(node, 0) for node in G.nodes], float)


def _shares(vector: Column, name: str) -> Column:
    with np.errstate(all="ignore"):
        shares = vector / vector.sum()
    usable = np.isfinite(shares).all() and shares.min() >= 0 and shares.any()
    _decline_if(not usable, f"{name} values that do not scale to probabilities")
    vertices = np.flatnonzero(shares)
    return np.rec.fromarrays([vertices, shares[vertices]])


def _check_walkable(G: Converted, weight: Hashable) -> None:
    _decline_if(isinstance(weight, bool), "a weight that is True or False")
    weights = G.weights(weight)
    _decline_if(weights[G.is_loop].any(), "self-loops")
    lowest, highest = _WEIGHT_RANGE
    usable = (weights == 0) | (weights >= lowest) & (weights <= highest)
    _decline_if(not usable.all(), "negative, extreme or non-finite weights")


def pagerank(
    G: Converted,
    alpha: float = 0.85,
    personalization: Any = None,
    max_iter: int = 100,
    tol: float = 1.0e-6,
    nstart: Any = None,
    weight: Hashable = "weight",
    dangling: Any = None,
) -> dict[Any, float]:
    if not G.nodes:
        return {}
    _check_walkable(G, weight)
    given = {"start": nstart, "personalization": personalization, "dangling": dangling}
    vectors = {name: _vector(G, values) for name, values in given.items()}
    if (jumps := vectors["personalization"]) is not None and jumps.sum() == 0:
        raise ZeroDivisionError
    if operator.index(max_iter) < 1:
        raise nx.PowerIterationFailedConvergence(max_iter)
    _decline_if(not (isinstance(alpha, Real) and 0 <= float(alpha) < 1), "an alpha outside [0, 1)")
    result = G.run(
        "rank.pagerank",
        weight,
        damping=float(alpha),
        tolerance=float(min(len(G.nodes) * tol, _LARGEST_CHANGE)) if tol > 0 else 0,
        max_iterations=min(max_iter, _MOST_ITERATIONS),
        precision="double",
        **{name: _shares(vector, name) for name, vector in vectors.items() if vector is not None},
    )
    if not result.converged:
        raise nx.PowerIterationFailedConvergence(max_iter)
    return dict(zip(G.nodes, G.by_node(result, "score").tolist(), strict=True))
