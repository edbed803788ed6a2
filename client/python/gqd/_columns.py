"""Checks columns of ids, labels and numbers, and writes them in forms that the daemon reads.

A column is a NumPy array, or pyarrow's chunked array where the data is Arrow already. The daemon
checks the values of the latter as it reads them.
"""

import codecs
import functools
import io
import sys
from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import BadInput
from ._memory import Content, Piece
from ._optional import has_pyarrow, is_instance

Column = NDArray[Any]

_CHUNK_ROWS = 1 << 16
_PIECE_BYTES = 4 << 20
# NumPy's scalars all have __float__.
_NOT_WEIGHTS = (np.flexible, np.complexfloating, np.datetime64, np.timedelta64)


def bad_row(what: str, row: int, problem: str) -> BadInput:
    return BadInput(f"{what}, row {row} (from 0): {problem}", row=int(row))


def _chunks(length: int, rows: int = _CHUNK_ROWS) -> Iterator[slice]:
    return (slice(start, start + rows) for start in range(0, length, rows))


def _check_present(missing: Any, what: str) -> None:
    if missing.any():
        row = np.argwhere(np.asarray(missing))[0][0]
        raise bad_row(what, row, "the value is missing; fill it in, or drop the row")


def _is_pandas_column(values: object) -> bool:
    kinds = [("pandas", "Series"), ("pandas", "Index"), ("pandas.api.extensions", "ExtensionArray")]
    return any(is_instance(values, *kind) for kind in kinds)


def _offers_arrow(data: object) -> bool:
    """pandas does too, but by converting columns that may not be needed."""
    offers = hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")
    return offers and not _is_pandas_column(data) and not is_instance(data, "pandas", "DataFrame")


def _as_arrow(values: Any, kinds: str = "UiufDO") -> Any:
    """A chunked array if the values are Arrow's or pandas' text, and of one of NumPy's kinds."""
    is_pandas_text = _is_pandas_column(values) and values.dtype.kind in "OU"
    if not (is_pandas_text or _offers_arrow(values)) or not has_pyarrow():
        return None
    from ._arrow_inputs import column_of, column_of_pandas, kind_of

    column = column_of_pandas(values) if is_pandas_text else column_of(values)
    return column if column is not None and kind_of(column) in kinds else None


def _check_no_nulls(column: Any, what: str) -> Any:
    if column.null_count:
        _check_present(np.asarray(column.is_null()), what)
    return column


def as_column(values: Any, what: str) -> Column:
    """Python's values stay as they are, where NumPy would make 1 into "1" or 1.0 to suit others.

    Text has the type U or object. Times, which NumPy would cast to counts of a unit, are refused.
    """
    if _is_pandas_column(values):
        _check_present(values.isna(), what)
    elif is_instance(values, "numpy.ma", "MaskedArray"):
        _check_present(np.ma.getmaskarray(values), what)
    elif (column := _as_arrow(values)) is not None:
        from ._arrow_inputs import plain

        values = _check_no_nulls(plain(column), what)
    elif not hasattr(values, "__array__"):
        return np.fromiter(values, object)
    column = np.asarray(values)
    if column.dtype.kind in "mM":
        raise BadInput(f"{what}: times are not ids or numbers; convert them to integers or strings")
    if column.dtype.kind == "S":
        try:
            return np.char.decode(column, "utf-8")
        except UnicodeDecodeError as error:
            raise BadInput(f"{what}: {error.object!r} is not UTF-8; decode it first") from None
    return column.astype(object) if column.dtype.kind == "T" else column


def _counts_as(kind: type, number: type) -> bool:
    """Python counts a truth value as an integer, and NumPy a span of time."""
    return issubclass(kind, number) and not issubclass(kind, bool | np.timedelta64)


def _is_exact_integer(reals: Column) -> Any:
    """Beyond its type's precision, a float may be another integer that was rounded."""
    bits = min(np.finfo(reals.dtype).nmant + 1, 63)
    return (reals == np.trunc(reals)) & (abs(reals) < 2.0**bits)


def _id_text(value: Any, what: str, row: int) -> str:
    if isinstance(value, str):
        return str.__str__(value)
    if _counts_as(type(value), Integral):
        return str(int(value))
    if isinstance(value, float | np.floating) and _is_exact_integer(np.asarray(value)):
        return str(int(value))
    raise bad_row(what, row, f"{value!r} is not an integer or a string")


def as_ids(values: Any, what: str) -> Any:
    """Integers that fit in int64 if all are such, and otherwise text."""
    if (column := _as_arrow(values, "UiuD")) is not None:
        return _check_no_nulls(column, what)
    ids = as_column(values, what)
    if ids.dtype.kind == "i" or ids.dtype.kind == "u" and ids.max(initial=0) < np.uint64(2**63):
        return ids
    if ids.dtype.kind == "f":
        exact = _is_exact_integer(ids)
        if not exact.all():
            row = int(exact.argmin())
            raise bad_row(what, row, f"{ids[row]} is not an exact integer or a string")
        return ids.astype(np.int64)
    if ids.dtype.kind == "U":
        return ids
    types = set(map(type, ids))
    if types == {str}:
        return ids
    integers = all(_counts_as(kind, Integral) for kind in types)
    if integers and -(2**63) <= int(min(ids, default=0)) <= int(max(ids, default=0)) < 2**63:
        return ids.astype(np.int64)
    return as_column((_id_text(value, what, row) for row, value in enumerate(ids)), what)


def as_weights(values: Any, what: str) -> Any:
    if (column := _as_arrow(values, "iufD")) is not None:
        return _check_no_nulls(column, what)
    weights = as_column(values, what)
    if weights.dtype.kind not in "biuf":
        for row, value in enumerate(weights):
            if not hasattr(value, "__float__") or isinstance(value, _NOT_WEIGHTS):
                raise bad_row(what, row, f"the weight {value!r} is not a real number")
    weights = weights.astype(np.float64, copy=False)
    if not (weights.min(initial=0) >= 0 and weights.max(initial=0) < np.inf):
        row = int((np.isfinite(weights) & (weights >= 0)).argmin())
        raise bad_row(what, row, f"the weight {weights[row]} is negative or not finite")
    return weights


def _label_text(label: Any, what: str, row: int) -> str:
    is_na = "pandas" in sys.modules and label is sys.modules["pandas"].NA
    if is_na or label is None or label != label:
        return ""
    return str(label) if isinstance(label, bool | np.bool_) else _id_text(label, what, row)


def as_labels(values: Any, what: str) -> Any:
    """None, and whatever is null or masked or pandas counts as missing, is no label."""
    if (column := _as_arrow(values, "Uiu")) is not None:
        return column
    if _is_pandas_column(values):
        values = list(values)  # As an array, integers with a gap would become floats.
    elif (column := _as_arrow(values)) is not None:
        values = column.to_pylist()
    elif is_instance(values, "numpy.ma", "MaskedArray"):
        values = np.ma.array(as_column(values.data, what), mask=values.mask).tolist()
    listed = as_column(values, what).tolist()
    return as_column((_label_text(label, what, row) for row, label in enumerate(listed)), what)


def _header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> Piece:
    header = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False, "shape": shape}
    file = io.BytesIO()
    np.lib.format.write_array_header_2_0(file, header)
    return file.getvalue


def _bytes_of(array: Column) -> Column:
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def array_content(arrays: Sequence[Column], shape: tuple[int, ...]) -> Content:
    """An .npy file of the arrays' elements, one array after another."""
    pieces = [_header(arrays[0].dtype, shape)]
    for array in arrays:
        for part in array if array.ndim == 2 and len(array) < array.shape[1] else [array]:
            rows = 1 + _PIECE_BYTES // max(1, part[:1].nbytes)
            pieces += [functools.partial(_bytes_of, part[c]) for c in _chunks(len(part), rows)]
    return Content("npy", pieces, sum(array.nbytes for array in arrays))


def _records_content(columns: Mapping[str, Column], length: int) -> Content:
    dtype = np.dtype([(n, "<f8" if c.dtype.kind == "f" else "<i8") for n, c in columns.items()])

    def piece(chunk: slice) -> Column:
        records = np.empty(min(chunk.stop, length) - chunk.start, dtype)
        for name, column in columns.items():
            records[name] = column[chunk]
        return _bytes_of(records)

    pieces = [functools.partial(piece, chunk) for chunk in _chunks(length)]
    return Content("npy", [_header(dtype, (length,)), *pieces], length * dtype.itemsize)


def _heading(name: str) -> str:
    """The daemon ignores a heading's punctuation, but skips any row that repeats the header."""
    return f"<:{name}:>"


def _fields(name: str, column: Column, chunk: slice) -> list[str]:
    values: list[Any] = column[chunk].tolist()
    if column.dtype.kind in "iuf":
        return list(map(repr, values))
    if name != "label" and "" in values:
        raise bad_row(name, chunk.start + values.index(""), "an id cannot be empty")
    joined = "".join(values).lower()
    for forbidden in ["\0", _heading(name)]:
        if forbidden in joined:
            for row, value in enumerate(values, chunk.start):
                if forbidden in value.lower():
                    raise bad_row(name, row, f"{value!r} may not hold {forbidden!r}")
    return [value.replace('"', '""') for value in values] if '"' in joined else values


def _csv_content(columns: Mapping[str, Column], length: int, encoding: str) -> Content:
    encode = codecs.getincrementalencoder(encoding)().encode

    def piece(chunk: slice) -> bytes:
        rows = zip(*(_fields(name, column, chunk) for name, column in columns.items()), strict=True)
        try:
            return encode('"' + '"\n"'.join(map('","'.join, rows)) + '"\n')
        except UnicodeEncodeError as error:
            culprit = error.object[error.start : error.end]
            raise BadInput(f"{culprit!r} cannot be written as {encoding}") from None

    header = functools.partial(encode, ",".join(map(_heading, columns)) + "\n")
    return Content("csv", [header, *(functools.partial(piece, c) for c in _chunks(length))])


def table_content(columns: Mapping[str, Any], may_be_npy: bool, encoding: str = "utf-8") -> Content:
    """Never .npy for text, which it would pad to the length of the longest.

    CSV serves where pyarrow is missing, or would take longer to import than a few rows to write.
    """
    length = len(next(iter(columns.values())))
    is_numpy = all(isinstance(column, np.ndarray) for column in columns.values())
    if is_numpy and may_be_npy and all(c.dtype.kind in "iuf" for c in columns.values()):
        return _records_content(columns, length)
    if is_numpy and (length <= _CHUNK_ROWS or not has_pyarrow()):
        return _csv_content(columns, length, encoding)
    from ._arrow_inputs import stream_content

    return stream_content(columns)


def numbers_content(values: Any, what: str) -> Content:
    """Python's numbers go as text, so that the daemon finds a type that holds them exactly."""
    if not _is_pandas_column(values) and (column := _as_arrow(values, "iuf")) is not None:
        chunks = [as_column(c, what) for c in _check_no_nulls(column, what).chunks or [column]]
        return array_content(chunks, (len(column),))
    numbers = as_column(values, what)
    if numbers.dtype != object or not len(numbers):
        numbers = numbers.astype(np.int64) if numbers.dtype == object else numbers
        return array_content([numbers], numbers.shape)

    def piece(chunk: slice) -> bytes:
        lines = []
        for row, number in enumerate(numbers[chunk], chunk.start):
            if not _counts_as(type(number), Real):
                raise bad_row(what, row, f"{number!r} is not a number")
            lines.append(f"{int(number) if isinstance(number, Integral) else float(number)}\n")
        return "".join(lines).encode()

    return Content("csv", [functools.partial(piece, chunk) for chunk in _chunks(len(numbers))])
