"""Keeping the cores busy."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

MAX_WORKERS = 4
"""More threads of numpy work would only wait for Python's lock."""

Item = TypeVar("Item")
Result = TypeVar("Result")


def usable_cores() -> int:
    """Those that this process may run on, or fewer if OMP_NUM_THREADS says so, as it does for torch."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return min(int(wanted) or cores, cores) if wanted.isdecimal() else cores


def worker_count() -> int:
    return min(usable_cores(), MAX_WORKERS)


def overlapped(
    work: Callable[[Item], Result], items: Iterable[Item], most_workers: int = MAX_WORKERS
) -> Iterator[Result]:
    """Like `map`, with the work in other threads. The items are made in the caller's, and only a few ahead."""
    workers = min(worker_count(), most_workers)
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * workers:
                yield running.popleft().result()
        yield from (future.result() for future in running)
