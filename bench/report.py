"""Markdown tables, a row at a time."""


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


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
    """The cell for a request that failed, or gave a wrong answer."""
    return "FAILED: " + " ".join((str(error) or type(error).__name__).replace("|", "/").split())


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(title: str, *headings: str) -> None:
    print(f"\n## {title}\n")
    row(*headings)
    row(*["---"] * len(headings))


def skipped(what: str, why: str) -> None:
    print(f"\nNot measured: {what}, because {why}.", flush=True)
