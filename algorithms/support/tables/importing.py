"""The input and output of the algorithms that turn a table into a layer."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import fields

import numpy as np
import pyarrow as pa
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers import styles
from ufa.algorithms.support.layers.ground import require_crs, transform_shapes, wgs84
from ufa.algorithms.support.layers.layer import Layer, as_column
from ufa.algorithms.support.layers.osm import osm_file, read_osm, tagged
from ufa.algorithms.support.layers.reading import read_layer
from ufa.algorithms.support.tables.opening import (
    as_wkt,
    open_file_table,
    open_layer_table,
    table_options,
)
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables.options import Options
from ufa.core.tables.shapes import to_wkb
from ufa.core.tables.table import Table
from ufa.core.trips.listed import DROPOFF, PICKUP

# GDAL builds a spatial index in one step, which for more rows would hold up Cancel for seconds.
MOST_INDEXED_ROWS = 1_000_000


def open_input(job: Job) -> tuple[Table, Options]:
    """The table in `FILES` or `INPUT`, and what the other parameters say about it."""
    given = {
        field.name: job[field.name.upper()] for field in fields(Options) if field.name != "roads"
    }
    given |= {"crs": _crs(job), "roads": _roads(job)}
    options = table_options(
        job, **{name: value for name, value in given.items() if value is not None}
    )
    encoding = (job["ENCODING"] or "").strip()
    if job["FILES"]:
        if job.given("INPUT"):
            job.progress.info(tr("FILES is set, so INPUT is not read."))
        return open_file_table(job, job["FILES"], encoding), options
    if not job.given("INPUT"):
        raise UfaError(
            tr("Set {layer} or {files}.", layer=job.label("INPUT"), files=job.label("FILES"))
        )
    return open_layer_table(job, "INPUT", options, encoding)


def layer_of(crs: str, places: list[np.ndarray], columns: Mapping[str, object]) -> Layer:
    """Points at one array of places, or lines between two."""
    kind = Qgis.WkbType.Point if len(places) == 1 else Qgis.WkbType.LineString
    table = pa.table({name: as_column(v) for name, v in columns.items() if v is not None})
    indexed = len(places[0]) <= MOST_INDEXED_ROWS
    return Layer(table, to_wkb(*places), kind, QgsCoordinateReferenceSystem(crs), indexed=indexed)


def trip_style(count: int) -> styles.Style:
    """The more lines, the fainter each, so that the main flows show."""
    opacity = int(np.clip(1500 / np.sqrt(count + 1), 4, 255))
    return styles.plain(f"#{opacity:02x}1f5fa8", size=0.15)


def event_style() -> styles.Style:
    return styles.by_value("event", {PICKUP: "#2166ac", DROPOFF: "#e08214"})


def _crs(job: Job) -> str:
    if not job.given("CRS"):
        return ""
    if not job["CRS"].isValid() and isinstance(job.values["CRS"], str):
        raise UfaError(tr("{input} is not a known CRS.", input=job.label("CRS")))
    return as_wkt(job["CRS"])


def _roads(job: Job) -> np.ndarray | None:
    if not job.given("ROADS"):
        return None
    if path := osm_file(job, "ROADS"):
        roads = tagged(read_osm(job, path, "lines"), "highway")
    else:
        roads = read_layer(job, "ROADS", [])
    require_crs(job, "ROADS", roads.crs)
    shapes = transform_shapes(roads.shapes, roads.crs, wgs84(), job.context.transformContext())
    shapes = shapes[shapely.get_dimensions(shapes) == 1]
    if not len(shapes):
        raise UfaError(tr("{input} has no lines.", input=job.label("ROADS")))
    return shapes
