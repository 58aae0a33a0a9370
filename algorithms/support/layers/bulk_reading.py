"""Reading a plain file through GDAL's Arrow stream, twenty times as fast as feature by feature."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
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
UTC_FLAG = 100
ROWS_PROBED = 1000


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
            zoned = _zoned_times(layer, names)
            # The key is a column of its own unless it is also a field, as GeoJSON's id is.
            has_key = layer.GetFIDColumn() in set(names) - {field.name for field in layer.schema}
            stream = layer.GetArrowArrayStreamInterface(
                [
                    f"TIMEZONE={'UTC' if zoned and all(zoned.values()) else 'unknown'}",
                    f"INCLUDE_FID={'YES' if has_key else 'NO'}",
                    "GEOMETRY_ENCODING=WKB",
                ]
            )
        # Elsewhere a dictionary is a coded-value domain, whose indices are the stored codes.
        has_codes = dataset.GetDriver().GetDescription() not in ("Parquet", "Arrow")
        tidied = partial(_tidied, names, layer.GetGeometryColumn(), zoned, has_codes)
        with pa.RecordBatchReader.from_stream(stream) as reader:
            empty = True
            for batch in reader:
                empty = False
                yield tidied(pa.Table.from_batches([batch]))
            if empty:
                yield tidied(reader.schema.empty_table())
    except (RuntimeError, pa.ArrowException) as error:
        raise UfaError(tr("{path} could not be read: {error}", path=path, error=error)) from error


def _zoned_times(layer: ogr.Layer, names: list[str]) -> dict[str, int]:
    """For each time field, 0 or its zone flag. GDAL calls every GeoPackage time UTC, so look."""
    unseen = [f.name for f in layer.schema if f.type == ogr.OFTDateTime and f.name in names]
    flags = {}
    for _ in range(ROWS_PROBED):
        if not unseen or (row := layer.GetNextFeature()) is None:
            break
        for name in filter(row.IsFieldSetAndNotNull, list(unseen)):
            flag = row.GetFieldAsDateTime(name)[-1]
            flags[name] = flag if flag >= FIRST_OFFSET_FLAG else 0
            unseen.remove(name)
    layer.ResetReading()
    return flags


def _tidied(
    names: list[str], geometry: str, zoned: dict[str, int], has_codes: bool, table: pa.Table
) -> pa.Table:
    geometry = geometry or "wkb_geometry"
    if geometry in table.column_names:
        chunks = [getattr(chunk, "storage", chunk) for chunk in table[geometry].chunks]
        wkb = pa.chunked_array([chunk.cast(pa.binary()) for chunk in chunks], pa.binary())
    else:
        wkb = pa.nulls(table.num_rows, pa.binary())
    columns = []
    for name in names:
        column = table[name]
        if has_codes and pa.types.is_dictionary(column.type):
            column = pa.chunked_array([c.indices for c in column.chunks], column.type.index_type)
        # Beside clock times, instants arrive as their clock shows them.
        if zoned.get(name) == UTC_FLAG and pa.types.is_timestamp(column.type):
            column = column.cast(pa.timestamp(column.type.unit, "UTC"))
        columns.append(column)
    return pa.table([*columns, wkb], [*names, GEOMETRY])
