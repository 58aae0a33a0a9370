"""Reading the buildings, with their heights and floors."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import shapely

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.osm import is_osm, osm_file, read_osm, tagged
from ufa.algorithms.support.layers.reading import named_field, read_layer
from ufa.algorithms.support.layers.unit_layer import ground_polygons
from ufa.algorithms.support.sources.city import City
from ufa.core.buildings import heights
from ufa.core.buildings.indicators import home_units, indicator_columns
from ufa.core.columns import Column
from ufa.core.errors import UfaError
from ufa.core.geometry import centres, spatial_order
from ufa.core.i18n import tr
from ufa.core.osm import tag_values
from ufa.core.sources import Buildings

BUILDINGS = "BUILDINGS"


def read_buildings(city: City) -> Buildings:
    """Valid footprints in spatial order. Height and floors fill each other's gaps.

    When the buildings are the city's own units, they are the same rows in the same order.
    """
    return city.once(BUILDINGS, lambda: _read(city))


def building_layer(job: Job, columns: Sequence[str] | None = None) -> Layer:
    """The features of BUILDINGS. Of OpenStreetMap's polygons, only the buildings."""
    if not is_osm(job, BUILDINGS):
        return read_layer(job, BUILDINGS, columns)
    path = osm_file(job, BUILDINGS)
    polygons = read_osm(job, path, "multipolygons") if path else read_layer(job, BUILDINGS)
    if not len(layer := tagged(polygons, "building")):
        raise UfaError(tr("No feature of {input} is a building.", input=job.label(BUILDINGS)))
    return layer


def _read(city: City) -> Buildings:
    job, own = city.job, _are_the_units(city)
    source = city.layer.name if own else BUILDINGS
    height_field, floors_field = _fields(job, source)
    if own:
        table, rows, shapes = city.layer.layer.table, city.layer.order, city.units.shapes
    else:
        layer = building_layer(job, [field for field in (height_field, floors_field) if field])
        table, shapes = layer.table, ground_polygons(job, source, layer, city.ground)
        rows = spatial_order(centres(shapes))
        rows = rows[~shapely.is_empty(shapes[rows])]
        shapes = shapes[rows]

    def values(field: str | None, parameter: str, read: Callable) -> np.ndarray:
        if field is None:
            return np.full(len(rows), np.nan)
        return _checked(job, parameter, tag_values(table, field).take(rows), read)

    height, floors = heights.completed(
        values(height_field, "HEIGHT_FIELD", lambda c: heights.read_heights(c, height_field or "")),
        values(floors_field, "FLOORS_FIELD", heights.read_floors),
    )
    if unknown := int(np.isnan(floors).sum()):
        job.progress.info(
            tr(
                "{count:,} of {total:,} buildings have neither a height nor floors.",
                count=unknown,
                total=len(floors),
            )
        )
    return Buildings(shapes, height, floors)


def _fields(job: Job, source: str) -> tuple[str | None, str | None]:
    """The fields or OpenStreetMap tags of height and floors. If one is named, none is guessed."""
    guess = not (job["HEIGHT_FIELD"] or job["FLOORS_FIELD"])
    height = named_field(job, source, "HEIGHT_FIELD", heights.HEIGHT_NAMES if guess else ())
    floors = named_field(job, source, "FLOORS_FIELD", heights.FLOORS_NAMES if guess else ())
    if guess and is_osm(job, source):
        return height or "height", floors or "building:levels"
    return height, floors


def _are_the_units(city: City) -> bool:
    job = city.job
    if city.layer.made:
        return False
    if city.layer.name == BUILDINGS or not job.given(BUILDINGS):
        return True
    units, buildings = job.values.get(city.layer.name), job.values[BUILDINGS]
    same = units is buildings or (isinstance(units, str) and units == buildings)
    return same and not is_osm(job, BUILDINGS)


def _checked(job: Job, parameter: str, column: pa.Array, read: Callable) -> np.ndarray:
    values = read(column)
    if job[parameter] and np.isnan(values).all():
        raise UfaError(
            tr(
                "“{field}” holds no usable number. Set {input} to another field, or leave it "
                "empty.",
                field=job[parameter],
                input=job.label(parameter),
            )
        )
    job.progress.dropped(
        np.isnan(values).sum() - column.null_count,
        tr("values of {parameter} that are zero, too large or no number", parameter=parameter),
    )
    return values


def building_homes(city: City) -> np.ndarray:
    """The one unit that each of `read_buildings` belongs to, or -1."""

    def assign() -> np.ndarray:
        shapes, progress = read_buildings(city).shapes, city.job.progress
        if shapes is city.units.shapes:
            return np.where(city.units.area > 0, np.arange(len(shapes)), -1)
        home = home_units(city.units, shapes, progress.part(0.1, 0.3))
        city.require_overlap(BUILDINGS, home >= 0)
        progress.dropped(int((home < 0).sum()), tr("buildings that are not in any unit"))
        return home

    return city.once("building homes", assign)


def building_indicators(city: City) -> dict[str, Column]:
    """The 14 indicators of each unit."""
    return indicator_columns(city.units, read_buildings(city), building_homes(city))
