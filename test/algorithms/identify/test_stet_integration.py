import numpy as np
import pytest

from ufa.test.helpers import column, run


@pytest.fixture(scope="module")
def town(tmp_path_factory):
    folder = tmp_path_factory.mktemp("town")
    files = {"OUTPUT": "units.gpkg", "TRIPS": "trips.gpkg", "IMAGERY": "imagery.tif"}
    made = run("createsamplecity", SIZE=64, **{k: folder / name for k, name in files.items()})
    return {"UNITS": made["OUTPUT"], "TRIPS": made["TRIPS"], "IMAGERY": made["IMAGERY"]}


def test_both_sides_decide_and_the_saved_model_agrees(town, tmp_path):
    report, model = tmp_path / "report.html", tmp_path / "town.ufamodel"
    result = run(
        "stetintegration", LABEL_FIELD="function", REPORT=report, MODEL_OUTPUT=model, **town
    )
    side, stet = (np.array(column(result["OUTPUT"], f"ufa_{name}")) for name in ("side", "stet"))
    assert set(side) == {"trips", "imagery"}
    assert stet[side == "trips"].min() > stet[side == "imagery"].max()
    alone = run("computestet", UNITS=town["UNITS"], TRIPS=town["TRIPS"])["OUTPUT"]
    assert stet == pytest.approx(column(alone, "ufa_stet"))
    assert result["ACCURACY"] > 0.6
    page = report.read_text(encoding="utf-8")
    assert "Scores by threshold" in page
    assert "└─" in page

    applied = run("applymodel", MODEL=model, **town)["OUTPUT"]
    for field in ("ufa_class", "ufa_side"):
        assert column(applied, field) == column(result["OUTPUT"], field)


def test_the_lowest_threshold_is_cluster_hds(town):
    inputs = {"UNITS": town["UNITS"], "TRIPS": town["TRIPS"], "LABEL_FIELD": "label"}
    both = run("stetintegration", IMAGERY=town["IMAGERY"], THRESHOLD_QUANTILE=0, **inputs)["OUTPUT"]
    alone = run("clusterhds", **inputs)["OUTPUT"]
    for field in ("ufa_class", "ufa_cv", "ufa_conf"):
        assert column(both, field) == column(alone, field)
