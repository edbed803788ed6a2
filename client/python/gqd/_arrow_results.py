"""Between a result's two forms, an Arrow table and NumPy arrays, on several threads.

Arrow has nulls where NumPy has an empty label, or the row's first id for a missing one.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ._columns import Column
from ._tables import ID_OR_NULL, INTEGERS, LABEL, row_type, with_exact_counts
from ._threads import in_parallel, threads_for

_BATCH_BYTES = 2 << 20  # So that a batch stays in the cache while its columns are interleaved.
_ASCII = 128


def _compute() -> Any:
    """Tables of numbers do without this, which takes as long to import as pyarrow itself."""
    import pyarrow.compute

    return pyarrow.compute


def read(files: Sequence[Column]) -> Any:
    """The table keeps the files' memory alive."""
    tables = in_parallel(
        lambda file: pa.ipc.open_stream(pa.py_buffer(file.data)).read_all(),
        files,
        threads_for(sum(map(len, files)) // 32),  # Only the batches' headers are read.
    )
    return pa.concat_tables(tables)


def is_text(column: Any) -> bool:
    return bool(column.type == pa.string())


def number_type(column: Any) -> np.dtype[Any]:
    kind = column.type
    letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
    return np.dtype(f"{letter}{kind.byte_width}")


def _numbers(array: Any) -> Column:
    """Array.to_numpy() would import pandas."""
    dtype = number_type(array)
    return np.frombuffer(array.buffers()[1], dtype, len(array), array.offset * dtype.itemsize)


def _utf8(array: Any) -> tuple[Column, Column]:
    """The offsets, and the bytes between the first and the last."""
    _, bounds, data = array.buffers()
    offsets = np.frombuffer(bounds, np.int32, len(array) + 1, array.offset * 4)
    return offsets, np.frombuffer(data or b"", np.uint8)[offsets[0] : offsets[-1]]


def _longest(array: Any) -> int:
    """In characters."""
    offsets, data = _utf8(array)
    if data.max(initial=0) < _ASCII:
        return int(np.diff(offsets).max(initial=0))
    return int(_compute().max(_compute().utf8_length(array)).as_py())


def _code_points(text: Column) -> Column:
    """A view of the type U, with a row for each text."""
    return text[:, None].view(np.uint32)


def _put_text(array: Any, target: Column) -> None:
    points = _code_points(target)
    is_ascii = _utf8(array)[1].max(initial=0) < _ASCII
    pad = _compute().ascii_rpad if is_ascii else _compute().utf8_rpad
    padded = _utf8(pad(array, points.shape[1], "\0"))[1]
    if not is_ascii:
        padded = np.frombuffer(str(padded.data, "utf-8").encode("utf-32-le"), "<u4")
    points[...] = padded.reshape(points.shape)


def without_nulls(table: Any, types: Mapping[str, str]) -> Any:
    for position, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        if column.null_count:
            blank = pa.Array.from_buffers(pa.string(), 1, [None, *[pa.py_buffer(bytes(8))] * 2])[0]
            filled = _compute().coalesce(column, blank if types[name] == LABEL else table.column(0))
            table = table.set_column(position, name, filled)
    return table


def copy_columns(table: Any, targets: Mapping[str, Column]) -> None:
    """The table has no nulls, and each target is as long as it is."""
    row_bytes = max(1, sum(target.itemsize for target in targets.values()))
    batches = table.select(list(targets)).to_batches(max(1, _BATCH_BYTES // row_bytes))
    starts = np.cumsum([0, *map(len, batches)]).tolist()

    def copy(index: int) -> None:
        for array, target in zip(batches[index].columns, targets.values(), strict=True):
            rows = target[starts[index] : starts[index + 1]]
            if target.dtype.kind == "U":
                _put_text(array, rows)
            else:
                rows[...] = _numbers(array)

    filled = [index for index, batch in enumerate(batches) if len(batch)]
    in_parallel(copy, filled, threads_for(row_bytes * len(table)))


def to_rows(table: Any, types: Mapping[str, str]) -> Column:
    """As in .npy, numbers have 64 bits and all columns of ids have one width."""
    table = without_nulls(table, types)

    @functools.cache
    def text_type(is_label: bool) -> str:
        alike = [name for name in types if (types[name] == LABEL) == is_label]
        chunks = [c for name in alike if is_text(table[name]) for c in table[name].chunks if len(c)]
        return f"<U{max([1, *in_parallel(_longest, chunks, threads_for(table.nbytes))])}"

    dtype = [
        (name, text_type(kind == LABEL) if is_text(table[name]) else row_type(kind))
        for name, kind in types.items()
    ]
    rows = np.empty(len(table), dtype)
    copy_columns(table, {name: rows[name] for name in types})
    return with_exact_counts(rows, types)


def _text_array(text: Column) -> Any:
    points = _code_points(text)
    if points.max(initial=0) >= _ASCII:
        return pa.array(text, pa.string())
    # pyarrow converts bytes without the interpreter's lock, but drops their padding only as binary.
    narrow = points.astype(np.uint8).view(f"S{points.shape[1]}")[:, 0]
    return pa.array(narrow, pa.binary()).view(pa.string())


def _array(values: Column, kind: str, first: Column) -> Any:
    if values.dtype.kind in "UO":
        array = _text_array(values.astype(str, copy=False))
    else:
        values = np.ascontiguousarray(values, np.int64 if kind in INTEGERS else kind)
        buffers: Any = [None, pa.py_buffer(values.data)]
        array = pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)
    if kind not in (LABEL, ID_OR_NULL):
        return array
    present = np.packbits(values != ("" if kind == LABEL else first), bitorder="little")
    buffers = [pa.py_buffer(present.data), *array.buffers()[1:]]
    return pa.Array.from_buffers(array.type, len(array), buffers)


def from_columns(columns: Mapping[str, Column], types: Mapping[str, str]) -> Any:
    """The table that the daemon would have written. It shares what is contiguous already."""
    first = next(iter(columns.values()))
    row_bytes = sum(column.itemsize for column in columns.values())
    step = max(1, 4 * _BATCH_BYTES // row_bytes)

    def batch(start: int) -> Any:
        rows = slice(start, start + step)
        arrays = [_array(columns[name][rows], types[name], first[rows]) for name in columns]
        return pa.RecordBatch.from_arrays(arrays, list(columns))

    starts = range(0, max(1, len(first)), step)
    return pa.Table.from_batches(in_parallel(batch, starts, threads_for(row_bytes * len(first))))
