"""Train Playground Detector and Train Scene Classifier."""

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.models.card import BUNDLED, DETECTOR, SCENES, read_card
from ufa.test.helpers import Log, box, column, make_layer, opened, run
from ufa.test.rasters import write_raster


def test_the_scene_classifier_learns_the_users_classes(tmp_path):
    pixels = np.random.default_rng(0).integers(60, 120, (128, 512, 3), np.uint8)
    pixels[:64, np.arange(512) % 8 < 4] += 100
    squares = [box(80 * x, y, 80) for y in (80, 0) for x in range(8)]
    kinds = ["条纹"] * 8 + ["plain"] * 8
    inputs = {
        "IMAGERY": write_raster(tmp_path / "a.tif", pixels, 1.25),
        "UNITS": make_layer("Polygon", [*squares, box(5000, 0, 80)], use=[*kinds, "far"]),
    }
    model, report = tmp_path / "mine.safetensors", tmp_path / "report.html"
    trained = run(
        "trainscenes", LABEL_FIELD="use", STEPS=3, MODEL_OUTPUT=model, REPORT=report, **inputs
    )
    assert trained["ACCURACY"] == 1
    assert read_card(model, SCENES).classes == ["plain", "条纹"]
    assert "on 4 polygons that training never saw" in report.read_text(encoding="utf-8")

    output = run("classifyscenes", MODEL=model, **inputs)["OUTPUT"]
    assert column(output, "ufa_scene") == [*kinds, None]
    assert opened(output).fields().field("ufa_sc2").alias() == "条纹"


@pytest.fixture(scope="module")
def tracks(tmp_path_factory):
    """Four red ovals around green fields, 150 m by 84 m, on rough ground."""
    pixels = np.random.default_rng(0).integers(80, 120, (300, 1000, 3), np.uint8)
    rows, columns = np.mgrid[:300, :1000]
    from_axis = np.hypot((np.abs(columns % 250 - 125) - 22).clip(0), rows - 150)
    pixels[from_axis < 28] = (175, 85, 75)
    pixels[from_axis < 22] = (70, 125, 65)
    return {
        "IMAGERY": write_raster(tmp_path_factory.mktemp("tracks") / "a.tif", pixels, 1.5),
        "PLAYGROUNDS": make_layer("Polygon", [box(112 + 375 * i, 183, 150, 84) for i in range(4)]),
    }


def test_the_detector_is_fine_tuned_into_a_usable_file(tracks, tmp_path):
    model, report = tmp_path / "mine.safetensors", tmp_path / "report.html"
    lookalikes = make_layer("Polygon", [box(350, 20, 60)])
    trained = run(
        "traindetector", LOOKALIKES=lookalikes, STEPS=3, MODEL_OUTPUT=model, REPORT=report, **tracks
    )
    assert (
        trained["AVERAGE_PRECISION"] == read_card(model, DETECTOR).scores["average_precision"] == 1
    )
    assert model.read_bytes()[-1_000_000:] != BUNDLED[DETECTOR].read_bytes()[-1_000_000:]
    assert "Loss" in report.read_text(encoding="utf-8")
    assert run("detectplaygrounds", IMAGERY=tracks["IMAGERY"], MODEL=model)["DETECTION_COUNT"] == 4


def test_too_few_playgrounds_are_refused(tracks, tmp_path):
    polygons = make_layer("Polygon", [box(112, 183, 150, 84), box(9000, 0, 90), box(500, 99, 5)])
    with pytest.raises(QgsProcessingException, match="at least 2 usable polygons"):
        run(
            "traindetector",
            log := Log(),
            IMAGERY=tracks["IMAGERY"],
            PLAYGROUNDS=polygons,
            MODEL_OUTPUT=tmp_path / "mine.safetensors",
        )
    assert "Dropped 1 polygons off the imagery" in log.text
    assert "Dropped 1 playgrounds under 25 m" in log.text
    assert not list(tmp_path.iterdir())
