"""Turns arrays, frames, matrices, NetworkX graphs and lists into a file of edges."""

import dataclasses
import sys
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from ._columns import (
    Column,
    array_content,
    as_column,
    as_ids,
    as_weights,
    bad_row,
    table_content,
)
from ._errors import BadInput, InvalidParams
from ._memory import Content
from ._optional import has_pyarrow, is_instance, require_pyarrow

_ROLES = ("source", "target", "weight")
_USUAL_NAMES = [("source", "target"), ("src", "dst"), ("from", "to"), ("origin", "destination")]


@dataclasses.dataclass
class Reading:
    """What the caller asked for."""

    weighted: bool = False
    directed: bool | None = None
    columns: Sequence[Hashable] | None = None
    weight: Hashable = None  # A column, or an attribute of edges.
    label: Hashable = None  # An attribute of nodes.
    as_text: bool = False


@dataclasses.dataclass
class Facts:
    """What the data says of itself, and its file cannot."""

    directed: bool | None = None
    vertices: int | None = None
    labels: dict[Any, Any] | None = None
    loops_added: int = 0
    # What an error calls each of _ROLES, if the data has its own names for them.
    columns: dict[str, str] = dataclasses.field(default_factory=dict)


def split_rows(rows: Iterable[Any], what: str, widths: range) -> list[Column]:
    """The first columns of some Python rows, as many as the narrowest allowed row has."""
    if not isinstance(rows, Iterable) or isinstance(rows, bytes | dict):
        raise InvalidParams(f"{what} cannot be a {type(rows).__name__}")
    listed = list(rows)
    for index, row in enumerate(listed):
        if not isinstance(row, tuple | list | np.ndarray) or len(row) not in widths:
            raise bad_row(what, index, f"expected {widths.start} items, but got {row!r}")
    return [as_column((row[i] for row in listed), what) for i in range(widths.start)]


def _position(names: list[Any], wanted: Hashable) -> int:
    if names.count(wanted) == 1:
        return names.index(wanted)
    if isinstance(wanted, int) and wanted not in names and 0 <= wanted < len(names):
        return wanted
    raise InvalidParams(f"{wanted!r} does not name one of the columns {names}")


def usual_ends(names: list[Any]) -> list[int] | None:
    """The positions of the source and the target, if one usual pair of names gives them."""
    simple = [str(name).lower() for name in names]
    usual = [pair for pair in _USUAL_NAMES if all(simple.count(name) == 1 for name in pair)]
    return [simple.index(name) for name in usual[0]] if len(usual) == 1 else None


def _choose_columns(names: list[Any], reading: Reading) -> list[int]:
    simple = [str(name).lower() for name in names]
    chosen = [_position(names, name) for name in reading.columns or ()]
    if reading.columns is not None and len(chosen) not in (2, 3):
        raise InvalidParams("columns must name the source, the target and perhaps the weight")
    if len(set(chosen)) < len(chosen):
        raise InvalidParams("columns must name different columns")
    weight = chosen[2:]
    if reading.weight is not None:
        weight = [_position(names, reading.weight)]
    elif not weight and simple.count("weight") == 1:
        weight = [simple.index("weight")]
    others = [i for i in range(len(names)) if i not in weight]
    if chosen:
        ends = chosen[:2]
    elif usual := usual_ends(names):
        ends = usual
    elif len(others) == 2 + (reading.weighted and not weight):
        ends = others[:2]
    else:
        raise BadInput(f"which of {names} are the source and the target? Give columns")
    if not reading.weighted:
        return ends
    weight = weight or [i for i in others if i not in ends]
    if len(weight) != 1 or weight[0] in ends:
        raise BadInput(f"which of {names} is the weight? Give weight")
    return ends + weight


def _named_columns(data: Any) -> tuple[list[Any], Callable[[list[int]], list[Any]]] | None:
    """The names of a table's columns, and a function from some positions to their columns."""
    if is_instance(data, "pandas", "DataFrame"):
        return list(data.columns), lambda positions: [data.iloc[:, p] for p in positions]
    if is_instance(data, "pandas", "Series"):  # Its items are its attributes too.
        return None
    if is_instance(data, "polars", "LazyFrame"):
        data = data.collect()
    if hasattr(data, "__arrow_c_stream__") and (has_pyarrow() or not hasattr(data, "__array__")):
        require_pyarrow(f"reading a {type(data).__name__}")
        from ._arrow_inputs import table_of

        return table_of(data)
    if isinstance(data, np.ndarray):
        names = data.dtype.names
    else:  # As one array, a frame would lose its names and its types.
        names = getattr(data, "column_names", None) or getattr(data, "columns", None)
    return (list(names), lambda positions: [data[names[p]] for p in positions]) if names else None


def _of_array(array: Column, reading: Reading) -> list[Any]:
    if array.ndim == 2 and reading.columns is not None:
        return [array[:, i] for i in _choose_columns(list(range(array.shape[1])), reading)]
    if array.shape == (2, 3) and not reading.weighted:
        raise BadInput(
            "an array of the shape (2, 3) could be two edges or three; "
            "transpose it, or give weighted or columns"
        )
    if array.ndim == 2 and array.shape[1] in range(2 + reading.weighted, 4):
        return list(array.T[: 2 + reading.weighted])
    if array.ndim == 2 and len(array) == 2 and not reading.weighted:
        return list(array)
    wanted = "(m, 3)" if reading.weighted else "(m, 2) or (2, m)"
    raise BadInput(f"an array of edges has the shape {wanted}, not {array.shape}")


def _of_matrix(matrix: Any, reading: Reading, facts: Facts) -> list[Any]:
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise BadInput(f"an adjacency matrix must be square, not of the shape {matrix.shape}")
    facts.directed, facts.vertices = True, matrix.shape[0]
    is_padded = matrix.format in ("bsr", "dia")  # They store whole blocks or diagonals.
    if reading.weighted and not getattr(matrix, "has_canonical_format", True):
        # Entries at one place are one value, which SciPy adds up in the matrix's own type.
        matrix = matrix.tocsr(copy=True)
        matrix.sum_duplicates()
    entries = matrix.tocoo(copy=False)
    arcs = entries.data != 0 if is_padded else slice(None)
    columns = [entries.row, entries.col, entries.data][: 2 + reading.weighted]
    return [column[arcs] for column in columns]


def _ids_of_nodes(graph: Any) -> dict[Any, int | str]:
    ids: dict[Any, int | str] = {}
    nodes_by_text: dict[str, Any] = {}
    for node in graph:
        is_integer = isinstance(node, Integral) and not isinstance(node, bool)
        ids[node] = int(node) if is_integer else str(node)
        other = nodes_by_text.setdefault(str(ids[node]), node)
        if other is not node:
            raise BadInput(
                f"the nodes {other!r} and {node!r} would be one vertex, since an id is its text; "
                "relabel them, as nx.convert_node_labels_to_integers does"
            )
    return ids


def _of_networkx(graph: Any, reading: Reading, facts: Facts) -> list[Any]:
    ids = _ids_of_nodes(graph)
    attribute = "weight" if reading.weight is None else reading.weight
    rows = [(ids[u], ids[v], weight) for u, v, weight in graph.edges(data=attribute, default=1)]
    if reading.weight is not None and rows:
        _check_someone_has(attribute, (data for _, _, data in graph.edges(data=True)), "edge")
    if reading.label is not None and ids:
        _check_someone_has(reading.label, graph.nodes.values(), "node")
        facts.labels = {ids[node]: label for node, label in graph.nodes(data=reading.label)}
    facts.directed = graph.is_directed()
    if reading.directed and not facts.directed:
        rows += [(v, u, weight) for u, v, weight in rows if u != v]
    # The daemon drops a loop and keeps its vertex, which is how an isolated node gets there.
    loops = [(ids[node], ids[node], 0) for node, degree in graph.degree if not degree]
    facts.loops_added = len(loops)
    return split_rows(rows + loops, "edges", range(2 + reading.weighted, 4))


def _check_someone_has(attribute: Hashable, owners: Iterable[Any], what: str) -> None:
    if not any(attribute in attributes for attributes in owners):
        raise BadInput(f"no {what} has the attribute {attribute!r}")


def _refuse(reading: Reading, data: object, *names: str) -> None:
    for name in names:
        if getattr(reading, name) is not None:
            raise InvalidParams(f"{name} does not apply to a {type(data).__name__}")


def _columns_of(data: Any, reading: Reading, facts: Facts) -> list[Any]:
    if is_instance(data, "networkx", "Graph"):
        _refuse(reading, data, "columns")
        return _of_networkx(data, reading, facts)
    _refuse(reading, data, "label")
    if table := _named_columns(data):
        names, take = table
        positions = _choose_columns(names, reading)
        facts.columns = {_ROLES[i]: f"column {names[p]!r}" for i, p in enumerate(positions)}
        return take(positions)
    _refuse(reading, data, "weight")
    if hasattr(data, "__array__") and not is_instance(data, "pandas", "Series"):
        return _of_array(as_column(data, "edges"), reading)
    _refuse(reading, data, "columns")
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data):
        return _of_matrix(data, reading, facts)
    return split_rows(data, "edges", range(2 + reading.weighted, 4))


def _is_ready(data: Any, reading: Reading) -> bool:
    """Whether the daemon can take the array's own bytes."""
    return (
        type(data) in (np.ndarray, np.memmap)
        and data.dtype.kind == "i"
        and data.shape[1:] == (2,)
        and reading == Reading(directed=reading.directed)
    )


def edges_content(data: Any, reading: Reading) -> tuple[Content, Facts]:
    facts = Facts()
    if _is_ready(data, reading):
        return array_content([data], data.shape), facts
    columns = {
        role: (as_weights if role == "weight" else as_ids)(values, facts.columns.get(role, role))
        for role, values in zip(_ROLES, _columns_of(data, reading, facts), strict=False)
    }
    return table_content(columns, may_be_npy=not reading.as_text), facts


def lone_column(data: Any, what: str) -> Any:
    """The column of a table that has one, or else the data as it is."""
    if isinstance(data, np.ndarray) or not (table := _named_columns(data)):
        return data
    names, take = table
    if len(names) != 1:
        raise BadInput(f"{what} needs one column, but has {len(names)}; choose one of {names}")
    return take([0])[0]


def split_pairs(data: Any, what: str, chosen: Sequence[Hashable] | None) -> list[Any]:
    """The ids and the values of a mapping, a series, a list of pairs or two columns of a table."""
    if table := _named_columns(data):
        names, take = table
        positions = range(len(names)) if chosen is None else [_position(names, c) for c in chosen]
        if len(positions) != 2 or positions[0] == positions[1]:
            advice = "; choose them with label_columns" if what == "labels" else ""
            found = len(set(positions))
            raise BadInput(f"{what} needs two columns, with the id first, but has {found}{advice}")
        return take(list(positions))
    if chosen is not None:
        raise InvalidParams(f"label_columns does not apply to a {type(data).__name__}")
    if isinstance(data, Mapping):
        return [data.keys(), data.values()]
    if is_instance(data, "pandas", "Series"):
        return [data.index, data]
    return split_rows(data, what, range(2, 3))
