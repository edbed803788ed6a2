"""Markdown tables, a row at a time."""

from bench.timing import Times

CLOCK = "First request", "Whole request"  # The headings for clock().
failures: list[str] = []


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def both(run_ms: float, whole_ms: float) -> str:
    """One cell for the daemon's time and the client's."""
    return f"{figure(run_ms)} / {figure(whole_ms)}"


def clock(times: Times) -> tuple[str, str]:
    """By the client's clock: the first request, and the median of the others."""
    return figure(times.first["whole_ms"]), figure(times.whole_ms)


def at_most(value: float, target: float, unit: str = "", aim: float = 0) -> tuple[str, str]:
    """The cells for a measurement and its target. The aim, which lies beyond, goes in brackets."""
    return _measured(value, unit, value <= target), _goals(target, unit, aim)


def at_least(value: float, target: float, unit: str = "", aim: float = 0) -> tuple[str, str]:
    return _measured(value, unit, value >= target), _goals(target, unit, aim)


def _measured(value: float, unit: str, met: bool) -> str:
    return f"{figure(value)}{unit}{'' if met else ' MISSED'}"


def _goals(target: float, unit: str, aim: float) -> str:
    return f"{round(target, 2):,g}{unit}" + (f" ({aim:,g})" if aim else "")


def failure(error: BaseException) -> str:
    """The cell for a request that failed, or gave a wrong answer. It joins `failures`."""
    cause = f"{type(error).__name__}: {error}" if isinstance(error, Exception) else str(error)
    failures.append("FAILED: " + " ".join(cause.replace("|", "/").split()))
    return failures[-1]


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def skipped(what: str, why: str) -> None:
    print(f"\nNot measured: {what}, because {why}.", flush=True)
