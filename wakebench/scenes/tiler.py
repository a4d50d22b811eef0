"""The one loop over tiles. It knows the model only as a callback, so any runtime can serve it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from wakebench.geometry.wake import Wake
from wakebench.scenes.radiometry import Image
from wakebench.scenes.search import Search, TileInput

Detect: TypeAlias = Callable[[Image], list[list[Wake]]]
"""From grey tiles, shaped (N, rows, columns), to the candidates of each in its own pixels."""

MAX_BATCH_PIXELS = 16_000_000
CPU_BATCH_PIXELS = 700_000  # Larger batches are no faster on a CPU, and their features take gigabytes.


class Pace(NamedTuple):
    """The last arguments of `run_searches`."""

    batch_size: int
    workers: int
    batch_pixels: int = MAX_BATCH_PIXELS


@dataclass
class _Batch:
    tiles: list[tuple[Search, TileInput]] = field(default_factory=list)
    finished: list[Search] = field(default_factory=list)
    """The searches that have no tile in any later batch."""


def run_searches(
    searches: Iterable[Search],
    detect: Detect,
    batch_size: int = 8,
    workers: int = 1,
    batch_pixels: int = MAX_BATCH_PIXELS,
) -> Iterator[Search]:
    """Detect in the tiles that each search still lacks, and yield it, in order, once it is complete or has failed.

    Scenes are read in the caller's thread while `workers` other threads call `detect`. Small images share batches.
    """
    pool = ThreadPoolExecutor(workers)
    running: deque[tuple[_Batch, Future[list[list[Wake]]]]] = deque()
    try:
        for batch in _batches(searches, batch_size, batch_pixels):
            running.append((batch, pool.submit(_detect_batch, batch, detect)))
            while sum(bool(queued.tiles) for queued, _ in running) > workers or len(running) > 2 * workers:
                yield from _collect(*running.popleft())
        while running:
            yield from _collect(*running.popleft())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_cpu_batches(detect: Detect, tiles: Image) -> list[list[Wake]]:
    size = max(CPU_BATCH_PIXELS // tiles[0].size, 1)
    return [wakes for first in range(0, len(tiles), size) for wakes in detect(tiles[first : first + size])]


def _batches(searches: Iterable[Search], batch_size: int, batch_pixels: int) -> Iterator[_Batch]:
    batch = _Batch()
    for search in searches:
        for tile in search.pending():
            if batch.tiles and batch.tiles[0][1].image.shape != tile.image.shape:
                yield batch
                batch = _Batch()
            batch.tiles.append((search, tile))
            if len(batch.tiles) >= min(batch_size, batch_pixels // tile.image.size):
                yield batch
                batch = _Batch()
        batch.finished.append(search)
        # An open scene holds memory, so only single images wait for a batch to fill.
        if len(search.grid.tiles) > 1 or len(batch.finished) >= batch_size:
            yield batch
            batch = _Batch()
    yield batch


def _detect_batch(batch: _Batch, detect: Detect) -> list[list[Wake]]:
    return detect(np.stack([tile.image for _, tile in batch.tiles])) if batch.tiles else []


def _collect(batch: _Batch, found: Future[list[list[Wake]]]) -> list[Search]:
    for (search, tile), candidates in zip(batch.tiles, found.result(), strict=True):
        search.record(tile, candidates)
    return batch.finished
