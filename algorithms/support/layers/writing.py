"""Writing a layer. All go through one bulk GeoPackage writer; other formats are copied from it."""

from __future__ import annotations

import json
import struct
from dataclasses import replace
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from osgeo import gdal, ogr, osr
from qgis.core import (
    Qgis,
    QgsFeatureSink,
    QgsFields,
    QgsProcessingContext,
    QgsProcessingUtils,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ufa.algorithms.support.layers.layer import Layer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress

ROWS_PER_BATCH = 65_536
FEATURES_PER_UPDATE = 2_000
STYLE_COLUMNS = {
    "f_table_catalog": ogr.OFTString,
    "f_table_schema": ogr.OFTString,
    "f_table_name": ogr.OFTString,
    "f_geometry_column": ogr.OFTString,
    "styleName": ogr.OFTString,
    "styleQML": ogr.OFTString,
    "styleSLD": ogr.OFTString,
    "useAsDefault": ogr.OFTInteger,
    "description": ogr.OFTString,
    "owner": ogr.OFTString,
    "ui": ogr.OFTString,
    "update_time": ogr.OFTDateTime,
}


def write_geopackage(
    layer: Layer, path: Path, progress: Progress, *, qml: str | None = None, final: bool = True
) -> None:
    """Write a new file. One that is not `final` has no index, and a first field of its own."""
    table = _storable(layer.table)
    taken = {name.lower() for name in table.column_names}
    key = "fid" if final and _can_be_key(table, "fid") else _unused("fid", taken)
    geometry = _unused("geom", taken)
    # GeoPackage and SQLite keep these beginnings for themselves.
    name = "ufa_" * path.stem.lower().startswith(("gpkg", "sqlite_")) + path.stem
    index = _yes_no(final and layer.indexed)
    options = [f"FID={key}", f"GEOMETRY_NAME={geometry}", f"SPATIAL_INDEX={index}"]
    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr(), osr.ExceptionMgr():
            driver = gdal.GetDriverByName("GPKG")
            with driver.Create(str(path), 0, 0, 0, gdal.GDT_Unknown) as dataset:
                target = dataset.CreateLayer(name, _srs(layer), _ogr_type(layer), options)
                for field in table.schema:
                    if field.name != key:
                        target.CreateFieldFromPyArrowSchema(field)
                if layer.wkb is not None:
                    wkb = pa.field(geometry, layer.wkb.type, metadata=_WKB_MARK)
                    schema = pa.schema([*table.schema, wkb])
                    table = pa.Table.from_arrays(
                        [*table.columns, _as_declared(layer.wkb, layer.wkb_type)], schema=schema
                    )
                dataset.StartTransaction()
                for batch in progress.over(table.to_batches(ROWS_PER_BATCH)):
                    target.WritePyArrow(batch, options=options[:2])
                dataset.CommitTransaction()
                if qml:
                    _store_style(dataset, target, qml)
    except RuntimeError as error:
        raise UfaError(
            tr("{path} could not be written: {error}", path=path.name, error=error)
        ) from error


_WKB_MARK = {"ARROW:extension:name": "ogc.wkb"}


def copy_to_sink(
    layer: Layer, destination: str, scratch: Path, context: QgsProcessingContext, progress: Progress
) -> str:
    """Write to anything that QGIS can: memory, a database, any format. Returns where it went."""
    table = layer.table
    if destination.startswith("ogr:") and not _can_be_key(table, "fid"):
        # QGIS would make it the key of the new table.
        table = table.rename_columns([n + "_" * (n.lower() == "fid") for n in table.column_names])
    write_geopackage(replace(layer, table=table), scratch, progress.part(0, 0.2), final=False)
    source = QgsVectorLayer(str(scratch), "", "ogr", QgsVectorLayer.LayerOptions(False))
    fields = QgsFields(source.fields())
    fields.remove(0)
    # QGIS's default, the system's encoding, loses Chinese text on a Western Windows.
    sink, written = QgsProcessingUtils.createFeatureSink(
        destination, context, fields, layer.wkb_type, layer.crs, {"fileEncoding": "UTF-8"}
    )
    copying, accepted = progress.part(0.2, 1), True
    try:
        for done, feature in enumerate(source.getFeatures()):
            if done % FEATURES_PER_UPDATE == 0:
                copying.update(done / len(layer))
            feature.deleteAttribute(0)
            if not (accepted := sink.addFeature(feature, QgsFeatureSink.Flag.FastInsert)):
                break
        if not accepted or not sink.flushBuffer():
            raise UfaError(tr("A feature could not be written: {error}", error=sink.lastError()))
    finally:
        # A traceback would keep both files open, and Windows could then not remove them.
        del sink, source
    return written


def _as_declared(wkb: pa.Array, wkb_type: Qgis.WkbType) -> pa.Array:
    """A Shapefile's single polygons and lines, as the multi-part ones that QGIS says they are."""
    single = struct.pack("<BI", 1, int(QgsWkbTypes.singleType(wkb_type)))
    if not QgsWkbTypes.isMultiType(wkb_type) or wkb.type != pa.binary():
        return wkb
    of_one_part = pa.scalar(struct.pack("<BII", 1, int(wkb_type), 1))
    wrapped = pc.binary_join_element_wise(of_one_part, wkb, pa.scalar(b""))
    return pc.if_else(pc.equal(pc.binary_slice(wkb, 0, len(single)), single), wrapped, wkb)


def _storable(table: pa.Table) -> pa.Table:
    """Names that differ by more than case, and types that a GeoPackage has."""
    taken: set[str] = set()
    columns = {}
    for name, column in zip(table.column_names, table.columns, strict=True):
        if pa.types.is_dictionary(column.type):
            column = column.cast(column.type.value_type)
        if pa.types.is_null(column.type):
            column = column.cast(pa.string())
        if isinstance(column.type, pa.BaseExtensionType):
            column = column.cast(column.type.storage_type)
        if pa.types.is_nested(column.type):
            as_json = partial(json.dumps, ensure_ascii=False, default=str)
            column = pa.array(
                [v if v is None else as_json(v) for v in column.to_pylist()], pa.string()
            )
        unique = _unused(name, taken)
        taken.add(unique.lower())
        columns[unique] = column
    return pa.table(columns)


def _unused(name: str, taken: set[str]) -> str:
    while name.lower() in taken:
        name += "_"
    return name


def _can_be_key(table: pa.Table, name: str) -> bool:
    if name not in table.column_names or not pa.types.is_integer(table[name].type):
        return False
    return pc.count_distinct(table[name]).as_py() == len(table) > 0 <= pc.min(table[name]).as_py()


def _yes_no(value: bool) -> str:
    return "YES" if value else "NO"


def _srs(layer: Layer) -> osr.SpatialReference | None:
    if not layer.crs.isValid():
        return None
    srs = osr.SpatialReference(layer.crs.toWkt(Qgis.CrsWktVariant.PreferredGdal))
    srs.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    return srs


def _ogr_type(layer: Layer) -> int:
    if layer.wkb is None:
        return ogr.wkbNone
    flat = int(QgsWkbTypes.flatType(layer.wkb_type))
    has_z, has_m = QgsWkbTypes.hasZ(layer.wkb_type), QgsWkbTypes.hasM(layer.wkb_type)
    return ogr.GT_SetModifier(flat, int(has_z), int(has_m))


def _store_style(dataset: gdal.Dataset, styled: ogr.Layer, qml: str) -> None:
    """QGIS's own call would keep the file open, and Windows could then not move it into place."""
    styles = dataset.CreateLayer("layer_styles", geom_type=ogr.wkbNone, options=["FID=id"])
    for name, field_type in STYLE_COLUMNS.items():
        field = ogr.FieldDefn(name, field_type)
        if field_type == ogr.OFTInteger:
            field.SetSubType(ogr.OFSTBoolean)
        styles.CreateField(field)
    row = ogr.Feature(styles.GetLayerDefn())
    row["f_table_catalog"] = row["f_table_schema"] = ""
    row["f_table_name"] = row["styleName"] = styled.GetName()
    row["f_geometry_column"] = styled.GetGeometryColumn()
    row["styleQML"] = qml
    row["useAsDefault"] = 1
    styles.CreateFeature(row)
