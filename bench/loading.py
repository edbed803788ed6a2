"""From a user's data to a resident graph: a large CSV of names, and a NumPy array."""

import importlib.util
import os
import re
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from bench import daemon, report
from bench.graphs import expect

GIB = 1 << 30
CSV_ROWS, CSV_SECONDS, CSV_GIB = 200_000_000, 60, 16
ROWS_PER_NAME = 5
# Of the host's memory: the file and the daemon, and as much again to spare.
BYTES_PER_ROW = 160
MOST_GROWTH = 12  # For ten times the rows; less of the larger table of names stays in cache.

ARRAY_EDGES, ARRAY_VERTICES, ARRAY_LOADS = 10_000_000, 1_000_000, 3


@dataclass(frozen=True)
class Load:
    seconds: float
    read_ms: float
    peak_gib: float


def bytes_in(path: str, field: str) -> int:
    (kibibytes,) = re.findall(rf"^{field}:\s*(\d+) kB", Path(path).read_text(), re.MULTILINE)
    return int(kibibytes) << 10


def load_names(build: Path, engine: str, rows: int) -> Load:
    """In a daemon of its own, so that the peak is this load's."""
    names = rows // ROWS_PER_NAME
    with open(os.memfd_create("users.csv"), "w+b") as file, daemon.start(build, engine) as gqd:
        subprocess.run([build / "bench/users", str(rows), str(names)], stdout=file, check=True)
        file.seek(0)
        started = time.perf_counter()
        loaded = gqd.call("graph.load", [file.fileno()], graph="users", edges={"fd": 0}, fds=1)
        seconds = time.perf_counter() - started
        peak = bytes_in(f"/proc/{gqd.call('server.info')['pid']}/status", "VmHWM")
    expect("vertices", loaded["vertices"], names)
    expect("rows", loaded["edges"] + loaded["loops_dropped"] + loaded["repeats_merged"], rows)
    return Load(seconds, loaded["timing"]["read_ms"], peak / GIB)


def measure_csv(build: Path, engine: str) -> None:
    affordable = bytes_in("/proc/meminfo", "MemAvailable") // BYTES_PER_ROW
    rows = next(n for n in (CSV_ROWS // 10**power for power in range(7)) if n <= affordable)
    if rows < CSV_ROWS:
        report.skipped(f"a CSV of {CSV_ROWS:,} rows", "this host has too little memory")
    title = f"A CSV with a new name for every {ROWS_PER_NAME} rows, on the {engine.upper()}"
    report.table(title, "Rows", "Load", "Target", "Reading, ms", "Peak memory", "Target")
    loads = []
    for size in rows // 10, rows:
        load = load_names(build, engine, size)
        loads.append(load)
        cells = [
            report.at_most(load.seconds, CSV_SECONDS, " s"),
            report.at_most(load.peak_gib, CSV_GIB, " GiB"),
        ]
        time_cells, peak_cells = (c if size == CSV_ROWS else (c[0], "") for c in cells)
        report.row(f"{size:,}", *time_cells, report.figure(load.read_ms), *peak_cells)
    small, large = loads
    report.row(
        "The larger over the smaller",
        *report.at_most(large.seconds / small.seconds, MOST_GROWTH),
        report.figure(large.read_ms / small.read_ms),
        *report.at_most(large.peak_gib / small.peak_gib, MOST_GROWTH),
    )


def measure_array(build: Path, engine: str) -> None:
    import numpy

    edges = numpy.random.default_rng(1).integers(ARRAY_VERTICES, size=(ARRAY_EDGES, 2))
    seconds = []
    with daemon.start(build, engine) as own, own.python_client() as client:
        for _ in range(ARRAY_LOADS):
            started = time.perf_counter()
            client.load("g", edges, replace=True)
            seconds.append(time.perf_counter() - started)
        loaded = own.call("graph.info", graph="g")
    low, high = edges.min(axis=1), edges.max(axis=1)
    pairs = numpy.sort((low * ARRAY_VERTICES + high)[low != high])
    expect("edges", loaded["edges"], 1 + int(numpy.count_nonzero(numpy.diff(pairs))))

    report.table(f"From NumPy, on the {engine.upper()}", "Work", "Measured", "Target")
    report.row(f"{ARRAY_EDGES:,} edges, first time", *report.at_most(seconds[0], 1, " s"))
    median = statistics.median(seconds)
    report.row(f"The same, median of {ARRAY_LOADS}", *report.at_most(median, 1, " s"))


def measure_loading(build: Path, engine: str) -> None:
    measure_csv(build, engine)
    if importlib.util.find_spec("numpy"):
        measure_array(build, engine)
    else:
        report.skipped("loading an array", f"{sys.executable} has no NumPy")
