import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from bench import (
    allocation,
    cpu,
    daemon,
    hosted,
    interfaces,
    loading,
    matches,
    neighbours,
    patterns,
    peers,
    prediction,
    ranks,
    report,
    requests,
    rows,
    service,
    shapes,
    sharing,
    storage,
    sweep,
    triangles,
    updates,
)

PARTS = [
    *("requests", "interfaces"),
    *("triangles", "strategies", "wetric", "shapes", "matches", "g2miner", "peers"),
    *("patterns", "sweep"),
    *("lists", "trees", "pagerank", "sort", "pool", "heap", "updates", "storage"),
    *("prediction", "hosted", "huge", "daemon", "loading", "queries", "neighbours"),
    *("cpu", "sharing"),
]
ROWS = {"requests": list(requests.ROWS), "interfaces": interfaces.ROWS, "patterns": patterns.ROWS}
ROWS |= {"sweep": sweep.ROWS}
CPU_SHRINK = 4


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python3 -m bench", description="Measures gqd.")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument(
        "--rows",
        nargs="+",
        metavar="PATTERN",
        help="only these rows of "
        + ", and of ".join(f"{part}: {' '.join(ROWS[part])}" for part in ROWS if part != "sweep")
        + f", and of sweep: {sweep.ROWS[0]} to {sweep.ROWS[-1]}",
    )
    parser.add_argument("--wetric", type=Path, help="WeTriC's tc, to time beside the GPU engine")
    parser.add_argument("--g2miner", type=Path, help="G2Miner's clique_gpu_base, likewise")
    parser.add_argument("--gallatin", type=Path, help="bench/survey/survey.cuh built on Gallatin")
    parser.add_argument("--gap", type=Path, help="the GAP suite's tc, beside the CPU engine")
    parser.add_argument(
        "--pivotscale", type=Path, help="the folder of pivotscale and pivotscale-sweep (USE_128=1)"
    )
    parser.add_argument("--kcgpu", type=Path, help="KCGPU's program, also beside patterns")
    parser.add_argument(
        "--timeout-ms",
        type=int,
        help=f"for a request of patterns ({patterns.TIMEOUT_MS}) or sweep ({sweep.TIMEOUT_MS})",
    )
    parser.add_argument(
        "--every-row", action="store_true", help="print all of sweep, under every strategy"
    )
    parser.add_argument(
        "--sweep-graphs",
        nargs=len(sweep.GRAPHS),
        metavar=tuple(kind.upper() for kind in sweep.GRAPHS),
        default=list(sweep.GRAPHS.values()),
        help="each kN, rN or a file in GQD_GRAPHS with integer ids; by default %(default)s",
    )
    parser.add_argument(
        "--shrink",
        type=int,
        choices=range(11),
        help=f"halve the inputs of the parts that have rows so often (on the CPU, {CPU_SHRINK})",
    )
    arguments = parser.parse_args()
    arguments.only = arguments.only or PARTS
    if wanted := arguments.rows:
        arguments.only = [p for p in arguments.only if rows.chosen(ROWS.get(p, []), wanted)]
        names = [name for part in arguments.only for name in ROWS[part]]
        for pattern in wanted:
            if not rows.chosen(names, [pattern]):
                parser.error(f"no row is named {pattern}; --help lists them")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    build = arguments.build
    graphs = Path(os.environ.get("GQD_GRAPHS", "../shared/graphs"))
    with daemon.start(build, "auto") as gqd:
        info = gqd.call("server.info")
    cores = len(os.sched_getaffinity(0))
    print(f"gqd {info['version']} on {info['devices'][0]['name']}, with {cores} cores", flush=True)
    shrink = arguments.shrink
    if shrink is None:
        shrink = 0 if info["engine"] == "gpu" else CPU_SHRINK
    choice = info["engine"], shrink, arguments.rows or ["*"]
    counters = peers.CliqueCounters(arguments.pivotscale, arguments.kcgpu)
    swept = sweep.Sweep(
        dict(zip(sweep.GRAPHS, arguments.sweep_graphs, strict=True)),
        arguments.timeout_ms or sweep.TIMEOUT_MS,
        arguments.every_row,
    )

    on_gpu: dict[str, Callable[[], None]] = {
        "triangles": lambda: triangles.measure_totals(build),
        "strategies": lambda: triangles.measure_strategies(build),
        "wetric": lambda: peers.measure_wetric(build, arguments.wetric),
        "shapes": lambda: shapes.measure_shapes(build, arguments.wetric),
        "matches": lambda: matches.measure_counts(build),
        "g2miner": lambda: peers.measure_g2miner(build, arguments.g2miner),
        "peers": peers.recall_timed_apart,
        "lists": lambda: ranks.measure_lists(build),
        "trees": lambda: ranks.measure_trees(build),
        "pagerank": lambda: ranks.measure_pagerank(build),
        "sort": lambda: ranks.measure_sort(build),
        "pool": lambda: service.measure_pool(build),
        "heap": lambda: allocation.measure_heap(build, arguments.gallatin),
        "updates": lambda: updates.measure_updates(build),
        "storage": lambda: storage.measure_storage(build),
        "prediction": lambda: prediction.predict_cluster(build),
        "hosted": lambda: hosted.measure_hosted(build),
        "huge": lambda: hosted.measure_huge(build),
    }
    anywhere: dict[str, Callable[[], None]] = {
        "requests": lambda: requests.measure_requests(build, *choice),
        "interfaces": lambda: interfaces.measure_interfaces(build, *choice),
        "patterns": lambda: patterns.measure_patterns(
            build, *choice, graphs, arguments.timeout_ms, counters
        ),
        "sweep": lambda: sweep.measure_sweep(build, *choice, graphs, swept),
        "daemon": lambda: service.measure_daemon(build, info["engine"], graphs),
        "loading": lambda: loading.measure_loading(build, info["engine"]),
        "queries": lambda: matches.measure_queries(build, info["engine"], graphs),
        "neighbours": lambda: neighbours.measure_neighbours(build, info["engine"]),
        "cpu": lambda: cpu.measure_cpu(build, graphs, arguments.gap),
        "sharing": lambda: sharing.measure_sharing(build),
    }
    for part in arguments.only:
        if part in on_gpu and info["engine"] != "gpu":
            report.skipped(part, f"there is {info['engine_reason']}")
        elif part in ("wetric", "g2miner") and not getattr(arguments, part):
            report.skipped(part, f"--{part} was not given")
        else:
            try:
                (on_gpu | anywhere)[part]()
            except (Exception, SystemExit) as error:
                print(f"\nThe rest of {part} {report.failure(error)}", flush=True)
    if report.failures:
        sys.exit(f"\n{len(report.failures)} of the measurements failed.")


main()
