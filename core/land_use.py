"""The shares of land-use classes in each unit."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from ufa.core.arrays import ratio, row_shares
from ufa.core.assignment import nearest_unit, points_in_shapes
from ufa.core.columns import Column
from ufa.core.geometry import SMALLEST_OVERLAP
from ufa.core.i18n import tr
from ufa.core.learning.labels import decode, most_likely
from ufa.core.progress import Progress
from ufa.core.sources import Units

PAIRS_PER_STEP = 2_000


def class_areas(
    units: Units, shapes: np.ndarray, codes: np.ndarray, classes: int, progress: Progress
) -> np.ndarray:
    """(unit, class) square metres."""
    shapes = _overlaps_merged(shapes, codes, progress.part(0, 0.2))
    unit, parcel = shapely.STRtree(shapes).query(units.shapes, predicate="intersects")
    shapely.prepare(units.shapes)
    areas = np.zeros((len(units), classes))
    for start in progress.part(0.2, 1).over(range(0, len(unit), PAIRS_PER_STEP)):
        rows, parcels = unit[start : start + PAIRS_PER_STEP], parcel[start : start + PAIRS_PER_STEP]
        pieces = shapes[parcels]
        crossing = ~shapely.contains_properly(units.shapes[rows], pieces)
        pieces[crossing] = shapely.intersection(units.shapes[rows[crossing]], pieces[crossing])
        np.add.at(areas, (rows, codes[parcels]), shapely.area(pieces))
    return np.where(areas < SMALLEST_OVERLAP, 0, areas)


def _overlaps_merged(shapes: np.ndarray, codes: np.ndarray, progress: Progress) -> np.ndarray:
    """Parcels of one class that are stacked or nested, as flats' lots are, count once."""
    middles, owner = shapely.get_coordinates(shapely.point_on_surface(shapes), return_index=True)
    point, under = points_in_shapes(shapes, middles, progress)
    over = owner[point]
    alike = (codes[over] == codes[under]) & (over != under)
    links = sparse.coo_array(
        (np.ones(alike.sum()), (over[alike], under[alike])), (len(shapes),) * 2
    )
    pile = connected_components(links, directed=False)[1]
    order, shapes = np.argsort(pile, kind="stable"), shapes.copy()
    stacked = order[np.bincount(pile)[pile[order]] > 1]
    for rows in (
        np.split(stacked, np.flatnonzero(np.diff(pile[stacked])) + 1) if len(stacked) else ()
    ):
        progress.check()
        shapes[rows[0]], shapes[rows[1:]] = shapely.union_all(shapes[rows]), None
    return shapes


def cover_of(units: Units, areas: np.ndarray, least: float, progress: Progress) -> np.ndarray:
    """The share of each unit that has a class. Where it is under `least`, `areas` is cleared."""
    cover = np.minimum(ratio(areas.sum(axis=1), units.area), 1)
    thin = (cover > 0) & (cover < least)
    progress.dropped(thin.sum(), tr("labels of units with less cover than MIN_COVER"))
    areas[thin] = 0
    return cover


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
    shares = row_shares(amounts)
    return {
        # Rounded, so that a tie goes the same way in any CRS.
        "label": Column(decode(classes, most_likely(shares.round(7))), tr("Land use")),
        "purity": Column(shares.max(axis=1), tr("Purity")),
        **{f"s{code + 1}": Column(shares[:, code], name) for code, name in enumerate(classes)},
    }
