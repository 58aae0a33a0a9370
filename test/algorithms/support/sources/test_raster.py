"""However a picture is stored, the networks get the same pixels for the same ground."""

import numpy as np
import pytest
import shapely
from osgeo import gdal
from qgis.core import (
    QgsApplication,
    QgsMultiBandColorRenderer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsRasterLayer,
    QgsRasterRange,
)

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.unit_layer import UnitLayer
from ufa.algorithms.support.sources.raster import Raster
from ufa.core.errors import UfaError
from ufa.core.imagery.windows import Window
from ufa.models.card import SCENES, Card
from ufa.test.helpers import CRS, box, make_layer
from ufa.test.rasters import served, warped, write_raster

CARD = Card(SCENES, [], resolution=1.5, coarsest=3, threshold=0.5)
RED, GREEN, BLUE = (200, 90, 70), (70, 180, 80), (80, 100, 210)


def picture(metres=0.5):
    """300 m square: red, green and blue bands from west to east, and a dark and a bright corner."""
    side = round(300 / metres)
    pixels = np.repeat([RED, GREEN, BLUE], side // 3, axis=0)[None].repeat(side, axis=0)
    pixels[: side // 10, : side // 10] = 2
    pixels[: side // 10, -side // 10 :] = 252, 253, 254
    return pixels.astype(np.uint8)


def read(imagery):
    """The pixels of a 60 m square in each band."""
    squares = make_layer("Polygon", [box(x, 100, 60) for x in (20, 120, 220)])
    algorithm = QgsApplication.processingRegistry().createAlgorithmById("ufa:classifyscenes")
    values = {"IMAGERY": imagery, "UNITS": squares}
    job = Job(algorithm, values, QgsProcessingContext(), QgsProcessingFeedback())
    layer = UnitLayer(job)
    raster = Raster(job, CARD, layer.ground)
    shapes = raster.to_pixels(layer.units.shapes[np.argsort(layer.order)])
    assert shapely.area(shapes) == pytest.approx(40 * 40, rel=0.01)
    return [raster.pixels.read(Window.around(shape.bounds)) for shape in shapes]


def assert_colours(imagery, tolerance=1):
    for image, colour in zip(read(imagery), (RED, GREEN, BLUE), strict=True):
        assert np.abs(image.astype(int) - (*colour, 255)).max() <= tolerance


@pytest.mark.parametrize("metres", [0.25, 1, 2.5])
def test_any_resolution(tmp_path, metres):
    assert_colours(write_raster(tmp_path / "a.tif", picture(metres), metres))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857", "+proj=utm +zone=33 +units=us-ft"])
def test_any_crs(tmp_path, crs):
    source = write_raster(tmp_path / "a.tif", picture(), 0.5)
    assert_colours(warped(source, tmp_path / "b.tif", crs))


def test_vrt_of_pieces_with_a_chinese_name(tmp_path):
    source = write_raster(tmp_path / "a.tif", picture(), 0.5)
    halves = [str(tmp_path / f"{left}.tif") for left in (0, 300)]
    for half, left in zip(halves, (0, 300), strict=True):
        gdal.Translate(half, source, srcWin=[left, 0, 300, 600])
    gdal.BuildVRT(str(tmp_path / "影像.vrt"), halves)
    assert_colours(str(tmp_path / "影像.vrt"))


def test_fine_detail_is_averaged_and_not_sampled(tmp_path):
    stripes = np.tile(np.uint8([[30], [30], [210]]), (600, 200, 3))
    assert np.abs(read(write_raster(tmp_path / "a.tif", stripes, 0.5))[0][..., :3] - 90.0).max() < 3


@pytest.mark.parametrize(
    ("kind", "gain", "offset"),
    [("uint16", 257, 0), ("uint16", 8, 150), ("int16", 1, 0), ("float32", 1 / 255, 0)],
)
def test_deep_pixels_are_stretched(tmp_path, kind, gain, offset):
    values = (picture().astype(float) * gain + offset).astype(kind)
    assert_colours(write_raster(tmp_path / "a.tif", values, 0.5), tolerance=12)


@pytest.mark.parametrize("fill", [-9999, 0, 32767])
def test_an_undeclared_collar_does_not_upset_the_stretch(tmp_path, fill):
    values = picture().astype(np.int16) * 8
    values[-150:] = fill
    assert_colours(write_raster(tmp_path / "a.tif", values, 0.5), tolerance=12)


def test_a_fourth_band_is_ignored_even_when_called_alpha(tmp_path):
    with_infrared = np.dstack([picture(), np.full((600, 600), 40, np.uint8)])
    assert_colours(write_raster(tmp_path / "a.tif", with_infrared, 0.5))


def test_bands_follow_the_file_or_the_symbology(tmp_path):
    path = write_raster(tmp_path / "a.tif", picture()[..., ::-1], 0.5)
    gdal.Translate(str(tmp_path / "b.vrt"), path, colorInterpretation=["blue", "green", "red"])
    assert_colours(str(tmp_path / "b.vrt"))
    layer = QgsRasterLayer(path)
    layer.setRenderer(QgsMultiBandColorRenderer(layer.dataProvider(), 3, 2, 1))
    assert_colours(layer)


@pytest.mark.parametrize(("fill", "declared"), [(7, 7), (0, None), (255, None), (np.nan, None)])
def test_no_data_and_collars_are_transparent(tmp_path, fill, declared):
    pixels = picture().astype(np.float32 if np.isnan(fill) else np.uint8)
    pixels[:, :200] = fill
    pixels[:, 200:400, 0] = declared or GREEN[0]
    path = write_raster(tmp_path / "a.tif", pixels, 0.5, no_data=declared)
    assert [image[..., 3].mean() for image in read(path)] == [0, 255, 255]


def test_alpha_is_no_data(tmp_path):
    pixels = np.dstack([picture(), np.full((600, 600), 255, np.uint8)])
    pixels[:, :200, 3] = 0
    path = write_raster(tmp_path / "a.tif", pixels, 0.5, options=["PHOTOMETRIC=RGB", "ALPHA=YES"])
    assert [image[..., 3].mean() for image in read(path)] == [0, 255, 255]


def test_no_data_set_on_the_layer_counts(tmp_path):
    layer = QgsRasterLayer(write_raster(tmp_path / "a.tif", picture(), 0.5))
    for band, value in enumerate(RED, 1):
        layer.dataProvider().setUserNoDataValue(band, [QgsRasterRange(value, value)])
    assert [image[..., 3].mean() for image in read(layer)] == [0, 255, 255]


@pytest.mark.parametrize("service", ["xyz", "wms"])
def test_web_layers(tmp_path, service):
    with served(write_raster(tmp_path / "a.tif", picture(), 0.5)) as sources:
        assert_colours(QgsRasterLayer(sources[service], "web", "wms"))


def test_tiles_that_stop_at_a_coarse_level_are_refused(tmp_path):
    with served(write_raster(tmp_path / "a.tif", picture(), 0.5)) as sources:
        layer = QgsRasterLayer(sources["xyz"].replace("zmax=18", "zmax=13"), "web", "wms")
        with pytest.raises(UfaError, match=r"too coarse: a pixel covers 12\.\d m"):
            read(layer)


@pytest.mark.parametrize(
    ("pixels", "metres", "crs", "message"),
    [
        (picture(10), 10, CRS, "a pixel covers 10 m, and the model needs 3 m"),
        (picture()[..., :1], 0.5, CRS, "fewer than three bands"),
        (picture(), 0.5, None, "has no CRS"),
        (picture(), 0.5, "EPSG:4326", "cannot be placed on the ground"),
    ],
)
def test_unusable_imagery_is_refused_with_the_reason(tmp_path, pixels, metres, crs, message):
    with pytest.raises(UfaError, match=message):
        read(write_raster(tmp_path / "a.tif", pixels, metres, crs=crs))
