import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import column, make_layer, run
from ufa.test.table_samples import points_of, saved

OSM = """<?xml version="1.0"?>
<osm version="0.6">
<node id="1" lat="50.0" lon="15.0"><tag k="amenity" v="school"/><tag k="name" v="A"/></node>
<node id="2" lat="50.1" lon="15.0"><tag k="highway" v="crossing"/></node>
<node id="3" lat="50.1" lon="15.1"><tag k="disused:shop" v="bakery"/></node>
<node id="4" lat="50.0" lon="15.1"/>
<way id="5"><nd ref="1"/><nd ref="2"/><nd ref="3"/><nd ref="4"/><nd ref="1"/>
<tag k="building" v="yes"/><tag k="shop" v="mall"/></way>
</osm>"""


def test_openstreetmap_nodes_and_areas(tmp_path):
    path = tmp_path / "town.osm"
    path.write_text(OSM, encoding="utf-8")
    for parameter in ("INPUT", "FILES"):
        pois = run("importpoints", **{parameter: path})["OUTPUT"]
        assert points_of(pois, "name", "category") == [
            (15.0, 50.0, "A", "amenity=school"),
            (15.05, 50.05, None, "shop=mall"),
        ]


@pytest.mark.parametrize(
    "place",
    ["139.701,35.658", "(35.658, 139.701)", "[139.701, 35.658]", "{'lat': 35.658, 'lng': 139.701}"],
)
def test_one_column_of_coordinates(place, tmp_path):
    table = pd.DataFrame({"id": [1], "entr_location": "139.75,35.61", "location": place})
    points = run("importpoints", FILES=saved(tmp_path, table))["OUTPUT"]
    assert points_of(points) == [(139.701, 35.658)]


def test_a_layer_of_curved_areas():
    disc = "CURVEPOLYGON (CIRCULARSTRING (2 48, 3 49, 4 48, 3 47, 2 48))"
    points = run("importpoints", INPUT=make_layer("CurvePolygon", [disc], "EPSG:4326"))["OUTPUT"]
    assert points_of(points)[0] == pytest.approx((3, 48), abs=0.01)


def test_repeats_go_unless_they_may_be_different_people(tmp_path):
    visits = pd.DataFrame({"time": ["2024-05-17 08:30"] * 2, "lon": 2.35, "lat": 48.85})
    assert run("importpoints", FILES=saved(tmp_path, visits))["POINT_COUNT"] == 2
    heat = saved(tmp_path, visits.assign(count=4))
    assert run("importpoints", FILES=heat)["POINT_COUNT"] == 1
    assert run("importpoints", FILES=heat, CLEAN=False)["POINT_COUNT"] == 2


def test_phone_numbers_and_edit_times_are_not_times(tmp_path):
    table = pd.DataFrame({"tel": [1380013800, 1390013900], "update_time": 1715950000})
    points = run("importpoints", FILES=saved(tmp_path, table.assign(lon=2.35, lat=48.85)))["OUTPUT"]
    assert points.fields().names() == ["tel", "update_time", "lon", "lat"]


@pytest.mark.parametrize(
    ("name", "datum", "count", "field", "first"),
    [
        ("poi_amap_shanghai_wgs84.csv", "wgs84", 2000, "name", "国际饭店"),
        ("poi_amap_guangzhou_gcj02.xls", "gcj02", 851, "name", "岭头农场"),
        ("heat_tencent_easygo.txt", "auto", 2000, "count", 1),
    ],
)
def test_files_as_found(data, name, datum, count, field, first):
    points = run("importpoints", INPUT=data / "as_found" / name, DATUM=datum, CLEAN=False)["OUTPUT"]
    assert len(points) == count
    assert column(points, field)[0] == first


def test_xian_from_baidu(data):
    pois = run("importpoints", FILES=data / "xian" / "pois_baidu.csv.gz", DATUM="bd09")["OUTPUT"]
    rows = np.array(points_of(pois, "wgs_lng", "wgs_lat"))
    assert np.hypot(*((rows[:, :2] - rows[:, 2:]) * (92_000, 111_000)).T).max() < 5


def test_a_shifted_datum_in_metres_on_many_threads(tmp_path):
    grid = pd.DataFrame({"x": [440_000.0, 441_000.0], "y": 4_420_000.0})
    for number in range(12):
        grid.to_csv(tmp_path / f"{number}.csv", index=False)
    given = {"FILES": tmp_path, "CRS": "EPSG:4548"}
    shifted = run("importpoints", DATUM="wgs84", **given)["OUTPUT"]
    expected = run("convertdatum", INPUT=shifted, DATUM="gcj02")["OUTPUT"]
    found = run("importpoints", DATUM="gcj02", **given)["OUTPUT"]
    assert np.allclose(points_of(found), points_of(expected), rtol=0, atol=0.01)
    assert not np.allclose(points_of(found), points_of(shifted), rtol=0, atol=100)


def test_a_crs_with_no_place_on_the_earth_is_refused(tmp_path):
    path = saved(tmp_path, pd.DataFrame({"x": [4000.5, 4100.5], "y": 9000.5}))
    with pytest.raises(QgsProcessingException, match="Check CRS"):
        run("importpoints", FILES=path, CRS='WKT:LOCAL_CS["site",UNIT["metre",1]]')
