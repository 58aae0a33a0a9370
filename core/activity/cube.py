"""The count cube: events by unit, kind, day type and time of day. Every method counts with it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ufa.core.arrays import ratio
from ufa.core.columns import Column
from ufa.core.i18n import tr

PICKUP, DROPOFF = 0, 1
WORKDAY, REST_DAY = 0, 1


@dataclass(frozen=True)
class Cube:
    # (unit, kind, day type, slot): totals over the whole period.
    counts: np.ndarray
    # (day type, slot): on how many days of that type the data covers that slot.
    days: np.ndarray

    @property
    def totals(self) -> np.ndarray:
        """(unit, kind)"""
        return self.counts.sum(axis=(2, 3))

    def daily_means(self, day_type: int | None = None) -> np.ndarray:
        """(unit, kind, slot): the mean day of a type, or of all days. NaN where none is covered."""
        types = slice(None) if day_type is None else slice(day_type, day_type + 1)
        days = self.days[types].sum(axis=0)
        return ratio(self.counts[:, :, types].sum(axis=2), days)


def total_columns(cube: Cube) -> dict[str, Column]:
    return {
        "pick": Column(cube.totals[:, PICKUP], tr("Pick-ups")),
        "drop": Column(cube.totals[:, DROPOFF], tr("Drop-offs")),
    }
