"""Replies, with their tables as NumPy arrays."""

import types
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np

from ._columns import Column
from ._errors import warn
from ._files import rewound
from ._methods import ARRAYS, COLUMN_TYPES, COUNTS, ROWS
from ._wire import Json

if TYPE_CHECKING:
    import pandas

_LONGEST_HEADER = 1 << 24  # It names a pattern's vertices, which may pass NumPy's own limit.


class Result(types.SimpleNamespace):
    """The members of the daemon's reply, as attributes. `vars(result)` gives them as a dict."""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"this result has no {name!r}; it has {', '.join(vars(self))}")

    def to_pandas(self) -> "pandas.DataFrame":
        """The table: `rows`, or the arrays that a job gives in their place."""
        import pandas

        arrays = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return pandas.DataFrame(arrays if arrays and "rows" not in arrays else self.rows)


def _restore_counts(reply: Json) -> None:
    for name in COUNTS:
        if isinstance(reply.get(name), str):
            reply[name] = int(reply[name])


def _text_type(cells: list[Any]) -> str:
    return f"<U{max([1, *(len(str(cell)) for cell in cells)])}"


def _declared_columns(method: str, params: Json) -> list[str]:
    for parameter, word, names in ROWS.get(method, []):
        if word is None or params.get(parameter) == word:
            return list(names)
    return []


def _rows_of_json(rows: list[Json], method: str, params: Json) -> Column:
    """With the types of .npy output, which has a row's first id in place of a null one."""
    names = list(rows[0]) if rows else _declared_columns(method, params)
    known = dict(COLUMN_TYPES.get(method, {}))
    for row in rows:
        for name in [name for name in names if row[name] is None]:
            row[name] = "" if name in known else row[names[0]]
    for name in names:
        if known.get(name) == "text":
            known[name] = _text_type([row[name] for row in rows])
        elif rows and isinstance(rows[0][name], float):  # Also for a newer daemon's methods.
            known[name] = "<f8"
    ids = [row[name] for row in rows for name in names if name not in known]
    id_type = _text_type(ids) if any(isinstance(cell, str) for cell in ids) else "<i8"
    dtype = [(name, known.get(name, id_type)) for name in names]
    return np.array([tuple(row.values()) for row in rows], dtype)


def _convert_json_table(method: str, reply: Json, params: Json) -> None:
    if "rows" in reply:
        reply["rows"] = _rows_of_json(reply["rows"], method, params)
    for name, declared in ARRAYS.get(method, {}).values():
        if name in reply:
            items = reply[name]
            dtype = declared or reply.get("type")
            if not dtype:
                dtype = "float64" if any(isinstance(item, float) for item in items) else "uint64"
            reply[name] = np.array(items, object).astype(dtype)


def read_table(method: str, file: BinaryIO, cut: slice) -> dict[str, Column]:
    with open(rewound(file), "rb", closefd=False) as unread:
        table = np.load(unread, max_header_size=_LONGEST_HEADER)[cut]
    if table.ndim == 2:  # An export of integer pairs.
        table = table.view([("source", table.dtype), ("target", table.dtype)])[:, 0]
    arrays = {column: name for column, (name, _) in ARRAYS.get(method, {}).items()}
    if not table.dtype.names:
        return {next(iter(arrays.values())): table}
    if table.dtype.names == tuple(arrays):
        return {name: table[column].copy() for column, name in arrays.items()}
    return {"rows": table}


def make_result(
    method: str, reply: Json, params: Json | None = None, table: dict[str, Column] | None = None
) -> Result:
    _restore_counts(reply)
    _restore_counts(reply.get("plan") or {})
    _convert_json_table(method, reply, params or {})
    for warning in reply.get("warnings", ()):
        warn(warning)
    return Result(**reply | (table or {}))
