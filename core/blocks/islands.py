"""Ground that roads enclose but that is no block: medians, roundabouts and interchanges."""

from __future__ import annotations

import numpy as np
import shapely

from ufa.core.blocks.faces import DETAIL
from ufa.core.blocks.gaps import segments
from ufa.core.blocks.road_classes import EXPRESSWAY, SECONDARY, Roads
from ufa.core.geometry import LINE, parts

SAMPLES = 24


def is_traffic_island(shapes: np.ndarray, roads: Roads) -> np.ndarray:
    area, perimeter = shapely.area(shapes), shapely.length(shapes)
    # The sides of the rectangle that has the same area and perimeter.
    length = perimeter / 4 + np.sqrt(np.maximum(perimeter**2 / 16 - area, 0))
    width = area / length

    # A square has a roundness of 0.79, and one with cut corners about 0.88.
    is_roundabout = (4 * np.pi * area > 0.94 * perimeter**2) & (area < 20_000)
    is_strip = (width < 22) & (length > 10 * width)
    is_median = _lined_by(
        shapes, (width < 45) & (length > 4 * width), roads, roads.level <= SECONDARY, share=0.8
    )
    is_fast = roads.is_ramp | (roads.level == EXPRESSWAY)
    is_interchange = _lined_by(shapes, area < 50_000, roads, is_fast, share=0.7)
    return is_roundabout | is_strip | is_median | is_interchange


def _lined_by(
    shapes: np.ndarray, candidate: np.ndarray, roads: Roads, kind: np.ndarray, share: float
) -> np.ndarray:
    """Whether each candidate has at least `share` of its outline along roads of one kind."""
    lined = np.zeros(len(shapes), bool)
    if not kind.any():
        return lined
    lines, row = parts(roads.lines[kind], LINE)
    lines, part = segments(shapely.simplify(lines, DETAIL, preserve_topology=False))
    reach = roads.width[kind][row[part]] / 2 + 4
    reached = shapely.box(*(shapely.bounds(lines) + reach[:, None] * [-1, -1, 1, 1]).T)
    rows = np.flatnonzero(candidate)
    rows = rows[np.unique(shapely.STRtree(shapes[rows]).query(reached)[1])]
    outlines = shapely.get_exterior_ring(shapes[rows])[:, None]
    points = shapely.line_interpolate_point(outlines, np.arange(SAMPLES) / SAMPLES, normalized=True)
    line, point = shapely.STRtree(points.ravel()).query(reached)
    beside = np.unique(point[shapely.distance(lines[line], points.ravel()[point]) <= reach[line]])
    lined[rows] = np.bincount(beside // SAMPLES, minlength=len(rows)) >= share * SAMPLES
    return lined
