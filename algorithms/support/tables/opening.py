"""From a layer or file parameter to a table for the one reader."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProviderRegistry,
    QgsVectorLayer,
    QgsWkbTypes,
)

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers import bulk_reading
from ufa.algorithms.support.layers.ground import require_crs, transform_xy
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.osm import is_osm, osm_file, read_osm
from ufa.algorithms.support.layers.reading import open_source, read_batches, read_layer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.osm import poi_columns
from ufa.core.progress import Progress
from ufa.core.tables.files import open_files
from ufa.core.tables.options import Options
from ufa.core.tables.table import (
    GEOMETRY,
    SAMPLE_ROWS,
    MemoryTable,
    Piece,
    Table,
    Wanted,
    loaded,
    stacked,
)

# What the table reader reads better than QGIS: titles, encodings, odd times, and speed.
TABLE_FORMATS = {"CSV", "XLS", "XLSX", "ODS", "Parquet"}


def as_wkt(crs: QgsCoordinateReferenceSystem) -> str:
    return crs.toWkt(Qgis.CrsWktVariant.Preferred) if crs.isValid() else ""


def table_options(job: Job, **chosen: Any) -> Options:
    context = job.context.transformContext()

    # Through QGIS, since GDAL 3.10 crashes when several threads transform.
    def transform(xy: np.ndarray, source: str, target: str) -> np.ndarray:
        ends = QgsCoordinateReferenceSystem(source), QgsCoordinateReferenceSystem(target)
        return transform_xy(xy, *ends, context)

    return Options(transform, **chosen)


def open_file_table(job: Job, pattern: str, encoding: str = "", sheet: str = "") -> Table:
    progress = Progress(
        log=job.progress.log, is_cancelled=job.progress.is_cancelled, notes=job.progress.notes
    )
    return open_files(pattern, encoding, progress, partial(_open_gis_file, job), sheet)


def open_layer_table(
    job: Job, name: str, options: Options, encoding: str = ""
) -> tuple[Table, Options]:
    """The table of a source, and `options` with what the layer knows of its coordinates."""
    layer = job.vector_layer(name)
    if path := osm_file(job, name):
        return _osm_file_pois(job, path), options
    if is_osm(job, name) and "category" not in layer.fields().names():
        found = read_layer(job, name)
        return _osm_pois(layer.name(), [(found.table, found.wkb)], as_wkt(found.crs)), options

    is_text = layer.providerType() == "delimitedtext"
    is_table = is_text or (layer.providerType() == "ogr" and layer.storageType() in TABLE_FORMATS)
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    query = {key: found[0] for key, found in parse_qs(urlsplit(layer.source()).query).items()}
    if is_table and bulk_reading.shows_whole_file(layer, job.values[name], layer.fields().names()):
        if is_text and layer.isSpatial():
            options = _with_layer_columns(options, query, as_wkt(layer.crs()))
        if (is_text or not layer.isSpatial()) and Path(parts.get("path", "")).is_file():
            chosen = query.get("encoding", "") if is_text else ""
            encoding = encoding or ("" if chosen in ("UTF-8", "System") else chosen)
            sheet = parts.get("layerName") or ""
            return open_file_table(job, parts["path"], encoding, sheet), options

    source = open_source(job, name)
    spatial = source.wkbType() != Qgis.WkbType.NoGeometry
    if spatial and not options.crs and not options.x_field:
        require_crs(job, name, source.sourceCrs())
    table = LayerTable(
        layer.name(),
        partial(read_batches, job, name),
        source.wkbType(),
        as_wkt(source.sourceCrs()),
        # Counting the rows of a text file takes as long as reading them.
        0 if is_table else source.featureCount(),
    )
    if not len(table.sample):
        raise UfaError(
            tr("{input} has no features. Check its filter and selection.", input=job.label(name))
        )
    return table, options


class LayerTable(Table):
    def __init__(
        self,
        name: str,
        read: Callable[[list[str] | None], Iterator[pa.Table]],
        kind: Qgis.WkbType,
        crs: str,
        rows: int,
    ) -> None:
        self.name, self.crs = name, crs
        self._read, self._kind, self._rows = read, kind, rows

    @cached_property
    def sample(self) -> pa.Table:
        batches = []
        for batch in self._batches(None):
            batches.append(batch)
            if sum(map(len, batches)) >= SAMPLE_ROWS:
                break
        return stacked(batches).slice(0, SAMPLE_ROWS)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        is_whole = len(self.sample) < SAMPLE_ROWS
        fields, done = [name for name in wanted if name != GEOMETRY], 0
        for batch in [self.sample] if is_whole else self._batches(fields):
            done += len(batch)
            yield loaded(batch.select(list(wanted)), done / max(done, self._rows or done + 10**6))

    def _batches(self, fields: list[str] | None) -> Iterator[pa.Table]:
        for batch in self._read(fields):
            rows, wkb = batch.drop_columns(bulk_reading.GEOMETRY), batch[bulk_reading.GEOMETRY]
            if QgsWkbTypes.isCurvedType(self._kind) or self._kind == Qgis.WkbType.Unknown:
                straight = Layer(rows, wkb, self._kind, QgsCoordinateReferenceSystem()).shapes
                wkb = pa.array(shapely.to_wkb(straight), pa.binary())
            yield (
                rows if self._kind == Qgis.WkbType.NoGeometry else rows.append_column(GEOMETRY, wkb)
            )


def _with_layer_columns(options: Options, query: dict[str, str], crs: str) -> Options:
    if not options.x_field and not options.y_field:
        x, y = query.get("xField") or query.get("wktField", ""), query.get("yField", "")
        options = replace(options, x_field=x, y_field=y)
    return replace(options, crs=options.crs or crs)


def _open_gis_file(job: Job, path: Path) -> Table:
    if path.suffix.lower() in (".pbf", ".osm"):
        return _osm_file_pois(job, str(path))
    layer = QgsVectorLayer(str(path), path.name, "ogr", QgsVectorLayer.LayerOptions(False))
    if not layer.isValid() or len(layer.dataProvider().subLayers()) > 1:
        raise UfaError(
            tr(
                "{table} does not hold exactly one layer. Open one, and give it as INPUT.",
                table=path.name,
            )
        )

    def read(fields: list[str] | None) -> Iterator[pa.Table]:
        return bulk_reading.file_batches(str(path), 0, fields, [])

    return LayerTable(path.name, read, layer.wkbType(), as_wkt(layer.crs()), layer.featureCount())


def _osm_file_pois(job: Job, path: str) -> Table:
    layers = [read_osm(job, path, sublayer) for sublayer in ("points", "multipolygons")]
    return _osm_pois(Path(path).name, [(each.table, each.wkb) for each in layers], "EPSG:4326")


def _osm_pois(name: str, layers: list[tuple[pa.Table, pa.Array]], crs: str) -> Table:
    rows = stacked([pa.table({**poi_columns(tags), GEOMETRY: wkb}) for tags, wkb in layers])
    rows = rows.filter(pc.is_valid(rows["category"]))
    if not len(rows):
        raise UfaError(tr("{table} has no features that are tagged as POIs.", table=name))
    return MemoryTable(name, rows, crs)
