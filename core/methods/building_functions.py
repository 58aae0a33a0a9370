"""Building functions by iterative clustering of flows and vitality. With labels, by learning."""

from __future__ import annotations

import warnings
from typing import cast

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import pairwise_distances_argmin

from ufa.core.arrays import at_most
from ufa.core.buildings.clustering import Clusterer, Run, best_count, run_all, vote_shares
from ufa.core.buildings.naming import cluster_names, renamed
from ufa.core.buildings.refined_view import RefinedView
from ufa.core.buildings.views import PaperView, View, WarpingView
from ufa.core.columns import Column, whole_numbers
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels, class_shares_of_groups, most_likely
from ufa.core.learning.method import Features, Method, Settings
from ufa.core.methods import building_report as report
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

VIEWS: dict[str, type[View]] = {"refined": RefinedView, "paper": PaperView, "dtw": WarpingView}
COUNTS_TRIED = range(4, 11)


def building_method(settings: Settings) -> Method:
    if settings["METHOD"] == "refined" and settings["LABEL_FIELD"]:
        from ufa.core.methods.urban_functions import UrbanFunctions

        return UrbanFunctions(settings)
    return BuildingClusters(settings)


class BuildingClusters(Method):
    """A sample of the buildings is clustered, and each other one follows the one most like it."""

    stored = ("mean", "factor", "examples", "votes", "meaning")

    # How the traits are scaled.
    mean: np.ndarray
    factor: np.ndarray
    # The sample's scaled traits, and its (example, cluster) shares of the restarts' votes.
    examples: np.ndarray
    votes: np.ndarray
    # (cluster, class)
    meaning: np.ndarray
    # Of the buildings at hand: those of `prepare`, or those that a restored model is applied to.
    _view: View
    _proxy: np.ndarray | None = None
    _codes: np.ndarray
    # For the report.
    _runs: list[Run]
    _trials: dict[int, Run]
    _names: list[str]
    _bases: list[str]

    def prepare(self, features: Features, progress: Progress) -> None:
        view = self._view = VIEWS[self.settings["METHOD"]](features, self.settings)
        rows = np.flatnonzero(view.seen)
        if len(rows) < 2:
            raise UfaError(
                tr(
                    "Too few buildings have any evidence near them. Check that the layers cover "
                    "the same place, or raise RADIUS or VITALITY_RADIUS."
                )
            )
        if len(rows) > (most := self.settings["SAMPLE_SIZE"]):
            progress.info(
                tr(
                    "Clustering {sample:,} of {count:,} buildings. Each of the others follows the "
                    "one that is most like it.",
                    sample=most,
                    count=len(rows),
                )
            )
            rows = at_most(most, rows, self.seed)
        self.mean, self.factor = view.scaling()
        self.examples = self._scaled(view.traits[rows])
        clusterer = view.clusterer(rows, self.examples, self._proxies(features))
        # K-means warns when there are fewer distinct buildings than clusters.
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            self.votes = self._vote(clusterer, progress.part(0.1, 1))

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        cluster, count = self._clusters(features), self.votes.shape[1]
        if labels.classes:
            shares = class_shares_of_groups(cluster, count, labels)
            unlabelled = np.isnan(shares[:, 0])
            self.meaning = np.where(unlabelled[:, None], labels.counts / labels.known.sum(), shares)
            self._names = [labels.classes[code] for code in self.meaning.argmax(axis=1)]
            self._bases = [tr("the commonest label") if u else tr("labels") for u in unlabelled]
            if self.settings["CLUSTER_NAMES"]:
                progress.warn(tr("The labels name the clusters, so CLUSTER_NAMES is not used."))
            return
        guessed, bases = cluster_names(self._view, cluster, count)
        self._names = renamed(guessed, self.settings["CLUSTER_NAMES"], progress)
        self._bases = [
            basis if name == guess else tr("you")
            for name, guess, basis in zip(self._names, guessed, bases, strict=True)
        ]
        self.classes = sorted(set(self._names))
        self.meaning = np.eye(len(self.classes))[[self.classes.index(n) for n in self._names]]

    def predict_proba(self, features: Features) -> np.ndarray:
        by_example = self.votes @ self.meaning
        proxy = self._proxies(features)
        self._codes = np.where(
            proxy >= 0, self.meaning.argmax(axis=1)[self._clusters(features)], -1
        )
        return np.where(proxy[:, None] >= 0, by_example[proxy], np.nan)

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """A building has its cluster's name, even where split votes add up to another."""
        return self._codes

    def columns(self, features: Features) -> dict[str, Column]:
        cluster = self._clusters(features)
        return {"clust": Column(whole_numbers(cluster + 1, cluster >= 0), tr("Cluster"))}

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        return [
            report.cluster_section(self._view, self._clusters(features), self._names, self._bases),
            report.convergence_section(self._runs, self._trials),
        ]

    def descriptors(self, features: Features) -> np.ndarray:
        return self._view.traits

    def _vote(self, clusterer: Clusterer, progress: Progress) -> np.ndarray:
        """(example, cluster), with the clusters in falling order of size."""
        most, restarts = len(self.examples), self.settings["RESTARTS"]
        seeds = list(np.random.default_rng(self.seed).integers(2**31, size=(restarts,)))
        count, self._trials = self.settings["CLUSTERS"] or self._view.usual_count, {}
        if self.settings["CHOOSE_CLUSTERS"]:
            counts = sorted({min(count, most) for count in COUNTS_TRIED})
            runs = run_all(clusterer, [(k, seeds[0]) for k in counts], progress.part(0, 0.5))
            self._trials, progress = dict(zip(counts, runs, strict=True)), progress.part(0.5, 1)
            count = best_count(self._trials)
            progress.info(tr("The Davies-Bouldin index chose {count} clusters.", count=count))
        count = min(count, most)
        self._runs = run_all(clusterer, [(count, seed) for seed in seeds], progress)
        progress.info(report.convergence_summary(self._runs))
        votes = vote_shares(self._runs, count)
        proxy = cast(np.ndarray, self._proxy)
        sizes = np.bincount(votes.argmax(axis=1)[proxy[proxy >= 0]], minlength=count)
        votes = votes[:, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]]
        return votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)

    def _scaled(self, traits: np.ndarray) -> np.ndarray:
        return np.nan_to_num((traits - self.mean) * self.factor).astype(np.float32)

    def _proxies(self, features: Features) -> np.ndarray:
        """The example that is most like each building, or UNKNOWN where there is no evidence."""
        if self._proxy is None:
            if not hasattr(self, "_view"):
                self._view = VIEWS[self.settings["METHOD"]](features, self.settings)
            seen = self._view.seen
            self._proxy = np.full(len(seen), UNKNOWN)
            if seen.any():
                values = self._scaled(self._view.traits[seen])
                self._proxy[seen] = pairwise_distances_argmin(values, self.examples)
        return self._proxy

    def _clusters(self, features: Features) -> np.ndarray:
        proxy = self._proxies(features)
        return np.where(proxy >= 0, most_likely(self.votes)[proxy], UNKNOWN)
