import numpy as np

from ufa.core.learning import runner
from ufa.core.learning.labels import Labels
from ufa.core.learning.scores import Scores
from ufa.core.progress import Progress

SETTINGS = {"SEED": 0, "TREES": 30, "BALANCE": 0.5, "MIN_PURITY": 0.6}


def kappa(codes, **values):
    seen = {source: np.ones(len(codes), bool) for source in values}
    features = {"values": values, "seen": seen, "names": {}, "has_floors": False}
    labels = Labels(["a", "b", "c"], codes, np.zeros((len(codes), 2)))
    folds = np.arange(len(codes)) % 3
    outcome = runner.run(
        "ufa.core.methods.asoe:Asoe", SETTINGS, features, labels, folds, Progress()
    )
    return Scores.of(codes, outcome.out_of_fold.codes, 3).kappa


def test_the_image_layer_learns_and_does_not_leak():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=1500)
    deep = rng.normal(size=(1500, 256)) + 0.25 * rng.normal(size=(3, 256))[codes]
    assert kappa(codes, IMAGERY=deep.astype(np.float32)) > 0.9
    assert abs(kappa(rng.permutation(codes), IMAGERY=deep.astype(np.float32))) < 0.05


def test_useless_imagery_does_not_crowd_out_a_good_source():
    rng = np.random.default_rng(0)
    codes = rng.integers(3, size=300)
    pois = rng.normal(size=(300, 14)) + 0.7 * rng.normal(size=(3, 14))[codes]
    noise = rng.normal(size=(300, 256)).astype(np.float32)
    assert kappa(codes, POIS=pois, IMAGERY=noise) > kappa(codes, POIS=pois) - 0.15 > 0.5
