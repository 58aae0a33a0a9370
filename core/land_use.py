"""The shares of land-use classes in each unit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ufa.core.assignment import nearest_unit
from ufa.core.columns import Column
from ufa.core.i18n import tr
from ufa.core.learning.labels import decode, most_likely
from ufa.core.progress import Progress
from ufa.core.sources import Units

PAIRS_PER_STEP = 2_000
# Square metres. Less is a rounding error along a shared edge.
SMALLEST_OVERLAP = 0.01


def class_areas(
    units: Units, shapes: np.ndarray, codes: np.ndarray, classes: int, progress: Progress
) -> np.ndarray:
    """(unit, class) square metres."""
    unit, parcel = shapely.STRtree(shapes).query(units.shapes, predicate="intersects")
    shapely.prepare(units.shapes)
    areas = np.zeros((len(units), classes))
    for start in progress.over(range(0, len(unit), PAIRS_PER_STEP)):
        rows, parcels = unit[start : start + PAIRS_PER_STEP], parcel[start : start + PAIRS_PER_STEP]
        pieces = shapes[parcels]
        crossing = ~shapely.contains_properly(units.shapes[rows], pieces)
        pieces[crossing] = shapely.intersection(units.shapes[rows[crossing]], pieces[crossing])
        np.add.at(areas, (rows, codes[parcels]), shapely.area(pieces))
    return np.where(areas < SMALLEST_OVERLAP, 0, areas)


def class_counts(
    units: Units, xy: np.ndarray, codes: np.ndarray, classes: int, reach: float, progress: Progress
) -> np.ndarray:
    """(unit, class) points."""
    unit = nearest_unit(units, xy, reach, progress)
    progress.dropped((unit < 0).sum(), tr("points that are not in or beside any unit"))
    counts = np.zeros((len(units), classes))
    np.add.at(counts, (unit[unit >= 0], codes[unit >= 0]), 1)
    return counts


def label_columns(amounts: np.ndarray, classes: Sequence[str]) -> dict[str, Column]:
    """Label, purity and shares. They are of what has a class, not of the whole unit."""
    totals = amounts.sum(axis=1, keepdims=True)
    shares = amounts / np.where(totals > 0, totals, np.nan)
    return {
        # Rounded, so that a tie goes the same way in any CRS.
        "label": Column(decode(classes, most_likely(shares.round(7))), tr("Land use")),
        "purity": Column(shares.max(axis=1), tr("Purity")),
        **{f"s{code + 1}": Column(shares[:, code], name) for code, name in enumerate(classes)},
    }
