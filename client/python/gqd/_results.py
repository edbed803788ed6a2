"""Replies, with their tables as NumPy arrays, Arrow tables or pandas frames."""

import os
import types
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _tables
from ._columns import Column
from ._errors import warn
from ._memory import Extent, joined
from ._methods import COUNTS
from ._optional import has_pyarrow, require_pyarrow
from ._wire import Json

if TYPE_CHECKING:
    import pandas
    import pyarrow

WHOLE = slice(None)


class Result(types.SimpleNamespace):
    """The members of the daemon's reply, as attributes. `vars(result)` gives them as a dict."""

    # A table that came as Arrow waits in _arrow until its arrays are first asked for. From then on
    # they are the table, so that a change to them shows in every form, whichever came.
    __slots__ = ("_method", "_arrow")
    _method: str
    _arrow: Any

    def __init__(self, method: str = "", arrow: Any = None, /, **members: Any) -> None:
        super().__init__(**members)
        self._method, self._arrow = method, arrow

    def __getattr__(self, name: str) -> Any:
        members, arrow = super().__dict__, self._arrow
        waiting = [] if arrow is None else self._plain_names(arrow) or ["rows"]
        if name in waiting or name in members:  # Another thread may have just made it.
            return vars(self)[name]
        raise AttributeError(
            f"this result has no {name!r}; it has {', '.join([*members, *waiting])}"
        )

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        members = super().__dict__
        if (arrow := self._arrow) is not None:
            for name, array in self._arrays_of(arrow).items():
                members.setdefault(name, array)
            self._arrow = None
        return members

    def __repr__(self) -> str:
        members = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"Result({members})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, types.SimpleNamespace) and vars(self) == vars(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._method,), vars(self)

    def _plain_names(self, arrow: Any) -> list[str]:
        return list(_tables.members_of_arrays(self._method, arrow.column_names).values())

    def _renamed(self, arrow: Any) -> Any:
        """Plain arrays go by the names of their members."""
        members = _tables.members_of_arrays(self._method, arrow.column_names)
        return arrow.select(list(members)).rename_columns([*members.values()]) if members else arrow

    def _arrays_of(self, arrow: Any) -> dict[str, Column]:
        from ._arrow_results import copy_columns, number_type, to_rows

        if not self._plain_names(arrow):
            return {"rows": to_rows(arrow, _tables.column_types(self._method, arrow.column_names))}
        table = self._renamed(arrow)
        arrays = {
            name: np.empty(len(table), number_type(table[name])) for name in table.schema.names
        }
        copy_columns(table, arrays)
        return arrays

    def _columns(self) -> tuple[dict[str, Column], dict[str, str]]:
        """With their types."""
        arrays = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        if arrays and "rows" not in arrays:
            return arrays, {name: array.dtype.name for name, array in arrays.items()}
        kinds = _tables.column_types(self._method, self.rows.dtype.names)
        columns = {name: self.rows[name] for name in kinds}
        return columns, kinds | {n: "float64" for n in kinds if columns[n].dtype.kind == "f"}

    def to_arrow(self) -> "pyarrow.Table":
        """The table: `rows`, or the arrays that a job gives in their place."""
        require_pyarrow("a result as Arrow")
        from ._arrow_results import from_columns

        arrow = self._arrow
        table: pyarrow.Table = (
            from_columns(*self._columns()) if arrow is None else self._renamed(arrow)
        )
        return table

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def to_pandas(self) -> "pandas.DataFrame":
        """The table, with the values that its arrays have."""
        import pandas

        arrow = self._arrow
        if arrow is not None and not self._plain_names(arrow):
            columns = _series_of_arrow(arrow, self._method)
        else:
            columns = _series_of_arrays(self._columns()[0])
        return pandas.DataFrame(columns, copy=False)


def _series_of_arrow(arrow: Any, method: str) -> dict[str, Any]:
    from ._arrow_results import copy_columns, is_text, without_nulls

    kinds = _tables.column_types(method, arrow.column_names)
    table = without_nulls(arrow, kinds)
    numbers = {
        name: np.empty(len(table), _tables.row_type(kind))
        for name, kind in kinds.items()
        if not is_text(table[name])
    }
    copy_columns(table, numbers)
    for name, kind in kinds.items():
        if kind == _tables.COUNT and name not in numbers:
            numbers[name] = np.array([int(digits) for digits in table[name].to_pylist()], object)
    return {name: numbers[name] if name in numbers else table[name].to_pandas() for name in kinds}


def _series_of_arrays(columns: dict[str, Column]) -> dict[str, Any]:
    """Given NumPy's text, pandas would make a Python string of each cell on one thread."""
    text = {name: c for name, c in columns.items() if c.dtype.kind == "U" and has_pyarrow()}
    series = _tables.contiguous({name: c for name, c in columns.items() if name not in text})
    if text:
        from ._arrow_results import from_columns

        table = from_columns(text, dict.fromkeys(text, _tables.ID))
        series |= {name: table[name].to_pandas() for name in text}
    return {name: series[name] for name in columns}


def _restore_counts(reply: Json) -> None:
    for name in COUNTS:
        if isinstance(reply.get(name), str):
            reply[name] = int(reply[name])


def make_result(
    method: str, reply: Json, params: Json, parts: Sequence[int] = (), cut: slice = WHOLE
) -> Result:
    """`parts` are the descriptors of the table's files, if it has any. They stay the caller's."""
    _restore_counts(reply)
    if "plan" in reply:
        _restore_counts(reply["plan"])
    if "complete" in reply:  # A listing's columns hold ids, even if named as another table's.
        method = ""
    arrow = None
    if not parts:
        _tables.convert_json(method, reply, params)
    elif _tables.is_npy(parts[0]):
        reply |= _tables.read_npy(method, parts, cut)
    else:
        from ._arrow_results import read

        arrow = read([joined([Extent(part, 0, os.fstat(part).st_size)]) for part in parts])[cut]
    for warning in reply.get("warnings", ()):
        warn(warning)
    return Result(method, arrow, **reply)
