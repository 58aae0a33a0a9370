"""Work on all cores, in threads. numpy, Arrow, shapely and LightGBM release the interpreter."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from ufa.core.progress import Progress

T = TypeVar("T")
# More would gain little, and each holds a piece of the work in memory.
THREADS = min(os.cpu_count() or 1, 6)
BATCH = 256


def in_parallel(work: Callable[..., T], items: Iterable) -> Iterator[T]:
    """Like `map`, and never far ahead of the caller."""
    with ThreadPoolExecutor(THREADS) as pool:
        running: deque[Future[T]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def each_in_parallel(work: Callable[..., T], items: Iterable, progress: Progress) -> list[T]:
    """All the results, in order. Cancel does not wait for an item that has begun."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        futures = [pool.submit(work, item) for item in items]
        for future in progress.over(futures):
            while wait([future], timeout=0.1).not_done:
                progress.check()
        return [future.result() for future in futures]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def in_batches(
    work: Callable[[np.ndarray], np.ndarray], rows: np.ndarray, progress: Progress
) -> np.ndarray:
    batches = np.array_split(rows, len(rows) // BATCH + 1)
    return np.concatenate(each_in_parallel(work, batches, progress))
