from collections import Counter

import numpy as np
import pytest
import shapely
from osgeo import gdal
from qgis.core import QgsProcessingException

from ufa.core.sample_city import buildings, movement, plan
from ufa.test.helpers import column, legend, opened, run


def test_every_layer_is_there(city):
    fields = {
        "OUTPUT": {"function", "label"},
        "ROADS": {"highway"},
        "WATER": {"name"},
        "LAND_USE": {"function"},
        "GPS": {"vehicle", "time", "occupied"},
        "TRIPS": {"start_time", "end_time", "vehicle"},
        "POIS": {"name", "category"},
        "BUILDINGS": {"height", "floors", "function"},
        "POSTS": {"text"},
        "PRESENCE": {"time", "count"},
    }
    for name, expected in fields.items():
        layer = opened(city[name])
        assert layer.featureCount() > 0
        assert expected <= set(layer.fields().names())
    blocks = opened(city["OUTPUT"])
    assert "No data" in legend(blocks)
    assert {text.isascii() for text in column(city["POSTS"], "text")} == {True, False}


def test_labels_are_true_but_partial(city):
    pairs = Counter(
        zip(column(city["OUTPUT"], "function"), column(city["OUTPUT"], "label"), strict=True)
    )
    assert set(pairs) == {(name, label) for name in plan.FUNCTIONS for label in (name, None)}


def test_the_seed_alone_decides(city):
    def heights(**parameters):
        result = run("createsamplecity", OUTPUT=None, BUILDINGS="TEMPORARY_OUTPUT", **parameters)
        assert set(result) == {"BUILDINGS"}
        return column(result["BUILDINGS"], "height")

    assert heights() == column(city["BUILDINGS"], "height") != heights(SEED=1)


def test_running_tracks_are_drawn_at_true_size(city):
    blocks = plan.plan_city(200, 0)
    x, y = blocks.at(np.flatnonzero(blocks.has_track)[:1], np.array([0.5]), np.array([0.395]))[0]
    with gdal.ExceptionMgr(), gdal.Open(city["IMAGERY"]) as picture:
        west, pixel, _, north, _, _ = picture.GetGeoTransform()
        red, green, _ = picture.ReadAsArray(int(x - west) - 93, int(north - y) - 50, 186, 100) * 1.0
    is_track = red > green + 50
    assert pixel == 1
    assert (is_track.any(axis=0).sum(), is_track.any(axis=1).sum()) == pytest.approx(
        (177, 93), abs=6
    )


def test_imagery_must_be_a_geotiff(tmp_path):
    with pytest.raises(QgsProcessingException, match="IMAGERY"):
        run("createsamplecity", IMAGERY=tmp_path / "city.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("size", "seed"), [(30, 1), (75, 2), (200, 0), (900, 3)])
def test_cities_of_any_size_hold_together(size, seed):
    city = plan.plan_city(size, seed)
    blocks = shapely.polygons(city.corners)
    assert len(city) == pytest.approx(size, rel=0.1)
    assert set(city.function[~city.outskirts]) == set(range(5))

    footprints, columns = buildings.buildings(city)
    building, block = shapely.STRtree(blocks).query(footprints, "within")
    assert len(building) == len(footprints)
    assert (columns["function"][building] == plan.FUNCTIONS[city.function[block]]).all()

    rides = movement.simulate_rides(city)
    stops = shapely.points(rides.start_xy[::5])
    near = np.bincount(shapely.STRtree(blocks).query(stops, "dwithin", 20)[1], minlength=len(city))
    assert near[city.outskirts].mean() < 0.05 * near[~city.outskirts].mean()

    _, fixes = movement.gps_fixes(rides)
    order = np.lexsort((fixes["time"], fixes["vehicle"]))
    assert fixes["occupied"][order].tolist() == [0, 1, 1, 1, 0] * len(rides.start)
