"""Daily rhythms of buildings, steadied where events are few."""

from __future__ import annotations

import numpy as np

from ufa.core.activity.cube import DROPOFF, PICKUP, WORKDAY, Cube

MORNING, EVENING = slice(6, 11), slice(16, 24)


def root_shares(counts: np.ndarray, prior: float) -> np.ndarray:
    """Each row's shares, after adding `prior` events that are spread as the whole city's are.

    The square root gives rare and common hours the same counting noise.
    """
    counts = counts.reshape(len(counts), -1)
    usual = counts.sum(axis=0) / max(counts.sum(), 1e-9)
    return np.sqrt((counts + prior * usual) / (counts.sum(axis=1, keepdims=True) + prior))


def in_three_hours(cube: Cube) -> np.ndarray:
    return cube.counts.reshape(len(cube.counts), -1, 3).sum(axis=2)


def commuting(counts: np.ndarray) -> np.ndarray:
    """(row, 2): the workday trips that suit a workplace, and those that suit a home."""
    leaving, arriving = counts[:, PICKUP, WORKDAY], counts[:, DROPOFF, WORKDAY]
    return np.column_stack(
        [
            arriving[:, MORNING].sum(axis=1) + leaving[:, EVENING].sum(axis=1),
            leaving[:, MORNING].sum(axis=1) + arriving[:, EVENING].sum(axis=1),
        ]
    )
