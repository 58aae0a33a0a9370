"""The user's units, or else blocks or grid cells made for the occasion."""

from __future__ import annotations

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground, wgs84
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.reading import open_source, read_layer
from ufa.algorithms.support.layers.unit_layer import UnitLayer
from ufa.algorithms.support.sources.blocks import make_blocks, numbered_units, read_boundary
from ufa.algorithms.support.sources.buildings import building_layer
from ufa.algorithms.support.tables.sources import read_points, read_trips
from ufa.core.blocks.grid import square_grid
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

# Of scattered points, this share on each side is taken for strays and left outside the grid.
STRAYS = 0.002


def units_or_made(job: Job) -> UnitLayer:
    if job.given("UNITS"):
        if job["CELL_SIZE"]:
            raise UfaError(
                tr(
                    "Give {units} or {size}, not both.",
                    units=job.label("UNITS"),
                    size=job.label("CELL_SIZE"),
                )
            )
        return UnitLayer(job)
    if job["LABEL_FIELD"]:
        raise UfaError(
            tr("LABEL_FIELD is a field of {input}. Give them.", input=job.label("UNITS"))
        )
    if job["CELL_SIZE"]:
        name, grid = _grid(job, job["CELL_SIZE"])
        return UnitLayer(job, name, grid, made=True)
    if job.given("ROADS"):
        return UnitLayer(job, "ROADS", make_blocks(job, job.progress.part(0, 0.05)), made=True)
    raise UfaError(
        tr(
            "There is nothing to classify. Give {units}, {roads} or {size}.",
            units=job.label("UNITS"),
            roads=job.label("ROADS"),
            size=job.label("CELL_SIZE"),
        )
    )


def _grid(job: Job, size: float) -> tuple[str, Layer]:
    """Cells over BOUNDARY, else over the first source that has a place; and that input's name."""
    candidates = ("BOUNDARY", "BUILDINGS", "IMAGERY", "ROADS", "POIS", "POSTS", "PRESENCE", "TRIPS")
    name = next(filter(job.given, candidates))
    if name in ("POIS", "POSTS", "PRESENCE", "TRIPS"):
        ground, area, crs = _around_points(job, name)
    else:
        layer = _shapes(job, name)
        ground, crs = Ground.around(layer, job, name), layer.crs
        if name == "BOUNDARY":
            area = read_boundary(job, ground)
        else:
            corners = shapely.get_coordinates(ground.shapes(layer.shapes, crs))
            area = shapely.convex_hull(shapely.linestrings(np.vstack([corners, corners[:1]])))
    cells = square_grid(area, size)
    job.progress.info(
        tr("Made {count:,} cells over {input}.", count=len(cells), input=job.label(name))
    )
    return name, numbered_units(cells, ground, crs)


def _shapes(job: Job, name: str) -> Layer:
    if name == "BUILDINGS":
        return building_layer(job, [])
    if name != "IMAGERY":
        return read_layer(job, name, [])
    extent = shapely.from_wkt([job[name].extent().asWktPolygon()])
    return Layer.of_shapes(extent, Qgis.WkbType.Polygon, job[name].crs(), {})


def _around_points(
    job: Job, name: str
) -> tuple[Ground, shapely.Geometry, QgsCoordinateReferenceSystem]:
    # Where a table lies is known only once it is read, so read it in degrees first.
    degrees = Ground(0, 0, wgs84(), job.context.transformContext())
    if name == "TRIPS":
        trips = read_trips(job, degrees)
        xy = np.vstack([trips.start_xy, trips.end_xy])
    else:
        xy = read_points(job, name, degrees, {})[0]
    longitude, latitude = np.nanmedian(xy, axis=0)
    ground = Ground.at(longitude, latitude, job)
    low, high = np.nanquantile(ground.xy(xy, wgs84()), [STRAYS, 1 - STRAYS], axis=0)
    crs = open_source(job, name).sourceCrs()
    return ground, shapely.box(*(low - 1), *(high + 1)), crs if crs.isValid() else wgs84()
