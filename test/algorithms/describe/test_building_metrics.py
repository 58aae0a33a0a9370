import math

import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, legend, make_layer, reprojected, run


@pytest.fixture
def units():
    return make_layer("Polygon", [box(0, 0, 100), box(100, 0, 100), box(300, 0, 100)])


def metrics(units, wkts, log=None, options=None, **fields):
    buildings = make_layer("Polygon", wkts, **fields)
    return run("buildingmetrics", log, UNITS=units, BUILDINGS=buildings, **options or {})["OUTPUT"]


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326", "EPSG:3857"])
def test_the_14_indicators_by_hand(units, crs):
    # Areas 100, 400 and 400; perimeters 40, 80 and 100; ratios 0.4, 0.2 and 0.25.
    shapes = [box(10, 10, 10), box(30, 30, 20), box(10, 70, 40, 10), box(150, 50, 10)]
    buildings = reprojected(make_layer("Polygon", shapes, floors=[2, 4, 9, 3]), crs)
    result = run("buildingmetrics", UNITS=units, BUILDINGS=buildings)["OUTPUT"]
    expected = {
        "basum": [900, 100, 0],
        "bamean": [300, 100, None],
        "bastd": [math.sqrt(20_000), 0, None],
        "bpsum": [220, 40, 0],
        "bpmean": [220 / 3, 40, None],
        "bpstd": [math.sqrt(5600 / 9), 0, None],
        "bfsum": [15, 3, 0],
        "bfmean": [5, 3, None],
        "bfstd": [math.sqrt(26 / 3), 0, None],
        "brsum": [0.85, 0.4, 0],
        "brmean": [0.85 / 3, 0.4, None],
        "brstd": [math.sqrt(0.065 / 9), 0, None],
        "bcount": [3, 1, 0],
        "bdens": [0.09, 0.01, 0],
    }
    assert result.fields().names() == [f"ufa_{name}" for name in expected]
    for name, values in expected.items():
        assert column(result, f"ufa_{name}") == pytest.approx(values, rel=1e-3), name
    assert "No data" in legend(result)


def test_a_straddling_building_counts_once_where_most_of_it_lies(units):
    # Across two units; exactly on the border; mostly in the street; only touching a unit.
    shapes = [box(95, 10, 20), box(90, 50, 20), box(195, 10, 20), box(280, 10, 20)]
    log = Log()
    result = metrics(units, shapes, log)
    assert sum(column(result, "ufa_bcount")) == 3
    assert column(result, "ufa_bcount")[1:] in ([2, 0], [3, 0])
    assert sum(column(result, "ufa_basum")) == pytest.approx(1200, rel=1e-3)
    assert "Dropped 1 buildings that are not in any unit" in log.text


def test_floors_come_from_floors_else_height_else_nowhere(units):
    shapes = [box(10, 10, 10), box(30, 10, 10), box(50, 10, 10), box(150, 10, 10)]
    fields = {"Levels": ["3;4", None, "?", None], "HEIGHT": ["90", "18 m", "", None]}
    result = metrics(units, shapes, **fields)
    assert column(result, "ufa_bfsum") == [10, None, 0]
    assert column(result, "ufa_bfmean") == [5, None, None]
    assert column(result, "ufa_bcount") == [3, 1, 0]


def test_a_named_field_wins_over_a_guessed_one(units):
    shapes = [box(10, 10, 10)]
    as_floors = metrics(units, shapes, options={"FLOORS_FIELD": "height"}, height=[12])
    assert column(as_floors, "ufa_bfmean")[0] == 12
    by_height = metrics(units, shapes, options={"HEIGHT_FIELD": "h"}, h=[30], floor=[1])
    assert column(by_height, "ufa_bfmean")[0] == 10


def test_bad_inputs_are_named(units):
    with pytest.raises(QgsProcessingException, match=r"no usable number.*HEIGHT_FIELD"):
        metrics(units, [box(10, 10, 10)], options={"HEIGHT_FIELD": "use"}, use=["shop"])
    with pytest.raises(QgsProcessingException, match=r"Nothing in .*BUILDINGS"):
        metrics(units, [box(5000, 10, 10)])


def test_real_files(data):
    suzhou = data / "as_found/buildings_suzhou_floor.geojson"
    result = run("buildingmetrics", UNITS=suzhou, BUILDINGS=suzhou)["OUTPUT"]
    assert column(result, "ufa_bfmean") == column(result, "Floor")

    chengdu = make_layer("Polygon", ["POLYGON((103 30,105 30,105 32,103 32,103 30))"], "EPSG:4326")
    osm = data / "chengdu/chengdu.osm.pbf"
    result = run("buildingmetrics", UNITS=chengdu, BUILDINGS=osm)["OUTPUT"]
    assert 8_000 < column(result, "ufa_bcount")[0] < 9_000
    assert 2 < column(result, "ufa_bfmean")[0] < 20
