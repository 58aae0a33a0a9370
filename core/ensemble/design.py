"""From the measures to the matrix that is learnt from. Nothing here sees a label."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree
from scipy.special import ndtri

from ufa.core.evidence.measures import Measures, source_of, varies

QUANTILES = np.linspace(0.005, 0.995, 65)
# The surroundings are the means over this many nearest units, reduced to their main directions.
SCALES = (2, 8, 32, 96)
DIRECTIONS = 14
# Counts of few events are noisy, so their many columns weigh less than they seem to deserve.
SOURCE_WEIGHTS = {"trips": 0.6, "presence": 0.4}
SURROUNDINGS_WEIGHT = 0.2
MOST_FITTED_ROWS = 20_000


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    # For each column: its source, and how much it counts in distances between units.
    sources: np.ndarray
    weights: np.ndarray


def neighbour_mean(xy: np.ndarray, count: int) -> sparse.csr_array:
    """The operator that averages over each unit's `count` nearest others."""
    count = min(count, len(xy) - 1)
    if not count:
        return sparse.csr_array(np.ones((1, 1), np.float32))
    # Rounded, so that a grid's equidistant cells are chosen alike in any CRS.
    nearest = KDTree(xy.round(1)).query(xy.round(1), range(2, count + 2), workers=-1)[1]
    weights = np.full(nearest.size, 1 / count, np.float32)
    starts = np.arange(0, nearest.size + 1, count)
    return sparse.csr_array((weights, nearest.ravel(), starts), shape=(len(xy), len(xy)))


@dataclass(frozen=True)
class Design:
    names: list[str]
    # (measure, quantile): they turn each measure into a normal score.
    quantiles: np.ndarray
    # For each source, (measure and scale, direction).
    directions: dict[str, np.ndarray]

    @classmethod
    def fit(cls, measures: Measures, xy: np.ndarray) -> tuple[Design, Matrix]:
        step = len(xy) // MOST_FITTED_ROWS + 1
        quantiles, shapes = {}, set()
        for name, values in measures.items():
            known = values[np.isfinite(values)]
            if varies(known):
                # With buildings as the units, many measures come to the same thing.
                order = np.argsort(values[::step], kind="stable").tobytes()
                if len(xy) < len(QUANTILES) or order not in shapes:
                    quantiles[name] = np.quantile(
                        known[:: len(known) // MOST_FITTED_ROWS + 1], QUANTILES
                    )
                shapes.add(order)
        table = np.array(list(quantiles.values())).reshape(len(quantiles), len(QUANTILES))
        design = cls(list(quantiles), table, {})
        scores = design.normal_scores(measures, len(xy))
        means = _means(xy)
        for source, columns in design._by_source().items():
            around = np.hstack([mean[::step] @ scores[:, columns] for mean in means])
            vectors = np.linalg.eigh(around.T.astype(float) @ around)[1]
            design.directions[source] = vectors[:, ::-1][:, :DIRECTIONS].astype(np.float32)
        return design, design._matrix(scores, means)

    def matrix(self, measures: Measures, xy: np.ndarray) -> Matrix:
        return self._matrix(self.normal_scores(measures, len(xy)), _means(xy))

    def normal_scores(self, measures: Measures, units: int) -> np.ndarray:
        """(unit, measure). What is unknown gets the middle score, zero."""
        scores = np.zeros((units, len(self.names)), np.float32)
        for column, name in enumerate(self.names):
            if name in measures:
                scores[:, column] = normal_score(measures[name], self.quantiles[column])
        return scores

    def _by_source(self) -> dict[str, np.ndarray]:
        sources = np.array([source_of(name) for name in self.names])
        return {str(source): sources == source for source in dict.fromkeys(sources)}

    def _matrix(self, scores: np.ndarray, means: list[sparse.csr_array]) -> Matrix:
        parts, sources = [scores], [source_of(name) for name in self.names]
        weights = [SOURCE_WEIGHTS.get(source, 1.0) for source in sources]
        for source, columns in self._by_source().items():
            own, by_scale = scores[:, columns], np.split(self.directions[source], len(means))
            parts.append(
                sum(mean @ (own @ each) for mean, each in zip(means, by_scale, strict=True))
            )
            sources += [source] * parts[-1].shape[1]
            weights += [SURROUNDINGS_WEIGHT] * parts[-1].shape[1]
        return Matrix(np.hstack(parts), np.array(sources, dtype=str), np.array(weights, np.float32))


def normal_score(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """A value that many share, such as no POIs, gets the middle of their ranks."""
    distinct, which = np.unique(quantiles, return_inverse=True)
    rank = np.bincount(which, QUANTILES) / np.bincount(which)
    return np.nan_to_num(
        np.interp(values, distinct, ndtri(rank)) * np.where(np.isnan(values), 0, 1)
    )


def _means(xy: np.ndarray) -> list[sparse.csr_array]:
    return [neighbour_mean(xy, count) for count in SCALES]
