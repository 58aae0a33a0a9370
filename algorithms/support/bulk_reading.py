"""Reading a plain file through GDAL's Arrow stream, twenty times as fast as feature by feature."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
from osgeo import gdal, ogr
from qgis.core import (
    Qgis,
    QgsProcessingFeatureSourceDefinition,
    QgsProviderRegistry,
    QgsVectorLayer,
)

from ufa.core.errors import UfaError
from ufa.core.i18n import tr

# The column that holds WKB. No field can have this name.
GEOMETRY = "\x01geometry"

# Formats whose text is always UTF-8, so that QGIS's choice of encoding plays no part.
UTF8_FORMATS = {"GPKG", "Parquet", "Arrow", "FlatGeobuf", "GeoJSON", "OpenFileGDB", "OSM"}
# GDAL's time zone flags from this value up stand for an offset from UTC.
FIRST_OFFSET_FLAG = 2


def shows_whole_file(layer: QgsVectorLayer, value: Any, names: list[str]) -> bool:
    """Whether nothing is selected, filtered or edited, and the fields `names` are stored ones."""
    if isinstance(value, QgsProcessingFeatureSourceDefinition) and (
        value.selectedFeaturesOnly or value.featureLimit >= 0 or value.filterExpression
    ):
        return False
    if layer.isModified() or layer.subsetString():
        return False
    fields = layer.fields()
    return all(fields.fieldOrigin(fields.indexOf(n)) == Qgis.FieldOrigin.Provider for n in names)


def plain_file_batches(
    layer: QgsVectorLayer, value: Any, names: list[str]
) -> Iterator[pa.Table] | None:
    """The layer's rows, or None unless the file alone holds just what the user sees."""
    if layer.providerType() != "ogr" or not shows_whole_file(layer, value, names):
        return None
    provider = layer.dataProvider()
    if provider.storageType() not in UTF8_FORMATS and not (
        provider.storageType() in ("ESRI Shapefile", "CSV") and provider.encoding() == "UTF-8"
    ):
        return None
    parts = QgsProviderRegistry.instance().decodeUri("ogr", layer.source())
    if parts.get("geometryType"):
        return None
    path = f"{parts.get('vsiPrefix') or ''}{parts['path']}{parts.get('vsiSuffix') or ''}"
    sublayer = parts.get("layerName") or parts.get("layerId") or 0
    return file_batches(path, sublayer, names, parts.get("openOptions") or [])


def file_batches(
    path: str, sublayer: str | int, names: list[str] | None, open_options: list[str]
) -> Iterator[pa.Table]:
    """At least one table of the fields `names` (None: all), with WKB under `GEOMETRY`."""
    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr():
            dataset = gdal.OpenEx(path, gdal.OF_VECTOR, open_options=open_options)
            layer = dataset.GetLayer(sublayer)
            names = [field.name for field in layer.schema] if names is None else names
            layer.SetIgnoredFields(
                [field.name for field in layer.schema if field.name not in names]
            )
            options = [f"TIMEZONE={_time_zone(layer, names)}", "GEOMETRY_ENCODING=WKB"]
            stream = layer.GetArrowArrayStreamInterface(options)
        with pa.RecordBatchReader.from_stream(stream) as reader:
            geometry = layer.GetGeometryColumn() or "wkb_geometry"
            empty = True
            for batch in reader:
                empty = False
                yield _tidied(pa.Table.from_batches([batch]), names, geometry)
            if empty:
                yield _tidied(reader.schema.empty_table(), names, geometry)
    except (RuntimeError, pa.ArrowException) as error:
        raise UfaError(tr("{path} could not be read: {error}", path=path, error=error)) from error


def _time_zone(layer: ogr.Layer, names: list[str]) -> str:
    """GDAL calls every GeoPackage time UTC, so see whether the first row really has a zone."""
    times = [f.name for f in layer.schema if f.type == ogr.OFTDateTime and f.name in names]
    first = layer.GetNextFeature() if times else None
    layer.ResetReading()
    zoned = first and any(
        first.IsFieldSetAndNotNull(name) and first.GetFieldAsDateTime(name)[-1] >= FIRST_OFFSET_FLAG
        for name in times
    )
    return "UTC" if zoned else "unknown"


def _tidied(table: pa.Table, names: list[str], geometry: str) -> pa.Table:
    if geometry in table.column_names:
        chunks = [getattr(chunk, "storage", chunk) for chunk in table[geometry].chunks]
        wkb = pa.chunked_array([chunk.cast(pa.binary()) for chunk in chunks], pa.binary())
    else:
        wkb = pa.nulls(table.num_rows, pa.binary())
    columns = [table[name] for name in names]
    # A coded-value domain arrives as a dictionary whose indices are the stored codes.
    columns = [
        pa.chunked_array([chunk.indices for chunk in column.chunks], column.type.index_type)
        if pa.types.is_dictionary(column.type) and pa.types.is_integer(column.type.value_type)
        else column
        for column in columns
    ]
    return pa.table([*columns, wkb], [*names, GEOMETRY])
