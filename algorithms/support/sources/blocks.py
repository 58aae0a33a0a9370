"""Making blocks from the layers ROADS, WATER, BARRIERS and BOUNDARY."""

from __future__ import annotations

import numpy as np
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ufa.algorithms.support.dialogs import block_parameters
from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground, require_crs
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.osm import is_osm, osm_file, read_osm
from ufa.algorithms.support.layers.reading import named_field, read_layer
from ufa.algorithms.support.layers.unit_layer import ground_polygons
from ufa.core.blocks import barriers, road_classes
from ufa.core.blocks.generate import BlockRules, generate_blocks
from ufa.core.geometry import POLYGON, parts, valid_polygons
from ufa.core.i18n import tr
from ufa.core.progress import Progress


def make_blocks(job: Job, progress: Progress) -> Layer:
    """Blocks in the roads' CRS. Settings that the algorithm lacks take their defaults."""
    settings = job.settings([block_parameters.road_level(), *block_parameters.block_settings()])
    choice = road_classes.RoadChoice(
        block_parameters.ROAD_LEVELS.index(settings["ROAD_LEVEL"]),
        road_classes.parse_classes(settings["ROAD_CLASSES"] or ""),
        road_classes.parse_widths(settings["ROAD_WIDTHS"] or ""),
        settings["STREET_WIDTH"],
    )
    path = osm_file(job, "ROADS")
    layer = read_osm(job, path, "lines") if path else read_layer(job, "ROADS")
    ground = Ground.around(layer, job, "ROADS")
    class_field = _class_field(job, layer)
    roads = road_classes.choose_roads(
        ground.shapes(layer.shapes, layer.crs), layer.table, class_field, choice, progress
    )

    cuts = []
    water = "WATER" if job.given("WATER") else "ROADS" if is_osm(job, "ROADS") else None
    for name, tags, width in [
        (water, barriers.WATER_TAGS, settings["WATER_WIDTH"]),
        ("BARRIERS", barriers.RAILWAY_TAGS, settings["BARRIER_WIDTH"]),
    ]:
        if name and job.given(name):
            shapes = _read_barriers(job, name, tags, ground)
            cuts.append(barriers.Barriers(shapes, width))
            if name != "ROADS" and not _reaches(shapes, roads.lines):
                progress.warn(tr("Nothing in {input} lies among the roads.", input=job.label(name)))
    if not water and not job.given("BOUNDARY"):
        progress.info(
            tr("With no WATER or BOUNDARY, a river between two bridges looks like a block.")
        )

    boundary = read_boundary(job, ground) if job.given("BOUNDARY") else None
    rules = BlockRules(settings["MIN_AREA"], settings["MIN_WIDTH"], settings["GAP"])
    blocks = generate_blocks(roads, cuts, boundary, rules, progress.part(0.1, 1))
    progress.info(tr("Made {count:,} blocks.", count=len(blocks)))
    return numbered_units(blocks, ground, layer.crs)


def read_boundary(job: Job, ground: Ground) -> shapely.Geometry:
    """BOUNDARY as one shape in ground metres."""
    polygons = ground_polygons(job, "BOUNDARY", read_layer(job, "BOUNDARY", []), ground)
    return polygons[0] if len(polygons) == 1 else shapely.union_all(polygons)


def numbered_units(shapes: np.ndarray, ground: Ground, crs: QgsCoordinateReferenceSystem) -> Layer:
    """A layer of new polygons, which are given in ground metres."""
    # Rounding in the transform can make a hole that touched its outline cross it.
    pieces, row = parts(valid_polygons(ground.back(shapes, crs))[0], POLYGON)
    largest_first = np.argsort(-shapely.area(pieces))
    row, largest = np.unique(row[largest_first], return_index=True)
    return Layer.of_shapes(
        pieces[largest_first[largest]],
        Qgis.WkbType.Polygon,
        crs,
        {"unit_id": np.arange(1, len(row) + 1), "area_m2": shapely.area(shapes[row]).round(1)},
        {"unit_id": tr("Number"), "area_m2": tr("Area (m²)")},
    )


def _class_field(job: Job, layer: Layer) -> str | None:
    # An OpenStreetMap file opens as its points, which lack some fields of its lines.
    if job["ROAD_CLASS_FIELD"] in layer.table.column_names:
        return job["ROAD_CLASS_FIELD"]
    return named_field(job, "ROADS", "ROAD_CLASS_FIELD")


def _read_barriers(job: Job, name: str, tags: barriers.Tags, ground: Ground) -> np.ndarray:
    """Every feature of an ordinary layer; of an OpenStreetMap layer, those with one of `tags`."""
    if path := osm_file(job, name):
        layers = [read_osm(job, path, "lines"), read_osm(job, path, "multipolygons")]
    else:
        layers = [read_layer(job, name, allow_empty=True)]
    found = []
    for layer in layers:
        require_crs(job, name, layer.crs)
        wanted = barriers.has_tags(layer.table, tags)
        # A layer that the user has picked and that has no such tag holds some other barrier.
        is_mixed = is_osm(job, name) and (path or name == "ROADS" or wanted.any())
        if is_mixed and layer.wkb is not None:
            layer = layer.filter(wanted)
        shapes = ground.shapes(layer.shapes, layer.crs)
        found.append(barriers.on_the_surface(shapes, layer.table))
    shapes = np.concatenate(found)
    shapes = shapes[~shapely.is_missing(shapes)]
    job.progress.info(
        tr(
            "{count:,} of the {total:,} features of {input} are water or barriers above ground.",
            count=len(shapes),
            total=sum(map(len, layers)),
            input=job.label(name),
        )
    )
    return shapes


def _reaches(shapes: np.ndarray, lines: np.ndarray) -> bool:
    return bool(shapely.intersects(shapes, shapely.box(*shapely.total_bounds(lines))).any())
