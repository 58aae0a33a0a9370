"""The kinds of evidence about a city, as the methods receive them.

Coordinates are metres on the ground, in one frame for the whole run: `xy` is (n, 2) and `shapes`
are shapely geometries. Times are `datetime64[s]` on the local clock.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely


@dataclass(frozen=True)
class Units:
    """The polygons to describe. One without a usable geometry is an empty polygon."""

    shapes: np.ndarray

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def area(self) -> np.ndarray:
        return shapely.area(self.shapes)

    @cached_property
    def xy(self) -> np.ndarray:
        """Centroids. Empty units take the mean of the others, so that every row is finite."""
        present = ~shapely.is_empty(self.shapes)
        centroids = shapely.get_coordinates(shapely.centroid(self.shapes))
        xy = np.tile(centroids.mean(axis=0), (len(self), 1))
        xy[present] = centroids
        return xy

    @cached_property
    def rectangles(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The middle, long side and short side of each smallest enclosing rectangle, as (n, 2)."""
        outline, unit = shapely.get_coordinates(
            shapely.oriented_envelope(self.shapes), return_index=True
        )
        whole = np.bincount(unit, minlength=len(self)) == 5
        corners = np.zeros((len(self), 5, 2))
        corners[whole] = outline[whole[unit]].reshape(-1, 5, 2)
        a, b = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 1]
        longer = (np.linalg.norm(a, axis=1) >= np.linalg.norm(b, axis=1))[:, None]
        return corners[:, :4].mean(axis=1), np.where(longer, a, b), np.where(longer, b, a)


@dataclass(frozen=True)
class Trips:
    """Trips. An end that is unknown or unusable has NaN for its place and NaT for its time."""

    start_xy: np.ndarray
    start_time: np.ndarray
    end_xy: np.ndarray
    end_time: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class Pois:
    """`category` and `name` are object arrays of text, with "" where there is none."""

    xy: np.ndarray
    category: np.ndarray
    name: np.ndarray


@dataclass(frozen=True)
class Buildings:
    """Footprints. `height` (m) and `floors` are NaN where unknown."""

    shapes: np.ndarray
    height: np.ndarray
    floors: np.ndarray


@dataclass(frozen=True)
class Posts:
    xy: np.ndarray
    text: np.ndarray


@dataclass(frozen=True)
class Presence:
    """People seen at a place and time: check-ins or heat points."""

    xy: np.ndarray
    time: np.ndarray
    count: np.ndarray
