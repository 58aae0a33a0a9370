"""What the words in a unit say of its class: ridge regression on TF-IDF."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import lsqr

from ufa.core.evidence.words import BUCKETS, Words

FEWEST_UNITS = 3
MOST_WORDS = 30_000
RIDGE = 1.5


def _counts(words: Sequence[Words], units: int) -> sparse.csr_array:
    tables = [
        sparse.csr_array((each.count, (each.unit, each.bucket)), shape=(units, BUCKETS))
        for each in words
    ]
    return sum(tables[1:], tables[0])


@dataclass(frozen=True)
class Vocabulary:
    buckets: np.ndarray
    rarity: np.ndarray

    @classmethod
    def fit(cls, words: Sequence[Words], units: int) -> Vocabulary:
        spread = np.bincount(_counts(words, units).indices, minlength=BUCKETS)
        commonest = np.argsort(-spread, kind="stable")[:MOST_WORDS]
        buckets = np.sort(commonest[spread[commonest] >= FEWEST_UNITS])
        return cls(buckets, 1 + np.log((1 + units) / (1 + spread[buckets])))

    def matrix(self, words: Sequence[Words], units: int) -> sparse.csr_array:
        """Rows of length 1, and a last column that marks the units with any word."""
        table = _counts(words, units)[:, self.buckets].astype(float)
        table.data = (1 + np.log(table.data)) * self.rarity[table.indices]
        lengths = np.sqrt(np.asarray((table * table).sum(axis=1)).ravel())
        table.data /= np.repeat(lengths, np.diff(table.indptr))
        return sparse.csr_array(sparse.hstack([table, (lengths > 0)[:, None].astype(float)]))


def fit_words(matrix: sparse.csr_array, targets: np.ndarray) -> np.ndarray:
    """(word, class) weights, for targets that are centred on zero."""
    columns = [lsqr(matrix, target, np.sqrt(RIDGE), 1e-3, 1e-3)[0] for target in targets.T]
    return np.stack(columns, axis=1).astype(np.float32)
