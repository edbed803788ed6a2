"""Turns a call's arguments into a request, and its reply into a result."""

import contextlib
import os
import sys
from collections.abc import Sequence
from typing import Any, BinaryIO

import numpy as np

from . import _conversion, _files
from ._attachments import INPUTS, Attachments
from ._errors import BadInput, InvalidParams
from ._memory import scratch
from ._methods import JOBS, PAGED, TABLE_ASKED_BY
from ._optional import has_pyarrow, require_pyarrow
from ._progress import Watcher, reporter_for
from ._results import WHOLE, Result, make_result
from ._wire import Json, Pool

# An output gets the whole table whatever `top` says, so a few rows are better sent in the reply.
_FEW_ROWS = 10_000
_FEW_MATCHES = 100  # These cost less as JSON than a file does.
_MANY_MATCHES = 100_000  # These repay importing pyarrow.
_FEW_EDGES = 100
_OF_A_PLAIN_UPDATE = {"graph", "insert", "delete", "triangles", "if_version", "timeout_ms"}
_NEED_FILES = INPUTS | {"output", "async"}
_CHANGES = {"graph.load", "graph.generate", "graph.update"}
_ABOUT_A_FILE = ("rows_written", "parts", "fds", "output_format")
_ABOUT_AN_EXPORT = ("format", "load_with", "lost", "warnings")


def _is_count(value: object) -> bool:
    return isinstance(value, (int, np.integer)) and int(value) >= 0


def _is_plain_edge(row: Any) -> bool:
    """Whether it needs no checking or converting, and means in JSON what it would in a file."""
    return (
        type(row) in (tuple, list)
        and (len(row) == 2 or len(row) == 3 and type(row[2]) in (int, float) and 0 <= row[2] < 1e15)
        and all(type(end) is int or type(end) is str and end.isprintable() for end in row[:2])
    )


def _is_small_update(method: str, params: Json) -> bool:
    """Its edges go in the request, which spares a file and asking whether the graph has weights."""
    if method != "graph.update" or not params.keys() <= _OF_A_PLAIN_UPDATE:
        return False
    return all(
        type(rows) in (tuple, list) and len(rows) <= _FEW_EDGES and all(map(_is_plain_edge, rows))
        for rows in (params.get("insert", ()), params.get("delete", ()))
    )


def _format_of_table(given: str | None, is_long_listing: bool) -> str:
    """`auto` is .npy, which is `rows` as it stands, or Arrow where .npy would pad text.

    A long listing mostly goes on to a data frame, which wants its columns apart.
    """
    if given == "arrow":
        require_pyarrow("output_format='arrow'")
    elif not has_pyarrow():
        return "npy"
    return given or ("arrow" if is_long_listing else "auto")


class Request:
    _cut = WHOLE
    _loops_added = 0
    _table: BinaryIO | None = None  # Of a submitted job, which cannot send descriptors back.

    def __init__(self, pool: Pool, method: str, params: Json) -> None:
        """Takes `params`, which has no None."""
        self._pool = pool
        self._method = method
        self._params = params

    def call(self, watcher: Watcher) -> Result:
        parts: list[int] = []
        try:
            return self._result(self._send(watcher, parts), parts)
        finally:
            for part in parts:
                os.close(part)

    def submit(self) -> int:
        """Returns the job's number."""
        return int(self._send(False, [])["job"])

    def result(self, reply: Json) -> Result:
        """Of a submitted job."""
        return self._result(reply, [self._table.fileno()] if self._table else [])

    def close(self) -> None:
        if self._table:
            self._table.close()

    def _send(self, watcher: Watcher, parts: list[int]) -> Json:
        params = self._params
        wants_table = self._method in TABLE_ASKED_BY and self._plan_table()
        if _NEED_FILES.isdisjoint(params) or _is_small_update(self._method, params):
            return self._exchange(watcher, (), parts if wants_table else None)
        with contextlib.ExitStack() as files:
            attachments = Attachments(self._pool, self._method, params, files)
            naming = self._name_output()
            attachments.attach_inputs()
            self._loops_added = attachments.loops_added
            if naming:
                attachments.attach("output", files.enter_context(naming))
            elif wants_table and "async" in params:
                self._table, wants_table = scratch(), False
                if params["output_format"] == "auto":  # Only for the daemon's own files.
                    params["output_format"] = "npy"
                attachments.attach("output", self._table.fileno())
            if attachments.descriptors:
                params["fds"] = len(attachments.descriptors)
            try:
                return self._exchange(
                    watcher, attachments.descriptors, parts if wants_table else None
                )
            except BadInput as error:
                error.args = (attachments.in_callers_terms(str(error)),)
                raise

    def _exchange(
        self, watcher: Watcher, descriptors: Sequence[int], parts: list[int] | None
    ) -> Json:
        method, params, reporter = self._method, self._params, None
        if method == "job.wait" or method in JOBS and "async" not in params:
            reporter = reporter_for(watcher, method)
            # Progress also gives the job's number, by which Ctrl-C waits for a change to stop.
            if reporter or method in _CHANGES or "output" in params:
                params["progress"] = True
        if parts is not None:
            params["output"] = {"memory": True}
        try:
            return self._pool.exchange(method, params, descriptors, reporter, parts)
        finally:
            if reporter:
                reporter.erase()

    def _result(self, reply: Json, parts: list[int]) -> Result:
        if self._loops_added and "loops_dropped" in reply:
            reply["loops_dropped"] -= self._loops_added
        if parts:
            for member in _ABOUT_A_FILE + _ABOUT_AN_EXPORT * (self._method == "graph.export"):
                reply.pop(member, None)
        return make_result(self._method, reply, self._params, parts, self._cut)

    def _name_output(self) -> contextlib.AbstractContextManager[int] | None:
        """Settles the format of the caller's output, and returns what will open it."""
        params = self._params
        if (output := params.get("output")) is None:
            return None
        is_async = "async" in params
        _files.name_output(output, params, self._method == "graph.export")
        _files.check_takes_bytes(output, params)
        if params.get("output_format") == "parquet":
            if is_async:
                raise InvalidParams("Parquet is written by this process, so use call, or .arrow")
            params["output_format"] = "arrow"
            return _conversion.writing(output, params.pop("output_compression", None))
        if is_async and not _files.outlives_us(output):
            raise InvalidParams("a submitted job's output must be a path or a plain binary file")
        return _files.writing(output, is_async)

    def _plan_table(self) -> bool:
        """Returns whether a table is to come as files of ours, and then chooses their format."""
        params, asked_by = self._params, TABLE_ASKED_BY[self._method]
        wants_rows = "output" in asked_by and params.pop("rows", False)
        if params.get("estimate") or params.get("explain"):
            for name in ("output", "output_format", "output_compression", "format"):
                params.pop(name, None)
            return False
        if "output" in params:
            return False
        given = params.get("output_format")
        for name in ("format", "output_compression"):
            if name in params:
                raise InvalidParams(f"{name} needs output")
        if given not in (None, "auto", "npy", "arrow"):
            raise InvalidParams("output_format needs output, unless it is auto, npy or arrow")
        if not (wants_rows or None in asked_by or not params.keys().isdisjoint(asked_by)):
            return False
        if self._method in PAGED and ("limit" not in asked_by or "per" in params):
            top, offset = params.get("top", sys.maxsize), params.get("offset", 0)
            if not (_is_count(top) and _is_count(offset)) or top <= _FEW_ROWS and not given:
                return False  # The daemon explains a mistake.
            self._cut = slice(int(offset), min(int(offset) + int(top), sys.maxsize))
            params.pop("top", None)
            params.pop("offset", None)
            params["output_format"] = _format_of_table(given, is_long_listing=False)
            return True
        limit = params.get("limit", sys.maxsize)
        if not _is_count(limit) or limit <= _FEW_MATCHES and not given:
            return False
        params["output_format"] = _format_of_table(given, limit > _MANY_MATCHES)
        return True
