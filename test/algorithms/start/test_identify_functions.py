import numpy as np
import pytest
from qgis.core import QgsFeatureRequest, QgsProcessingException

from ufa.test.helpers import box, column, legend, make_layer, opened, point, run

CLASSES = ["commercial", "industrial", "open_space", "public", "residential"]


def identify(city, *sources, **parameters):
    return run("identifyfunctions", **{source: city[source] for source in sources}, **parameters)


def relabelled(path, field, values):
    source = opened(path)
    layer = source.materialize(QgsFeatureRequest())
    index = layer.fields().indexOf(field)
    layer.dataProvider().changeAttributeValues(
        {each.id(): {index: value} for each, value in zip(layer.getFeatures(), values, strict=True)}
    )
    return layer


def agreement(layer):
    return np.mean(np.array(column(layer, "ufa_class")) == column(layer, "function"))


def test_finds_the_planted_functions_and_explains_them(city, tmp_path):
    report = tmp_path / "report.html"
    sources = ("TRIPS", "POIS", "BUILDINGS", "POSTS", "PRESENCE")
    output = identify(city, *sources, UNITS=city["OUTPUT"], LABEL_FIELD="label", REPORT=report)[
        "OUTPUT"
    ]
    assert agreement(output) > 0.9
    assert legend(output) == [*CLASSES, "No data"]
    probabilities = np.array([column(output, f"ufa_p{n}") for n in range(1, 6)]).T
    assert probabilities.sum(axis=1) == pytest.approx(1)
    chosen = [CLASSES.index(name) for name in column(output, "ufa_class")]
    assert column(output, "ufa_conf") == pytest.approx(probabilities[range(len(chosen)), chosen])
    bits = -(probabilities * np.log2(probabilities)).sum(axis=1)
    assert column(output, "ufa_mix") == pytest.approx(bits)
    probabilities[range(len(chosen)), chosen] = -1
    assert column(output, "ufa_second") == [CLASSES[n] for n in probabilities.argmax(axis=1)]
    reasons = column(output, "ufa_why")
    assert np.mean([why.count(";") in (1, 2) for why in reasons]) > 0.95
    parks = [why for why, n in zip(reasons, chosen, strict=True) if CLASSES[n] == "open_space"]
    assert np.mean(["few or no buildings" in why or "parks" in why for why in parks]) > 0.8
    text = report.read_text(encoding="utf-8")
    for heading in ("What each source adds", "Calibration", "disputes the labels", "95% interval"):
        assert heading in text
    assert "://" not in text


def test_scores_are_what_hiding_the_labels_gives(city):
    folds = [n % 2 for n in column(city["OUTPUT"], "block_id")]
    units = relabelled(city["OUTPUT"], "block_id", folds)
    scored = identify(city, "POIS", UNITS=units, LABEL_FIELD="function", FOLD_FIELD="block_id")
    truth = column(units, "function")
    hidden = [None if fold else name for fold, name in zip(folds, truth, strict=True)]
    units = relabelled(city["OUTPUT"], "function", hidden)
    blind = identify(city, "POIS", UNITS=units, LABEL_FIELD="function", VALIDATION="none")
    rows = np.flatnonzero(folds)
    out_of_fold = np.array(column(scored["OUTPUT"], "ufa_cv"))[rows]
    assert out_of_fold.tolist() == np.array(column(blind["OUTPUT"], "ufa_class"))[rows].tolist()


def test_shuffled_labels_score_nothing(city):
    labels = np.random.default_rng(0).permutation(column(city["OUTPUT"], "function")).tolist()
    units = relabelled(city["OUTPUT"], "function", labels)
    result = identify(city, "POIS", "POSTS", UNITS=units, LABEL_FIELD="function")
    assert abs(result["KAPPA"]) < 0.12


def test_without_labels_it_names_classes_and_says_that_they_are_unchecked(city, tmp_path):
    report = tmp_path / "report.html"
    result = identify(city, "TRIPS", "POIS", "BUILDINGS", UNITS=city["OUTPUT"], REPORT=report)
    assert agreement(result["OUTPUT"]) > 0.7
    assert result["KAPPA"] is None
    assert "unvalidated" in report.read_text(encoding="utf-8")


def test_learns_shares(city):
    units = run(
        "labelunits",
        UNITS=identify(city, "BUILDINGS", CELL_SIZE=200)["OUTPUT"],
        LAND_USE=city["LAND_USE"],
        LABEL_FIELD="function",
    )["OUTPUT"]
    fields = [f"ufa_s{n}" for n in (3, 1, 2, 5, 4)]
    output = identify(
        city, "BUILDINGS", UNITS=units, LABEL_FIELD="ufa_label", SHARE_FIELDS=fields, FOLDS=2
    )["OUTPUT"]
    known, predicted = (
        np.array([column(output, f"ufa_{kind}{n}") for n in range(1, 6)], float) for kind in "sf"
    )
    assert np.nanmean(np.abs(known - predicted)) < 0.06


@pytest.mark.parametrize("source", ["TRIPS", "POIS"])
def test_makes_cells_over_a_source(city, source):
    output = identify(city, source, CELL_SIZE=250)["OUTPUT"]
    assert column(output, "area_m2") == pytest.approx([62_500] * output.featureCount())
    assert "residential" in column(output, "ufa_class")


def test_makes_blocks_from_roads(city):
    output = identify(city, "ROADS", "WATER", "POIS")["OUTPUT"]
    assert output.featureCount() == pytest.approx(len(column(city["OUTPUT"], "name")), rel=0.1)


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        (["ROADS"], "Give at least one"),
        (["POIS"], "nothing to classify"),
        (["ROADS", "POSTS"], "Add labels"),
    ],
)
def test_says_what_is_missing(city, sources, message):
    with pytest.raises(QgsProcessingException, match=message):
        identify(city, *sources)


def test_manhattan(data):
    folder = data / "manhattan"
    result = run(
        "identifyfunctions",
        UNITS=folder / "benchmark_blocks.gpkg",
        LABEL_FIELD="label",
        FOLD_FIELD="fold_spatial",
        TRIPS=folder / "trips.parquet",
        POIS=folder / "pois.gpkg",
        BUILDINGS=folder / "buildings.gpkg",
        PRESENCE=folder / "checkins.csv.gz",
    )
    # Other processors round differently, which moves kappa as much as another seed does.
    assert result["KAPPA"] > 0.69


@pytest.mark.parametrize(
    ("category", "expected"),
    [("amenity=school", "public"), ("landuse=industrial", "industrial"), ("公园", "open_space")],
)
def test_a_district_of_one_use_keeps_it_and_unknown_pois_give_no_class(category, expected):
    cells = make_layer("Polygon", [box(100 * n, 0, 100) for n in range(6)])
    places = [point(100 * n + 50, y) for n in range(6) for y in (30, 50, 70)]
    pois = make_layer("Point", places, category=[category] * 15 + ["zzz"] * 3)
    output = run("identifyfunctions", UNITS=cells, POIS=pois)["OUTPUT"]
    assert column(output, "ufa_class") == [expected] * 5 + [None]
    assert not any("area" in why for why in column(output, "ufa_why")[:5])
