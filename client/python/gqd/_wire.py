"""Connections to the daemon.

A connection carries one request at a time, and is used again only after that one's reply was read
whole. So threads need no lock, nothing is matched by id, and hanging up cancels exactly one job.
"""

import array
import contextlib
import errno
import json
import math
import os
import select
import socket
from collections.abc import Callable, Mapping, Sequence, Set
from typing import Any

import numpy as np

from ._columns import as_column
from ._errors import CannotConnect, Disconnected, Error, InvalidParams, error_from

Json = dict[str, Any]

MOST_DESCRIPTORS = 16  # Of a request, and of a reply.

_READ_BYTES = 1 << 16
_ANCILLARY_BYTES = socket.CMSG_SPACE(MOST_DESCRIPTORS * array.array("i").itemsize)
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_decode = json.JSONDecoder().raw_decode

_HOW_TO_START = (
    "start a daemon with 'gqd &', name a running one with socket= or GQD_SOCKET, "
    "or use gqd.local() for a private one"
)


def find_socket() -> str:
    if given := os.environ.get("GQD_SOCKET"):
        return given
    directory = os.environ.get("XDG_RUNTIME_DIR")
    if directory and os.path.exists(own := os.path.join(directory, "gqd.sock")):
        return own
    return "/run/gqd/gqd.sock"


def _as_json(value: Any) -> Any:
    """The usual types come first, since a test against an abstract class is slow."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, int):
        return value if -(2**63) <= value < 2**63 else str(value)
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, (dict, Mapping)):
        return {str(key): _as_json(item) for key, item in value.items()}
    if isinstance(value, np.generic):
        if not isinstance(item := value.item(), np.generic) and value.dtype.kind not in "mM":
            return _as_json(item)
    elif isinstance(value, os.PathLike):
        return os.path.abspath(value)
    elif isinstance(value, (list, tuple, Sequence, Set)) and not isinstance(value, bytes):
        return [_as_json(item) for item in value]
    elif hasattr(value, "__array__"):
        return _as_json(as_column(value, "a parameter").tolist())
    raise InvalidParams(f"a {type(value).__name__} cannot be sent as a parameter")


class _Connection:
    def __init__(self, path: str) -> None:
        self.process = os.getpid()
        self.socket = socket.socket(socket.AF_UNIX)
        self.socket.settimeout(None)  # Whatever socket.setdefaulttimeout says.
        try:
            self.socket.connect(path)
        except OSError as error:
            self.socket.close()
            raise CannotConnect(
                f"cannot connect to {path!r}: {error.strerror or error}; {_HOW_TO_START}"
            ) from error
        self._unread = bytearray()
        self._poll = select.poll()
        self._poll.register(self.socket, select.POLLIN)

    def is_usable(self) -> bool:
        """An idle connection has something to read only if the daemon has hung up."""
        return self.process == os.getpid() and not self._unread and not self._poll.poll(0)

    def send(self, line: bytes, descriptors: Sequence[int]) -> None:
        try:
            sent = socket.send_fds(self.socket, [line], descriptors) if descriptors else 0
            if sent < len(line):
                self.socket.sendall(line[sent:], socket.MSG_NOSIGNAL)
        except (BrokenPipeError, ConnectionResetError):
            pass  # A daemon that turns a connection away says why first, and that can be read.

    def _read(self, received: list[int] | None) -> bytes:
        if received is None:
            return self.socket.recv(_READ_BYTES)
        data, ancillary, flags, _ = self.socket.recvmsg(
            _READ_BYTES, _ANCILLARY_BYTES, socket.MSG_CMSG_CLOEXEC
        )
        for _, _, descriptors in ancillary:
            received += array.array("i", descriptors)
        if flags & socket.MSG_CTRUNC:
            raise OSError(errno.EMFILE, "this process has too many open files to take a result")
        return data

    def receive(self, received: list[int] | None) -> Json:
        unread, searched = self._unread, 0
        while (end := unread.find(b"\n", searched)) < 0:
            searched = len(unread)
            try:  # noqa: SIM105 (contextlib.suppress would slow every call)
                unread += self._read(received)
            except ConnectionResetError:
                pass
            if len(unread) == searched:
                raise Disconnected("the connection to the daemon ended before it replied")
        message: Json = _decode(unread[:end].decode())[0]
        del unread[: end + 1]
        return message

    def hang_up(self) -> None:
        """Works even if a forked child holds a copy, and never hangs up for the parent."""
        if self.process == os.getpid():
            with contextlib.suppress(OSError):
                self.socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self.hang_up()
        self.socket.close()


class Pool:
    """Holds no lock, since a finalizer may call it from the middle of another call."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._idle = [_Connection(path)]
        self._busy: set[_Connection] = set()
        self._closed = False

    def exchange(
        self,
        method: str,
        params: Json,
        descriptors: Sequence[int] = (),
        on_progress: Callable[[Json], None] | None = None,
        received: list[int] | None = None,
    ) -> Json:
        """Descriptors that come back go to `received`, to be closed even if this raises."""
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": _as_json(params)}
        line = _encode(request).encode() + b"\n"
        connection = self._take()
        job = None
        try:
            self._busy.add(connection)
            connection.send(line, descriptors)
            while "method" in (message := connection.receive(received)):
                if message["method"] == "job.progress":
                    job = message["params"]["job"]
                    if on_progress:
                        on_progress(message["params"])
        except BaseException:
            connection.close()
            if job is not None and method != "job.wait":
                self._await_cancellation(job)
            raise
        finally:
            self._busy.discard(connection)
        self._idle.append(connection)
        if self._closed:
            self.close()
        if "error" in message:
            raise error_from(message["error"])
        result: Json = message["result"]
        return result

    def close(self) -> None:
        self._closed = True
        for connection in self._busy.copy():
            connection.hang_up()
        while idle := self._pop():
            idle.close()

    def _pop(self) -> _Connection | None:
        try:
            return self._idle.pop()
        except IndexError:
            return None

    def _take(self) -> _Connection:
        if self._closed:
            raise Disconnected("the client is closed")
        while connection := self._pop():
            if connection.is_usable():
                return connection
            connection.close()
        return _Connection(self.path)

    def _await_cancellation(self, job: int) -> None:
        """So that the caller's next request cannot race with a change that was interrupted."""
        with contextlib.suppress(Error):
            self.exchange("job.cancel", {"job": job})
