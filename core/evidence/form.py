"""Measures of the units' outlines and of the buildings in them."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.spatial import KDTree

from ufa.core.assignment import points_in_shapes
from ufa.core.evidence.measures import Measures, Pool, named, ratio
from ufa.core.progress import Progress
from ufa.core.sources import Buildings, Units

NEAREST = 8
# Metres from a wall at which to look for another building: a party wall, an alley, a yard.
PROBES = {"party_walls": 0.7, "hemmed_in": 5.0, "overlooked": 15.0}
# The largest difference in the logarithms of footprint and height between buildings of one design.
TWINS_WITHIN = 0.12
MAIN_BUILDING_MEASURES = (
    *("height", "compactness", "squareness", "concavity"),
    *("party_walls", "corners", "width", "relative_height"),
)
FOOTPRINT_BREAKS = (120, 250, 500, 1000, 2500)
HEIGHT_BREAKS = (8, 13, 19, 26, 45, 80)
# The coarser breaks of the table of footprint against height.
JOINT_FOOTPRINT_BREAKS = (300, 1200)
JOINT_HEIGHT_BREAKS = (11, 26, 60)


def shape_measures(units: Units) -> Measures:
    return named("shape", _outlines(units.shapes))


def building_measures(
    units: Units, buildings: Buildings, home: np.ndarray, progress: Progress
) -> Measures:
    """`home` is each building's unit. Means are weighted by footprint, as land use is."""
    each = _each_building(buildings, progress)
    area, height, pool = each["area"], buildings.height, Pool(home, len(units))
    count = pool.sum(np.ones(len(area)))
    measures = {f"mean_{name}": pool.mean(values, area) for name, values in each.items()}
    measures.update(count=count, density=ratio(count, units.area))
    measures["coverage"] = ratio(pool.sum(area), units.area)
    measures["volume"] = measures["coverage"] * measures["mean_height"]
    for name, values in (("footprint", np.log1p(area)), ("height", height)):
        variance = pool.mean(values**2, area) - pool.mean(values, area) ** 2
        measures[f"spread_{name}"] = np.sqrt(np.maximum(variance, 0)).round(4)
        measures[f"largest_{name}"] = pool.max(values)

    # The largest building often gives a unit its function: a school, a hospital, a depot.
    by_size = np.argsort(area, kind="stable")
    largest = pool.max(np.argsort(by_size).astype(float))
    main = by_size[np.nan_to_num(largest).astype(int)]
    for name in MAIN_BUILDING_MEASURES:
        measures[f"main_{name}"] = np.where(count > 0, each[name][main], np.nan)
    measures["main_cover"] = ratio(np.where(count > 0, area[main], 0), units.area)

    def cover(name: str, bins: np.ndarray, count: int) -> None:
        for number in range(count):
            measures[f"{name}_{number}"] = ratio(pool.sum(area * (bins == number)), units.area)

    cover("cover_footprint", np.digitize(area, FOOTPRINT_BREAKS), len(FOOTPRINT_BREAKS) + 1)
    if (known := ~np.isnan(height)).any():
        by_height = np.where(known, np.digitize(height, HEIGHT_BREAKS), -1)
        cover("cover_height", by_height, len(HEIGHT_BREAKS) + 1)
        levels = len(JOINT_HEIGHT_BREAKS) + 1
        joint = np.digitize(area, JOINT_FOOTPRINT_BREAKS) * levels
        joint += np.digitize(height, JOINT_HEIGHT_BREAKS)
        cover("cover_type", np.where(known, joint, -1), (len(JOINT_FOOTPRINT_BREAKS) + 1) * levels)
    return named("buildings", measures)


def _outlines(shapes: np.ndarray) -> Measures:
    area, rectangles = shapely.area(shapes), shapely.oriented_envelope(shapes)
    half_way_round, rectangle = shapely.length(rectangles) / 2, shapely.area(rectangles)
    difference = np.sqrt(np.maximum(half_way_round**2 - 4 * rectangle, 0))
    length, width = (half_way_round + difference) / 2, (half_way_round - difference) / 2
    corners = shapely.get_num_coordinates(shapely.simplify(shapes, 0.5, preserve_topology=False))
    # Rounded, or the cells of a grid would differ by the errors of their projection.
    return {
        "area": np.exp(np.log1p(area).round(2)) - 1,
        "compactness": ratio(4 * np.pi * area, shapely.length(shapes) ** 2).round(2),
        "squareness": ratio(area, rectangle).round(2),
        "length": np.log1p(length).round(2),
        "width": np.log1p(width).round(2),
        "elongation": ratio(length, width).round(1),
        "corners": corners.astype(float),
    }


def _each_building(buildings: Buildings, progress: Progress) -> Measures:
    """A building's form, and how it stands among its neighbours."""
    shapes, height = buildings.shapes, buildings.height
    area = shapely.area(shapes)
    size, xy = np.log1p(area), Units(shapes).xy
    distance, neighbour = KDTree(xy).query(xy, range(2, NEAREST + 2))
    neighbour = np.minimum(neighbour, len(xy) - 1)
    distance[np.isinf(distance)] = np.nan
    their_height = height[neighbour]
    usual_height = ratio(np.nansum(their_height, axis=1), np.isfinite(their_height).sum(axis=1))
    other_size = np.abs(size[neighbour] - size[:, None])
    other_height = np.abs(np.log1p(their_height) - np.log1p(height)[:, None])
    return {
        **_outlines(shapes),
        "area": area,
        "footprint": size,
        "height": height,
        "slenderness": ratio(height, np.sqrt(area)),
        "bulk": np.log1p(area * height),
        "concavity": ratio(shapely.area(shapely.convex_hull(shapes)), area).round(3),
        **_facing_buildings(shapes, progress),
        "nearest": distance[:, 0],
        "spacing": distance.mean(axis=1),
        "off_centre": ratio(
            np.linalg.norm(xy[neighbour].mean(axis=1) - xy, axis=1), distance[:, -1]
        ),
        "unlike_footprint": other_size.min(axis=1),
        "unlike_height": np.fmin.reduce(other_height, axis=1),
        "twins": (np.fmax(other_size, other_height) < TWINS_WITHIN).sum(axis=1).astype(float),
        "neighbours_footprint": size[neighbour].mean(axis=1),
        "neighbours_height": usual_height,
        "relative_height": ratio(height, usual_height),
    }


def _facing_buildings(shapes: np.ndarray, progress: Progress) -> Measures:
    """The shares of a building's outline that have a building at each of the PROBES before them."""
    parts, building = shapely.get_parts(shapes, return_index=True)
    rings = shapely.get_exterior_ring(parts)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    along = np.diff(xy, axis=0)
    length = np.linalg.norm(along, axis=1)
    wall = np.flatnonzero((ring[1:] == ring[:-1]) & (length > 0))
    along, length, ring = along[wall], length[wall], ring[wall]
    outward = (
        along[:, ::-1] * (1, -1) * (np.where(shapely.is_ccw(rings), 1, -1)[ring] / length)[:, None]
    )
    pool, measures = Pool(building[ring], len(shapes)), {}
    for name, distance in PROBES.items():
        probes = xy[wall] + along / 2 + distance * outward
        hit = np.zeros(len(wall))
        hit[points_in_shapes(shapes, probes, progress)[0]] = 1
        measures[name] = pool.mean(hit, length)
    return measures
