"""The paper's comparator: k-medoids on the dynamic time warping distance of daily curves."""

from __future__ import annotations

from functools import reduce

import numpy as np

from ufa.core.buildings.clustering import Run, is_settled

# Hours by which a curve may be shifted. Unbounded, a morning peak would match an evening one.
WINDOW = 3
# The medoids are sought among this many buildings, since every pair of them is compared.
MOST_CANDIDATES = 1_000


def warping_distances(curves: np.ndarray, others: np.ndarray) -> np.ndarray:
    """(curve, other), from (row, series, hour) arrays whose series are warped together."""
    hours = curves.shape[2]
    here, there = (np.ascontiguousarray(np.moveaxis(each, 2, 0)) for each in (curves, others))
    previous = {-1: np.zeros((len(curves), len(others)), curves.dtype)}
    for i in range(hours):
        current: dict[int, np.ndarray] = {}
        for j in range(max(i - WINDOW, 0), min(i + WINDOW + 1, hours)):
            cost = here[i] @ (-2 * there[j].T)
            cost += (here[i] ** 2).sum(axis=1)[:, None]
            cost += (there[j] ** 2).sum(axis=1)
            ways = (previous.get(j - 1), previous.get(j), current.get(j - 1))
            cost += reduce(np.minimum, [way for way in ways if way is not None])
            current[j] = cost
        previous = current
    return np.sqrt(np.maximum(previous[hours - 1], 0))


class WarpedMedoids:
    def __init__(self, curves: np.ndarray, most_rounds: int, tolerance: float) -> None:
        self._curves, self._most_rounds, self._tolerance = curves, most_rounds, tolerance
        self._candidates = curves[:: (len(curves) - 1) // MOST_CANDIDATES + 1]
        self._distances = warping_distances(self._candidates, self._candidates)

    def __call__(self, count: int, seed: int) -> Run:
        distances, generator = self._distances, np.random.default_rng(seed)
        # Seeded as in K-Means++.
        medoids = [int(generator.integers(len(distances)))]
        while len(medoids) < count:
            odds = distances[:, medoids].min(axis=1).astype(float) ** 2 + 1e-12
            medoids.append(generator.choice(len(odds), p=odds / odds.sum()))
        clusters = np.full(len(distances), -1)
        changes: list[float] = []
        while len(changes) < self._most_rounds:
            found = distances[:, medoids].argmin(axis=1)
            changes.append(float(np.mean(found != clusters)))
            clusters = found
            if is_settled(changes[-1], self._tolerance):
                break
            for cluster in np.unique(clusters):
                members = np.flatnonzero(clusters == cluster)
                medoids[cluster] = members[distances[np.ix_(members, members)].sum(axis=0).argmin()]
        nearest = warping_distances(self._curves, self._candidates[medoids]).argmin(axis=1)
        return Run.of(nearest, changes, self._tolerance, self._curves.reshape(len(nearest), -1))
