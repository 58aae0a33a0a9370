"""The 14 building indicators of a unit (Wang, Bai and Feng 2024, section 3.5)."""

from __future__ import annotations

import numpy as np
import shapely

from ufa.core.arrays import ratio
from ufa.core.columns import Column
from ufa.core.geometry import SMALLEST_OVERLAP
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Buildings, Units

BUILDINGS_PER_STEP = 10_000


def home_units(units: Units, footprints: np.ndarray, progress: Progress) -> np.ndarray:
    """The one unit that holds most of each building, or -1."""
    home = np.full(len(footprints), -1)
    tree = shapely.STRtree(units.shapes)
    shapely.prepare(units.shapes)
    for start in progress.over(range(0, len(footprints), BUILDINGS_PER_STEP)):
        shapes = footprints[start : start + BUILDINGS_PER_STEP]
        building, unit = tree.query(shapes)
        inside = shapely.contains_properly(units.shapes[unit], shapes[building])
        overlap = np.where(inside, shapely.area(shapes)[building], 0)
        # Most buildings lie wholly in one unit, and need no further test.
        crossing = np.flatnonzero(~np.isin(building, building[inside]))
        crossing = crossing[
            shapely.intersects(units.shapes[unit[crossing]], shapes[building[crossing]])
        ]
        pieces = shapely.intersection(units.shapes[unit[crossing]], shapes[building[crossing]])
        overlap[crossing] = shapely.area(pieces)
        # Rounded, so that a tie goes the same way in any CRS.
        order = np.lexsort((unit, -overlap.round(2), building))
        order = order[overlap[order] >= SMALLEST_OVERLAP]
        best = order[np.diff(building[order], prepend=-1) > 0]
        home[start + building[best]] = unit[best]
    return home


def indicator_columns(units: Units, buildings: Buildings, home: np.ndarray) -> dict[str, Column]:
    """`home` is each building's unit. Means and deviations are NaN where there is no building."""
    area, perimeter = shapely.area(buildings.shapes), shapely.length(buildings.shapes)
    count = np.bincount(home[home >= 0], minlength=len(units))
    measures = {
        "a": (tr("Building area (m²)"), area),
        "p": (tr("Building perimeter (m)"), perimeter),
        "f": (tr("Floors"), buildings.floors),
        "r": (tr("Perimeter/area (1/m)"), ratio(perimeter, area)),
    }
    columns = {}
    for letter, (name, values) in measures.items():
        total, mean, deviation = _statistics(values, home, len(units))
        total[count == 0] = 0
        columns[f"b{letter}sum"] = Column(total, tr("{measure}, sum", measure=name))
        columns[f"b{letter}mean"] = Column(mean, tr("{measure}, mean", measure=name))
        columns[f"b{letter}std"] = Column(deviation, tr("{measure}, std. deviation", measure=name))
    density = ratio(columns["basum"].values, units.area)
    columns["bcount"] = Column(count, tr("Building count"))
    columns["bdens"] = Column(density, tr("Building density (built share of the area)"))
    return columns


def _statistics(values: np.ndarray, home: np.ndarray, units: int) -> tuple[np.ndarray, ...]:
    """Each unit's sum, mean and population standard deviation of the values that are known."""
    known = (home >= 0) & ~np.isnan(values)
    values, home = values[known], home[known]
    count = np.bincount(home, minlength=units)
    total = np.where(count > 0, np.bincount(home, values, units), np.nan)
    mean = ratio(total, count)
    return total, mean, np.sqrt(ratio(np.bincount(home, (values - mean[home]) ** 2, units), count))
