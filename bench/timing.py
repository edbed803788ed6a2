"""The one way in which a job is timed."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

RUNS = 5


@dataclass(frozen=True)
class Times:
    """The `timing` of each request, with its `whole_ms` by the client's clock."""

    first: dict[str, float]  # It pays for any preparation.
    later: list[dict[str, float]]

    def median(self, part: str) -> float:
        return statistics.median(timing.get(part, 0) for timing in self.later)

    @property
    def whole_ms(self) -> float:
        return self.median("whole_ms")

    @property
    def run_ms(self) -> float:
        return self.median("run_ms")

    @property
    def outside_ms(self) -> float:
        """What the daemon's parts leave out: the socket, the reply's text and the client's work."""
        return statistics.median(t["whole_ms"] - total_of_parts(t) for t in self.later)


def total_of_parts(timing: dict[str, float]) -> float:
    return sum(ms for part, ms in timing.items() if part != "whole_ms")


def repeat(request: Callable[[], Any], runs: int = RUNS, patience_s: float = float("inf")) -> Times:
    """Once `patience_s` has passed, it settles for fewer runs."""
    give_up_at = time.monotonic() + patience_s
    timings = [request()["timing"], request()["timing"]]
    while len(timings) <= runs and time.monotonic() < give_up_at:
        timings.append(request()["timing"])
    return Times(timings[0], timings[1:])


def measure(request: Callable[..., Any], *arguments: object, **params: object) -> Times:
    return repeat(lambda: request(*arguments, **params))


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    """What it returns, and the milliseconds that it took."""
    started = time.perf_counter()
    return work(), 1e3 * (time.perf_counter() - started)
