"""ASOE (Wang, Bai and Feng 2024): a random forest on image, text, POI and building features."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ufa.core.errors import NoHeightsError, UfaError
from ufa.core.i18n import tr
from ufa.core.learning.folds import held_out
from ufa.core.learning.labels import UNKNOWN, Labels, most_likely
from ufa.core.learning.method import Features, Method, State
from ufa.core.learning.scores import Scores
from ufa.core.learning.trees import Trees, tree_arrays, trees_proba
from ufa.core.methods import asoe_report as report
from ufa.core.methods.asoe_image_layer import ImageLayer, train_layer
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section
from ufa.core.text.space import TextSpace

# Each tree draws at most this many units, so that time and model size level off.
MOST_UNITS_PER_TREE = 20_000
# Rarer classes are favoured no further, or one stray vote would win.
RAREST_SHARE = 0.05
# Below every real value, so that a tree can split it off.
MISSING = -10.0

# (unit, feature) values, by source.
Tables = dict[str, np.ndarray]


class Asoe(Method):
    """Its features come from `algorithms.support.methods.asoe_evidence`."""

    stored = ("trees", "favour", "knows_floors")

    text_space: TextSpace | None = None
    image_layer: ImageLayer | None = None
    trees: Trees
    # What the forest's votes for each class are multiplied by.
    favour: np.ndarray
    knows_floors: bool
    _importances: np.ndarray
    _unlearnt: Tables | None = None

    def prepare(self, features: Features, progress: Progress) -> None:
        self.knows_floors = features["has_floors"]
        if "POSTS" in features["values"]:
            self.text_space = TextSpace.fit(features["values"]["POSTS"])

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        rows = self._training_rows(_seen(features, features["seen"]), labels)
        if not len(rows):
            raise UfaError(
                tr(
                    "Too few labelled units have evidence and a purity above {purity}. Label "
                    "units that the sources cover, or lower MIN_PURITY.",
                    purity=self.settings["MIN_PURITY"],
                )
            )
        progress.info(
            tr(
                "Training on {count:,} of {total:,} labelled units: those that have evidence and "
                "are pure enough.",
                count=len(rows),
                total=labels.known.sum(),
            )
        )
        self.image_layer, tables = self._training_tables(features, rows, labels)
        values = _joined(tables)
        self.trees, self.favour, self._importances = self._forest(values[rows], labels.codes[rows])

    def predict_proba(self, features: Features) -> np.ndarray:
        if self.knows_floors and not features["has_floors"]:
            raise NoHeightsError
        values = _joined(self._tables(features, self.image_layer))
        votes = trees_proba(self.trees, values) * self.favour
        probabilities = votes / votes.sum(axis=1, keepdims=True)
        return np.where(_seen(features, features["seen"])[:, None], probabilities, np.nan)

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        widths = {s: t.shape[1] for s, t in self._tables(features, self.image_layer).items()}
        scores, alone = self._compare_sources(features, labels, progress)
        return [
            report.source_section(scores, labels.classes),
            report.weight_section(widths, features["names"], self._importances, alone),
        ]

    def descriptors(self, features: Features) -> np.ndarray:
        return np.hstack(list(self._tables(features, self.image_layer).values()))

    def state(self) -> State:
        return {
            "text_space": self.text_space and vars(self.text_space),
            "image_layer": self.image_layer and vars(self.image_layer),
            **super().state(),
        }

    def restore(self, state: State) -> None:
        self.text_space = state["text_space"] and TextSpace(**state["text_space"])
        self.image_layer = state["image_layer"] and ImageLayer(**state["image_layer"])
        super().restore(state)

    def _training_rows(self, seen: np.ndarray, labels: Labels) -> np.ndarray:
        """A labelled unit of unknown purity is taken to be pure."""
        usable = seen & labels.known
        if labels.purity is not None:
            usable &= ~(labels.purity <= self.settings["MIN_PURITY"])
        return np.flatnonzero(usable)

    def _training_tables(
        self, features: Features, rows: np.ndarray, labels: Labels
    ) -> tuple[ImageLayer | None, Tables]:
        """The image layer that the units `rows` train, and all units' features with it."""
        if "IMAGERY" not in features["values"]:
            return None, self._tables(features, None)
        deep = features["values"]["IMAGERY"][rows]
        layer, as_if_unseen = train_layer(deep, labels.codes[rows], self.seed)
        tables = self._tables(features, layer)
        tables["IMAGERY"][rows] = as_if_unseen
        return layer, tables

    def _tables(self, features: Features, image_layer: ImageLayer | None) -> Tables:
        if self._unlearnt is None:
            self._unlearnt = dict(features["values"])
            if self.text_space:
                self._unlearnt["POSTS"] = self.text_space.features(features["values"]["POSTS"])
        tables = dict(self._unlearnt)
        if image_layer:
            tables["IMAGERY"] = image_layer.features(tables["IMAGERY"])
        return tables

    def _forest(
        self, values: np.ndarray, codes: np.ndarray
    ) -> tuple[Trees, np.ndarray, np.ndarray]:
        """The trees, each class's favour, and each feature's weight."""
        forest = RandomForestClassifier(
            self.settings["TREES"],
            max_samples=min(len(codes), MOST_UNITS_PER_TREE),
            n_jobs=-1,
            random_state=self.seed,
        ).fit(values, codes)
        shares = np.bincount(codes, minlength=len(self.classes)) / len(codes)
        return (
            tree_arrays(forest.estimators_, forest.classes_, len(self.classes)),
            np.maximum(shares, RAREST_SHARE) ** -self.settings["BALANCE"],
            forest.feature_importances_,
        )

    def _compare_sources(
        self, features: Features, labels: Labels, progress: Progress
    ) -> tuple[dict[tuple[str, ...], Scores], Tables]:
        """Out-of-fold scores of every set of sources; and the weights of each source alone."""
        sources = list(features["values"])
        if self.folds is None or len(sources) < 2:
            return {}, {}
        sets = [s for n in range(len(sources)) for s in itertools.combinations(sources, n + 1)]
        predicted = {chosen: np.full(len(labels.codes), UNKNOWN) for chosen in sets}
        weights: dict[str, list[np.ndarray]] = {}
        for held in progress.over(held_out(self.folds)):
            visible = labels.hidden(held)
            rows = self._training_rows(_seen(features, sources), visible)
            tables = self._training_tables(features, rows, visible)[1]
            for chosen in sets:
                seen = _seen(features, chosen)
                rows = self._training_rows(seen, visible)
                if len(rows):
                    values = _joined({source: tables[source] for source in chosen})
                    trees, favour, weight = self._forest(values[rows], visible.codes[rows])
                    votes = trees_proba(trees, values[held & seen]) * favour
                    predicted[chosen][held & seen] = most_likely(votes)
                    if len(chosen) == 1:
                        weights.setdefault(chosen[0], []).append(weight)
        scores = {s: Scores.of(labels.codes, p, len(self.classes)) for s, p in predicted.items()}
        return scores, {source: np.mean(each, axis=0) for source, each in weights.items()}


def _seen(features: Features, sources: Iterable[str]) -> np.ndarray:
    return np.any([features["seen"][source] for source in sources], axis=0)


def _joined(tables: Tables) -> np.ndarray:
    return np.nan_to_num(np.hstack(list(tables.values()), dtype=np.float32), nan=MISSING)
