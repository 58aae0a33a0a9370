"""The 50 text features: the principal components of the units' text vectors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.text.vectors import UnitVectors

TEXT_FEATURES = 50
# The components are found from this many units at most.
MOST_UNITS = 3_000


@dataclass(frozen=True)
class TextSpace:
    # The inverse document frequency of each value. It is 1 throughout for a network's vectors.
    rarity: np.ndarray
    mean: np.ndarray
    # (feature, value). Past the number of units with text, they are zero.
    components: np.ndarray

    @classmethod
    def fit(cls, vectors: UnitVectors) -> TextSpace:
        rows = np.flatnonzero(vectors.has_text)
        spread = np.bincount(vectors.columns, minlength=vectors.width)
        rarity = (1 + np.log((1 + len(rows)) / (1 + spread))).astype(np.float32)
        sample = _weighted(vectors.matrix[rows[:: (len(rows) - 1) // MOST_UNITS + 1]], rarity)
        # In single precision the components would vary with the number of threads.
        values = sample.astype(float).toarray()
        mean = values.mean(axis=0)
        values -= mean
        count = min(TEXT_FEATURES, *values.shape)
        _, strengths, axes = randomized_svd(values, count, random_state=0)
        components = np.zeros((TEXT_FEATURES, vectors.width), np.float32)
        components[:count] = axes * (strengths[:, None] > 1e-4)
        return cls(rarity, mean.astype(np.float32), components)

    def features(self, vectors: UnitVectors) -> np.ndarray:
        """(unit, 50), NaN for a unit without text."""
        if vectors.width != len(self.mean):
            raise UfaError(
                tr("The model was fitted with another text encoder than the one now in its folder.")
            )
        values = _weighted(vectors.matrix, self.rarity) @ self.components.T
        return np.where(
            vectors.has_text[:, None], values - (self.components * self.mean).sum(axis=1), np.nan
        )


def text_features(vectors: UnitVectors) -> np.ndarray:
    return TextSpace.fit(vectors).features(vectors)


def _weighted(matrix: sparse.csr_matrix, rarity: np.ndarray) -> sparse.csr_matrix:
    return normalize(matrix @ sparse.diags(rarity))
