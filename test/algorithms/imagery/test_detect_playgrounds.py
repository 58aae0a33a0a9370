import numpy as np
import pytest
import shapely
from osgeo import gdal
from qgis.core import QgsProcessingException, QgsRasterLayer

from ufa.models.card import BUNDLED, SCENES
from ufa.test.helpers import Log, column, make_layer, opened, reprojected, run
from ufa.test.rasters import served, warped

# The largest running track of Pardubice, in EPSG:32633.
TRACK = shapely.Point(554790, 5541360)
AROUND = shapely.buffer(TRACK, 300).bounds


def shapes_of(layer, crs):
    features = reprojected(opened(layer), crs).getFeatures()
    return np.array([shapely.from_wkt(feature.geometry().asWkt()) for feature in features])


@pytest.fixture(scope="module")
def stadium(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("stadium") / "stadium.tif"
    return warped(data / "pardubice" / "ortho_50cm.tif", path, "EPSG:32633", outputBounds=AROUND)


@pytest.fixture(scope="module")
def reference(stadium):
    squares = [
        shapely.buffer(TRACK, 150, cap_style="square"),
        shapely.box(*AROUND[:2], AROUND[0] + 60, AROUND[1] + 60),
        shapely.box(560000, 5541000, 560100, 5541100),
    ]
    units = reprojected(make_layer("Polygon", [s.wkt for s in squares] + [None]), "EPSG:4326")
    result = run("detectplaygrounds", IMAGERY=stadium, UNITS=units, UNITS_OUTPUT="TEMPORARY_OUTPUT")
    boxes = shapes_of(result["OUTPUT"], "EPSG:32633")
    return result, boxes, squares[0]


def test_finds_the_track_and_rates_the_units(reference):
    result, boxes, square = reference
    (track,) = np.flatnonzero(shapely.contains(boxes, TRACK))
    confidence = column(result["OUTPUT"], "ufa_conf")[track]
    assert confidence > 0.7
    assert 12_000 < boxes[track].area < 35_000
    assert result["DETECTION_COUNT"] == len(boxes)
    rate = shapely.union_all(boxes).intersection(square).area / square.area
    assert column(result["UNITS_OUTPUT"], "ufa_pgconf") == [confidence, 0, None, None]
    assert column(result["UNITS_OUTPUT"], "ufa_pgrate") == [
        pytest.approx(rate, 0.01),
        0,
        None,
        None,
    ]


def test_finds_it_again_in_mercator_tiles(stadium, reference):
    west, south, east, north = AROUND
    with served(stadium) as sources:
        result = run(
            "detectplaygrounds",
            log := Log(),
            IMAGERY=QgsRasterLayer(sources["xyz"], "tiles", "wms"),
            EXTENT=f"{west},{east + 100},{south},{north} [EPSG:32633]",
        )
    first, again = reference[1][0], shapes_of(result["OUTPUT"], "EPSG:32633")[0]
    assert first.intersection(again).area / first.union(again).area > 0.7
    assert "The server sent no imagery for" in log.text


def test_a_whole_web_layer_is_refused(city):
    with served(city["IMAGERY"]) as sources, pytest.raises(QgsProcessingException, match="EXTENT"):
        run("detectplaygrounds", IMAGERY=QgsRasterLayer(sources["xyz"], "tiles", "wms"))


def test_coarse_imagery_is_refused_and_nothing_is_written(city, tmp_path):
    gdal.Translate(str(tmp_path / "coarse.tif"), city["IMAGERY"], xRes=10, yRes=10)
    with pytest.raises(QgsProcessingException, match=r"covers 10 m.* needs 2\.5 m"):
        run("detectplaygrounds", IMAGERY=tmp_path / "coarse.tif", OUTPUT=tmp_path / "out.gpkg")
    assert [path.name for path in tmp_path.iterdir()] == ["coarse.tif"]


@pytest.mark.parametrize("contents", [BUNDLED[SCENES].read_bytes(), b"PK text", b""], ids=len)
def test_another_kind_of_model_file_is_refused(city, contents, tmp_path):
    model = tmp_path / "model.safetensors"
    model.write_bytes(contents)
    with pytest.raises(QgsProcessingException, match="not a model made by Train Playground"):
        run("detectplaygrounds", IMAGERY=city["IMAGERY"], MODEL=model)
