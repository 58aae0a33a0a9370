"""What the runner sends back from the worker."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ufa.core.columns import Column
from ufa.core.learning.labels import UNKNOWN
from ufa.core.report.blocks import Section


@dataclass(frozen=True)
class Prediction:
    codes: np.ndarray
    probabilities: np.ndarray

    @property
    def confidence(self) -> np.ndarray:
        chosen = self.probabilities[np.arange(len(self.codes)), self.codes]
        return np.where(self.codes == UNKNOWN, np.nan, chosen)


@dataclass(frozen=True)
class Outcome:
    classes: list[str]
    fitted: Prediction
    # For the labelled units; None without labels or folds.
    out_of_fold: Prediction | None = None
    columns: dict[str, Column] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
