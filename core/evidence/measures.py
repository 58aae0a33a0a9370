"""The type of the measures, and pooling things into units."""

from __future__ import annotations

import numpy as np

from ufa.core.arrays import ratio

# Name to one value for each unit, NaN where it is unknown.
Measures = dict[str, np.ndarray]


def named(source: str, measures: Measures) -> Measures:
    return {f"{source}.{name}": values.astype(np.float32) for name, values in measures.items()}


def source_of(name: str) -> str:
    return name.partition(".")[0]


def varies(values: np.ndarray) -> bool:
    """Whether a measure tells units apart by more than the errors of a projection."""
    known = values[np.isfinite(values)]
    return bool(len(known) and np.ptp(known) > 1e-3 * np.abs(known).max())


class Pool:
    """Sums and means over each unit's members. `unit` is each member's unit, or -1."""

    def __init__(self, unit: np.ndarray, units: int) -> None:
        self._inside = unit >= 0
        self._unit, self._units = unit[self._inside], units

    def sum(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._unit, np.nan_to_num(values[self._inside]), self._units)

    def mean(self, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return ratio(self.sum(values * weights), self.sum(weights * ~np.isnan(values)))

    def max(self, values: np.ndarray) -> np.ndarray:
        largest = np.full(self._units, np.nan)
        np.fmax.at(largest, self._unit, values[self._inside])
        return largest
