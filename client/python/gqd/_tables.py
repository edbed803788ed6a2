"""Tables as NumPy arrays, from a reply's JSON or from .npy files."""

import ast
import functools
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ._columns import Column
from ._memory import Extent, joined
from ._methods import ARRAYS, ROWS
from ._threads import in_parallel, threads_for
from ._wire import Json

# A column's type is one of these, or NumPy's name for a type of number.
ID, ID_OR_NULL, LABEL, TEXT, COUNT = "id", "id or null", "label", "text", "count"
INTEGERS = (ID, ID_OR_NULL, COUNT)  # Unless they come as text.

_NPY_MAGIC = b"\x93NUMPY"
_CHUNK_BYTES = 1 << 20
_ORBITS_BY_SIZE = {3: 4, 4: 15, 5: 73}


def column_types(method: str, names: Sequence[str]) -> dict[str, str]:
    """Columns that the method does not declare, as those of a pattern, hold ids."""
    for _, _, required, types in ROWS.get(method, ()):
        if list(names[: len(required)]) == required:
            return {name: types.get(name, types.get("*", ID)) for name in names}
    return dict.fromkeys(names, ID)


def row_type(kind: str) -> str:
    """Of a column of `rows` that is not text. As in .npy output, it has 64 bits."""
    return "<i8" if kind in INTEGERS else f"<{kind[0]}8"


def members_of_arrays(method: str, names: Sequence[str]) -> dict[str, str]:
    """The member for each column that is given as a plain array; none if the table is `rows`."""
    if any(list(names) == required for _, _, required, _ in ROWS.get(method, ())):
        return {}
    arrays = ARRAYS.get(method, {})
    return {name: arrays[name][0] for name in names if name in arrays}


def _declared_columns(method: str, reply: Json, params: Json) -> list[str]:
    further = reply.get("pattern", {}).get("vertices", [])
    if method == "census" and "per" in params:
        further = [f"o{orbit}" for orbit in range(_ORBITS_BY_SIZE[reply["size"]])]
    asked_first = sorted(ROWS.get(method, ()), key=lambda table: not params.get(table[0]))
    for parameter, word, names, _ in asked_first:
        if word is None or params.get(parameter) == word:
            return [*names, *further]
    return list(further)


def with_exact_counts(rows: Column, types: Mapping[str, str]) -> Column:
    """Counts that came as text, since one is beyond 2^63 - 1, become Python's integers."""
    wide = [name for name in types if types[name] == COUNT and rows[name].dtype.kind == "U"]
    if wide:
        rows = rows.astype([(name, object if name in wide else rows.dtype[name]) for name in types])
    for name in wide:
        rows[name] = [int(digits) for digits in rows[name]]
    return rows


def _rows_of_json(rows: list[Json], types: dict[str, str]) -> Column:
    """With the types of .npy output, which has a row's first id in place of a null one."""
    columns = {}
    first = next(iter(types), "")
    for name, kind in types.items():
        if kind == ID:  # NumPy finds the type, as it does for a newer daemon's columns.
            columns[name] = np.array([row[name] for row in rows], None if rows else np.int64)
        elif kind == ID_OR_NULL:
            cells = [row[first if row[name] is None else name] for row in rows]
            columns[name] = np.array(cells, None if rows else np.int64)
        elif kind in (LABEL, TEXT) or (kind == COUNT and str in {type(r[name]) for r in rows}):
            columns[name] = np.array(["" if row[name] is None else row[name] for row in rows], str)
        else:
            columns[name] = np.array([row[name] for row in rows], row_type(kind))
    fields = {name: column.dtype for name, column in columns.items()}
    ids = [name for name, kind in types.items() if kind in (ID, ID_OR_NULL)]
    if "U" in [fields[name].kind for name in ids]:
        fields |= dict.fromkeys(ids, np.result_type(*(fields[name] for name in ids)))
    table = np.empty(len(rows), list(fields.items()))
    for name, column in columns.items():
        table[name] = column
    return with_exact_counts(table, types)


def convert_json(method: str, reply: Json, params: Json) -> None:
    if (rows := reply.get("rows")) is not None:
        names = rows[0] if rows else _declared_columns(method, reply, params)
        reply["rows"] = _rows_of_json(rows, column_types(method, list(names)))
    elif method in ARRAYS:
        for name, declared in ARRAYS[method].values():
            if (items := reply.get(name)) is not None:
                dtype = declared or reply.get("type")
                if not dtype:
                    dtype = "float64" if float in set(map(type, items)) else "uint64"
                reply[name] = np.array(items, object).astype(dtype)


def is_npy(descriptor: int) -> bool:
    return os.pread(descriptor, len(_NPY_MAGIC), 0) == _NPY_MAGIC


@functools.lru_cache
def _element_type(description: bytes) -> np.dtype[Any]:
    dtype: np.dtype[Any] = np.dtype(ast.literal_eval(description.decode()))
    return dtype


def _npy_data(descriptor: int) -> tuple[np.dtype[Any], Extent]:
    """Reads only the daemon's own headers. NumPy's parser would take longer than a small job."""
    start = os.pread(descriptor, 12, 0)
    length_end = 10 if start[len(_NPY_MAGIC)] == 1 else 12  # By the format's version.
    length = int.from_bytes(start[8:length_end], "little")
    header = os.pread(descriptor, length, length_end).removeprefix(b"{'descr': ")
    description, _, rest = header.rpartition(b", 'fortran_order': False, 'shape': (")
    rows, _, width = rest.partition(b")")[0].partition(b",")
    dtype = _element_type(description)
    if width:  # An export of integer pairs.
        dtype = np.dtype([("source", dtype), ("target", dtype)])
    return dtype, Extent(descriptor, length_end + length, int(rows) * dtype.itemsize)


def contiguous(columns: Mapping[str, Column]) -> dict[str, Column]:
    """Copies of columns that are equally long."""
    copies = {name: np.empty(len(column), column.dtype) for name, column in columns.items()}
    row_bytes = max(1, sum(column.itemsize for column in columns.values()))
    length, step = max(map(len, columns.values()), default=0), 1 + _CHUNK_BYTES // row_bytes

    def copy(start: int) -> None:
        for name, column in columns.items():
            copies[name][start : start + step] = column[start : start + step]

    in_parallel(copy, range(0, length, step), threads_for(length * row_bytes))
    return copies


def read_npy(method: str, descriptors: Sequence[int], cut: slice) -> dict[str, Column]:
    """The members of a result, from the parts of its table."""
    dtypes, extents = zip(*map(_npy_data, descriptors), strict=True)
    table = joined(extents).view(dtypes[0])[cut]
    if not table.dtype.names:
        return {next(iter(ARRAYS[method].values()))[0]: table}
    if members := members_of_arrays(method, table.dtype.names):
        return contiguous({member: table[name] for name, member in members.items()})
    return {"rows": with_exact_counts(table, column_types(method, table.dtype.names))}
