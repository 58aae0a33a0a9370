"""FCE Fusion (Ge and others 2019): fuzzy c-means on each feature, and a weighted mean of them."""

from __future__ import annotations

import itertools
from typing import NamedTuple

import numpy as np

from ufa.core.arrays import at_most
from ufa.core.errors import NoLabelledTripsError, UfaError
from ufa.core.i18n import tr
from ufa.core.learning.folds import inner_splits
from ufa.core.learning.labels import UNKNOWN, Labels, most_likely
from ufa.core.learning.method import Features, Method, State
from ufa.core.learning.scores import Scores
from ufa.core.methods import fce_evaluation as fce
from ufa.core.methods import fce_report
from ufa.core.methods.fce_series import feature_title, flow_series, given_weights, z_scores
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

FUZZIFIERS = (1.1, 1.25, 1.5, 2.0)
ANCHORINGS = (0.0, 0.5, 0.8, 1.0)
INNER_FOLDS = 3
# Past this many, a sample of the units is learnt from, so that time grows linearly.
MOST_EXAMPLES = 4_000
# From 0, where all classes are alike, to 1. A setting that is vaguer on average has collapsed.
LEAST_CONTRAST = 0.25
# Lets a feature with no weight speak for the units that have no other.
LAST_RESORT = 1e-12


class Clusters(NamedTuple):
    """One feature's centres, and the class of each."""

    centres: np.ndarray
    codes: np.ndarray


class FceFusion(Method):
    stored = ("names", "covered", "clusters", "fuzzifier", "anchoring", "weights")

    names: list[str]
    # For each feature: the slots that the training data covered, and its clusters over those.
    covered: list[np.ndarray]
    clusters: list[Clusters]
    fuzzifier: float
    anchoring: float
    weights: np.ndarray

    def prepare(self, features: Features, progress: Progress) -> None:
        series = flow_series(features, self.settings)
        given = given_weights(self.settings["WEIGHTS"], list(series))
        covered = {name: ~np.isnan(values[0]) for name, values in series.items()}
        scores = {name: z_scores(values[:, covered[name]]) for name, values in series.items()}
        self.names = [name for name in series if not np.isnan(scores[name]).all()]
        usable = np.isin(list(series), self.names)
        if not usable.any() or (given is not None and not given[usable].any()):
            raise UfaError(
                tr(
                    "No feature varies over the day in any unit. Check that the data covers "
                    "several hours of the days in DAY_TYPES."
                )
            )
        for name in (name for name in series if name not in self.names):
            progress.warn(
                tr("{feature} has no daily curve, and is left out.", feature=feature_title(name))
            )
        self._given = None if given is None else given[usable] / given[usable].sum()
        self.covered = [covered[name] for name in self.names]
        self._series = [scores[name] for name in self.names]
        self._has_series = ~np.isnan([values[:, 0] for values in self._series]).all(axis=0)
        examples = [values[self._sample(~np.isnan(values[:, 0]))] for values in self._series]
        fuzzifiers = [self.settings["FUZZIFIER"]] if self.settings["FUZZIFIER"] else FUZZIFIERS
        self._found = {
            m: [fce.cluster_centres(each, len(self.classes), m, self.seed) for each in examples]
            for m in progress.over(fuzzifiers)
        }
        # For the report alone: each feature's and the fused class, from fits without the label.
        self._unseen = np.full((len(self.names) + 1, len(self._series[0])), UNKNOWN)

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        rows = self._sample(labels.known & self._has_series)
        if not len(rows):
            raise NoLabelledTripsError
        examples = labels.of(rows)
        self.fuzzifier, self.anchoring = self._tuned(
            [values[rows] for values in self._series], examples, progress
        )
        self._means = self._class_centres(self._series, labels)
        self.clusters = self._named(self._means, self.fuzzifier, self.anchoring)
        matrix = self._matrix(self._series, self.clusters, self.fuzzifier)
        if self._given is None:
            self.weights = fce.best_weights(matrix[:, rows], examples.codes) + LAST_RESORT
        else:
            self.weights = self._given
        for row, each in enumerate([*matrix, fce.evaluate(self.weights, matrix)]):
            self._unseen[row, ~labels.known] = most_likely(each[~labels.known])

    def predict_proba(self, features: Features) -> np.ndarray:
        series, clusters = [], []
        found = flow_series(features, self.settings)
        for name, covered, own in zip(self.names, self.covered, self.clusters, strict=True):
            # A saved model compares the slots that both sets of data cover.
            values = found[name][:, covered]
            shared = ~np.isnan(values[0])
            series.append(z_scores(values[:, shared]))
            clusters.append(Clusters(own.centres[:, shared], own.codes))
        fused = fce.evaluate(self.weights, self._matrix(series, clusters, self.fuzzifier))
        if np.isnan(fused).all():
            raise UfaError(tr("TRIPS has nothing in the days and hours that the model knows."))
        return fused

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        scored = self.folds is not None
        scores = [Scores.of(labels.codes, codes, len(self.classes)) for codes in self._unseen]
        matched = self._named(self._means, self.fuzzifier, 0)
        return [
            fce_report.fusion_section(
                self.names, self.weights, scores if scored else None, self.fuzzifier, self.anchoring
            ),
            fce_report.centres_section(
                zip(self.names, self.covered, matched, self._means, strict=True),
                self.classes,
                self.settings,
            ),
        ]

    def descriptors(self, features: Features) -> np.ndarray:
        found = flow_series(features, self.settings)
        parts = []
        for values in (found[name] for name in self.names):
            covered = ~np.isnan(values[0])
            parts.append(np.full(values.shape, np.nan))
            parts[-1][:, covered] = z_scores(values[:, covered])
        return np.concatenate(parts, axis=1)

    def restore(self, state: State) -> None:
        super().restore(state)
        self.clusters = [Clusters(*each) for each in state["clusters"]]

    def _tuned(
        self, series: list[np.ndarray], labels: Labels, progress: Progress
    ) -> tuple[float, float]:
        """The fuzzifier and anchoring with the best kappa, in folds within the given labels."""
        chosen = self.settings["ANCHORING"]
        if chosen is None and self.settings["MATCHING"] == "nearest":
            chosen = 0.0
        options = list(itertools.product(self._found, ANCHORINGS if chosen is None else [chosen]))
        means = self._class_centres(series, labels)
        contrast = [_contrast(self._matrix(series, self._named(means, *o), o[0])) for o in options]
        least = min(LEAST_CONTRAST, max(contrast))
        options = [o for o, value in zip(options, contrast, strict=True) if value >= least]
        if len(options) == 1:
            return options[0]
        weights = np.ones(len(series)) if self._given is None else self._given
        codes = np.full((len(options), len(labels.codes)), UNKNOWN)
        for training, rows in progress.over(list(inner_splits(labels, INNER_FOLDS, self.seed))):
            means = self._class_centres(series, training)
            held_out = [values[rows] for values in series]
            for option, (fuzzifier, anchoring) in enumerate(options):
                progress.check()
                matrix = self._matrix(held_out, self._named(means, fuzzifier, anchoring), fuzzifier)
                codes[option, rows] = most_likely(fce.evaluate(weights, matrix))
        kappas = [Scores.of(labels.codes, each, len(self.classes)).kappa for each in codes]
        return options[int(np.argmax(kappas))]

    def _class_centres(self, series: list[np.ndarray], labels: Labels) -> list[np.ndarray]:
        return [fce.class_centres(values, labels.codes, len(self.classes)) for values in series]

    def _named(self, means: list[np.ndarray], fuzzifier: float, anchoring: float) -> list[Clusters]:
        """Each feature's clusters, matched to the classes and drawn towards their centres."""
        named = []
        for found, mean in zip(self._found[fuzzifier], means, strict=True):
            rows, codes = fce.match_clusters(found, mean, self.settings["MATCHING"] != "nearest")
            named.append(Clusters(found[rows] + anchoring * (mean[codes] - found[rows]), codes))
        return named

    def _matrix(
        self, series: list[np.ndarray], clusters: list[Clusters], fuzzifier: float
    ) -> np.ndarray:
        """R, as (feature, unit, class)."""
        return np.array(
            [
                fce.memberships(values, each.centres, each.codes, len(self.classes), fuzzifier)
                for values, each in zip(series, clusters, strict=True)
            ]
        )

    def _sample(self, mask: np.ndarray) -> np.ndarray:
        return at_most(MOST_EXAMPLES, np.flatnonzero(mask), self.seed)


def _contrast(matrix: np.ndarray) -> float:
    """Of the vaguest feature, since the weights may yet fall on that one."""
    largest = np.ma.masked_invalid(matrix.max(axis=2)).mean(axis=1).filled(1).min()
    return float((largest * matrix.shape[2] - 1) / (matrix.shape[2] - 1))
