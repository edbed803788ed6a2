"""What the daemon adds to the kernels: loading, round trips and memory."""

import json
import statistics
import subprocess
import time
from pathlib import Path
from typing import Any

from bench import daemon, report
from bench.graphs import K22, expect

KARATE_TRIANGLES = 45
LOADS = 3


def run_program(*command: object) -> Any:
    return json.loads(subprocess.check_output(list(map(str, command))))


def measure_load(build: Path, gqd: daemon.Daemon) -> None:
    seconds = []
    with K22.as_text(build) as path:
        for _ in range(LOADS):
            started = time.perf_counter()
            loaded = gqd.load(K22.name, path)
            seconds.append(time.perf_counter() - started)
    expect("edges loaded", loaded["edges"], K22.edges)
    used = gqd.call("server.stats")["memory"]["used"]
    K22.count(gqd)
    gqd.call("graph.drop", graph=K22.name)

    report.row("Load k22 from text, first time", *report.at_most(seconds[0], 3, " s", 0.5))
    report.row(
        f"The same, median of {LOADS}", *report.at_most(statistics.median(seconds), 3, " s", 0.5)
    )
    allowed = 12 * K22.edges + 32 * loaded["vertices"]
    report.row(
        "Memory for that graph",
        *report.at_most(used / 1e6, round(allowed / 1e6), " MB", round(5 * K22.edges / 1e6)),
    )


def time_clients(build: Path, gqd: daemon.Daemon, clients: int, requests: int) -> Any:
    """Each client counts the triangles of the graph named karate this many times."""
    program = build / "bench/clients"
    return run_program(program, gqd.socket_path, "karate", KARATE_TRIANGLES, clients, requests)


def measure_round_trips(build: Path, gqd: daemon.Daemon, karate: Path) -> None:
    gqd.load("karate", karate)
    alone, crowd = time_clients(build, gqd, 1, 10_000), time_clients(build, gqd, 64, 2_000)
    report.row("Round trip on karate, median", *report.at_most(alone["median_us"], 250, " µs", 50))
    report.row("The same, 99th percentile", f"{report.figure(alone['p99_us'])} µs", "")
    report.row(
        "From 64 clients", *report.at_least(crowd["per_second"], 15_000, " a second", 100_000)
    )


def measure_daemon(build: Path, engine: str, graphs: Path) -> None:
    report.table(f"The daemon, on the {engine.upper()}", "Work", "Measured", "Target")
    with daemon.start(build, engine) as gqd:
        measure_load(build, gqd)
        if (graphs / "karate.mtx").exists():
            measure_round_trips(build, gqd, graphs / "karate.mtx")
        else:
            report.skipped("round trips", "GQD_GRAPHS names no folder with karate.mtx")


def measure_pool(build: Path) -> None:
    times = run_program(build / "bench/pool")
    report.table("Allocate and free, µs", "Pool", "Target", "cudaMallocAsync")
    report.row(*report.at_most(times["pool_us"], 0.3), report.figure(times["cuda_us"]))
