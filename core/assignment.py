"""Which points belong to which units."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import shapely

from ufa.core.parallel import in_batches
from ufa.core.progress import Progress
from ufa.core.sources import Units

CANDIDATES_PER_STEP = 1_000_000
# For the test of whether units tile the ground.
SAMPLE_SIZE = 300
STREET_WIDTH = 40.0
MOST_GAP = 0.05

# Rows of points, and the rows of the shapes that they belong to.
Pairs = tuple[np.ndarray, np.ndarray]


def points_in_shapes(
    shapes: np.ndarray, xy: np.ndarray, progress: Progress
) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of a point and a shape that covers it, as (point rows, shape rows) by shape."""
    points, owners = [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    shapely.prepare(shapes)
    for point, owner in _within_bounds(shapely.bounds(shapes), xy, progress):
        hit = shapely.intersects_xy(shapes[owner], xy[point, 0], xy[point, 1])
        points.append(point[hit].astype(np.int32))
        owners.append(owner[hit].astype(np.int32))
    return np.concatenate(points), np.concatenate(owners)


def _within_bounds(
    bounds: np.ndarray, xy: np.ndarray, progress: Progress
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Candidate pairs. Sorted in strips, a box's points are one run in each strip that it crosses.

    A spatial index would first need a geometry for every point, which costs more than all of this.
    """
    present = np.flatnonzero(~np.isnan(bounds[:, 0]))
    if not len(present):
        return
    low, high = bounds[present, :2], bounds[present, 2:]
    origin, end = low.min(axis=0), high.max(axis=0)
    height = max(float(np.median(high[:, 1] - low[:, 1])) / 4, (end[1] - origin[1]) / 1e5, 1e-6)
    width = end[0] - origin[0] + 1
    x, y = xy[:, 0], xy[:, 1]
    near = np.flatnonzero((x >= origin[0]) & (x <= end[0]) & (y >= origin[1]) & (y <= end[1]))
    position = (y[near] - origin[1]) // height * width + (x[near] - origin[0])
    progress.check()
    order = np.argsort(position)
    near, position = near[order], position[order]

    first, last = ((corner[:, 1] - origin[1]) // height for corner in (low, high))
    box, strip = expand_ranges(first.astype(np.int64), last.astype(np.int64) + 1)
    starts = np.searchsorted(position, strip * width + (low[box, 0] - origin[0]), "left")
    stops = np.searchsorted(position, strip * width + (high[box, 0] - origin[0]), "right")
    step_of_run = np.cumsum(stops - starts) // CANDIDATES_PER_STEP
    steps = np.split(np.arange(len(box)), np.flatnonzero(np.diff(step_of_run)) + 1)
    for runs in progress.over(steps):
        run, place = expand_ranges(starts[runs], stops[runs])
        yield near[place], present[box[runs]][run]


def expand_ranges(starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every integer of every half-open range: the range's number, and the integer."""
    lengths = stops - starts
    which = np.repeat(np.arange(len(starts)), lengths)
    return which, np.arange(len(which)) + (starts - (np.cumsum(lengths) - lengths))[which]


def tile_the_ground(units: Units) -> bool:
    """Whether the units meet edge to edge, as a grid does, with no streets between them."""
    from_middle = np.linalg.norm(units.xy - np.median(units.xy, axis=0), axis=1)
    sample = units.shapes[np.argsort(from_middle, kind="stable")[:SAMPLE_SIZE]]
    merged = shapely.union_all(shapely.buffer(sample, 0.05, join_style="mitre"))
    if merged.is_empty or shapely.get_num_geometries(merged) > len(sample) / 2:
        return False
    grown = merged.buffer(STREET_WIDTH / 2, join_style="mitre")
    closed = grown.buffer(-STREET_WIDTH / 2, join_style="mitre")
    return bool(merged.area > (1 - MOST_GAP) * closed.area)


class Catchments:
    """The ground within a distance of each unit. In units that tile the ground, just their own."""

    def __init__(self, units: Units, distance: float, progress: Progress) -> None:
        self.units = units
        self._shapes = None
        if distance > 0 and not tile_the_ground(units):
            self._shapes = in_batches(
                lambda some: shapely.buffer(some, distance), units.shapes, progress
            )

    def pairs(self, xy: np.ndarray, progress: Progress) -> Pairs:
        """Each point, with every unit that it counts for."""
        if self._shapes is not None:
            return points_in_shapes(self._shapes, xy, progress)
        unit = containing_unit(self.units, xy, progress)
        point = np.flatnonzero(unit >= 0)
        return point, unit[point]


def containing_unit(units: Units, xy: np.ndarray, progress: Progress) -> np.ndarray:
    """The one unit that each point lies in, or -1."""
    point, owner = points_in_shapes(units.shapes, xy, progress)
    unit = np.full(len(xy), -1)
    np.maximum.at(unit, point, owner)
    return unit


def nearest_unit(units: Units, xy: np.ndarray, reach: float, progress: Progress) -> np.ndarray:
    """The unit that each point lies in, else the nearest within `reach`, else -1."""
    unit = containing_unit(units, xy, progress)
    outside = np.flatnonzero((unit < 0) & np.isfinite(xy).all(axis=1))
    if reach > 0 and len(outside):
        point, owner = shapely.STRtree(units.shapes).query_nearest(
            shapely.points(xy[outside]), max_distance=reach
        )
        np.maximum.at(unit, outside[point], owner)
    return unit
