"""The flows between buildings and functions, without the building-by-building matrix.

That matrix is R · T · Rᵀ, where R says which places are in each building's reach, and T counts the
trips between places. Multiplied from the right by the buildings' functions, it is never formed.
"""

from __future__ import annotations

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ufa.core.activity.cube import Cube
from ufa.core.buildings.evidence import NOWHERE, Activity, Footprints

BUILDINGS_PER_STEP = 5_000
# For weighting by distance: how many places count, and the metres at which one counts a quarter.
NEAREST_PLACES = 48
WALK = 40.0


def even_reach(buildings: Footprints, places: np.ndarray, radius: float) -> sparse.csr_matrix:
    """(building, place): 1 within `radius`."""
    tree, limit = cKDTree(places), buildings.radius + radius
    # Buildings of like size go together, so that one huge building does not widen every search.
    by_size = np.argsort(limit, kind="stable")
    sizes = np.flatnonzero(np.diff(np.floor(4 * np.log2(limit[by_size])))) + 1
    parts = []
    for rows in np.split(
        by_size, np.union1d(sizes, np.arange(len(limit))[::BUILDINGS_PER_STEP][1:])
    ):
        pairs = cKDTree(buildings.xy[rows]).sparse_distance_matrix(
            tree, limit[rows].max(), output_type="ndarray"
        )
        pairs = pairs[
            (pairs["v"] <= limit[rows][pairs["i"]]) & (buildings.area[rows] > 0)[pairs["i"]]
        ]
        ones = np.ones(len(pairs), np.float32)
        parts.append(sparse.csr_matrix((ones, (pairs["i"], pairs["j"])), (len(rows), len(places))))
    return sparse.vstack(parts, "csr")[np.argsort(by_size)]


def weighted_reach(buildings: Footprints, places: np.ndarray, radius: float) -> sparse.csr_matrix:
    """(building, place): the nearest places within `radius`, the very nearest with weight 1.

    So a building on the street hears its own kerb, and one deep in a compound the nearest gate.
    """
    tree, ranks = cKDTree(places), np.arange(min(NEAREST_PLACES, len(places))) + 1
    parts = []
    for rows in np.array_split(np.arange(len(buildings)), len(buildings) // BUILDINGS_PER_STEP + 1):
        distance, place = tree.query(buildings.xy[rows], ranks)
        gap = np.maximum(distance - buildings.radius[rows, None], 0)
        weight = (1 + (gap / WALK) ** 2) ** -2
        kept = (gap <= radius) & (buildings.area[rows, None] > 0)
        values = (weight / weight[:, :1])[kept].astype(np.float32)
        starts = np.append(0, np.cumsum(kept.sum(axis=1)))
        parts.append(sparse.csr_matrix((values, place[kept], starts), (len(rows), len(places))))
    return sparse.vstack(parts, "csr")


def linked(trips: Activity, reach: sparse.csr_matrix) -> np.ndarray:
    """A mask of the trips that have a building at both ends."""
    reached = np.zeros(len(trips.places) + 1, bool)
    reached[reach.indices] = True
    return reached[trips.place].all(axis=0)


def reached_cube(activity: Activity, reach: sparse.csr_matrix) -> Cube:
    """The events in each building's reach."""
    kind, row = np.nonzero(activity.place != NOWHERE)
    kinds = len(activity.place)
    cells = activity.place[kind, row], kind * 48 + activity.time_bin[kind, row]
    counts = sparse.csr_matrix((activity.weight[row], cells), (len(activity.places), kinds * 48))
    return Cube((reach @ counts.toarray()).reshape(-1, kinds, 2, 24), activity.days)


class FunctionFlows:
    """Equations 2 and 3, for some of the buildings.

    `near` is their reach. `far` is, for each of them, the summed reach of all the buildings that
    share its function: itself, and those that it stands for.
    """

    def __init__(
        self, trips: Activity, near: sparse.csr_matrix, far: sparse.csr_matrix, slots: int = 24
    ) -> None:
        used = np.unique(near.indices)
        position = np.full(len(trips.places) + 1, NOWHERE)
        position[used] = np.arange(len(used))
        self._near, self._far, self._slots = near[:, used], far.T.tocsr(), slots
        self._links = []
        for here, there, time_bin in zip(
            trips.place, trips.place[::-1], trips.time_bin, strict=True
        ):
            kept = (position[here] != NOWHERE) & (there != NOWHERE)
            slot = time_bin[kept].astype(int) % 24 * slots // 24
            cells = position[here[kept]] * slots + slot, there[kept]
            shape = len(used) * slots, len(trips.places)
            self._links.append(sparse.csr_matrix((trips.weight[kept], cells), shape))

    def __call__(self, functions: np.ndarray, count: int) -> np.ndarray:
        """(building, outflow or inflow, function, slot)"""
        at_places = self._far @ np.eye(count, dtype=np.float32)[functions]
        flows = [
            self._near @ (links @ at_places).reshape(-1, self._slots * count)
            for links in self._links
        ]
        return np.stack([f.reshape(-1, self._slots, count).swapaxes(1, 2) for f in flows], axis=1)


def z_scores(series: np.ndarray) -> np.ndarray:
    """Equations 4 and 5, along the last axis. A flat series becomes zeros."""
    mean = series.mean(axis=-1, keepdims=True)
    centred = series - mean
    squares = np.einsum("...i,...i", centred, centred)[..., None]
    deviation = np.sqrt(squares / max(series.shape[-1] - 1, 1))
    # Rounding leaves a flat series a trace of spread, which must not be blown up.
    centred /= np.where(deviation > 1e-5 * mean, deviation, np.inf)
    return centred
