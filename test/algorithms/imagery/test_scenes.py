"""Classify Scenes and Image Features."""

import subprocess
import sys

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, line, make_layer, opened, run
from ufa.test.rasters import write_raster


def test_real_cells_are_told_apart(data):
    folder = data / "pardubice"
    cells = run(
        "classifyscenes", UNITS=folder / "benchmark_cells.gpkg", IMAGERY=folder / "ortho_50cm.tif"
    )["OUTPUT"]
    largest = np.argmax([column(cells, f"ufa_{name}") for name in ("house", "fact", "bare")], 0)
    found = np.array(["residential", "industrial", "farmland_or_grass"])[largest]
    assert np.mean(found == column(cells, "label")) >= 0.92


@pytest.fixture(scope="module")
def twins(tmp_path_factory):
    """Two triangles that hold the same pixels in unlike surroundings, a third, and one far off."""
    rng = np.random.default_rng(0)
    pixels = rng.integers(1, 255, (80, 240, 3), np.uint8)
    lower_left = np.tri(80, k=1, dtype=bool)
    pixels[:, 80:160][lower_left] = pixels[:, :80][lower_left]
    pixels[:, 80:160][~lower_left] = (250, 30, 30)
    pixels[:, 160:] = (60, 110, 50)
    path = write_raster(tmp_path_factory.mktemp("twins") / "a.tif", pixels, 1.25)
    triangles = [polygon((x + 0.3, 0.3), (x + 99, 0.3), (x + 0.3, 99)) for x in (0, 100, 200)]
    return {"IMAGERY": path, "UNITS": make_layer("Polygon", [*triangles, box(900, 0, 50)])}


def polygon(*corners):
    return line(*corners, corners[0]).replace("LINESTRING ", "POLYGON (") + ")"


def features_of(layer):
    names = [name for name in opened(layer).fields().names() if name.startswith("ufa_im")]
    return np.array([column(layer, name) for name in names], float).T


def test_features_come_from_inside_the_unit_alone(twins):
    features = features_of(run("imagefeatures", log := Log(), **twins)["OUTPUT"])
    assert features.shape == (4, 256)
    np.testing.assert_allclose(features[0], features[1], atol=1e-4)
    assert np.abs(features[0] - features[2]).max() > 0.1
    assert np.isnan(features[3]).all()
    assert "1 units lie off the imagery" in log.text


def test_vgg16_from_a_folder(twins, tmp_path):
    # In another process, since torch must stay out of QGIS's.
    script = """if True:
        import sys, torch, safetensors.torch, torchvision.models.vgg as vgg
        layers = vgg.make_layers(vgg.cfgs["D"]).state_dict()
        weights = {f"features.{k}": torch.zeros_like(v).half() for k, v in layers.items()}
        weights["features.28.bias"] = torch.arange(512.0)
        safetensors.torch.save_file(weights, sys.argv[1])"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "model.safetensors"], check=True)
    result = run("imagefeatures", IMAGE_ENCODER="vgg16", IMAGE_ENCODER_FOLDER=tmp_path, **twins)
    np.testing.assert_allclose(features_of(result["OUTPUT"])[:3], [np.arange(512)] * 3, rtol=4e-3)


def test_vgg16_offline_says_what_to_do(twins, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(QgsProcessingException, match=r"553 MB.*set IMAGE_ENCODER_FOLDER"):
        run("imagefeatures", IMAGE_ENCODER="vgg16", **twins)


def test_imagery_of_another_place_is_an_error(twins):
    units = make_layer("Polygon", [box(5000, 0, 50)])
    with pytest.raises(QgsProcessingException, match="no pixels in any unit"):
        run("classifyscenes", UNITS=units, IMAGERY=twins["IMAGERY"])
