"""What every algorithm gets from the shared reader and writer, tried through Label Units."""

import datetime

import processing
import pytest
from osgeo import gdal, ogr
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsField,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
)
from qgis.PyQt.QtCore import QMetaType, Qt

from ufa.test.helpers import EAST, NORTH, box, column, legend, make_layer, opened, run

BOXES = [box(0, 400, 100), box(0, 200, 100), box(0, 0, 100)]


def label(units, **parameters):
    land = make_layer("Polygon", BOXES, use=["industrial", "商业", "residential"])
    return run("labelunits", UNITS=units, LAND_USE=land, LABEL_FIELD="use", **parameters)["OUTPUT"]


def saved(layer, path):
    return opened(
        processing.run("native:savefeatures", {"INPUT": layer, "OUTPUT": str(path)})["OUTPUT"]
    )


@pytest.fixture
def units(tmp_path):
    return saved(make_layer("Polygon", BOXES, n=[1, 2, 3]), tmp_path / "units.gpkg")


@pytest.mark.parametrize("source", ["memory", "gpkg"])
@pytest.mark.parametrize("target", ["memory", "gpkg"])
def test_features_and_attributes_come_back_as_they_were(tmp_path, source, target):
    columns = {
        "name": ["甲 'a'", None, "<b>"],
        "big": [2**40, None, -1],
        "geom": [0.1, None, 3.0],
        "seen": [datetime.datetime(2024, 3, 4, 8, 30), None, datetime.datetime(1999, 1, 1)],
    }
    layer = make_layer("Polygon", [*BOXES[:2], None], **columns)
    if source == "gpkg":
        options = {"INPUT": layer, "OUTPUT": str(tmp_path / "in.gpkg")}
        processing.run("native:savefeatures", {**options, "LAYER_OPTIONS": "GEOMETRY_NAME=shape"})
        layer = opened(tmp_path / "in.gpkg")
    output = opened(label(layer, OUTPUT=tmp_path / "out.gpkg" if target == "gpkg" else "memory:"))
    for name in columns:
        assert column(output, name) == column(layer, name)
        assert output.fields().field(name).type() == layer.fields().field(name).type()
    shapes = [[f.geometry().asWkt() for f in each.getFeatures()] for each in (layer, output)]
    assert shapes[0] == shapes[1]
    assert column(output, "ufa_label") == ["industrial", "商业", None]


def test_a_selection_is_honoured(units):
    QgsProject.instance().addMapLayer(units)
    units.selectByExpression("n = 2")
    selected = QgsProcessingFeatureSourceDefinition(units.id(), selectedFeaturesOnly=True)
    assert column(label(selected), "n") == [2]
    QgsProject.instance().removeMapLayer(units)


def test_a_filter_is_honoured(units):
    units.setSubsetString("n > 1")
    assert column(label(units), "n") == [2, 3]


def test_unsaved_edits_are_honoured(units, tmp_path):
    units.startEditing()
    units.changeAttributeValue(1, 1, 10)
    units.deleteFeature(2)
    added = QgsFeature(units.fields())
    added.setAttributes(["Autogenerate", 4])
    added.setGeometry(QgsGeometry.fromWkt(BOXES[1]))
    units.addFeature(added)
    assert sorted(column(label(units, OUTPUT=tmp_path / "out.gpkg"), "n")) == [3, 4, 10]
    units.rollBack()


def test_virtual_fields_and_a_crs_override_are_honoured(tmp_path):
    layer = saved(make_layer("Polygon", BOXES, "EPSG:32610", n=[1, 2, 3]), tmp_path / "in.gpkg")
    layer.setCrs(QgsCoordinateReferenceSystem("EPSG:32633"))
    assert column(label(layer), "ufa_label")[0] == "industrial"
    layer.addExpressionField("n * 2", QgsField("twice", QMetaType.Type.Int))
    assert column(label(layer), "twice") == [2, 4, 6]


def test_curved_polygons_are_read():
    ring = f"{EAST + 10} {NORTH + 50}, {EAST + 90} {NORTH + 50}, {EAST + 10} {NORTH + 50}"
    output = label(make_layer("CurvePolygon", [f"CURVEPOLYGON (CIRCULARSTRING ({ring}))"]))
    assert column(output, "ufa_label") == ["residential"]


def test_a_geopackage_carries_its_style_in_planners_colours(units, tmp_path):
    output = opened(label(units, OUTPUT=tmp_path / "out.gpkg"))
    assert legend(output) == ["industrial", "residential", "商业", "No data"]
    hues = [category.symbol().color().hue() for category in output.renderer().categories()]
    assert hues[:3] == pytest.approx([280, 50, 0], abs=15)
    assert output.fields().field("ufa_purity").alias() == "Purity"


def test_a_table_is_added_to_an_existing_geopackage(units, tmp_path):
    label(units, OUTPUT=f"ogr:dbname='{tmp_path / 'units.gpkg'}' table=\"result\" (geom)")
    assert legend(f"{tmp_path / 'units.gpkg'}|layername=result")[-1] == "No data"
    assert column(f"{tmp_path / 'units.gpkg'}|layername=units", "n") == [1, 2, 3]


def test_an_input_is_never_overwritten(units, tmp_path):
    path = tmp_path / "units.gpkg"
    for destination in (path, f"ogr:dbname='{path}' table=\"units\" (geom)"):
        with pytest.raises(QgsProcessingException, match="would overwrite"):
            label(units, OUTPUT=destination)
    assert opened(path).fields().names() == ["fid", "n"]


def test_a_failed_run_leaves_the_earlier_output(units, tmp_path):
    label(units, OUTPUT=tmp_path / "out.shp")
    before = {path.name: path.stat().st_mtime_ns for path in tmp_path.glob("out.*")}
    with pytest.raises(QgsProcessingException, match="Shorten PREFIX"):
        label(units, OUTPUT=tmp_path / "out.shp", PREFIX="much_too_long_")
    assert {path.name: path.stat().st_mtime_ns for path in tmp_path.glob("out.*")} == before
    assert column(tmp_path / "out.shp", "ufa_label")[1] == "商业"
    assert not list(tmp_path.glob(".ufa-*"))


def test_a_geojson_id_is_a_field(tmp_path):
    path = tmp_path / "units.geojson"
    assert column(label(saved(make_layer("Polygon", BOXES, id=[7, 8, 9]), path)), "id") == [7, 8, 9]


def test_domains_json_and_times_of_both_kinds_keep_their_values(units, tmp_path):
    with gdal.ExceptionMgr(), gdal.OpenEx(units.source(), gdal.OF_UPDATE | gdal.OF_VECTOR) as file:
        domain = ogr.CreateCodedFieldDomain("d", "", ogr.OFTInteger, ogr.OFSTNone, {1: "home"})
        file.AddFieldDomain(domain)
        code, nested = ogr.FieldDefn("code", ogr.OFTInteger), ogr.FieldDefn("j", ogr.OFTString)
        code.SetDomainName("d")
        nested.SetSubType(ogr.OFSTJSON)
        times = [ogr.FieldDefn(name, ogr.OFTDateTime) for name in ("clock", "instant")]
        file.GetLayer().CreateFields([code, nested, *times])
        file.ExecuteSQL(
            "UPDATE units SET code = n * n, j = '{\"a\": 1}', clock = '2024-03-04T08:00:00.000', "
            "instant = '2024-03-04T08:00:00.000Z'"
        )
    output = label(units.source())
    assert column(output, "code") == [1, 4, 9]
    times = [
        column(output, name)[0].toString(Qt.DateFormat.ISODate) for name in ("clock", "instant")
    ]
    assert times == ["2024-03-04T08:00:00", "2024-03-04T08:00:00Z"]
    assert column(label(units.source(), OUTPUT=tmp_path / "out.csv"), "j")[0] == '{"a": 1}'


def test_a_repeated_fid_loses_no_feature(tmp_path):
    units, path = make_layer("Polygon", BOXES, fid=[1, 1, 2]), tmp_path / "out.gpkg"
    label(units, OUTPUT=f"ogr:dbname='{path}' table=\"result\" (geom)")
    assert column(f"{path}|layername=result", "fid_") == [1, 1, 2]


def test_a_shapefile_becomes_a_sound_geopackage_even_with_no_extension(units, tmp_path):
    output = label(saved(units, tmp_path / "units.shp"), OUTPUT=tmp_path / "gpkg_v1.2")
    assert output.endswith("gpkg_v1.2.gpkg")
    with gdal.ExceptionMgr(), gdal.OpenEx(output) as file:
        shapes = [(f.geometry().GetGeometryName(), f.geometry().Area()) for f in file.GetLayer(0)]
    assert shapes == [("MULTIPOLYGON", 10_000)] * 3


def test_a_wrong_choice_is_answered_with_the_right_ones(units):
    with pytest.raises(QgsProcessingException, match="spatial, random, none"):
        run("clusterhds", UNITS=units, TRIPS=units, VALIDATION="Spatial")
