"""The trajectory method of Qian and others (2020): K-Means++, named clusters, then kNN."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import kmeans_plusplus

from ufa.core.activity.cube import Cube
from ufa.core.activity.spectra import mean_spectra, scaled, smoothed, spectrum_names
from ufa.core.arrays import at_most
from ufa.core.class_names import legend_name
from ufa.core.columns import Column, whole_numbers
from ufa.core.errors import NoLabelledTripsError
from ufa.core.i18n import tr
from ufa.core.learning.labels import Labels, class_shares_of_groups
from ufa.core.learning.method import Features, Method
from ufa.core.progress import Progress
from ufa.core.report.blocks import Curves, Section, Table, Text

CLUSTERS_WITHOUT_LABELS = 8
LABELS_PER_CLUSTER = 10
MOST_CLUSTERS = 300
MOST_ROUNDS = 30
# Past this many, a sample of the units is clustered and votes, so that time grows linearly.
MOST_EXAMPLES = 5_000
DISTANCES_PER_STEP = 1_000_000
CLUSTERS_DRAWN = 24


def spectral_distances(spectra: np.ndarray, others: np.ndarray) -> Iterator[np.ndarray]:
    """Equation 4, the sum of six Euclidean norms, for a few rows of `spectra` at a time."""
    squared_others = (others**2).sum(axis=2)
    for rows in np.array_split(spectra, len(spectra) * len(others) // DISTANCES_PER_STEP + 1):
        total = np.zeros((len(rows), len(others)), spectra.dtype)
        for z in range(spectra.shape[1]):
            squared = rows[:, z] @ (-2 * others[:, z].T)
            squared += (rows[:, z] ** 2).sum(axis=1)[:, None]
            squared += squared_others[:, z]
            total += np.sqrt(np.abs(squared, out=squared), out=squared)
        yield total


def nearest(spectra: np.ndarray, others: np.ndarray, count: int = 1) -> np.ndarray:
    """(row, count): the closest of `others`, in no particular order."""
    return np.concatenate(
        [
            d.argmin(axis=1)[:, None]
            if count == 1
            else d.argpartition(count - 1, axis=1)[:, :count]
            for d in spectral_distances(spectra, others)
        ]
    )


def k_means(spectra: np.ndarray, count: int, seed: int, progress: Progress) -> np.ndarray:
    """The centres of those of `count` clusters that end with members."""
    flat = spectra.reshape(len(spectra), -1)
    centres = spectra[kmeans_plusplus(flat, min(count, len(flat)), random_state=seed)[1]]
    for _ in range(MOST_ROUNDS):
        progress.check()
        member = np.unique(nearest(spectra, centres)[:, 0], return_inverse=True)[1]
        belongs = np.eye(member.max() + 1, dtype=flat.dtype)[member].T
        moved = (belongs @ flat / belongs.sum(axis=1)[:, None]).reshape(-1, *spectra.shape[1:])
        if np.array_equal(moved, centres):
            break
        centres = moved
    return centres


class ClusterHds(Method):
    stored = ("centres", "examples", "votes", "covered")
    fits_side_by_side = True

    centres: np.ndarray
    # The labelled units' spectra, and the name of each one's cluster, averaged over the restarts.
    examples: np.ndarray
    votes: np.ndarray
    # (spectrum, hour): what the training data covered.
    covered: np.ndarray

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        spectra, has_trips = self._spectra(features["trips"])
        self.covered = ~np.isnan(spectra[0])
        rows = np.flatnonzero(has_trips & labels.known if labels.classes else has_trips)
        if not len(rows):
            raise NoLabelledTripsError
        rows = at_most(MOST_EXAMPLES, rows, self.seed)
        examples = np.nan_to_num(spectra[rows])
        usual = np.clip(len(rows) // LABELS_PER_CLUSTER, 3 * len(labels.classes), MOST_CLUSTERS)
        count = self.settings["CLUSTERS"] or (usual if labels.classes else CLUSTERS_WITHOUT_LABELS)
        self.centres = k_means(examples, count, self.seed, progress)
        if not labels.classes:
            self.classes = [f"Cluster {n + 1}" for n in range(len(self.centres))]
            self.examples, self.votes = self.centres, np.eye(len(self.centres))
            return
        votes = []
        for restart in progress.over(range(self.settings["RESTARTS"])):
            centres = self.centres
            if restart:
                centres = k_means(examples, count, self.seed + restart, progress)
            cluster = np.full(len(spectra), -1)
            cluster[rows] = nearest(examples, centres)[:, 0]
            shares = class_shares_of_groups(cluster, len(centres), labels)[cluster[rows]]
            # A unit votes for its cluster's name (equation 5); the shares only break ties.
            name = np.eye(len(self.classes))[shares.argmax(axis=1)]
            votes.append(name + (shares - name) / (2 * self.settings["NEIGHBORS"]))
        self.examples, self.votes = examples, np.mean(votes, axis=0)

    def predict_proba(self, features: Features) -> np.ndarray:
        spectra, has_trips, shared = self._comparable(features)
        is_unlabelled = np.array_equal(self.examples, self.centres)
        count = 1 if is_unlabelled else min(self.settings["NEIGHBORS"], len(self.examples))
        neighbours = nearest(spectra[has_trips], self.examples * shared, count)
        probabilities = np.full((len(spectra), len(self.classes)), np.nan)
        probabilities[has_trips] = self.votes[neighbours].mean(axis=1)
        return probabilities

    def columns(self, features: Features) -> dict[str, Column]:
        cluster = self._clusters(features)
        return {"clust": Column(whole_numbers(cluster + 1, cluster >= 0), tr("Cluster"))}

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        cluster = self._clusters(features)
        sizes = np.bincount(cluster[cluster >= 0], minlength=len(self.centres))
        largest = np.argsort(-sizes, kind="stable")[:CLUSTERS_DRAWN]
        titles = {n: tr("Cluster {n}", n=n + 1) for n in sorted(largest)}
        blocks: list = [
            Text(
                tr(
                    "The centres of the {drawn} largest of {count} clusters, as scaled spectra.",
                    drawn=len(largest),
                    count=len(self.centres),
                )
            )
        ]
        if labels.classes:
            shares = class_shares_of_groups(cluster, len(self.centres), labels)
            rows = [[title, sizes[n], *shares[n]] for n, title in titles.items()]
            header = [tr("Cluster"), tr("Units"), *map(legend_name, labels.classes)]
            tints = [[0, 0, *np.nan_to_num(shares[n])] for n in titles]
            blocks.append(Table(header, rows, tr("Shares of the labels"), tints))
        centres = np.where(self.covered, self.centres, np.nan)
        for n, title in titles.items():
            lines = {
                spectrum_names()[z]: centres[n, z] for z in (2, 5, 1, 4) if self.covered[z].any()
            }
            blocks.append(Curves(title, np.arange(24), lines, tr("Hour"), y_range=[0, 1]))
        return [Section(tr("Clusters"), blocks)]

    def descriptors(self, features: Features) -> np.ndarray:
        spectra = self._spectra(features["trips"])[0]
        return spectra.reshape(len(spectra), -1)

    def _spectra(self, cube: Cube) -> tuple[np.ndarray, np.ndarray]:
        spectra = scaled(smoothed(mean_spectra(cube), self.settings["SMOOTHING"]))
        return spectra.astype(np.float32), cube.totals.sum(axis=1) > 0

    def _comparable(self, features: Features) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Spectra that are zero outside the hours which both these and the training data cover."""
        spectra, has_trips = self._spectra(features["trips"])
        shared = self.covered & ~np.isnan(spectra[0])
        return np.where(shared, spectra, 0), has_trips, shared

    def _clusters(self, features: Features) -> np.ndarray:
        spectra, has_trips, shared = self._comparable(features)
        return np.where(has_trips, nearest(spectra, self.centres * shared)[:, 0], -1)
