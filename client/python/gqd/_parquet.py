"""Between Parquet and Arrow streams, a few batches at a time.

A stream gets its end marker only once it is whole, and one without it is refused. So neither side
can take the other's failure for the end of the table.
"""

import collections
import contextlib
import io
import os
import re
import shutil
import tempfile
import urllib.parse
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, BinaryIO, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from ._arrow_inputs import END_OF_STREAM, PANDAS_INDEX, plain, plain_type
from ._conversion import Needs
from ._edges import usual_ends
from ._errors import BadInput, InvalidParams, Storage
from ._files import draft_beside
from ._memory import write_all
from ._threads import threads_for

_BATCH_ROWS = 1 << 16
_READ_BYTES = 1 << 20
_GROUP_BYTES = 32 << 20
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"
# Their folders also hold files that are no longer part of the table.
_TABLE_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


class _Part(NamedTuple):
    name: str
    partitions: dict[str, str | None]
    file: BinaryIO | None = None  # If it is not to be opened by its name.


def _natural_order(name: str) -> list[Any]:
    return [int(run) if i % 2 else run for i, run in enumerate(re.split(r"([0-9]+)", name))]


def _parts_in(folder: str, partitions: dict[str, str | None]) -> Iterator[_Part]:
    for name in sorted(os.listdir(folder), key=_natural_order):
        path = os.path.join(folder, name)
        if name in _TABLE_LOGS:
            raise BadInput(f"{folder} is a table of {_TABLE_LOGS[name]}; export it as Parquet")
        is_folder = os.path.isdir(path)
        key, is_partition, value = map(urllib.parse.unquote, name.partition("="))
        if is_folder and is_partition and not name.startswith("."):
            yield from _parts_in(
                path, partitions | {key: None if value == _NULL_PARTITION else value}
            )
        elif not name.startswith((".", "_")) and not name.endswith(".crc"):
            yield from _parts_in(path, partitions) if is_folder else [_Part(path, partitions)]


@contextlib.contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as error:
        where = f"{name}: " if name else ""
        raise BadInput(f"{where}cannot be read as Parquet: {str(error).strip()}") from None


@contextlib.contextmanager
def _reading(part: _Part) -> Iterator[Any]:
    """Reading ahead would keep whole row groups in memory."""
    with (
        _blaming(part.name),
        contextlib.nullcontext(part.file) if part.file else open(part.name, "rb", 0) as file,
    ):
        yield pq.ParquetFile(
            file, pre_buffer=False, buffer_size=_READ_BYTES, page_checksum_verification=True
        )


def _partition_type(values: set[str | None]) -> Any:
    """As with ids, only an integer that is written plainly is one."""
    are_integers = all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", v) for v in values if v is not None)
    return pa.int64() if are_integers else pa.string()


def _stored_columns(part: _Part) -> tuple[tuple[str, Any], ...]:
    """The daemon passes over pandas' index at a table's end, but here partitions may follow it."""
    with _reading(part) as file:
        columns = [(field.name, plain_type(field.type)) for field in file.schema_arrow]
        if len(dict(columns)) < len(columns):
            raise pa.ArrowInvalid("two columns have the same name; rename one")
    while len(columns) > 1 and PANDAS_INDEX.fullmatch(columns[-1][0]):
        columns.pop()
    return tuple(columns)


def _schema_of(parts: Sequence[_Part], needs: Needs) -> Any:
    """Parts may order their columns differently, or give one a wider type.

    A column that is not needed gets the null type, which takes no bytes. It keeps its name and its
    place, so that the daemon chooses columns as it would among them all.
    """
    schemas = {part.name: _stored_columns(part) for part in parts}
    stored = dict.fromkeys(name for own in schemas.values() for name, _ in own)
    keys = dict.fromkeys(key for part in parts for key in part.partitions if key not in stored)
    names = [*stored, *keys]
    needed = _needed(names, needs)
    types = {key: _partition_type({part.partitions.get(key) for part in parts}) for key in keys}
    schema = pa.schema([(n, types[n] if n in keys and n in needed else pa.null()) for n in names])
    for name, own in schemas.items():
        with _blaming(name):
            wanted = pa.schema([field for field in own if field[0] in needed])
            schema = pa.unify_schemas([schema, wanted], promote_options="permissive")
    return schema


def _needed(names: list[str], needs: Needs) -> list[str]:
    """All, unless it is certain which."""
    wanted = needs.columns or (usual_ends(names) if needs.edges else None)
    chosen = [names[c] if isinstance(c, int) and 0 <= c < len(names) else c for c in wanted or ()]
    is_certain = len(chosen) >= 2 + needs.weights and all(name in names for name in chosen)
    return [name for name in names if name in chosen or not is_certain]


def _column(batch: Any, field: Any, part: _Part) -> Any:
    if field.type == pa.null():
        return pa.nulls(len(batch))
    if field.name in batch.schema.names:
        column = plain(batch[field.name])
        return column if column.type == field.type else column.cast(field.type)
    value = part.partitions.get(field.name)
    if value is None:
        return pa.nulls(len(batch), field.type)
    return pa.repeat(pa.scalar(value).cast(field.type), len(batch))


def _messages(parts: Sequence[_Part], schema: Any) -> Iterator[Any]:
    needed = [field.name for field in schema if field.type != pa.null()]
    yield schema.serialize()
    for part in parts:
        with _reading(part) as file:
            if not file.num_row_groups:  # pyarrow 18 fails on such a part.
                continue
            present = [name for name in needed if name in file.schema_arrow.names]
            for batch in file.iter_batches(_BATCH_ROWS, columns=present):
                columns = [_column(batch, field, part) for field in schema]
                yield pa.RecordBatch.from_arrays(columns, schema=schema).serialize()
    yield END_OF_STREAM


def _seekable(descriptor: int, files: contextlib.ExitStack) -> BinaryIO:
    """Parquet's index is at its end, so a pipe must first be copied to the disk."""
    file = files.enter_context(open(descriptor, "rb", buffering=0, closefd=False))  # noqa: SIM115
    if file.seekable():
        return file
    copy = files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy, _READ_BYTES)
    return copy


def read(source: str | int, name: str, needs: Needs, sink: int) -> None:
    """From a path, which may be a folder's, or from a descriptor that errors call `name`."""
    with contextlib.ExitStack() as files:
        if isinstance(source, int):
            parts = [_Part(name, {}, _seekable(source, files))]
        else:
            with _blaming(source):
                parts = [*_parts_in(source, {})] if os.path.isdir(source) else [_Part(source, {})]
        if not parts:
            raise BadInput(
                f"{source}: the folder has no parts; give a file, or a folder of Parquet"
            )
        for message in _messages(parts, _schema_of(parts, needs)):
            write_all(sink, message)


class _Whole(io.BufferedReader):
    """pyarrow stops at a stream's end marker, but would take the end of the file for one too."""

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        if len(data) < (size or 0):
            raise EOFError("the table was cut short")
        return data


def _groups(stream: Any) -> Iterator[Any]:
    """At least one, so that an empty table has a file with its columns."""
    batches: list[Any] = []
    size = 0
    for batch in stream:
        if size >= _GROUP_BYTES:
            yield pa.Table.from_batches(batches)
            batches, size = [], 0
        batches.append(batch)
        size += batch.nbytes
    yield pa.Table.from_batches(batches, stream.schema)


def _write_groups(stream: Any, write: Callable[[int, Any], None], threads: int) -> None:
    pending: collections.deque[Future[None]] = collections.deque()
    with ThreadPoolExecutor(threads) as pool:
        for number, group in enumerate(_groups(stream)):
            pending.append(pool.submit(write, number, group))
            if len(pending) > threads:
                pending.popleft().result()
        for future in pending:
            future.result()


def _options(stream: Any, compression: str | None) -> dict[str, Any]:
    """Trying a dictionary for numbers takes longer than writing them."""
    text = [field.name for field in stream.schema if field.type == pa.string()]
    return {"compression": compression or "snappy", "use_dictionary": text}


def _write_file(stream: Any, sink: int, compression: str | None) -> None:
    with open(sink, "wb", closefd=False) as file:
        writer = pq.ParquetWriter(file, stream.schema, **_options(stream, compression))
        try:
            _write_groups(stream, lambda _, group: writer.write_table(group, len(group) or 1), 1)
        except BaseException:
            file.raw.close()  # A part of the table must not get the footer of a whole one.
            with contextlib.suppress(ValueError, OSError):
                writer.close()
            raise
        writer.close()


def _write_folder(stream: Any, folder: str, compression: str | None) -> None:
    def write_part(number: int, group: Any) -> None:
        with open(os.path.join(draft, f"part-{number:05}.parquet"), "xb") as file:
            pq.write_table(group, file, len(group) or 1, **_options(stream, compression))

    draft = draft_beside(folder)
    os.mkdir(draft)
    try:
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(folder, draft)
        _write_groups(stream, write_part, threads_for(_GROUP_BYTES))
        os.rename(draft, folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def write(source: int, sink: str | int, compression: str | None) -> None:
    """To a descriptor, or to a folder that is new or empty. Raises EOFError if cut short."""
    if (
        isinstance(sink, str)
        and os.path.exists(sink)
        and (os.path.isfile(sink) or os.listdir(sink))
    ):
        raise InvalidParams(f"{sink} is in the way; parts go to a folder that is new or empty")
    try:
        with _Whole(io.FileIO(source, closefd=False)) as file:
            stream = pa.ipc.open_stream(file)
            if isinstance(sink, str):
                _write_folder(stream, os.path.realpath(sink), compression)
            else:
                _write_file(stream, sink, compression)
    except BrokenPipeError:
        raise
    except (pa.ArrowException, OSError) as error:
        raise Storage(f"cannot write Parquet: {getattr(error, 'strerror', 0) or error}") from None
