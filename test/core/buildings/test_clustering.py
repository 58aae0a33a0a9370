import numpy as np
import pytest

from ufa.core.buildings.clustering import IterativeKMeans, Run, aligned, best_count, vote_shares
from ufa.core.buildings.warping import WINDOW, warping_distances


def finished(clusters, converged=True, index=1.0):
    return Run(np.array(clusters), [0.0], converged, index)


def test_alignment_undoes_any_renumbering():
    rng = np.random.default_rng(0)
    clusters = rng.integers(7, size=200)
    assert (aligned(rng.permutation(7)[clusters], clusters, 7) == clusters).all()


def test_restarts_vote_whatever_their_numbering():
    runs = [[0, 0, 1, 1, 2, 2], [2, 2, 0, 0, 1, 1], [1, 1, 2, 0, 0, 0]]
    votes = vote_shares([finished(clusters) for clusters in runs], 3)
    assert votes.argmax(axis=1).tolist() == runs[0]
    assert votes.max(axis=1) == pytest.approx([1, 1, 1, 2 / 3, 1, 1], abs=1e-3)


def test_the_count_is_chosen_among_the_runs_that_converge():
    trials = {4: finished([], True, 1.2), 5: finished([], True, 0.9), 6: finished([], False, 0.5)}
    assert best_count(trials | {7: finished([], True, np.nan)}) == 5
    assert best_count({4: finished([], False, 1.2), 5: finished([], False, 0.9)}) == 5


@pytest.mark.parametrize("starts", [1, 3])
def test_features_are_rebuilt_from_each_round_until_nothing_changes(starts):
    values, seen = np.array([[0.0], [2], [10], [12], [30], [34]]), []

    def describe(functions, count):
        seen.append(functions)
        return values

    run = IterativeKMeans(describe, 6, starts, 50, 0.001)(3, seed=0)
    assert run.converged
    assert len(seen) == len(run.changes) == 2
    assert (seen[-1] == run.clusters).all()
    # Spreads 1, 1 and 2; centres 1, 11 and 32.
    assert run.davies_bouldin == pytest.approx((2 / 10 + 2 / 10 + 3 / 21) / 3)


def test_warping_equals_the_textbook_recursion():
    def textbook(a, b):
        cost = np.full((25, 25), np.inf)
        cost[0, 0] = 0
        for i, j in np.ndindex(24, 24):
            if abs(i - j) <= WINDOW:
                step = ((a[:, i] - b[:, j]) ** 2).sum()
                cost[i + 1, j + 1] = step + min(cost[i, j], cost[i, j + 1], cost[i + 1, j])
        return np.sqrt(cost[-1, -1])

    curves = np.random.default_rng(0).normal(size=(5, 3, 24))
    expected = [[textbook(a, b) for b in curves[3:]] for a in curves[:3]]
    np.testing.assert_allclose(warping_distances(curves[:3], curves[3:]), expected)
