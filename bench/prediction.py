"""A cluster of cards, predicted from the slices' times on one: see bench/prediction.c."""

import json
import subprocess
from pathlib import Path

from bench import report
from bench.graphs import expect
from bench.matches import K20_CLIQUE5, K22_CLIQUE5, Count

TARGET_PERCENT = {8: 85}


def predict_cluster(build: Path) -> None:
    for count in K20_CLIQUE5, K22_CLIQUE5:
        predict_count(build, count)


def predict_count(build: Path, count: Count) -> None:
    command = [str(build / "bench/prediction"), str(count.graph.scale), count.pattern]
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    alone, *cases = (json.loads(line) for line in output.splitlines())
    what = f"{count.pattern} in {count.graph.name}"
    expect(what, alone["subgraphs"], count.subgraphs)
    report.table(
        f"Predicted for {what}, which takes {report.figure(alone['ms'])} ms on the one card",
        *("GPUs", "Latency, ms", "Splits", "All slices, ms", "Run, ms"),
        *("Efficiency", "Target"),
    )
    targets = dict(TARGET_PERCENT)
    for case in cases:
        percent = 100 * alone["ms"] / (case["ranks"] * case["ms"])
        cells = (f"{report.figure(percent)}%", "")
        # The first case for a number of ranks is the prediction.
        if target := targets.pop(case["ranks"], None):
            cells = report.at_least(percent, target, "%")
        report.row(
            *(case["ranks"], case["latency_ms"], case["splits"]),
            *(report.figure(case["busy_ms"]), report.figure(case["ms"]), *cells),
        )
