import numpy as np
import pytest

from ufa.core.activity.cube import Cube
from ufa.core.learning.labels import Labels, encode
from ufa.core.progress import Progress
from ufa.core.worker.client import Worker

METHOD = "ufa.core.methods.stet_integration:StetIntegration"
SETTINGS = {
    "SEED": 0, "CLUSTERS": None, "NEIGHBORS": 5, "SMOOTHING": 0, "RESTARTS": 1,
    "THRESHOLD_QUANTILE": None, "TREE_DEPTH": None, "TRAIN_ON": "all",
}  # fmt: skip
# Qian and others (2020): class, STET, playground, factory, house, bare, playground area rate.
TABLE_4 = """
Sce 0.010 0.000 0.870 0.814 0.897 0.000
Res 0.013 0.000 0.800 0.153 0.055 0.000
Ind 0.014 0.000 0.963 0.632 0.587 0.000
Bar 0.003 0.000 0.359 0.379 0.823 0.000
Ind 0.001 0.000 0.915 0.521 0.646 0.000
Edu 0.009 0.981 0.261 0.977 0.316 0.172
Ind 0.002 0.000 0.969 0.194 0.264 0.000
Edu 0.105 0.991 0.800 0.828 0.697 0.040
Res 0.003 0.000 0.158 0.927 0.141 0.000
Res 0.039 0.000 0.541 0.811 0.589 0.000
Ind 0.027 0.000 0.998 0.126 0.185 0.000
Ind 0.002 0.000 0.810 0.535 0.509 0.000
Res 0.009 0.000 0.412 0.845 0.244 0.000
Ind 0.008 0.000 0.997 0.053 0.058 0.000
Edu 0.012 0.926 0.584 0.847 0.872 0.020
Edu 0.039 0.987 0.180 0.972 0.050 0.045
Bar 0.007 0.000 0.396 0.649 0.876 0.000
Res 0.004 0.000 0.522 0.827 0.590 0.000
Bar 0.004 0.319 0.590 0.644 0.973 0.107
Bar 0.007 0.000 0.397 0.696 0.872 0.000
Res 0.003 0.000 0.460 0.835 0.723 0.000
Res 0.001 0.000 0.571 0.890 0.687 0.000
Res 0.003 0.000 0.266 0.958 0.517 0.000
Ind 0.048 0.000 0.935 0.466 0.578 0.000
Res 0.003 0.000 0.491 0.908 0.536 0.000
"""


@pytest.fixture(scope="module")
def worker(tmp_path_factory):
    from ufa.algorithms.support.interpreter import worker_interpreter

    with Worker(worker_interpreter(), tmp_path_factory.mktemp("worker"), Progress()) as started:
        yield started


def features_of(counts, playground, factory, house, bare, rate, days=5):
    return {
        "trips": Cube(counts, np.full((2, 24), days)),
        "area": np.full(len(counts), 1e5),
        "scenes": {"house": house, "factory": factory, "bare": bare},
        "playgrounds": np.column_stack([playground, rate]),
    }


def fitted(worker, features, names, save=None, **settings):
    xy = np.random.default_rng(0).uniform(0, 9000, (len(names), 2))
    labels = Labels(*encode(names), xy)
    arguments = (METHOD, SETTINGS | settings, features, labels, None)
    outcome = worker.call("ufa.core.learning.runner:run", *arguments, report=True, save=save)
    return outcome, labels


def test_a_tree_of_depth_five_fits_table_4(worker):
    rows = np.array(TABLE_4.split()).reshape(25, 7)
    features = features_of(np.zeros((25, 2, 2, 24)), *rows[:, 2:].astype(float).T)
    outcome, labels = fitted(worker, features, list(rows[:, 0]), THRESHOLD_QUANTILE=1, TREE_DEPTH=5)
    assert (outcome.fitted.codes == labels.codes).all()
    assert set(outcome.columns["side"].values) == {"imagery"}
    assert "→ Edu (100%)" in outcome.sections[1].blocks[1].text


@pytest.fixture(scope="module")
def planted():
    """The quietest 30% show their class only in imagery, and the others only in their trips."""
    rng = np.random.default_rng(0)
    is_home, quiet = np.arange(200) % 2 == 0, np.arange(200) < 60
    peak = np.where(np.where(quiet, rng.random(200) < 0.5, is_home), 8, 18)
    counts = np.zeros((200, 2, 2, 24))
    counts[np.arange(200), :, :, peak] = (1 + np.arange(200))[:, None, None]
    house = np.where(quiet, is_home, rng.random(200) < 0.5).astype(float)
    zeros = np.zeros(200)
    return (counts, zeros, zeros, house, zeros, zeros), np.where(is_home, "home", "work").tolist()


@pytest.mark.parametrize("train_on", ["all", "own_side"])
def test_cross_validation_finds_the_planted_threshold(worker, planted, train_on):
    table, names = planted
    outcome, labels = fitted(worker, features_of(*table), names, TRAIN_ON=train_on)
    assert outcome.columns["side"].values.tolist() == ["imagery"] * 60 + ["trips"] * 140
    assert (outcome.fitted.codes == labels.codes).all()


def test_at_the_highest_threshold_the_rhythm_of_trips_has_no_say(worker, planted):
    (counts, *imagery), names = planted
    first, second = (
        fitted(worker, features_of(each, *imagery), names, THRESHOLD_QUANTILE=1)[0]
        for each in (counts, counts[:, :, :, ::-1])
    )
    np.testing.assert_array_equal(first.fitted.probabilities, second.fitted.probabilities)
    assert set(first.columns["side"].values) == {"imagery"}


def test_a_unit_unknown_to_its_side_goes_to_the_other(worker, planted):
    (counts, playground, *rest), names = planted
    counts, playground = counts.copy(), playground.copy()
    playground[:2], counts[0] = np.nan, 0
    outcome, _ = fitted(
        worker, features_of(counts, playground, *rest), names, THRESHOLD_QUANTILE=0.3
    )
    assert outcome.columns["side"].values[:3].tolist() == [None, "trips", "imagery"]
    assert outcome.fitted.codes[0] == -1


def test_a_saved_model_rescales_a_longer_period(worker, planted, tmp_path):
    (counts, *imagery), names = planted
    save = {"path": tmp_path / "a.ufamodel", "algorithm": "stetintegration", "sources": []}
    save["settings"] = SETTINGS
    outcome, _ = fitted(worker, features_of(counts, *imagery), names, save, THRESHOLD_QUANTILE=0.3)
    longer = features_of(3 * counts, *imagery, days=15)
    applied = worker.call("ufa.core.learning.runner:apply", METHOD, save["path"], SETTINGS, longer)
    np.testing.assert_allclose(applied.columns["stet"].values, outcome.columns["stet"].values)
    assert (applied.columns["side"].values == outcome.columns["side"].values).all()
