"""Measures of the units' outlines and of the buildings in them."""

from __future__ import annotations

import numpy as np
import shapely

from ufa.core.arrays import ratio
from ufa.core.evidence.measures import Measures, Pool, named
from ufa.core.evidence.setting import setting_measures
from ufa.core.progress import Progress
from ufa.core.sources import Buildings, Units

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
    return named("shape", _outlines(units))


def building_measures(
    units: Units, buildings: Buildings, home: np.ndarray, progress: Progress
) -> Measures:
    """`home` is each building's unit. Means are weighted by footprint, as land use is."""
    footprints = units if buildings.shapes is units.shapes else Units(buildings.shapes)
    each = _each_building(footprints, buildings.height, progress)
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


def _outlines(units: Units) -> Measures:
    shapes, area = units.shapes, units.area
    length, width = (np.linalg.norm(side, axis=1) for side in units.rectangles[1:])
    corners = shapely.get_num_coordinates(shapely.simplify(shapes, 0.5, preserve_topology=False))
    # Rounded, or the cells of a grid would differ by the errors of their projection.
    return {
        "area": np.expm1(np.log1p(area).round(2)),
        "compactness": ratio(4 * np.pi * area, shapely.length(shapes) ** 2).round(2),
        "squareness": ratio(area, length * width).round(2),
        "length": np.log1p(length).round(2),
        "width": np.log1p(width).round(2),
        "elongation": ratio(length, width).round(1),
        "corners": corners.astype(float),
    }


def _each_building(footprints: Units, height: np.ndarray, progress: Progress) -> Measures:
    area, hulls = footprints.area, shapely.convex_hull(footprints.shapes)
    return {
        **_outlines(footprints),
        **setting_measures(footprints, height, progress),
        "area": area,
        "footprint": np.log1p(area),
        "height": height,
        "slenderness": ratio(height, np.sqrt(area)),
        "bulk": np.log1p(area * height),
        "concavity": ratio(shapely.area(hulls), area).round(3),
        "indentation": ratio(shapely.length(footprints.shapes), shapely.length(hulls)).round(3),
    }
