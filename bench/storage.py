"""What a state directory costs, and how soon its graphs are back after a restart."""

import statistics
import tempfile
from pathlib import Path

from bench import daemon, report
from bench.graphs import K24, expect
from bench.updates import SMALL_BATCH, Stream

LOGGED_BATCHES = 20


def in_seconds(ms: float) -> str:
    return f"{report.figure(ms / 1e3)} s"


def report_return(build: Path, flags: list[str], work: str, edges: int) -> None:
    """The job is a pinned edge, less its preparation, so that it needs little but the graph."""
    with daemon.start(build, "gpu", *flags) as gqd:
        expect("edges stored", gqd.call("graph.info", graph=K24.name)["edges"], edges)
        timing = gqd.call("match", graph=K24.name, pattern="a-b", pin={"a": 0})["timing"]
        seconds = (timing["whole_ms"] - timing["prepare_ms"]) / 1e3
        expect("edges back", gqd.call("match", graph=K24.name, pattern="a-b")["subgraphs"], edges)
    report.row(work, *report.at_most(seconds, 3, " s"), in_seconds(timing["whole_ms"]))


def measure_storage(build: Path) -> None:
    report.table(
        "The state directory, in the page cache", "Work", "Measured", "Target", "Whole request"
    )
    with tempfile.TemporaryDirectory() as directory:
        flags = ["--state-dir", f"{directory}/state"]
        with daemon.start(build, "gpu", *flags) as gqd:
            timing = K24.generate(gqd)["timing"]
        report.row("Store k24", in_seconds(timing["store_ms"]), "", in_seconds(timing["whole_ms"]))
        report_return(build, flags, "Bring it back after a restart", K24.edges)

        with daemon.start(build, "gpu", *flags) as gqd:
            stream = Stream(build, gqd, K24, is_loaded=True)
            results = [stream.insert(SMALL_BATCH) for _ in range(LOGGED_BATCHES)]
        logged, whole = (
            report.figure(statistics.median(result["timing"][part] for result in results)) + " ms"
            for part in ("store_ms", "whole_ms")
        )
        report.row(f"Log a batch of {SMALL_BATCH:,} edges", logged, "", whole)
        work = f"Bring k24 back with {LOGGED_BATCHES} such batches"
        report_return(build, flags, work, results[-1]["edges"])
