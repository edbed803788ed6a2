"""Parquet for a request. The daemon has one end of a pipe of Arrow, and a thread the other."""

import contextlib
import fcntl
import os
import select
import stat
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from . import _files
from ._errors import Error
from ._memory import scratch
from ._optional import require_pyarrow

_MAGIC = b"PAR1"
_PIPE_BYTES = 1 << 20


class Needs(NamedTuple):
    """What the request says of the columns that the daemon will read."""

    columns: Sequence[str | int] | None = None
    edges: bool = False
    weights: bool = False  # Unless `columns` has three, the daemon looks for these among all.


def is_parquet(descriptor: int, name: str, format_name: str | None) -> bool:
    """Both ends of the content are looked at, since an edge list may start with the id PAR1."""
    if format_name not in (None, "arrow"):  # As `load_with` has it after an export.
        return format_name == "parquet"
    if _files.is_named_parquet(name):
        return True
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode) or status.st_size < 2 * len(_MAGIC):
        return False
    ends = (0, status.st_size - len(_MAGIC))
    try:
        return all(os.pread(descriptor, len(_MAGIC), end) == _MAGIC for end in ends)
    except OSError:  # The daemon will say why it cannot be read.
        return False


@contextlib.contextmanager
def _piped(convert: Callable[[int], None], daemon_reads: bool) -> Iterator[int]:
    """Yields the daemon's end. Of two failures, the one that caused the other is raised."""
    failures: list[Exception] = []
    ours, theirs = os.pipe()[:: -1 if daemon_reads else 1]
    with contextlib.suppress(OSError):
        fcntl.fcntl(ours, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def work() -> None:
        try:
            convert(ours)
        except Exception as failure:
            failures.append(failure)
        finally:
            os.close(ours)

    thread = threading.Thread(target=work, daemon=True)
    try:
        try:
            thread.start()
            if daemon_reads:  # To an update, an input that ends at once would be an empty batch.
                poll = select.poll()
                poll.register(theirs, select.POLLIN)
                poll.poll()
            if failures:
                raise failures[0]
            yield theirs
        finally:
            os.close(theirs)
    except Error:
        thread.join()
        if failures and not isinstance(failures[0], BrokenPipeError | EOFError):
            raise failures[0] from None
        raise
    thread.join()
    if failures:
        raise failures[0]


@contextlib.contextmanager
def reading(source: str | int, name: str, needs: Needs, at_once: bool) -> Iterator[int]:
    """`at_once` is for a job that may outlive this process, and converts it all to memory."""
    require_pyarrow("Parquet")
    from ._parquet import read

    def convert(sink: int) -> None:
        read(source, name, needs, sink)

    if not at_once:
        with _piped(convert, daemon_reads=True) as descriptor:
            yield descriptor
        return
    with scratch() as copy:
        convert(copy.fileno())
        copy.seek(0)
        yield copy.fileno()


@contextlib.contextmanager
def writing(file: _files.File, compression: str | None) -> Iterator[int]:
    require_pyarrow("Parquet")
    from ._parquet import write

    name = _files.name_of(file)
    is_folder = _files.is_path(file) and (name.endswith("/") or os.path.isdir(name))
    with (
        contextlib.nullcontext(name) if is_folder else _files.writing(file, False) as sink,
        _piped(lambda source: write(source, sink, compression), daemon_reads=False) as descriptor,
    ):
        yield descriptor
