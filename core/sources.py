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
