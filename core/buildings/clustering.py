"""Iterative clustering, restarts that vote, and the choice of the number of clusters."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.metrics import davies_bouldin_score
from threadpoolctl import threadpool_limits

from ufa.core.parallel import each_in_parallel
from ufa.core.progress import Progress


@dataclass(frozen=True)
class Run:
    clusters: np.ndarray
    # The share of the buildings that changed cluster in each round.
    changes: list[float]
    converged: bool
    davies_bouldin: float

    @classmethod
    def of(
        cls, clusters: np.ndarray, changes: list[float], tolerance: float, values: np.ndarray
    ) -> Run:
        is_defined = 1 < len(np.unique(clusters)) < len(clusters)
        index = float(davies_bouldin_score(values, clusters)) if is_defined else np.nan
        return cls(clusters, changes, is_settled(changes[-1], tolerance), index)


# Clusters into so many, from a seed.
Clusterer = Callable[[int, int], Run]


def is_settled(change: float, tolerance: float) -> bool:
    return change < tolerance or change == 0


@dataclass(frozen=True)
class IterativeKMeans:
    """Section 3.3. `describe` gives the buildings' features from their functions and the count."""

    describe: Callable[[np.ndarray, int], np.ndarray]
    buildings: int
    starts: int
    most_rounds: int
    tolerance: float

    def __call__(self, count: int, seed: int) -> Run:
        generator = np.random.default_rng(seed)
        functions = generator.integers(count, size=self.buildings)
        changes: list[float] = []
        while len(changes) < self.most_rounds:
            values = self.describe(functions, count)
            # The present clusters compete with the fresh starts, so that a round cannot lose them.
            fits = []
            if changes and len(np.unique(functions)) == count:
                members = np.eye(count, dtype=values.dtype)[functions].T
                centres = members @ values / members.sum(axis=1, keepdims=True)
                fits.append(KMeans(count, init=centres, n_init=1).fit(values))
            if self.starts > 1 or not fits:
                fresh = KMeans(count, n_init=self.starts, random_state=generator.integers(2**31))
                fits.append(fresh.fit(values))
            found = aligned(min(fits, key=lambda fit: fit.inertia_).labels_, functions, count)
            changes.append(float(np.mean(found != functions)))
            functions = found
            if is_settled(changes[-1], self.tolerance):
                break
        return Run.of(functions, changes, self.tolerance, values)


def aligned(clusters: np.ndarray, reference: np.ndarray, count: int) -> np.ndarray:
    """`clusters`, renumbered one to one so as to agree most with `reference`."""
    overlap = np.bincount(clusters * count + reference, minlength=count**2).reshape(count, count)
    return linear_sum_assignment(overlap, maximize=True)[1][clusters]


def run_all(clusterer: Clusterer, jobs: Sequence[tuple[int, int]], progress: Progress) -> list[Run]:
    """One run for each (count, seed). Each has one thread, so the result is the same on any CPU."""

    def work(job: tuple[int, int]) -> Run:
        with threadpool_limits(1, "openmp"):
            return clusterer(*job)

    with threadpool_limits(1, "blas"):
        return each_in_parallel(work, jobs, progress)


def best_count(runs: dict[int, Run]) -> int:
    """The lowest Davies-Bouldin index among the runs that converged, or among all if none did."""
    return min(
        runs,
        key=lambda k: (not runs[k].converged, np.nan_to_num(runs[k].davies_bouldin, nan=np.inf)),
    )


def vote_shares(runs: Sequence[Run], count: int) -> np.ndarray:
    """(building, cluster). The runs are aligned with the one that agrees most with the others."""

    def aligned_with(reference: Run) -> np.ndarray:
        return np.stack([aligned(run.clusters, reference.clusters, count) for run in runs])

    central = max(runs, key=lambda run: (aligned_with(run) == run.clusters).sum())
    ballots = np.eye(count)
    votes = sum(ballots[clusters] for clusters in aligned_with(central))
    # A trace more for the central run settles ties.
    votes = votes + 1e-3 * ballots[central.clusters]
    return votes / votes.sum(axis=1, keepdims=True)
