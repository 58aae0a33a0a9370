import numpy as np
import pytest
from sklearn import metrics
from sklearn.ensemble import RandomForestClassifier

from ufa.core.learning.folds import held_out, random_folds, spatial_folds
from ufa.core.learning.labels import Labels
from ufa.core.learning.scores import Scores
from ufa.core.learning.trees import tree_arrays, trees_proba


def some_labels(seed):
    generator = np.random.default_rng(seed)
    codes = generator.integers(-1, 4, 400)
    xy, shares = generator.uniform(0, 6000, (400, 2)), generator.random((400, 4))
    return Labels(list("abcd"), codes, xy, shares.max(axis=1), shares)


@pytest.mark.parametrize("seed", range(10))
def test_scores_agree_with_scikit_learn(seed):
    generator = np.random.default_rng(seed)
    truth, weight = generator.integers(0, 4, 80), generator.random(80)
    predicted = np.where(generator.random(80) < 0.5, truth, generator.integers(-1, 4, 80))
    scores, keywords = Scores.of(truth, predicted, 4, weight), {"sample_weight": weight}
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted, **keywords))
    assert scores.kappa == pytest.approx(metrics.cohen_kappa_score(truth, predicted, **keywords))
    f1 = metrics.f1_score(truth, predicted, labels=range(4), average="macro", **keywords)
    assert scores.macro_f1 == pytest.approx(f1)


@pytest.mark.parametrize("seed", range(5))
def test_spatial_folds_keep_tiles_whole(seed):
    labels = some_labels(seed)
    folds = spatial_folds(labels, 5, seed)
    assert np.array_equal(folds >= 0, labels.known)
    tiles = labels.xy[labels.known] // 1000
    with_fold = np.column_stack([tiles, folds[labels.known]])
    assert len(np.unique(with_fold, axis=0)) == len(np.unique(tiles, axis=0))
    assert len(held_out(folds)) == 5


@pytest.mark.parametrize("seed", range(5))
def test_random_folds_are_stratified(seed):
    labels = some_labels(seed)
    folds = random_folds(labels, 5, seed)
    assert all(np.ptp(np.bincount(folds[labels.codes == code])) <= 1 for code in range(4))


def test_hiding_a_label_hides_its_shares_and_purity():
    rows = np.arange(400) < 100
    hidden = some_labels(0).hidden(rows)
    assert not hidden.known[rows].any()
    assert np.isnan(hidden.purity[rows]).all()
    assert np.isnan(hidden.shares[rows]).all()


def test_stored_trees_predict_as_scikit_learn_does():
    generator = np.random.default_rng(0)
    values, codes = generator.normal(size=(300, 5)), generator.choice([0, 2, 3], 300)
    values[generator.random(values.shape) < 0.1] = np.nan
    forest = RandomForestClassifier(7, random_state=0).fit(values[:200], codes[:200])
    stored = trees_proba(tree_arrays(forest.estimators_, forest.classes_, 4), values)
    assert stored[:, [0, 2, 3]] == pytest.approx(forest.predict_proba(values), abs=1e-6)
