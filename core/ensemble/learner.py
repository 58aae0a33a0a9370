"""The supervised learner: words, a kernel and boosted trees, blended on inner spatial folds."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from scipy import sparse

from ufa.core.arrays import at_most
from ufa.core.ensemble import boosting
from ufa.core.ensemble.blend import blended, fit_blend, stacked
from ufa.core.ensemble.design import Matrix
from ufa.core.ensemble.kernel import KernelRidge, fit_kernel, telling_scale
from ufa.core.ensemble.word_model import fit_words
from ufa.core.learning.folds import inner_splits
from ufa.core.learning.labels import Labels
from ufa.core.progress import Progress

INNER_FOLDS = 6
MOST_TRAINING_ROWS = 100_000
# A class wins with the largest probability / frequency ** this. At 0, rare classes hardly ever do.
RARE_CLASS_FAVOUR = 0.4
WORD_WEIGHT = 1.5
QUICK_FOLDS = 3
QUICK_LANDMARKS = 400


def favouring_rare(probabilities: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return probabilities / np.maximum(counts, 1) ** RARE_CLASS_FAVOUR


class Training:
    """The labelled rows, their inner folds, and their columns with the words' scores added."""

    def __init__(
        self, matrix: Matrix, words: list[sparse.csr_array], labels: Labels, seed: int, folds: int
    ) -> None:
        rows = at_most(MOST_TRAINING_ROWS, np.flatnonzero(labels.known), seed)
        self.codes = labels.codes[rows]
        self.held_out = [mask[rows] for _, mask in inner_splits(labels, folds, seed)]
        self.targets = self.shares = np.eye(len(labels.classes))[self.codes]
        if labels.shares is not None:
            self.shares = np.where(np.isnan(labels.shares[rows]), self.targets, labels.shares[rows])
            self.targets = (self.targets + self.shares) / 2
        centred = self.targets - self.targets.mean(axis=0)
        parts, self.word_weights = [matrix.values[rows]], []
        for table in (each[rows] for each in words):
            # The later models must learn from scores that did not see the unit's own label.
            unseen, fits = np.zeros(centred.shape, np.float32), []
            for hidden in self.held_out:
                fits.append(fit_words(table[~hidden], centred[~hidden]))
                unseen[hidden] = table[hidden] @ fits[-1]
            spread = unseen.std(axis=0) + 0.01
            parts.append(unseen / spread)
            self.word_weights.append(np.mean(fits, axis=0) / spread)
        self.values = np.hstack(parts)
        added = np.full(self.values.shape[1] - len(matrix.weights), WORD_WEIGHT)
        self.scale = telling_scale(self.values, self.codes, np.append(matrix.weights, added))


def _with_words(matrix: Matrix, words: list[sparse.csr_array], weights: list) -> np.ndarray:
    scores = [table @ each for table, each in zip(words, weights, strict=True)]
    return np.hstack([matrix.values, *scores], dtype=np.float32)


@dataclass(frozen=True)
class Learner:
    counts: np.ndarray
    word_weights: list[np.ndarray]
    # It predicts the classes' scores, and beside them their shares.
    kernel: KernelRidge
    boosters: list
    blend: np.ndarray

    @classmethod
    def fit(
        cls,
        matrix: Matrix,
        words: list[sparse.csr_array],
        labels: Labels,
        seed: int,
        progress: Progress,
    ) -> Learner:
        t, classes = Training(matrix, words, labels, seed, INNER_FOLDS), len(labels.classes)
        progress.update(0.2)
        kernel, alike = fit_kernel(
            t.values, np.hstack([t.targets, t.shares]), t.scale, t.held_out, seed
        )
        progress.update(0.5)
        boosters, boosted = boosting.fit_boosters(t.values, t.codes, classes, t.held_out, seed)
        unseen = ~np.isnan(boosted[:, 0])
        blend = fit_blend(stacked(alike[unseen, :classes], boosted[unseen]), t.codes[unseen])
        return cls(labels.counts, t.word_weights, kernel, boosters, blend)

    def predict(
        self, matrix: Matrix, words: list[sparse.csr_array]
    ) -> tuple[np.ndarray, np.ndarray]:
        """(unit, class) probabilities, and shares."""
        values = _with_words(matrix, words, self.word_weights)
        alike, shares = np.hsplit(self.kernel.predict(values), 2)
        scores = stacked(alike, boosting.boosted_probabilities(self.boosters, values))
        shares = np.maximum(shares, 1e-9)
        probabilities = blended(scores, self.blend, self.counts > 0)
        return probabilities, shares / shares.sum(axis=1, keepdims=True)

    def state(self) -> dict[str, Any]:
        return {
            **{field.name: getattr(self, field.name) for field in fields(self)},
            "kernel": vars(self.kernel),
            "boosters": [booster.model_to_string() for booster in self.boosters],
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> Learner:
        boosters = [boosting.from_text(text) for text in state["boosters"]]
        return cls(**{**state, "kernel": KernelRidge(**state["kernel"]), "boosters": boosters})


def quick_classes(
    matrix: Matrix, words: list[sparse.csr_array], labels: Labels, seed: int
) -> np.ndarray:
    """Every unit's class by a small kernel alone, for comparing sources."""
    t = Training(matrix, words, labels, seed, QUICK_FOLDS)
    kernel = fit_kernel(t.values, t.targets, t.scale, [], seed, QUICK_LANDMARKS)[0]
    scores = kernel.predict(_with_words(matrix, words, t.word_weights))
    return favouring_rare(np.maximum(scores, 0) ** 1.5, labels.counts).argmax(axis=1)
