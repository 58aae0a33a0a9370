"""Units as documents: which trip ends count, and what a word is."""

from __future__ import annotations

import numpy as np

from ufa.core.activity.cube import DROPOFF, PICKUP, REST_DAY, WORKDAY, Cube
from ufa.core.i18n import tr

GROUPS = {
    "workday_origins": (PICKUP, WORKDAY),
    "workday_destinations": (DROPOFF, WORKDAY),
    "rest_day_origins": (PICKUP, REST_DAY),
    "rest_day_destinations": (DROPOFF, REST_DAY),
}
# Besides the level of no trips.
VOLUME_LEVELS = 10


def group_titles(groups: list[str]) -> list[str]:
    titles = [
        tr("Workday origins"),
        tr("Workday destinations"),
        tr("Rest-day origins"),
        tr("Rest-day destinations"),
    ]
    return [title for name, title in zip(GROUPS, titles, strict=True) if name in groups]


def hourly_counts(cube: Cube, groups: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """(unit, hour) trip ends with the groups end to end, and the days that cover each hour."""
    kinds, day_types = np.array([GROUPS[name] for name in GROUPS if name in groups]).T
    counts = cube.counts[:, kinds, day_types].reshape(len(cube.counts), -1)
    return counts, cube.days[day_types].ravel()


def hour_words(counts: np.ndarray, most: float) -> np.ndarray:
    """A word is the hour of a trip. Longer documents than `most` are scaled down to it."""
    lengths = counts.sum(axis=1, keepdims=True)
    return counts * (most / np.maximum(lengths, most)) if most else counts


def level_breaks(volumes: np.ndarray) -> np.ndarray:
    """Upper ends of the levels: none, and then about as many hours in each."""
    shares = np.arange(1, VOLUME_LEVELS) / VOLUME_LEVELS
    return np.unique([0, *np.quantile(volumes[volumes > 0], shares)])


def level_words(levels: np.ndarray, vocabulary: int) -> np.ndarray:
    """A word is an hour's level. From (unit, hour) levels to (unit, level) counts."""
    cells = levels + vocabulary * np.arange(len(levels))[:, None]
    counts = np.bincount(cells.ravel(), minlength=len(levels) * vocabulary)
    return counts.reshape(-1, vocabulary).astype(float)
