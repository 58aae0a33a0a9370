"""Fixes kept on disk, grouped by vehicle, so that memory does not grow with the table."""

from __future__ import annotations

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ufa.core.trips.tracks import FIX

BUCKETS = 256
# Small buckets are read together, up to this many fixes.
FIXES_AT_ONCE = 100_000


def by_bucket(fixes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The fixes in order of bucket, and how many each bucket has."""
    bucket = (fixes["vehicle"] % BUCKETS).astype(np.uint8)
    if (bucket[1:] < bucket[:-1]).any():
        fixes = fixes.take(np.argsort(bucket, kind="stable"))
    return fixes, np.bincount(bucket, minlength=BUCKETS)


class Spill:
    """The file has no name, so the system removes it however the run ends."""

    def __init__(self, folder: Path | None) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._sizes: list[np.ndarray] = []

    def close(self) -> None:
        self._file.close()

    def __len__(self) -> int:
        return int(np.sum(self._sizes))

    def add(self, fixes: np.ndarray, sizes: np.ndarray) -> None:
        """Store what `by_bucket` returned."""
        self._file.write(fixes.view(np.uint8).data)
        self._sizes.append(sizes)

    def groups(self) -> Iterator[np.ndarray]:
        """All the fixes, with each vehicle's in one array."""
        sizes = np.array(self._sizes)
        starts = (np.cumsum(sizes) - sizes.ravel()).reshape(sizes.shape)
        first = count = 0
        for last, size in enumerate(sizes.sum(axis=0)):
            count += size
            if count >= FIXES_AT_ONCE or (last == BUCKETS - 1 and count):
                yield self._read(starts[:, first], sizes[:, first : last + 1].sum(axis=1))
                first, count = last + 1, 0

    def _read(self, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        fixes = np.empty(sizes.sum(), FIX)
        filled = 0
        for start, size in zip(starts[sizes > 0], sizes[sizes > 0], strict=True):
            self._file.seek(int(start) * FIX.itemsize)
            self._file.readinto(fixes[filled : filled + size].view(np.uint8).data)
            filled += size
        return fixes
