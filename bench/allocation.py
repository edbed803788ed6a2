"""The heap in the tests of bench/survey/survey.cuh, beside other allocators."""

import json
import subprocess
from pathlib import Path

from bench import report

TESTS = {
    "threads": "Allocate and free from each of 2^20 threads, by bytes, in ms",
    "warps": "The same from one lane in each of 2^15 warps",
    "scaling": "256 bytes, by threads, in ms",
    "fragmentation": "Blocks of 16 to 4,096 bytes that fill three quarters of 1 GiB",
    "filling": "Filling 1 GiB with one size after another",
    "work": "Each of 2^20 threads allocates and writes, by bytes, in ms",
    "writing": "The writing alone",
    "graph": "A graph with a block for each of 2^20 vertices, in ms",
}
TARGETS_AND_AIMS_MS = {
    "16": (0.12, 0.06),
    "256": (0.3, 0.06),
    "4096": (0.5, 0.1),
    "16 to 4096": (0.5, 0.1),
}
# Some allocators take minutes to find that they are full.
PATIENCE_S = 8


def run_test(command: list[str], test: str, must_finish: bool) -> dict[str, float]:
    """The figures that the program reached before it ended, failed or ran out of time."""
    output = subprocess.run(
        ["timeout", str(PATIENCE_S), *command, test], capture_output=True, text=True, check=False
    )
    if must_finish and output.returncode:
        raise SystemExit(f"the heap failed the test '{test}': {output.stderr}")
    lines = [json.loads(line) for line in output.stdout.splitlines() if line.startswith("{")]
    return {line["case"]: line["value"] for line in lines}


def measure_heap(build: Path, gallatin: Path | None) -> None:
    program = str(build / "bench/heap")
    others = {"Bump pointer": [program, "bump"], "CUDA, 1/64 of the work": [program, "cuda"]}
    if gallatin:
        others = {"Gallatin": [str(gallatin)]} | others
    else:
        report.skipped("Gallatin", "--gallatin was not given")
    for test, title in TESTS.items():
        ours = run_test([program, "gqd"], test, must_finish=True)
        theirs = [run_test(command, test, must_finish=False) for command in others.values()]
        report.table(title, "Case", "gqd", "Target", *others)
        for case, value in ours.items():
            cells = (report.figure(value), "")
            if test == "threads" and (goals := TARGETS_AND_AIMS_MS.get(case.split(",")[0])):
                cells = report.at_most(value, goals[0], aim=goals[1])
            elif test == "filling" and case.endswith("percent"):
                cells = report.at_least(value, 90)
            beside = [report.figure(found[case]) if case in found else "none" for found in theirs]
            report.row(case, *cells, *([""] * len(theirs) if "prefix sum" in case else beside))
