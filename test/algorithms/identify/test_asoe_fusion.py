import html
import re

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, make_layer, run

SOURCES = ("IMAGERY", "POIS", "BUILDINGS", "POSTS")


def agreement(layer, field, other):
    return np.mean(np.array(column(layer, field), object) == column(layer, other))


def test_all_four_sources_with_report_and_saved_model(city, tmp_path):
    inputs = {"UNITS": city["OUTPUT"], **{source: city[source] for source in SOURCES}}
    report, model = tmp_path / "report.html", tmp_path / "model.ufamodel"
    outputs = {"REPORT": report, "MODEL_OUTPUT": model}
    result = run("asoefusion", LABEL_FIELD="label", FOLDS=2, TREES=10, **inputs, **outputs)
    assert result["KAPPA"] > 0.85
    assert agreement(result["OUTPUT"], "ufa_class", "function") > 0.9

    page = html.unescape(report.read_text(encoding="utf-8"))
    for words in ("POIs + Imagery", "Floors, mean", "POI share: shopping", "Buildings alone"):
        assert words in page
    row = re.search(r"POIs \+ Buildings \+ Posts \+ Imagery(.*?)</tr>", page, re.DOTALL)[1]
    scores = re.findall(r">(\d\.\d{3})<", row)
    assert scores[:2] == [f"{result['ACCURACY']:.3f}", f"{result['KAPPA']:.3f}"]

    applied = run("applymodel", MODEL=model, **inputs)["OUTPUT"]
    assert column(applied, "ufa_class") == column(result["OUTPUT"], "ufa_class")
    assert column(applied, "ufa_conf") == pytest.approx(column(result["OUTPUT"], "ufa_conf"))


def test_posts_alone_leave_units_without_posts_unclassified(city):
    inputs = {"UNITS": city["OUTPUT"], "POSTS": city["POSTS"]}
    result = run("asoefusion", LABEL_FIELD="label", **inputs)
    posts = column(run("textfeatures", **inputs)["OUTPUT"], "ufa_posts")
    assert result["KAPPA"] > 0.5
    assert 0 in posts
    assert [name is None for name in column(result["OUTPUT"], "ufa_class")] == [
        not n for n in posts
    ]


def test_impure_units_are_scored_but_not_learnt_from(tmp_path):
    # The impure majority says the opposite of the pure units.
    tall = [n % 2 == 0 for n in range(60)]
    purity = [0.9] * 20 + [0.6] * 40
    labels = [("塔楼" if t == (p > 0.6) else "house") for t, p in zip(tall, purity, strict=True)]
    plots, shapes = ([box(100 * n, 0, size) for n in range(60)] for size in (80, 20))
    units = make_layer("Polygon", plots, label=labels, purity=purity)
    buildings = make_layer("Polygon", shapes, floors=[20 if t else 2 for t in tall])
    log, model = Log(), tmp_path / "model.ufamodel"
    inputs = {"UNITS": units, "LABEL_FIELD": "label", "PURITY_FIELD": "purity"}
    result = run("asoefusion", log, BUILDINGS=buildings, MODEL_OUTPUT=model, **inputs)
    assert column(result["OUTPUT"], "ufa_class") == ["塔楼" if t else "house" for t in tall]
    assert result["ACCURACY"] == pytest.approx(1 / 3)
    assert "Training on 20 of 60" in log.text

    with pytest.raises(QgsProcessingException, match="MIN_PURITY"):
        run("asoefusion", BUILDINGS=buildings, MIN_PURITY=0.95, **inputs)
    with pytest.raises(QgsProcessingException, match="at least one of"):
        run("asoefusion", **inputs)
    with pytest.raises(QgsProcessingException, match="HEIGHT_FIELD"):
        run("applymodel", MODEL=model, UNITS=units, BUILDINGS=make_layer("Polygon", shapes))


def test_manhattan(data):
    folder = data / "manhattan"
    result = run(
        "asoefusion",
        UNITS=folder / "benchmark_blocks.gpkg",
        LABEL_FIELD="label",
        PURITY_FIELD="purity",
        FOLD_FIELD="fold_spatial",
        POIS=folder / "pois.gpkg",
        BUILDINGS=folder / "buildings.gpkg",
        POSTS=folder / "pois.gpkg",
        TEXT_FIELD="name",
    )
    assert result["KAPPA"] >= 0.55


def test_pardubice(data):
    cells, imagery = data / "pardubice/benchmark_cells.gpkg", data / "pardubice/ortho_50cm.tif"
    result = run("asoefusion", UNITS=cells, LABEL_FIELD="label", IMAGERY=imagery)
    assert result["KAPPA"] > 0.7
