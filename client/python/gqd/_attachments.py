"""Puts descriptors in the place of a request's files and data."""

import contextlib
import os
import re
from typing import Any

from . import _conversion, _files
from ._columns import as_ids, as_labels, as_weights, numbers_content, table_content
from ._edges import Facts, Reading, edges_content, lone_column, split_pairs
from ._errors import InvalidParams
from ._memory import Content, scratch
from ._methods import NUMBERS, VERTEX_WEIGHTS
from ._threads import release, threads_for
from ._wire import MOST_DESCRIPTORS, Json, Pool

_EDGES = ("edges", "insert", "delete")
_ONLY_FOR_FILES = ("format", "header", "separator", "encoding", "bad_rows")
_ESCAPED = re.compile(r"'+ *[-=+@\t\r\n]")
_CELL = re.compile(r"(?P<place>((?P<input>[a-z]+): )?(row \d+: )?)column '(?P<role>\w+)'")

INPUTS = frozenset([*_EDGES, "pattern_graph", "labels", *VERTEX_WEIGHTS, *NUMBERS])


class Attachments:
    """Changes `params`. The descriptors are open for as long as `files` is."""

    def __init__(self, pool: Pool, method: str, params: Json, files: contextlib.ExitStack) -> None:
        self._pool = pool
        self._method = method
        self._params = params
        self._files = files
        self._contents: dict[str, Content] = {}
        self._file_names: list[str] = []
        self._columns: dict[str, dict[str, str]] = {}  # Of each input's Facts.
        self.descriptors: list[int] = []
        self.loops_added = 0

    def attach(self, name: str, descriptor: int) -> None:
        self._params[name] = {"fd": len(self.descriptors)}
        self.descriptors.append(descriptor)

    def attach_inputs(self) -> None:
        self._attach_edges()
        self._attach_pattern()
        self._attach_values()
        self._write_contents()
        for name in ("format", "pattern_format"):
            if self._params.get(name) == "parquet" and self._method != "graph.export":
                self._params[name] = "arrow"

    def in_callers_terms(self, refusal: str) -> str:
        """The daemon knows neither a file's name nor what a frame calls its columns."""
        if len(self._file_names) == 1 and self._file_names[0] and not self._contents:
            return f"{self._file_names[0]}: {refusal}"
        cell = _CELL.match(refusal)
        if cell and (column := self._columns.get(cell["input"] or "edges", {}).get(cell["role"])):
            return cell["place"] + column + refusal[cell.end() :]
        return refusal

    def _write_contents(self) -> None:
        """They share the descriptors that are left, less one for an output, by their sizes."""
        spare = MOST_DESCRIPTORS - len(self.descriptors) - len(self._contents)
        spare -= "output" in self._params or "async" in self._params
        total = sum(content.size for content in self._contents.values()) or 1
        for name, content in self._contents.items():
            count = min(1 + spare * content.size // total, threads_for(content.size))
            parts = []
            for _ in range(count):
                parts.append(scratch())
                self._files.callback(release, content.size // count, parts[-1].close)
            content.write(parts)
            self._params[name] = {"fd": len(self.descriptors), "parts": count}
            self.descriptors += [part.fileno() for part in parts]

    def _attach_file(self, name: str, format_name: str = "") -> None:
        params, file = self._params, self._params[name]
        file_name = _files.name_of(file)
        if format_name and (hint := _files.input_format(file)):
            params.setdefault(format_name, hint)
        self._file_names.append(file_name)
        source: str | int = file_name
        if not (_files.is_path(file) and os.path.isdir(file_name)):
            source = self._files.enter_context(_files.reading(file))
        given = params.get(format_name)
        if isinstance(source, str) or _conversion.is_parquet(source, file_name, given):
            converted = _conversion.reading(source, file_name, self._needs(name), "async" in params)
            source = self._files.enter_context(converted)
        self.attach(name, source)

    def _needs(self, name: str) -> _conversion.Needs:
        params = self._params
        if name not in _EDGES:
            return _conversion.Needs(params.get("label_columns") if name == "labels" else None)
        # An update has weights if its graph does.
        weighted = params.get("weighted", name != "edges")
        return _conversion.Needs(params.get("columns"), edges=True, weights=weighted)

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
            self._contents[name], facts = edges_content(params[name], reading)
            self._columns[name] = facts.columns
            self._declare(name, facts)
            widths += [2 + reading.weighted] * (self._contents[name].format == "csv")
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
            self.loops_added = facts.loops_added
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
        self._contents["pattern_graph"], facts = edges_content(pattern, reading)
        self._params.setdefault("pattern_format", self._contents["pattern_graph"].format)
        if facts.directed:
            self._params.setdefault("pattern_directed", True)

    def _attach_values(self) -> None:
        for name in ("labels", *VERTEX_WEIGHTS, *NUMBERS):
            if (data := self._params.get(name)) is None:
                continue
            if _files.is_file(data):
                self._attach_file(name)
            elif name in NUMBERS:
                self._contents[name] = numbers_content(lone_column(data, name), name)
            else:
                self._attach_pairs(name, data)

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
        content = table_content(columns, False, params.get("encoding", "utf-8"))
        # In a CSV file of weights, the daemon would have to guess whether such an id is escaped.
        is_doubtful = (
            content.format == "csv" and name != "labels" and columns["id"].dtype.kind in "OU"
        )
        if is_doubtful and any(map(_ESCAPED.match, columns["id"])):
            params[name] = list(zip(*(c.tolist() for c in columns.values()), strict=True))
        else:
            self._contents[name] = content
