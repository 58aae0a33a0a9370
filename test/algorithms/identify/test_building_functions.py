import html

import numpy as np
import pandas as pd
import processing
import pytest
from qgis.core import QgsProcessingException

from ufa.core.learning.labels import encode
from ufa.core.learning.scores import Scores
from ufa.test.helpers import Log, box, column, legend, make_layer, point, run, trip_layer


def kappa_of_clusters(layer):
    """With each cluster scored as its majority label."""
    classes, truth = encode(column(layer, "function"))
    cluster = np.array(column(layer, "ufa_clust"), float)[truth >= 0]
    truth = truth[truth >= 0]
    majority = pd.Series(truth).groupby(cluster).transform(lambda codes: codes.mode()[0])
    return Scores.of(truth, majority.fillna(-1).to_numpy(int), len(classes)).kappa


def of(city, *sources):
    return {source: city[source] for source in ("BUILDINGS", *sources)}


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"METHOD": "paper", "FEATURES": "flows"}, 0.75),
        ({"METHOD": "paper", "FEATURES": "vitality"}, 0.75),
        ({"METHOD": "paper", "SAMPLE_SIZE": 500}, 0.75),
        ({"METHOD": "dtw"}, 0.8),
    ],
)
def test_each_setting_recovers_the_planted_functions(city, options, least):
    result = run("buildingfunctions", **of(city, "TRIPS", "PRESENCE"), RESTARTS=5, **options)
    assert kappa_of_clusters(result["OUTPUT"]) > least


def test_the_papers_setting_with_the_count_chosen_and_its_report(city, tmp_path):
    report = tmp_path / "report.html"
    options = {"METHOD": "paper", "CHOOSE_CLUSTERS": True, "RESTARTS": 3, "REPORT": report}
    result = run("buildingfunctions", **of(city, "TRIPS", "PRESENCE"), **options)["OUTPUT"]
    assert kappa_of_clusters(result) > 0.75
    names = pd.crosstab(column(result, "function"), column(result, "ufa_class")).idxmax(axis=1)
    assert names["residential"].startswith("residential")
    assert names["industrial"].startswith("workplace")
    page = html.unescape(report.read_text(encoding="utf-8"))
    for words in ("Convergence", "Davies-Bouldin", "Inflow", "Outflow", "Vitality", "daily rhythm"):
        assert words in page
    assert "Identification rate" in page


def test_the_default_names_from_pois_renames_and_saves(city, tmp_path):
    inputs, model = of(city, "TRIPS", "PRESENCE", "POIS"), tmp_path / "model.ufamodel"
    first = run("buildingfunctions", **inputs)["OUTPUT"]
    assert kappa_of_clusters(first) > 0.8
    clusters, names = column(first, "ufa_clust"), column(first, "ufa_class")
    assert {"commercial", "open_space", "No data"} <= set(legend(first))
    assert len(set(names)) == len(set(clusters))

    # In another row order, too.
    backwards = {"EXPRESSION": "$id", "ASCENDING": False, "OUTPUT": "TEMPORARY_OUTPUT"}
    for source in ("BUILDINGS", "TRIPS"):
        parameters = {"INPUT": city[source], **backwards}
        inputs[source] = processing.run("native:orderbyexpression", parameters)["OUTPUT"]
    log, table = Log(), [1, "住宅", "2", "住宅", "Commercial", "<shops>", "99", "none"]
    second = run("buildingfunctions", log, CLUSTER_NAMES=table, MODEL_OUTPUT=model, **inputs)
    assert column(second["OUTPUT"], "ufa_clust")[::-1] == clusters
    expected = [
        "住宅" if cluster <= 2 else name.replace("commercial", "<shops>")
        for cluster, name in zip(clusters, names, strict=True)
    ]
    assert column(second["OUTPUT"], "ufa_class")[::-1] == expected
    assert "no such cluster" in log.text

    applied = run("applymodel", MODEL=model, **of(city, "TRIPS", "PRESENCE", "POIS"))["OUTPUT"]
    assert column(applied, "ufa_class") == expected


@pytest.mark.parametrize(("method", "least"), [("refined", 0.9), ("paper", 0.7)])
def test_with_labels(city, method, least, tmp_path):
    inputs, model = of(city, "TRIPS"), tmp_path / "model.ufamodel"
    options = {"LABEL_FIELD": "function", "FOLDS": 2, "METHOD": method, "MODEL_OUTPUT": model}
    result = run("buildingfunctions", **inputs, **options)
    assert result["KAPPA"] > least
    assert set(column(result["OUTPUT"], "ufa_class")) <= set(column(city["BUILDINGS"], "function"))
    applied = run("applymodel", MODEL=model, **inputs)["OUTPUT"]
    assert column(applied, "ufa_class") == column(result["OUTPUT"], "ufa_class")


@pytest.fixture
def village():
    """Two homes, two offices, a building far from every trip, and one without a geometry."""
    shapes = [
        box(0, 0, 10),
        box(20, 0, 10),
        box(2000, 0, 10),
        box(2020, 0, 10),
        box(0, 400, 10),
        None,
    ]
    home, office = (15, -5), (2015, -5)
    trips = [(home, "2024-07-09T08:00", office, "2024-07-09T08:20")] * 30
    trips += [(office, "2024-07-09T18:00", home, "2024-07-09T18:20")] * 30
    return {"BUILDINGS": make_layer("Polygon", shapes), "TRIPS": trip_layer(trips)}


@pytest.mark.parametrize("method", ["refined", "paper", "dtw"])
def test_rhythm_names_a_tiny_case_and_no_evidence_gives_no_class(village, method, tmp_path):
    report = tmp_path / "report.html"
    result = run("buildingfunctions", METHOD=method, REPORT=report, **village)["OUTPUT"]
    uses = [name and name.split()[0] for name in column(result, "ufa_class")]
    assert uses == ["residential", "residential", "workplace", "workplace", None, None]
    assert "66.7%" in report.read_text(encoding="utf-8")


def test_a_few_trips_name_no_function(village):
    village["TRIPS"] = trip_layer([((15, -5), "2024-07-09T08:00", (2015, -5), "2024-07-09T08:20")])
    names = column(run("buildingfunctions", **village)["OUTPUT"], "ufa_class")
    assert all(name.startswith("unclear use") for name in names[:4])


def test_missing_evidence_is_named(village):
    with pytest.raises(QgsProcessingException, match=r"at least one of.*TRIPS.*PRESENCE.*POIS"):
        run("buildingfunctions", BUILDINGS=village["BUILDINGS"])
    with pytest.raises(QgsProcessingException, match=r"at least one of.*PRESENCE"):
        run("buildingfunctions", METHOD="paper", FEATURES="vitality", **village)
    snapshot = make_layer("Point", [point(5, 5), point(25, 5)], time=["2024-07-09 18:44"] * 2)
    with pytest.raises(QgsProcessingException, match="no daily curve"):
        run("buildingfunctions", BUILDINGS=village["BUILDINGS"], PRESENCE=snapshot)
    village["TRIPS"] = trip_layer([((0, 0), "2024-07-09T08:00", (9000, 0), "2024-07-09T08:20")])
    with pytest.raises(QgsProcessingException, match="both ends"):
        run("buildingfunctions", METHOD="paper", **village)
    village["TRIPS"] = trip_layer([((8000, 0), "2024-07-09T08:00", (9000, 0), "2024-07-09T08:20")])
    with pytest.raises(QgsProcessingException, match=r"Nothing in .*TRIPS"):
        run("buildingfunctions", **village)


def test_manhattan_without_labels(data):
    files = {"TRIPS": "trips.parquet", "POIS": "pois.gpkg", "PRESENCE": "checkins.csv.gz"}
    inputs = {source: data / "manhattan" / name for source, name in files.items()}
    result = run("buildingfunctions", BUILDINGS=data / "manhattan/buildings.gpkg", **inputs)
    assert len(set(column(result["OUTPUT"], "ufa_clust")) - {None}) <= 10
    assert kappa_of_clusters(result["OUTPUT"]) >= 0.25
