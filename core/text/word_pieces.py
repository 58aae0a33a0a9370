"""The built-in encoder: counts of pieces of words, in any script. It needs no download."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer

from ufa.core.evidence.words import WORD
from ufa.core.progress import Progress
from ufa.core.text.vectors import UnitTexts, UnitVectors, pooled

# Saved models depend on these.
BUCKETS = 2**13
PIECE_LENGTHS = (2, 4)


def unit_vectors(texts: UnitTexts, progress: Progress) -> UnitVectors:
    counts = pooled(texts, _count_pieces, progress)
    return replace(counts, values=1 + np.log(counts.values))


def _count_pieces(texts: Sequence[str], progress: Progress) -> sparse.csr_matrix:
    """Words repeat, so each is cut up once."""
    progress.update(0)
    number: dict[str, int] = {}
    words = [[number.setdefault(word, len(number)) for word in _words(text)] for text in texts]
    starts = np.cumsum([0, *map(len, words)])
    cells = np.ones(starts[-1], np.float32), np.fromiter(chain(*words), int), starts
    pieces = HashingVectorizer(
        analyzer="char_wb",
        ngram_range=PIECE_LENGTHS,
        n_features=BUCKETS,
        alternate_sign=False,
        norm=None,
        dtype=np.float32,
    )
    return sparse.csr_matrix(cells, (len(texts), len(number))) @ pieces.transform(number)


def _words(text: str) -> list[str]:
    return [pair or word for pair, word in WORD.findall(text.casefold())] or [text]
