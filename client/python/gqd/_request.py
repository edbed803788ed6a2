"""Turns a call's arguments into parameters and descriptors, and its reply into a result."""

import contextlib
import re
import sys
import threading
from typing import Any, BinaryIO

import numpy as np

from . import _files
from ._columns import as_ids, as_labels, as_weights, write_csv, write_numbers
from ._edges import Facts, Reading, split_pairs, write_edges
from ._errors import BadInput, InvalidParams
from ._methods import JOBS, NUMBERS, PAGED, TABLE_ASKED_BY, VERTEX_WEIGHTS
from ._progress import Watcher, reporting
from ._results import Result, make_result, read_table
from ._wire import Json, Pool

_EDGES = ("edges", "insert", "delete")
_ONLY_FOR_FILES = ("format", "header", "separator", "encoding", "bad_rows")
_ESCAPED = re.compile(r"'+ *[-=+@\t\r\n]")

# An output gets the whole table whatever `top` says, so a few rows are better sent in the reply.
_FEW_ROWS = 10_000


class Request:
    def __init__(self, pool: Pool, method: str, params: Json) -> None:
        self._pool = pool
        self._method = method
        self._params = {name: value for name, value in params.items() if value is not None}
        self._descriptors: list[int] = []
        self._files = contextlib.ExitStack()
        self._file_names: list[str] = []
        self._loops_added = 0
        self._cut = slice(None)
        self._table: BinaryIO | None = None
        self._table_lock = threading.Lock()  # Several threads may wait for one job.

    def send(self, watcher: Watcher) -> Json:
        with self._files, reporting(watcher, self._method) as report:
            self._attach_edges()
            self._attach_pattern()
            self._attach_values()
            self._attach_output()
            if self._descriptors:
                self._params["fds"] = len(self._descriptors)
            if self._method == "job.wait" or self._method in JOBS and "async" not in self._params:
                self._params["progress"] = True  # It also tells which job to cancel.
            try:
                return self._pool.exchange(self._method, self._params, self._descriptors, report)
            except BadInput as error:
                inputs = len(self._descriptors) - ("output" in self._params)
                if inputs == len(self._file_names) == 1:  # The daemon has only its descriptor.
                    error.args = (f"{self._file_names[0]}: {error}",)
                raise

    def result(self, reply: Json) -> Result:
        if "loops_dropped" in reply:
            reply["loops_dropped"] -= self._loops_added
        if not self._table:
            return make_result(self._method, reply, self._params)
        reply.pop("rows_written", None)
        if self._method == "graph.export":
            for about_a_file in ("format", "load_with", "lost", "warnings"):
                reply.pop(about_a_file, None)
        with self._table_lock:
            table = read_table(self._method, self._table, self._cut)
        return make_result(self._method, reply, table=table)

    def close(self) -> None:
        if self._table:
            self._table.close()

    def _attach(self, name: str, descriptor: int) -> None:
        self._params[name] = {"fd": len(self._descriptors)}
        self._descriptors.append(descriptor)

    def _attach_file(self, name: str, format_name: str | None = None) -> None:
        file = self._params[name]
        if format_name and (hint := _files.input_format(file)):
            self._params.setdefault(format_name, hint)
        if _files.name_of(file):
            self._file_names.append(_files.name_of(file))
        self._attach(name, self._files.enter_context(_files.reading(file)))

    def _attach_graph_data(self, name: str, reading: Reading) -> Facts:
        file = self._files.enter_context(_files.scratch())
        facts = write_edges(file, self._params[name], reading)
        self._attach(name, _files.rewound(file))
        return facts

    def _attach_edges(self) -> None:
        params = self._params
        given = [name for name in _EDGES if name in params]
        in_memory = [name for name in given if not _files.is_file(params[name])]
        hints = {None if name in in_memory else _files.input_format(params[name]) for name in given}
        if len(hints) > 1 and "format" not in params:  # One format serves every input.
            raise InvalidParams(
                f"{' and '.join(given)} seem to have different formats; send them in two updates"
            )
        for name in given:
            if name not in in_memory:
                self._attach_file(name, "format")
        if not in_memory:
            return
        for name in _ONLY_FOR_FILES + (("columns",) if in_memory != given else ()):
            if name in params:
                raise InvalidParams(f"{name} is for files, and {in_memory[0]} is not one")
        reading = Reading(
            directed=params.get("directed"),
            columns=params.pop("columns", None),
            weight=params.pop("weight", None),
            label=params.pop("label", None),
            as_text="source_prefix" in params or "target_prefix" in params,
        )
        names_three = reading.columns is not None and len(reading.columns) == 3
        if names_three or reading.weight is not None:
            params.setdefault("weighted", True)
        reading.weighted = bool(params.get("weighted"))
        if self._method == "graph.update":
            graph = self._pool.exchange("graph.info", {"graph": params.get("graph")})
            reading.directed = graph["directed"]
        widths = []
        for name in in_memory:
            if name != "edges":
                reading.weighted = name == "insert" and graph["weighted"]
            facts = self._attach_graph_data(name, reading)
            self._declare(name, facts)
            widths += [2 + reading.weighted] * facts.is_text
        # These serve every input. Beside a file or an array, our header alone names the columns.
        if len(widths) == len(given):
            params.update(format="csv", header=True, separator=",", columns=[*range(max(widths))])

    def _declare(self, name: str, facts: Facts) -> None:
        params = self._params
        if facts.labels is not None and name != "delete":
            if "labels" in params:
                raise InvalidParams("give label or labels, not both")
            params["labels"] = facts.labels
        if name == "edges":
            self._loops_added = facts.loops_added
            for fact in ("directed", "vertices"):
                if getattr(facts, fact) is not None:
                    params.setdefault(fact, getattr(facts, fact))

    def _attach_pattern(self) -> None:
        pattern = self._params.get("pattern_graph")
        if pattern is None or isinstance(pattern, str):
            return
        if _files.is_file(pattern):
            self._attach_file("pattern_graph", "pattern_format")
            return
        reading = Reading(directed=self._params.get("pattern_directed"))
        facts = self._attach_graph_data("pattern_graph", reading)
        self._params.setdefault("pattern_format", "csv" if facts.is_text else "npy")
        if facts.directed:
            self._params.setdefault("pattern_directed", True)

    def _attach_values(self) -> None:
        for name in ("labels", *VERTEX_WEIGHTS, *NUMBERS):
            if (data := self._params.get(name)) is None:
                continue
            if _files.is_file(data):
                self._attach_file(name)
                continue
            if name not in NUMBERS:
                self._attach_pairs(name, data)
                continue
            file = self._files.enter_context(_files.scratch())
            write_numbers(file, data, name)
            self._attach(name, _files.rewound(file))

    def _attach_pairs(self, name: str, data: Any) -> None:
        params = self._params
        ids, values = split_pairs(
            data, name, params.get("label_columns") if name == "labels" else None
        )
        columns = {"id": as_ids(ids, name)}
        if name == "labels":
            columns["label"] = as_labels(values, name)
            params["label_columns"] = [0, 1]
        else:
            columns["weight"] = as_weights(values, name)
            # In a file of weights, the daemon would have to guess whether such an id is escaped.
            if columns["id"].dtype.kind in "OU" and any(map(_ESCAPED.match, columns["id"])):
                params[name] = list(zip(*(c.tolist() for c in columns.values()), strict=True))
                return
        file = self._files.enter_context(_files.scratch())
        write_csv(file, columns, params.get("encoding", "utf-8"))
        self._attach(name, _files.rewound(file))

    def _attach_output(self) -> None:
        params = self._params
        is_export = self._method == "graph.export"
        format_name = "format" if is_export else "output_format"
        asked_by = TABLE_ASKED_BY.get(self._method, [])
        wants_rows = "output" in asked_by and params.pop("rows", False)
        if params.get("estimate") or params.get("explain"):
            params.pop("output", None)
            params.pop(format_name, None)
        elif (output := params.get("output")) is not None:
            is_given = format_name in params or "output_format" in params
            params |= _files.output_format(output, is_export, is_given)
            is_async = "async" in params
            if is_async and not _files.outlives_us(output):
                raise InvalidParams(
                    "a submitted job's output must be a path or a plain binary file"
                )
            self._attach("output", self._files.enter_context(_files.writing(output, is_async)))
        elif format_name in params:
            raise InvalidParams(f"{format_name} needs output")
        elif wants_rows or any(name is None or name in params for name in asked_by):
            self._ask_for_table(format_name)

    def _ask_for_table(self, format_name: str) -> None:
        params = self._params
        if self._method in PAGED:
            top, offset = params.get("top", sys.maxsize), params.get("offset", 0)
            is_valid = all(isinstance(n, int | np.integer) and n >= 0 for n in (top, offset))
            if not is_valid or top <= _FEW_ROWS:  # The daemon explains a mistake.
                return
            self._cut = slice(offset, int(offset) + int(top))
            params.pop("top", None)
            params.pop("offset", None)
        self._table = _files.scratch()
        params[format_name] = "npy"
        self._attach("output", self._table.fileno())
