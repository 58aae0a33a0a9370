"""Small steps on arrays that many subjects share."""

from __future__ import annotations

import numpy as np


def ratio(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """NaN where there is no whole."""
    return part / np.where(whole > 0, whole, np.nan)


def row_shares(amounts: np.ndarray) -> np.ndarray:
    """Rows that sum to 1, or are all NaN."""
    return ratio(amounts, amounts.sum(axis=1, keepdims=True))


def at_most(count: int, rows: np.ndarray, seed: int) -> np.ndarray:
    """A random sample of `rows`, or all of them, in rising order."""
    return np.sort(np.random.default_rng(seed).permutation(rows)[:count])
