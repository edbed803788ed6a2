"""Rows that are chosen by name, and that fail one at a time."""

import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from typing import Generic, Protocol, TypeVar

from bench import daemon, report

LIMIT_S = 60  # For a row, with the making of its inputs.
PING_LIMIT_S = 2


class TooSlow(BaseException):
    """Not an Exception, so that no client takes it for an error of its own."""


class HasDaemon(Protocol):
    @property
    def gqd(self) -> daemon.Daemon: ...


Fixture = TypeVar("Fixture", bound=HasDaemon)
Outcome = TypeVar("Outcome")


def chosen(names: Iterable[str], patterns: Sequence[str]) -> list[str]:
    return [name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns)]


@contextmanager
def time_limit(seconds: int) -> Iterator[None]:
    def expire(*_: object) -> None:
        raise TooSlow(f"not done within {seconds} s")

    signal.signal(signal.SIGALRM, expire)
    signal.alarm(seconds)
    try:
        yield
    finally:
        signal.alarm(0)


def answers(gqd: daemon.Daemon) -> bool:
    try:
        with time_limit(PING_LIMIT_S):
            gqd.call("server.info")
    except (OSError, SystemExit, TooSlow):
        return False
    return True


class Runner(ExitStack, Generic[Fixture]):
    """Keeps a daemon and its inputs from row to row, and starts anew if it ends or hangs."""

    def __init__(self, start: Callable[[ExitStack], Fixture]) -> None:
        super().__init__()
        self.start = start
        self.fixture: Fixture | None = None

    def attempt(self, work: Callable[[Fixture], Outcome]) -> Outcome | str:
        """What `work` returns, or the cell that says why it failed."""
        try:
            with time_limit(LIMIT_S):
                self.fixture = self.fixture or self.start(self)
                return work(self.fixture)
        except (Exception, SystemExit, TooSlow) as error:
            if isinstance(error, TooSlow) or not self.fixture or not answers(self.fixture.gqd):
                self.fixture = None
                self.close()
            return report.failure(error)
