"""Learning fine classes and reporting coarse ones, by a table of rows [fine, coarse]."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ufa.core.learning.labels import UNKNOWN, Labels, encode
from ufa.core.learning.outcome import Prediction

Groups = Sequence[Sequence[str]] | None


def _coarse(classes: list[str], groups: Groups) -> tuple[list[str], np.ndarray]:
    """The coarse classes, and a look-up from fine codes, whose last entry keeps UNKNOWN so."""
    table = {fine.casefold(): coarse for fine, coarse in groups or () if coarse}
    coarse, codes = encode([table.get(name.casefold(), name) for name in classes])
    return coarse, np.append(codes, UNKNOWN)


def grouped_labels(labels: Labels, groups: Groups) -> Labels:
    if not groups:
        return labels
    classes, lookup = _coarse(labels.classes, groups)
    return replace(labels, classes=classes, codes=lookup[labels.codes], shares=None)


def grouped_prediction(
    classes: list[str], prediction: Prediction, groups: Groups
) -> tuple[list[str], Prediction]:
    if not groups:
        return classes, prediction
    coarse, lookup = _coarse(classes, groups)
    probabilities = prediction.probabilities @ np.eye(len(coarse))[lookup[:-1]]
    return coarse, Prediction(lookup[prediction.codes], probabilities)
