"""Accuracy scores. Every labelled unit counts, and one without a class counts as wrong."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ufa.core.arrays import ratio
from ufa.core.learning.folds import tiles
from ufa.core.learning.labels import UNKNOWN

RESAMPLES = 500
FEWEST_TILES = 20


@dataclass(frozen=True)
class Scores:
    # Rows are the true classes; columns the predicted ones, and then "no class".
    confusion: np.ndarray

    @classmethod
    def of(
        cls,
        truth: np.ndarray,
        predicted: np.ndarray,
        classes: int,
        weight: np.ndarray | None = None,
    ) -> Scores:
        known = truth != UNKNOWN
        cells = _cells(truth[known], predicted[known], classes)
        counts = np.bincount(
            cells, None if weight is None else weight[known], classes * (classes + 1)
        )
        return cls(counts.reshape(classes, classes + 1).astype(float))

    @property
    def truths(self) -> np.ndarray:
        return self.confusion.sum(axis=1)

    @property
    def predictions(self) -> np.ndarray:
        return self.confusion.sum(axis=0)[:-1]

    @property
    def accuracy(self) -> float:
        return float(ratio(self.confusion.trace(), self.confusion.sum()))

    @property
    def kappa(self) -> float:
        """Zero where chance alone would be always right."""
        chance = ratio(self.truths @ self.predictions, self.confusion.sum() ** 2)
        return float((self.accuracy - chance) / (1 - chance)) if chance < 1 else 0.0

    @property
    def producers_accuracy(self) -> np.ndarray:
        return ratio(self.confusion.diagonal(), self.truths)

    @property
    def users_accuracy(self) -> np.ndarray:
        return ratio(self.confusion.diagonal(), self.predictions)

    @property
    def f1(self) -> np.ndarray:
        return ratio(2 * self.confusion.diagonal(), self.truths + self.predictions)

    @property
    def macro_f1(self) -> float:
        """Over the classes that occur among the labels or the predictions."""
        return float(np.nanmean(self.f1)) if self.confusion.any() else np.nan

    @property
    def coverage(self) -> float:
        return float(ratio(self.predictions.sum(), self.confusion.sum()))

    @property
    def majority(self) -> Scores:
        """The scores of always answering with the commonest class."""
        confusion = np.zeros_like(self.confusion)
        confusion[:, self.truths.argmax()] = self.truths
        return Scores(confusion)


def intervals(truth: np.ndarray, predicted: np.ndarray, classes: int, xy: np.ndarray) -> np.ndarray:
    """95% intervals, (low, high) of accuracy, kappa and macro F1.

    Neighbours' errors are alike, so whole tiles are resampled and not single units.
    """
    known = truth != UNKNOWN
    tile = tiles(xy[known], FEWEST_TILES)
    cell, count = _cells(truth[known], predicted[known], classes), tile.max() + 1
    pairs, units = np.unique(np.stack([tile, cell]), axis=1, return_counts=True)
    generator, samples = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        drawn = np.bincount(generator.integers(count, size=count), minlength=count)
        confusion = np.bincount(pairs[1], units * drawn[pairs[0]], classes * (classes + 1))
        scores = Scores(confusion.reshape(classes, classes + 1))
        samples.append([scores.accuracy, scores.kappa, scores.macro_f1])
    return np.quantile(samples, [0.025, 0.975], axis=0).T


def _cells(truth: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    return truth * (classes + 1) + np.where(predicted == UNKNOWN, classes, predicted)
