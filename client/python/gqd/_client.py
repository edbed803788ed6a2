"""The client, and its handles on graphs and jobs.

Keyword arguments are the protocol's parameters, and None counts as absent. Those that a signature
does not name are passed on, so the daemon's own list (`gqctl help METHOD`) is the whole truth.
"""

import contextlib
import os
import weakref
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, Literal, Protocol

from ._errors import InvalidParams, error_from
from ._files import File
from ._private import PrivateDaemon
from ._progress import Watcher
from ._request import Request
from ._results import Result, make_result
from ._wire import Pool, find_socket


class ArrowStream(Protocol):
    def __arrow_c_stream__(self, requested_schema: Any = ..., /) -> object: ...


# SciPy's matrices, pandas' frames and NetworkX's graphs are all iterable.
Data = File | Iterable[Any] | ArrowStream
Id = int | str


def connect(socket: str | os.PathLike[str] | None = None, *, progress: Watcher = None) -> "Client":
    """Connects to a running daemon.

    The default socket is $GQD_SOCKET, else $XDG_RUNTIME_DIR/gqd.sock if it exists, else
    /run/gqd/gqd.sock. `progress` is the default for every call: a function of a `Progress`, True
    for a bar, False for none, or None for a bar on a terminal or in a notebook.
    """
    return Client(socket, progress=progress)


def local(
    engine: Literal["auto", "gpu", "cpu"] = "auto",
    *,
    program: str | os.PathLike[str] | None = None,
    progress: Watcher = None,
    **settings: object,
) -> "Client":
    """Starts a private daemon, which ends when the client is closed or this process ends.

    `program` is by default $GQD_PROGRAM, else gqd on PATH. `settings` are the daemon's flags, such
    as `memory="8G"`. With `log_level`, the daemon logs to this process's standard error.
    """
    with contextlib.ExitStack() as on_failure:
        daemon = PrivateDaemon(program, {"engine": engine, **settings})
        on_failure.callback(daemon.stop)
        client = Client(daemon.socket, progress=progress)
        client._resources.push(on_failure.pop_all())
    return client


class Client:
    """Made by `connect` or `local`. Threads may share it, and their calls run side by side."""

    def __init__(
        self, socket: str | os.PathLike[str] | None = None, *, progress: Watcher = None
    ) -> None:
        self.socket = find_socket() if socket is None else os.fspath(socket)
        self.progress = progress
        self._pool = Pool(self.socket)
        self._resources = contextlib.ExitStack()
        self._resources.callback(self._pool.close)
        self._close = weakref.finalize(self, self._resources.close)

    def __repr__(self) -> str:
        return f"<gqd.Client at {self.socket!r}>"

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels calls that are under way. A private daemon ends; any other keeps its graphs."""
        self._pool.close()
        self._close()

    def call(self, method: str, /, *, progress: Watcher = None, **params: Any) -> Result:
        """Calls any method of the protocol. Every other call here is short for this one."""
        return self._call(method, params, progress)

    def _call(self, method: str, params: dict[str, Any], progress: Watcher) -> Result:
        if "async" in params:
            raise InvalidParams("for an async job, use submit")
        return self._request(method, params).call(self.progress if progress is None else progress)

    def submit(self, method: str, /, **params: Any) -> "Job":
        """As `call`, but returns at once. The job goes on even if this process ends."""
        request = self._request(method, params | {"async": True})
        try:
            job = Job(self, request.submit())
        except BaseException:
            request.close()
            raise
        job._request = request
        weakref.finalize(job, request.close)
        return job

    def _request(self, method: str, params: dict[str, Any]) -> Request:
        given = {
            key: value.name if isinstance(value, Graph) else value
            for key, value in params.items()
            if value is not None
        }
        return Request(self._pool, method, given)

    def info(self) -> Result:
        """The daemon's version, engine, devices and limits."""
        return self.call("server.info")

    def stats(self) -> Result:
        """The daemon's memory, jobs and queues."""
        return self.call("server.stats")

    def load(
        self,
        name: str,
        data: Data,
        *,
        directed: bool | None = None,
        weighted: bool | None = None,
        columns: Sequence[Hashable] | None = None,
        weight: Hashable = None,
        labels: Data | None = None,
        label: Hashable = None,
        label_columns: Sequence[Hashable] | None = None,
        escaped: bool | None = None,
        replace: bool | None = None,
        **params: Any,
    ) -> "Graph":
        """Loads a path, open file, array, table, sparse matrix, NetworkX graph or list of pairs.

        `weight` names the column or the edge attribute that has the weights, and `label` the node
        attribute that has the labels. The daemon's reply is the graph's `loaded`.
        """
        loaded = self.call(
            "graph.load",
            graph=name,
            edges=data,
            directed=directed,
            weighted=weighted,
            columns=columns,
            weight=weight,
            labels=labels,
            label=label,
            label_columns=label_columns,
            escaped=escaped,
            replace=replace,
            **params,
        )
        return Graph(self, name, loaded)

    def generate(
        self, name: str, kind: Literal["kron", "rgg"], scale: int, **params: Any
    ) -> "Graph":
        """Makes a synthetic graph of 2^scale vertices."""
        loaded = self.call("graph.generate", graph=name, kind=kind, scale=scale, **params)
        return Graph(self, name, loaded)

    def graph(self, name: str) -> "Graph":
        """A graph that the daemon already has."""
        self.call("graph.info", graph=name)
        return Graph(self, name)

    def graphs(self) -> list["Graph"]:
        """The graphs that this user may read."""
        return [Graph(self, info["graph"]) for info in self.call("graph.list").graphs]

    def sort(self, keys: Data, *, descending: bool | None = None, **params: Any) -> Result:
        """Sorts numbers stably, and gives `keys` and `order`."""
        return self.call("sort", keys=keys, descending=descending, **params)

    def rank_list(self, successors: Data, *, weights: Data | None = None, **params: Any) -> Result:
        """Gives `ranks`, each node's place in its linked list. A successor of -1 ends a list."""
        return self.call("rank.list", successors=successors, weights=weights, **params)

    def job(self, number: int) -> "Job":
        """A job that is unfinished, or whose result is kept."""
        self.call("job.status", job=number)
        return Job(self, number)

    def jobs(self) -> list["Job"]:
        """This user's unfinished jobs and kept results."""
        return [Job(self, status["job"]) for status in self.call("job.list").jobs]


class Graph:
    """A name in the daemon. The graph stays there until it is dropped, whatever becomes of this."""

    def __init__(self, client: Client, name: str, loaded: Result | None = None) -> None:
        self.client = client
        self.name = name
        self._loaded = loaded

    def __repr__(self) -> str:
        return f"<gqd.Graph {self.name!r}>"

    @property
    def loaded(self) -> Result:
        """The reply to the `load` or `generate` that returned this handle."""
        if self._loaded is None:
            raise AttributeError("this handle did not load the graph; use info()")
        return self._loaded

    def _call(self, method: str, /, *, progress: Watcher = None, **params: Any) -> Result:
        return self.client._call(method, dict(graph=self.name, **params), progress)

    def info(self) -> Result:
        """Its `version`, `vertices`, `edges` and so on, as they are now."""
        return self._call("graph.info")

    def update(
        self, *, insert: Data | None = None, delete: Data | None = None, **params: Any
    ) -> Result:
        """Deletes and then inserts edges, all or nothing. Each is data as for `Client.load`."""
        return self._call("graph.update", insert=insert, delete=delete, **params)

    def triangles(self, *, per: Literal["vertex", "edge"] | None = None, **params: Any) -> Result:
        """Gives `triangles`, and with `per` also `rows`."""
        return self._call("triangles", per=per, **params)

    def match(
        self,
        pattern: "str | Graph | Data",
        *,
        induced: bool | None = None,
        pin: Mapping[Any, Id | Collection[Id]] | None = None,
        limit: int | None = None,
        rows: bool = False,
        per: Literal["vertex"] | None = None,
        **params: Any,
    ) -> Result:
        """Counts `subgraphs` and `embeddings`. `limit` lists some as `rows`, and `rows` all.

        With `per`, the `rows` have the counts at each vertex, most first.

        A string is a pattern's name or text. A pattern may also be a loaded graph, or data as for
        `Client.load`, with a file's path as a `pathlib.Path`.
        """
        params["pattern" if isinstance(pattern, str) else "pattern_graph"] = pattern
        return self._call(
            "match", induced=induced, pin=pin, limit=limit, rows=rows, per=per, **params
        )

    def census(
        self,
        size: Literal[3, 4, 5] | None = None,
        *,
        induced: bool | None = None,
        per: Literal["vertex"] | None = None,
        directed: bool | None = None,
        **params: Any,
    ) -> Result:
        """Gives `rows` of graphlets, with `per` of each vertex's orbits, or of directed triads."""
        return self._call(
            "census", size=size, induced=induced, per=per, directed=directed, **params
        )

    def cliques(self, *, max_size: int | None = None, **params: Any) -> Result:
        """Gives `rows` of size and cliques, from 1 to the largest."""
        return self._call("cliques", max_size=max_size, **params)

    def pagerank(
        self,
        *,
        damping: float | None = None,
        personalization: Data | None = None,
        top: int | None = None,
        **params: Any,
    ) -> Result:
        """Gives `rows` of vertex and score, best first, and whether they `converged`."""
        return self._call(
            "rank.pagerank", damping=damping, personalization=personalization, top=top, **params
        )

    def rank_tree(self, *, root: Id | None = None, **params: Any) -> Result:
        """Roots a forest, and gives `rows` of vertex, parent, depth, preorder and size."""
        return self._call("rank.tree", root=root, **params)

    def rank_list(self, **params: Any) -> Result:
        """For a directed graph of chains, gives `rows` of vertex, head and rank."""
        return self._call("rank.list", **params)

    def export(self, output: File | None = None, **params: Any) -> Result:
        """Writes the graph to a file, or without one gives its edges as `rows`."""
        return self._call("graph.export", output=output, **params)

    def drop(self) -> Result:
        """Makes the daemon forget the graph."""
        return self._call("graph.drop")


class Job:
    """A job that runs without anyone waiting for it."""

    def __init__(self, client: Client, number: int) -> None:
        self.client = client
        self.number = number
        self._request: Request | None = None

    def __repr__(self) -> str:
        return f"<gqd.Job {self.number}>"

    def status(self) -> Result:
        """Its `state` and `progress`."""
        return self.client.call("job.status", job=self.number)

    def wait(self, *, timeout_ms: int | None = None, progress: Watcher = None) -> Result:
        """Returns or raises as `call` would have. A timeout or Ctrl-C leaves the job running."""
        status = self.client.call(
            "job.wait", job=self.number, timeout_ms=timeout_ms, progress=progress
        )
        if status.state != "done":
            raise error_from(status.error)
        if self._request:
            return self._request.result(status.result)
        return make_result(status.method, status.result, {})

    def cancel(self) -> Result:
        """Stops it, and gives its last status."""
        return self.client.call("job.cancel", job=self.number)
