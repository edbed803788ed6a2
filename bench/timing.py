"""The one way in which a job is timed."""

import statistics
from collections.abc import Callable
from typing import Any

RUNS = 5


def median_run_ms(request: Callable[..., Any], *arguments: object, **params: object) -> float:
    """After a first request, which pays for any preparation."""
    times: list[float] = [
        request(*arguments, **params)["timing"]["run_ms"] for _ in range(RUNS + 1)
    ]
    return statistics.median(times[1:])
