"""What a job says of its progress, and the bar that shows it."""

import dataclasses
import sys
import time
from collections.abc import Callable
from typing import Any

_QUIET_S = 0.3
_BAR_WIDTH = 24


@dataclasses.dataclass(frozen=True)
class Progress:
    """`done` and `total` are in the phase's own units; `total` is 0 where it is unknown."""

    job: int
    phase: str
    done: int
    total: int

    @property
    def fraction(self) -> float | None:
        return min(self.done / self.total, 1.0) if self.total else None


Watcher = bool | Callable[[Progress], object] | None


class Reporter:
    """Is called with each notification, and passes it to a function or draws it."""

    def __init__(self, watcher: Watcher, title: str) -> None:
        self._watcher = watcher
        self._title = title
        self._start = time.monotonic()
        self._width = 0

    def __call__(self, note: dict[str, Any]) -> None:
        elapsed = time.monotonic() - self._start
        if not callable(self._watcher) and elapsed < _QUIET_S:
            return
        progress = Progress(note["job"], note["phase"], int(note["done"]), int(note["total"]))
        if callable(self._watcher):
            self._watcher(progress)
        else:
            self._draw(progress, elapsed)

    def _draw(self, progress: Progress, elapsed: float) -> None:
        text = f"{self._title}: {progress.phase}"
        if progress.fraction is not None:
            filled = "#" * int(progress.fraction * _BAR_WIDTH)
            text += f" [{filled:-<{_BAR_WIDTH}}] {progress.fraction:.0%}"
        text += f" {elapsed:.1f} s"
        self._width = max(self._width, len(text))
        print(f"\r{text:{self._width}}", end="", file=sys.stderr, flush=True)

    def erase(self) -> None:
        if self._width:
            print(f"\r{'':{self._width}}\r", end="", file=sys.stderr, flush=True)


def reporter_for(watcher: Watcher, title: str) -> Reporter | None:
    """None if nobody is watching."""
    if watcher is None:
        watcher = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return Reporter(watcher, title) if watcher else None
