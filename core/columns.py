"""A new field of an output."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Column:
    """One value for each unit, NaN or None where there is none, and the field's readable name."""

    values: np.ndarray
    alias: str


def whole_numbers(values: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Values for an integer field that has nulls."""
    return np.where(known, np.asarray(values).astype(np.int64).astype(object), np.array(None))
