"""From each unit's texts to one vector, with every distinct text encoded once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ufa.core.progress import Progress

TEXTS_PER_STEP = 20_000


@dataclass(frozen=True)
class UnitTexts:
    """The distinct texts, shortest first; and for each post, its text's position and its unit."""

    distinct: list[str]
    text: np.ndarray
    unit: np.ndarray
    units: int

    @classmethod
    def of(cls, texts: np.ndarray, unit: np.ndarray, units: int) -> UnitTexts:
        """Texts whose `unit` is -1 are left out."""
        texts = texts[unit >= 0]
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        position = {text: number for number, text in enumerate(distinct)}
        return cls(distinct, np.array([position[text] for text in texts]), unit[unit >= 0], units)


@dataclass(frozen=True)
class UnitVectors:
    """The parts of a sparse (unit, value) matrix. A unit without text has an empty row."""

    values: np.ndarray
    columns: np.ndarray
    starts: np.ndarray
    width: int

    @classmethod
    def of(cls, matrix: sparse.csr_matrix) -> UnitVectors:
        return cls(matrix.data, matrix.indices, matrix.indptr, matrix.shape[1])

    @property
    def matrix(self) -> sparse.csr_matrix:
        shape = len(self.starts) - 1, self.width
        return sparse.csr_matrix((self.values, self.columns, self.starts), shape)

    @property
    def has_text(self) -> np.ndarray:
        return np.diff(self.starts) > 0


def pooled(
    texts: UnitTexts,
    encode: Callable[[Sequence[str], Progress], np.ndarray | sparse.csr_matrix],
    progress: Progress,
) -> UnitVectors:
    """The sum of the vectors of each unit's posts."""
    ones, count = np.ones(len(texts.text), np.float32), len(texts.distinct)
    uses = sparse.csc_matrix((ones, (texts.unit, texts.text)), (texts.units, count))
    sums = 0
    for start in range(0, count, TEXTS_PER_STEP):
        stop = min(start + TEXTS_PER_STEP, count)
        vectors = encode(texts.distinct[start:stop], progress.part(start / count, stop / count))
        sums = sums + uses[:, start:stop] @ vectors
    return UnitVectors.of(sparse.csr_matrix(sums))
