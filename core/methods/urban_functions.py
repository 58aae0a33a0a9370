"""The plugin's own method. Its features come from `algorithms.support.methods.evidence`."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from scipy import sparse

from ufa.core.class_names import legend_name
from ufa.core.columns import Column
from ufa.core.ensemble import common_sense
from ufa.core.ensemble.contributions import source_section
from ufa.core.ensemble.design import Design, Matrix, neighbour_mean
from ufa.core.ensemble.learner import Learner, favouring_rare
from ufa.core.ensemble.reasons import reasons
from ufa.core.ensemble.word_model import Vocabulary
from ufa.core.errors import NoHeightsError, UfaError
from ufa.core.evidence.measures import Measures, named
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels, decode, most_likely
from ufa.core.learning.method import Features, Method, State
from ufa.core.pois.mix import entropy
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

NEXT_DOOR = 4


class UrbanFunctions(Method):
    fits_side_by_side = True

    design: Design
    vocabularies: dict[str, Vocabulary]
    # None without labels, when common sense names the classes.
    learner: Learner | None = None
    learns_shares = False
    # Of the units at hand: those of `prepare`, or those that a restored model is applied to.
    _matrix: Matrix | None = None
    _words: dict[str, sparse.csr_array]
    _probabilities: np.ndarray
    _shares: np.ndarray

    def prepare(self, features: Features, progress: Progress) -> None:
        units = len(features["xy"])
        self.vocabularies = {s: Vocabulary.fit(w, units) for s, w in features["words"].items()}
        self.design, self._matrix = Design.fit(_with_common_sense(features), features["xy"])
        self._words = self._word_tables(features)

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        if not labels.classes:
            if not common_sense.has_hint(features["measures"]).any():
                raise UfaError(
                    tr(
                        "Posts, presence points and POIs of unknown kinds cannot name functions. "
                        "Add labels or another source, or check CATEGORY_FIELD."
                    )
                )
            self.classes = list(common_sense.CLASSES)
            return
        labels = labels.hidden(~features["seen"])
        if len(np.unique(labels.xy[labels.known].round(), axis=0)) < 2:
            raise UfaError(
                tr("Too few labelled units have any evidence. Label units that the sources cover.")
            )
        self.learns_shares = labels.shares is not None
        self.learner = Learner.fit(*self.inputs(features), labels, self.seed, progress)

    def predict_proba(self, features: Features) -> np.ndarray:
        seen, measures = features["seen"], features["measures"]
        if self.learner is None:
            probabilities = shares = common_sense.common_sense(measures, features["xy"])
            seen = seen & common_sense.has_hint(measures)
        else:
            probabilities, shares = self.learner.predict(*self.inputs(features))
        self._probabilities, self._shares = np.where(seen[:, None], [probabilities, shares], np.nan)
        return self._probabilities

    def predict_held_out(self, features: Features, rows: np.ndarray) -> np.ndarray:
        probabilities, rows = (
            np.full((len(rows), len(self.classes)), np.nan),
            rows & features["seen"],
        )
        if self.learner is not None and rows.any():
            matrix, words = self.inputs(features)
            part = replace(matrix, values=matrix.values[rows])
            probabilities[rows] = self.learner.predict(part, [table[rows] for table in words])[0]
        return probabilities

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        if self.learner is not None:
            probabilities = favouring_rare(probabilities, self.learner.counts)
        return most_likely(probabilities)

    def columns(self, features: Features) -> dict[str, Column]:
        codes = self.decide(self._probabilities)
        others = np.where(np.arange(len(self.classes)) == codes[:, None], -1, self._probabilities)
        second = np.where(codes == UNKNOWN, UNKNOWN, most_likely(others))
        mix = entropy(self._shares if self.learns_shares else self._probabilities)
        columns = {
            "second": Column(decode(self.classes, second), tr("Runner-up")),
            "mix": Column(np.where(codes == UNKNOWN, np.nan, mix), tr("Mixed use (bits)")),
            "why": Column(reasons(features["measures"], codes), tr("Reasons")),
        }
        for code, name in enumerate(self.classes if self.learns_shares else ()):
            alias = tr("Predicted share of {name}", name=legend_name(name))
            columns[f"f{code + 1}"] = Column(self._shares[:, code], alias)
        return columns

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        if self.learner is None:
            return []
        matrix, labels = self.inputs(features)[0], labels.hidden(~features["seen"])
        return [source_section(matrix, self._words, labels, self.seed, progress)]

    def descriptors(self, features: Features) -> np.ndarray:
        matrix = self.inputs(features)[0]
        return matrix.values[:, : len(self.design.names)]

    def state(self) -> State:
        return {
            "design": vars(self.design),
            "vocabularies": {source: vars(each) for source, each in self.vocabularies.items()},
            "learner": self.learner and self.learner.state(),
            "learns_shares": self.learns_shares,
        }

    def restore(self, state: State) -> None:
        self.design = Design(**state["design"])
        self.vocabularies = {s: Vocabulary(**each) for s, each in state["vocabularies"].items()}
        self.learner = state["learner"] and Learner.restored(state["learner"])
        self.learns_shares = state["learns_shares"]

    def inputs(self, features: Features) -> tuple[Matrix, list[sparse.csr_array]]:
        if self._matrix is None:
            self._require_heights(features["measures"])
            self._matrix = self.design.matrix(_with_common_sense(features), features["xy"])
            self._words = self._word_tables(features)
        return self._matrix, list(self._words.values())

    def _word_tables(self, features: Features) -> dict[str, sparse.csr_array]:
        """Each source's words in the unit, and next door."""
        xy, tables = features["xy"], {}
        # A mean of n unlike rows is √n times shorter than they are.
        next_door = neighbour_mean(xy, NEXT_DOOR) * NEXT_DOOR**0.5
        for source, vocabulary in self.vocabularies.items():
            tables[source] = vocabulary.matrix(features["words"][source], len(xy))
            tables[f"{source}.next_door"] = next_door @ tables[source]
        return tables

    def _require_heights(self, measures: Measures) -> None:
        name = "buildings.mean_height"
        if self.learner and name in self.design.names and np.isnan(measures[name]).all():
            raise NoHeightsError


def _with_common_sense(features: Features) -> Measures:
    """With few labels, what is true of most cities is a good start."""
    likely = common_sense.common_sense(features["measures"], features["xy"])
    return features["measures"] | named(
        "sense", dict(zip(common_sense.CLASSES, likely.T, strict=True))
    )
