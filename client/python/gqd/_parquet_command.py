"""gqd-parquet, through which gqctl reads and writes Parquet."""

import argparse
import json
import signal
import sys

from ._conversion import Needs
from ._errors import Error
from ._optional import require_pyarrow

# gqctl knows these. The first says that the other end of the Arrow stream gave up.
_CUT_SHORT, _FAILED = 3, 1
_STDIN, _STDOUT = 0, 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "gqd-parquet", description="Convert between Parquet and an Arrow stream."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    read = commands.add_parser("read", help="from Parquet, to Arrow on standard output")
    read.add_argument("path", help="a file, or a folder of parts")
    read.add_argument("--stdin", action="store_true", help="read that, and call it by the path")
    read.add_argument("--columns", type=json.loads, help="those needed, as a JSON array")
    read.add_argument("--edges", action="store_true", help="else those named as an edge's ends")
    read.add_argument("--weights", action="store_true", help="a weight is needed too")
    write = commands.add_parser("write", help="from Arrow on standard input, to Parquet")
    write.add_argument("folder", nargs="?", help="for parts; by default standard output")
    write.add_argument("--compression", help="such as gzip or zstd; by default Snappy")
    return parser


def _convert(asked: argparse.Namespace) -> None:
    require_pyarrow("Parquet")
    from ._parquet import read, write

    if asked.command == "write":
        write(_STDIN, asked.folder or _STDOUT, asked.compression)
    else:
        needs = Needs(asked.columns, asked.edges, asked.weights)
        read(_STDIN if asked.stdin else asked.path, asked.path, needs, _STDOUT)


def main() -> int:
    asked = _parser().parse_args()
    for ending in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):  # Unwinding removes any draft.
        if signal.getsignal(ending) != signal.SIG_IGN:
            signal.signal(ending, lambda number, _: sys.exit(128 + number))
    try:
        _convert(asked)
    except (Error, ImportError, EOFError, OSError) as error:
        print(error, file=sys.stderr)
        return _CUT_SHORT if isinstance(error, BrokenPipeError | EOFError) else _FAILED
    return 0
