"""Takes columns from whatever offers Arrow, and makes Arrow streams for the daemon."""

import functools
import re
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa

from ._errors import BadInput
from ._memory import Content
from ._optional import is_instance

END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"
PANDAS_INDEX = re.compile(r"__index_level_\d+__")

_POLARS_OWN = ("Int128", "UInt128", "Object")
_BATCH_ROWS = 1 << 16
_TEXT_BYTES = 16  # A guess, which only decides the number of threads.


def _value_type(kind: Any) -> Any:
    return kind.value_type if pa.types.is_dictionary(kind) else kind


def kind_of(column: Any) -> str:
    """NumPy's letter for text, integers or reals; D for decimals; otherwise O."""
    kind = _value_type(column.type)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return "U"
    if pa.types.is_integer(kind):
        return "i" if pa.types.is_signed_integer(kind) else "u"
    if pa.types.is_decimal(kind):
        return "D"
    return "f" if kind in (pa.float32(), pa.float64()) else "O"


def _of_duckdb(relation: Any, positions: list[int]) -> list[Any]:
    """It computes only what is asked for. As Arrow, a UHUGEINT of 2^127 or more is negative."""
    casts = ["::varchar" * (str(kind) == "UHUGEINT") for kind in relation.types]
    wanted = ", ".join(f"#{position + 1}{casts[position]}" for position in positions)
    return list(pa.table(relation.project(wanted)).columns)


def _of_polars(frame: Any, positions: list[int]) -> list[Any]:
    """pyarrow cannot import its widest integers, and would take its objects for their addresses."""
    columns = map(frame.to_series, positions)
    return [c.to_list() if str(c.dtype) in _POLARS_OWN else column_of(c) for c in columns]


def table_of(data: Any) -> tuple[list[str], Callable[[list[int]], list[Any]]] | None:
    """The names of a stream's columns, and a function that reads some. None for a lone column."""
    if is_instance(data, "duckdb", "DuckDBPyRelation"):
        return data.columns, functools.partial(_of_duckdb, data)
    if is_instance(data, "polars", "DataFrame"):
        data = data.drop(filter(PANDAS_INDEX.fullmatch, data.columns))
        return data.columns, functools.partial(_of_polars, data)
    try:
        reader = pa.RecordBatchReader.from_stream(data)
    except pa.ArrowInvalid as refusal:
        if "non-struct" in str(refusal):
            return None
        raise

    # pyarrow makes a column of a frame's unnamed index, which must not be taken for a weight.
    names = reader.schema.names
    kept = [i for i, name in enumerate(names) if not PANDAS_INDEX.fullmatch(name)]

    def take(positions: list[int]) -> list[Any]:
        return list(reader.read_all().select([kept[p] for p in positions]).columns)

    return [names[i] for i in kept], take


def column_of(values: Any) -> Any:
    """As a chunked array, which shares the memory of one that is Arrow already.

    Empty chunks are left out: pyarrow cannot join one that it imported with an offset.
    """
    if hasattr(values, "__arrow_c_array__"):
        values = pa.chunked_array([pa.array(values)])
    elif not isinstance(values, pa.ChunkedArray):
        values = pa.chunked_array(values)
    return pa.chunked_array([chunk for chunk in values.chunks if len(chunk)], values.type)


def column_of_pandas(values: Any) -> Any:
    """None unless all that is not missing is text."""
    try:
        converted = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError):
        return None
    return column_of(converted) if kind_of(converted) == "U" else None


def decodable(column: Any) -> Any:
    """pyarrow cannot look values up among views of strings, which are Polars' categories."""
    kind = column.type
    if pa.types.is_dictionary(kind) and kind.value_type == pa.string_view():
        return column.cast(pa.dictionary(kind.index_type, pa.large_string()))
    return column


def plain_type(kind: Any) -> Any:
    """A slice of a dictionary or of views would carry all of the column's text along."""
    values = _value_type(kind)
    return pa.large_string() if values == pa.string_view() else values


def plain(column: Any) -> Any:
    column = decodable(column)
    kind = plain_type(column.type)
    return column if column.type == kind else column.cast(kind)


def _batch_of(values: Any) -> Any:
    if not isinstance(values, np.ndarray):
        values = plain(values)
        return values.chunk(0) if values.num_chunks == 1 else values.combine_chunks()
    if values.dtype.kind in "iuf":
        return pa.array(values.astype(np.float64 if values.dtype.kind == "f" else np.int64))
    try:  # pyarrow would end a text of the type U at its first NUL.
        return pa.array(values.astype(object, copy=False), pa.large_string())
    except UnicodeEncodeError as error:
        culprit = error.object[error.start : error.end]
        raise BadInput(f"{culprit!r} cannot be written as utf-8") from None


def stream_content(columns: Mapping[str, Any]) -> Content:
    """Each column is a chunked array, or a checked NumPy array of numbers or text."""
    parts = [c if isinstance(c, np.ndarray) else decodable(c) for c in columns.values()]

    def batch(start: int, rows: int) -> Any:
        arrays = [_batch_of(part[start : start + rows]) for part in parts]
        return pa.RecordBatch.from_arrays(arrays, list(columns))

    def message(start: int) -> Any:
        return batch(start, _BATCH_ROWS).serialize()

    schema, rows = batch(0, 0).schema, len(parts[0])
    pieces = [functools.partial(message, start) for start in range(0, rows, _BATCH_ROWS)]
    row_bytes = sum(_TEXT_BYTES if kind_of(f) == "U" else f.type.byte_width for f in schema)
    return Content("arrow", [schema.serialize, *pieces, lambda: END_OF_STREAM], rows * row_bytes)
