import numpy as np
import pytest

from ufa.core.activity.cube import Cube
from ufa.core.errors import UfaError
from ufa.core.learning import runner
from ufa.core.learning.labels import Labels
from ufa.core.methods import fce_evaluation as fce
from ufa.core.methods.fce_series import FLOWS, flow_series, given_weights, z_scores
from ufa.core.progress import Progress


def test_the_four_flows_by_hand():
    counts = np.zeros((1, 2, 2, 3))
    counts[0, :, 0] = [[6, 0, 2], [2, 0, 6]]
    cube = Cube(counts, np.array([[2, 2, 2], [0, 0, 0]]))
    settings = {"FEATURES": FLOWS, "DAY_TYPES": ["workdays"], "SMOOTHING": 0}
    series = flow_series({"trips": cube}, settings)
    expected = [[3, 0, 1], [1, 0, 3], [-2, 0, 2], [-0.5, 0, 0.5]]
    assert [series[name][0].tolist() for name in FLOWS] == expected
    assert z_scores(series["net_flow"])[0] == pytest.approx([-(1.5**0.5), 0, 1.5**0.5])
    assert np.isnan(z_scores(np.array([[0.0, 0, 0], [0.1, 0.1, 0.1]]))).all()


def test_the_product_by_hand():
    matrix = np.array([[[0.7, 0.2, 0.1], [np.nan] * 3], [[0.1, 0.6, 0.3], [0.5, 0.5, 0.0]]])
    fused = fce.evaluate(np.array([0.25, 0.75]), matrix)
    assert fused == pytest.approx(np.array([[0.25, 0.5, 0.25], [0.5, 0.5, 0]]))
    assert np.isnan(fce.evaluate(np.array([1.0, 0]), matrix)[1]).all()


def test_memberships_by_hand():
    # At distances 1 and 2, with a fuzzifier of 2, they are as 1 to 1/4.
    found = fce.memberships(np.array([[1.0]]), np.array([[0.0], [3.0]]), np.array([2, 0]), 3, 2)
    assert found[0] == pytest.approx([0.2, 0, 0.8])


def test_only_one_to_one_matching_gives_every_class_a_cluster():
    clusters, classes = np.array([[0.0], [2.0]]), np.array([[0.5], [np.nan], [9.0]])
    assert fce.match_clusters(clusters, classes, False)[1].tolist() == [0, 0]
    assert fce.match_clusters(clusters, classes, True)[1].tolist() == [0, 2]


@pytest.mark.parametrize("seed", range(5))
def test_no_weights_in_tenths_make_fewer_errors(seed):
    generator = np.random.default_rng(seed)
    matrix, codes = generator.dirichlet([1, 1, 1], (2, 60)), generator.integers(3, size=60)

    def errors(weights):
        return (np.einsum("f,fuc->uc", weights, matrix).argmax(axis=1) != codes).sum()

    best = fce.best_weights(matrix, codes)
    assert best.sum() == pytest.approx(1)
    assert errors(best) == min(errors([w / 10, 1 - w / 10]) for w in range(11))


@pytest.mark.parametrize("seed", range(3))
def test_memberships_do_not_collapse_where_units_have_a_trip_or_two(seed):
    generator = np.random.default_rng(seed)
    cube = Cube(generator.poisson(0.012, (600, 2, 2, 24)).astype(float), np.full((2, 24), 3))
    labels = Labels(list("abcde"), generator.integers(5, size=600), generator.random((600, 2)))
    settings = dict.fromkeys(["WEIGHTS", "FUZZIFIER", "ANCHORING"]) | {
        "FEATURES": FLOWS,
        "DAY_TYPES": ["workdays", "rest_days"],
        "MATCHING": "one_to_one",
        "SMOOTHING": 1,
        "SEED": seed,
    }
    method = "ufa.core.methods.fce:FceFusion"
    fitted = runner.run(method, settings, {"trips": cube}, labels, None, Progress()).fitted
    assert (np.isnan(fitted.confidence) == ~cube.totals.any(axis=1)).all()
    assert np.nanmean(fitted.confidence) > 0.3


def test_clustering_leaves_the_global_generator_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    centres = fce.cluster_centres(np.array([[0.0], [0.2], [9.8], [10.0]]), 2, 1.5, 0)
    assert sorted(centres[:, 0]) == pytest.approx([0.1, 9.9], abs=0.01)
    assert (np.random.get_state()[1] == before).all()  # noqa: NPY002


@pytest.mark.parametrize("text", ["1", "1, -1", "0 0", "a, b", "nan, 1", "0,5; 0,5"])
def test_bad_weights(text):
    assert given_weights("1，3", ["a", "b"]).tolist() == [0.25, 0.75]
    with pytest.raises(UfaError, match="WEIGHTS needs 2 numbers"):
        given_weights(text, ["a", "b"])
