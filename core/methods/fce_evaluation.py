"""The steps of fuzzy comprehensive evaluation: clusters, their classes, and B = W · R."""

from __future__ import annotations

import itertools

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from skfuzzy import cmeans, cmeans_predict

from ufa.core.arrays import ratio, row_shares
from ufa.core.learning.labels import UNKNOWN

MOST_ROUNDS = 50
# The root mean square change of the units' memberships at which clustering stops.
SETTLED = 2e-3
WEIGHT_STEPS = 10


def cluster_centres(series: np.ndarray, count: int, fuzzifier: float, seed: int) -> np.ndarray:
    # scikit-fuzzy's own seed would reseed numpy for the whole process.
    start = np.random.default_rng(seed).dirichlet(np.full(count, 0.5), len(series)).T
    settled = SETTLED * np.sqrt(len(series))
    return cmeans(series.T, count, fuzzifier, settled, MOST_ROUNDS, init=start)[0]


def class_centres(series: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """Equation 5: each class's mean series, or NaN where none of its units has one."""
    rows = (codes != UNKNOWN) & ~np.isnan(series[:, 0])
    belongs = np.eye(classes)[codes[rows]].T
    return ratio(belongs @ series[rows], belongs.sum(axis=1, keepdims=True))


def match_clusters(
    clusters: np.ndarray, classes: np.ndarray, one_to_one: bool
) -> tuple[np.ndarray, np.ndarray]:
    """(cluster rows, their classes), from the centres of both."""
    present = np.flatnonzero(~np.isnan(classes[:, 0]))
    distances = cdist(clusters, classes[present])
    if one_to_one or not len(present):
        rows, columns = linear_sum_assignment(distances)
        return rows, present[columns]
    return np.arange(len(clusters)), present[distances.argmin(axis=1)]


def memberships(
    series: np.ndarray, centres: np.ndarray, codes: np.ndarray, classes: int, fuzzifier: float
) -> np.ndarray:
    """(unit, class), from centres whose classes are `codes`. NaN for a unit without a series."""
    rows = ~np.isnan(series[:, 0])
    result = np.full((len(series), classes), np.nan)
    if rows.any() and len(centres):
        start = np.ones((len(centres), rows.sum()))
        of_clusters = cmeans_predict(series[rows].T, centres, fuzzifier, 0, 1, init=start)[0]
        result[rows] = of_clusters.T @ np.eye(classes)[codes]
    return result


def evaluate(weights: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    """B = W · R, for R as (feature, unit, class). Features that a unit lacks drop out of its W."""
    return row_shares(np.tensordot(weights, np.nan_to_num(matrix), 1))


def best_weights(matrix: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Equation 8: the weights, in tenths or equal, with the fewest errors; the evenest of those."""
    count = len(matrix)
    shares = itertools.combinations_with_replacement(range(count), WEIGHT_STEPS)
    tenths = [np.bincount(share, minlength=count) / WEIGHT_STEPS for share in shares]
    candidates = sorted([np.full(count, 1 / count), *tenths], key=lambda w: round(w @ w, 9))
    filled = np.nan_to_num(matrix)
    # (feature, class × unit): by how much each unit's own class leads each class.
    own = filled[:, np.arange(len(codes)), codes]
    lead = own[:, None] - filled.swapaxes(1, 2) + np.eye(matrix.shape[2])[codes].T
    lead = lead.reshape(count, -1)
    right = [((w @ lead).reshape(-1, len(codes)).min(axis=0) > 0).sum() for w in candidates]
    return candidates[int(np.argmax(right))]
