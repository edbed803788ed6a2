"""Work on several cores. Threads last only as long as their work, so a fork finds none idle."""

import _thread
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")

_BYTES_PER_THREAD = 4 << 20  # Copying less does not repay starting one.
_MOST_THREADS = 16  # More only contend for the interpreter's lock.


def threads_for(size: int) -> int:
    """How many are worth starting to copy this many bytes."""
    if size < 2 * _BYTES_PER_THREAD:
        return 1
    return min(size // _BYTES_PER_THREAD, len(os.sched_getaffinity(0)), _MOST_THREADS)


def divided(items: Sequence[_Item], count: int) -> list[Sequence[_Item]]:
    """Consecutive runs of nearly equal length."""
    return [items[len(items) * i // count : len(items) * (i + 1) // count] for i in range(count)]


def in_parallel(
    function: Callable[[_Item], _Answer], items: Sequence[_Item], threads: int
) -> list[_Answer]:
    """Each thread takes a run of the items. Of several errors, the earliest item's is raised."""

    def work(run: Sequence[_Item]) -> list[_Answer]:
        return [function(item) for item in run]

    if min(threads, len(items)) < 2:
        return work(items)
    with ThreadPoolExecutor(threads) as pool:
        return [answer for run in pool.map(work, divided(items, threads)) for answer in run]


def release(size: int, function: Callable[..., object], *arguments: object) -> None:
    """Calls a function that frees this many bytes, and does not wait if they are many.

    The kernel frees a memory file page by page, in the thread that lets go of it last. Finalizers
    call this, so it must not take a lock, as `threading` would.
    """
    if size >= _BYTES_PER_THREAD:
        try:
            _thread.start_new_thread(function, arguments)
            return
        except RuntimeError:  # No thread is to be had, or the interpreter is ending.
            pass
    function(*arguments)
