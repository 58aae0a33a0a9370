"""The words of each unit's POIs and posts. They are hashed, so no model holds anyone's text."""

from __future__ import annotations

import itertools
import re
import zlib
from dataclasses import dataclass

import numpy as np
from scipy import sparse

BUCKETS = 2**20
# Chinese has no spaces, so it is cut into overlapping pairs of characters.
WORD = re.compile(r"(?=([\u3400-\u9fff]{2}))|([^\W\d_\u3400-\u9fff]{2,})")


@dataclass(frozen=True)
class Words:
    """How often each bucket occurs in each unit, as the three columns of a sparse table."""

    unit: np.ndarray
    bucket: np.ndarray
    count: np.ndarray


def count_words(unit: np.ndarray, texts: np.ndarray, kind: str, *, whole: bool = False) -> Words:
    """`unit` is each text's unit. Words of each `kind` stay apart. A `whole` text is a word too."""
    rows = np.flatnonzero(unit >= 0)
    number: dict[str, int] = {}
    which = np.array([number.setdefault(text, len(number)) for text in texts[rows]], dtype=int)
    buckets = [_buckets(text.casefold(), kind, whole) for text in number]
    starts = np.cumsum([0, *map(len, buckets)])
    in_texts = sparse.csr_array(
        (np.ones(starts[-1]), np.fromiter(itertools.chain(*buckets), int), starts),
        shape=(len(number), BUCKETS),
    )
    texts_in_units = sparse.csr_array(
        (np.ones(len(rows)), (unit[rows], which)), shape=(unit.max(initial=0) + 1, len(number))
    )
    table = (texts_in_units @ in_texts).tocoo()
    return Words(table.row, table.col, table.data.astype(np.float32))


def _buckets(text: str, kind: str, whole: bool) -> list[int]:
    words = {pair or word for pair, word in WORD.findall(text)} | ({text} if whole else set())
    return sorted({zlib.crc32(f"{kind}:{word}".encode()) % BUCKETS for word in words if word})
