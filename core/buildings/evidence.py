"""What the clustering of buildings is told, in plain arrays that can cross to the worker."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

NOWHERE = -1


@dataclass(frozen=True)
class Footprints:
    """A building without a usable geometry has no area. `height` is NaN where unknown."""

    xy: np.ndarray
    area: np.ndarray
    perimeter: np.ndarray
    height: np.ndarray

    def __len__(self) -> int:
        return len(self.area)

    @property
    def radius(self) -> np.ndarray:
        """Distances are measured from the edge of a disc of the footprint's area."""
        return np.sqrt(self.area / np.pi)


@dataclass(frozen=True)
class Activity:
    """Events gathered at places. Trips have two kinds, their starts and ends; presence has one."""

    places: np.ndarray
    # (kind, row): a position in `places` or NOWHERE, and `day type * 24 + hour`.
    place: np.ndarray
    time_bin: np.ndarray
    weight: np.ndarray
    # (day type, hour): on how many days the data covers that hour.
    days: np.ndarray
