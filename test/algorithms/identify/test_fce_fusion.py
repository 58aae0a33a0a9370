import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, column, legend, run
from ufa.test.rhythms import KINDS, RHYTHMS, check_ins, rhythm_town


def fuse(log=None, **parameters):
    return run("fcefusion", log, **{**rhythm_town(), "LABEL_FIELD": "label", **parameters})


def memberships(layer):
    return np.array([column(layer, f"ufa_p{n}") for n in (1, 2, 3)], float).T


def test_classes_memberships_report_and_saved_model(tmp_path):
    model, report = tmp_path / "fce.ufamodel", tmp_path / "report.html"
    result = fuse(REPORT=report, MODEL_OUTPUT=model)
    output = result["OUTPUT"]
    assert column(output, "ufa_class") == [*KINDS, None]
    assert result["KAPPA"] == 1
    assert legend(output) == ["bar", "home", "work", "No data"]
    assert memberships(output)[:12].sum(axis=1) == pytest.approx(1)
    assert np.isnan(memberships(output)[12]).all()
    text = report.read_text(encoding="utf-8")
    for part in ("Net flow ratio", "alone and fused", "Class centre", "Cluster centre"):
        assert part in text

    applied = run("applymodel", MODEL=model, **rhythm_town("2024-03-05", backwards=True))["OUTPUT"]
    assert memberships(applied)[::-1] == pytest.approx(memberships(output), nan_ok=True)
    # The model has never seen a rest day, so it has nothing to say of one.
    with pytest.raises(QgsProcessingException, match="days and hours"):
        run("applymodel", MODEL=model, **rhythm_town("2024-03-09"))


def test_given_weights_make_the_weighted_mean_of_the_features():
    fixed = {"FUZZIFIER": 2, "ANCHORING": 0, "VALIDATION": "none"}
    out, into = (
        memberships(fuse(FEATURES=[name], **fixed)["OUTPUT"]) for name in ("outflow", "inflow")
    )
    fused = fuse(FEATURES=["inflow", "outflow"], WEIGHTS=[3, 1], **fixed)["OUTPUT"]
    assert not np.allclose(out[:12], into[:12], atol=1e-4)
    assert memberships(fused) == pytest.approx(0.25 * out + 0.75 * into, nan_ok=True)


def test_the_papers_settings_and_another_interval():
    settings = {"MATCHING": "nearest", "FUZZIFIER": 2, "SMOOTHING": 0}
    result = fuse(**settings, INTERVAL=30, DAY_TYPES=["all_days"])
    assert column(result["OUTPUT"], "ufa_class") == [*KINDS, None]


def test_presence_speaks_for_a_unit_without_trips():
    visits = [(block, RHYTHMS[kind][1]) for block, kind in enumerate([*KINDS, "bar"])]
    output = fuse(PRESENCE=check_ins(visits * 3))["OUTPUT"]
    assert column(output, "ufa_class") == [*KINDS, "bar"]


def test_one_snapshot_of_presence_is_left_out():
    log = Log()
    output = fuse(log, PRESENCE=check_ins([(block, 18) for block in range(13)] * 4))["OUTPUT"]
    assert column(output, "ufa_class") == [*KINDS, None]
    assert "Presence has no daily curve" in log.text


@pytest.mark.parametrize(
    "parameters", [{"INTERVAL": 70}, {"WEIGHTS": "1, 2"}, {"DAY_TYPES": ["rest_days"]}], ids=str
)
def test_impossible_settings_are_named(parameters):
    with pytest.raises(QgsProcessingException, match=next(iter(parameters))):
        fuse(**parameters)


def test_manhattan(data):
    result = fuse(
        UNITS=data / "manhattan/benchmark_blocks.gpkg",
        TRIPS=data / "manhattan/trips.parquet",
        FOLD_FIELD="fold_spatial",
    )
    assert result["KAPPA"] >= 0.30
    assert np.nanmean(np.array(column(result["OUTPUT"], "ufa_conf"), float)) > 0.4
    assert len(set(column(result["OUTPUT"], "ufa_class")) - {None}) == 5
