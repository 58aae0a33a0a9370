"""Reducing footprints, trips and presence to what the clustering of buildings needs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ufa.core.activity.calendar import Calendar
from ufa.core.activity.counting import Events, covered_days, time_bins
from ufa.core.buildings.evidence import NOWHERE, Activity, Footprints
from ufa.core.sources import Units

# Up to this many events stay just where they are.
FEW_EVENTS = 2_000
SMALLEST_CELL = 20.0
CELLS_PER_RADIUS = 6


def footprints(units: Units, height: np.ndarray) -> Footprints:
    return Footprints(units.xy, units.area, shapely.length(units.shapes), height)


def cell_size(radius: float) -> float:
    """Cells that are small beside `radius`, and give each building about as many at any radius."""
    return max(radius / CELLS_PER_RADIUS, SMALLEST_CELL)


def gathered(
    kinds: Sequence[Events], calendar: Calendar, buildings: Footprints, radius: float, cell: float
) -> Activity:
    """Move the events of each grid cell to their mean position. Far-off events are NOWHERE."""
    xy = np.stack([events.xy for events in kinds])
    bins = np.stack([time_bins(events.time, calendar, 24) for events in kinds])
    margin = radius + buildings.radius.max()
    near = (xy >= buildings.xy.min(axis=0) - margin) & (xy <= buildings.xy.max(axis=0) + margin)
    usable = near.all(axis=2) & (bins >= 0) & (kinds[0].weight > 0)
    xy = xy[usable]
    column, row = np.floor(xy.round(2) / (cell if len(xy) > FEW_EVENTS else 0.01)).astype(int).T
    _, which, events = np.unique(row * 2**31 + column, return_inverse=True, return_counts=True)
    places = np.column_stack([np.bincount(which, axis) / events for axis in xy.T]).round(2)
    place = np.full(bins.shape, NOWHERE, np.int32)
    place[usable] = which
    days = covered_days(np.concatenate([events.time for events in kinds]), calendar)
    return Activity(places, place, bins.astype(np.int8), kinds[0].weight.astype(np.float32), days)
