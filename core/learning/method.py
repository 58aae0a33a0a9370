"""The one shape of every method."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any, ClassVar

import numpy as np

from ufa.core.columns import Column
from ufa.core.learning.labels import Labels, most_likely
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

# What a method is told of the units, by name: anything that `core.packing` packs.
Features = dict[str, Any]
# Its parameters' values, by parameter name. SEED is always there.
Settings = dict[str, Any]
# What it has learnt: plain values and arrays that do not depend on any library's version.
State = dict[str, Any]


class Method(ABC):
    """A method sees every unit's features, and the labels that it is allowed to see.

    The runner calls `prepare` once; then `fit` and `predict_held_out` for each fold, with that
    fold's labels hidden; then `fit` with all labels, `predict_proba`, `columns`, `state` and
    `sections`. A saved model gets `restore`, then `predict_proba` and `columns` on other units.
    """

    # The attributes that a saved model keeps as they are.
    stored: ClassVar[tuple[str, ...]] = ()
    # Whether shallow copies of a prepared method may be fitted at the same time.
    fits_side_by_side: ClassVar[bool] = False

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.seed: int = settings["SEED"]
        # The labels' classes. With no labels, `fit` names its own.
        self.classes: list[str] = []
        # The run's folds, set for `sections` alone, whose scores should match the runner's.
        self.folds: np.ndarray | None = None

    def prepare(self, features: Features, progress: Progress) -> None:  # noqa: B027
        """Do, once for all folds, whatever needs no labels."""

    @abstractmethod
    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        """Learn afresh, keeping nothing from earlier labels. A class may have no unit."""

    @abstractmethod
    def predict_proba(self, features: Features) -> np.ndarray:
        """(unit, class) rows that sum to 1, or are all NaN for a unit without evidence."""

    def predict_held_out(self, features: Features, rows: np.ndarray) -> np.ndarray:
        """As `predict_proba`, but only the units in the mask `rows` need be right."""
        return self.predict_proba(features)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """Each unit's class, as a code."""
        return most_likely(probabilities)

    def state(self) -> State:
        return {name: getattr(self, name) for name in self.stored}

    def restore(self, state: State) -> None:
        for name in self.stored:
            setattr(self, name, state[name])

    def columns(self, features: Features) -> dict[str, Column]:
        """Further output fields, after `predict_proba` on the same features."""
        return {}

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        """The method's own part of the report."""
        return []

    def descriptors(self, features: Features) -> np.ndarray | None:
        """(unit, value) numbers by which a saved model flags units unlike any that it has seen."""
        return None
