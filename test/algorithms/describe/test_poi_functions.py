from math import log2

import processing
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, legend, make_layer, opened, point, reprojected, run

# Blocks span x = 0 to 100, 130 to 230 and 260 to 360. The POIs at 105 and 120 are on the street.
PLACES = [
    *[(50, "restaurant"), (50, "cafe"), (105, "fast_food"), (50, "hospital")],
    *[(180, "restaurant"), (180, "restaurant"), (120, "restaurant"), (180, "<b>odd</b>")],
    *[(180, None), (5000, "hospital")],
]


def town(places=PLACES, field="category"):
    return {
        "UNITS": make_layer("Polygon", [box(130 * n, 0, 100) for n in range(3)]),
        "POIS": make_layer(
            "Point", [point(x, 50) for x, _ in places], **{field: [kind for _, kind in places]}
        ),
    }


def by_alias(layer, alias):
    return column(layer, next(field.name() for field in layer.fields() if field.alias() == alias))


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326"])
def test_fd_cp_and_fie_by_hand(crs):
    inputs = town()
    output = run("poifunctions", UNITS=inputs["UNITS"], POIS=reprojected(inputs["POIS"], crs))
    output = output["OUTPUT"]
    assert column(output, "ufa_pois") == [4, 3, 0]
    assert by_alias(output, "POIs: catering") == [3, 3, 0]
    assert by_alias(output, "Share: catering") == [0.75, 1, None]
    assert by_alias(output, "FD: catering") == [0.5, 0.5, 0]
    assert by_alias(output, "FD: medical and health") == [1, 0, 0]
    assert by_alias(output, "CP: catering") == [pytest.approx(1 / 3), 1, None]
    assert column(output, "ufa_poi") == ["medical and health", "catering", None]
    assert column(output, "ufa_fie") == [pytest.approx(log2(3) - 2 / 3), 0, None]


def test_styles_log_and_report(tmp_path):
    log, report = Log(), tmp_path / "report.html"
    result = run("poifunctions", log, **town(), MIX_OUTPUT=tmp_path / "mix.gpkg", REPORT=report)
    assert legend(result["OUTPUT"])[-2:] == ["entertainment and shopping", "No data"]
    assert len(legend(result["MIX_OUTPUT"])) == 7
    assert result["MAPPED_SHARE"] == pytest.approx(8 / 9)
    assert "<b>odd</b> (1)" in log.text
    assert "1 POIs that are not in or beside" in log.text
    assert "<b>odd" not in report.read_text(encoding="utf-8")
    assert "&lt;b&gt;odd" in report.read_text(encoding="utf-8")


def test_raw_categories_and_a_rerun_leaves_no_stale_fields():
    inputs = town()
    inputs["UNITS"] = run("poifunctions", **inputs, SCHEME="fourteen")["OUTPUT"]
    output = run("poifunctions", **inputs, SCHEME="raw")["OUTPUT"]
    assert by_alias(output, "FD: restaurant") == [0.25, 0.75, 0]
    assert sum(name.startswith("ufa_cp") for name in output.fields().names()) == 5


def test_hundreds_of_raw_categories_fit_a_shapefile(tmp_path):
    places = [(50, f"kind {n}") for n in range(256)]
    result = run("poifunctions", **town(places), SCHEME="raw", OUTPUT=tmp_path / "out.shp")
    assert column(result["OUTPUT"], "ufa_fie") == [pytest.approx(8), None, None]


def test_weighting_by_land():
    places = [(50, "park"), (50, "bus_stop"), (180, "bus_stop")]
    output = run("poifunctions", **town(places), SCHEME="land_use", WEIGHT_BY_LAND=True)["OUTPUT"]
    assert column(output, "ufa_poi") == ["open_space", None, None]
    assert column(output, "ufa_pois") == [2, 1, 0]


@pytest.mark.parametrize(
    ("header", "encoding"),
    [("category,function\n", "utf-8-sig"), ("原始类别,功能分区\n", "gbk"), ("", "utf-8")],
)
def test_a_users_table(tmp_path, header, encoding):
    table = tmp_path / "table.csv"
    table.write_text(f"{header}美食,餐饮场所\n医疗,医疗设施\nxyz,其他地方\n", encoding=encoding)
    inputs = town([(50, "美食;中餐厅"), (180, "xyz"), (300, "restaurant")])
    output = run("poifunctions", **inputs, CATEGORY_TABLE=table)["OUTPUT"]
    assert column(output, "ufa_poi") == ["餐饮场所", "其他地方", None]
    assert len(legend(output)) == 4


@pytest.mark.parametrize("suffix", ["xlsx", "gpkg"])
def test_a_users_table_in_other_formats(tmp_path, suffix):
    rows = make_layer("None", [None] * 2, category=["cafe", "xyz"], function=["eat", "odd"])
    table = str(tmp_path / f"table.{suffix}")
    processing.run("native:savefeatures", {"INPUT": rows, "OUTPUT": table})
    output = run("poifunctions", **town([(50, "Cafe")]), CATEGORY_TABLE=table)["OUTPUT"]
    assert column(output, "ufa_poi") == ["eat", None, None]
    assert legend(output) == ["eat", "odd", "No data"]


def test_a_users_table_can_extend_the_scheme():
    table = make_layer("None", [None], a=["xyz"], b=["office"])
    inputs = town([(50, "xyz"), (180, "restaurant")])
    output = run("poifunctions", **inputs, CATEGORY_TABLE=table, EXTEND_SCHEME=True)["OUTPUT"]
    assert column(output, "ufa_poi") == ["office", "catering", None]


def test_amap_codes_stored_as_numbers():
    output = run("poifunctions", **town([(50, 50100), (180, 141203)], "typecode"))["OUTPUT"]
    assert column(output, "ufa_poi") == ["catering", "culture and education", None]


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        (([(50, "xyz")],), "xyz.*CATEGORY_TABLE"),
        (([(50, "cafe")], "remark"), "CATEGORY_FIELD"),
        (([(50, "cafe")], "name"), "CATEGORY_FIELD"),
        (([(9000, "cafe")],), "same place"),
    ],
)
def test_what_gives_no_class_is_explained(inputs, message):
    with pytest.raises(QgsProcessingException, match=message):
        run("poifunctions", **town(*inputs))


@pytest.mark.parametrize(
    ("file", "datum", "centre", "source"),
    [
        ("xian/pois_baidu.csv.gz", "auto", (108.9, 34.3), "Baidu"),
        ("as_found/poi_amap_shanghai_wgs84.csv", "wgs84", (121.5, 31.2), "Amap"),
        ("as_found/poi_amap_guangzhou_gcj02.xls", "gcj02", (113.5, 23.2), "Amap"),
        ("chengdu/chengdu.osm.pbf", None, (104.1, 30.7), "OpenStreetMap"),
    ],
)
def test_real_pois_are_mapped_without_a_table(data, file, datum, centre, source):
    pois = data / file
    if datum:
        pois = opened(run("importpoints", FILES=pois, DATUM=datum)["OUTPUT"])
    x, y = centre
    area = (
        f"POLYGON (({x - 0.5} {y - 0.5}, {x + 0.5} {y - 0.5}, {x} {y + 0.5}, {x - 0.5} {y - 0.5}))"
    )
    log, units = Log(), make_layer("Polygon", [area], "EPSG:4326")
    assert run("poifunctions", log, UNITS=units, POIS=pois)["MAPPED_SHARE"] >= 0.95
    assert f"as: {source}" in log.text
