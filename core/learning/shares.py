"""Purity and class shares, from the user's fields."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ufa.core.arrays import row_shares
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import Labels


def as_fractions(columns: Sequence[Sequence[object]], parameter: str) -> np.ndarray:
    """(unit, column) from 0 to 1, NaN where empty. Percentages are understood."""
    try:
        values = np.array(
            [[np.nan if value in (None, "") else value for value in column] for column in columns],
            dtype=float,
        ).T
    except (TypeError, ValueError):
        values = np.array([-1.0])
    if (values < 0).any() or (values > 100.5).any():
        raise UfaError(tr("{parameter} must hold shares from 0 to 1.", parameter=parameter))
    return np.minimum(values / 100 if (values > 1.01).any() else values, 1)


def shares_by_class(shares: np.ndarray, names: Sequence[str], labels: Labels) -> np.ndarray:
    """Put share fields in the order of the classes, and make each row sum to 1.

    A field belongs to the class that its name or alias ends in; failing that, to the class that
    is the label wherever the field is the largest. Fields of other classes are left out.
    """
    filled = np.nan_to_num(shares)
    largest = np.where(filled.any(axis=1) & labels.known, filled.argmax(axis=1), -1)
    result = np.zeros((len(shares), len(labels.classes)))
    for column, name in enumerate(names):
        named = [c for c in labels.classes if not c.isdigit() and name.lower().endswith(c.lower())]
        if named:
            result[:, labels.classes.index(max(named, key=len))] += filled[:, column]
        elif (largest == column).any():
            result[:, np.bincount(labels.codes[largest == column]).argmax()] += filled[:, column]
    return row_shares(result)
