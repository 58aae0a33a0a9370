"""Street blocks from roads, water, other barriers and a boundary."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ufa.core.blocks.barriers import Barriers
from ufa.core.blocks.faces import DETAIL, offset, open_ground, trim
from ufa.core.blocks.islands import is_traffic_island
from ufa.core.blocks.road_classes import Roads
from ufa.core.errors import UfaError
from ufa.core.geometry import LINE, POLYGON, parts
from ufa.core.i18n import tr
from ufa.core.parallel import in_batches
from ufa.core.progress import Progress


@dataclass(frozen=True)
class BlockRules:
    """Lengths in metres and areas in square metres."""

    min_area: float
    min_width: float
    gap: float


def generate_blocks(
    roads: Roads,
    barriers: Sequence[Barriers],
    boundary: shapely.Geometry | None,
    rules: BlockRules,
    progress: Progress,
) -> np.ndarray:
    """Valid polygons that do not overlap, ordered from north to south."""
    lines, width = _distinct_lines(
        [roads.lines, *(b.shapes for b in barriers)], [roads.width, *(b.width for b in barriers)]
    )
    margin = roads.width.min() / 2
    obstacles = _obstacles(barriers, rules.min_area)
    limit = None
    if boundary is not None:
        # The faces shrink by the margin, which must not pull them back from the boundary.
        limit = offset(shapely.simplify(boundary, DETAIL), margin + 2 * DETAIL)
        near = np.sort(shapely.STRtree(lines).query(limit, "intersects"))
        if not len(near):
            raise UfaError(tr("No road lies within BOUNDARY. Check both layers and their CRS."))
        lines, width = lines[near], width[near]

    faces = open_ground(
        lines,
        width / 2 - margin,
        obstacles,
        limit,
        rules.gap,
        rules.min_area,
        progress.part(0, 0.6),
    )
    shapes = in_batches(
        lambda batch: trim(batch, margin, rules.min_width), faces, progress.part(0.6, 0.9)
    )
    if boundary is not None:
        shapes = _clip(shapes, boundary)
    is_small = shapely.area(shapes) < rules.min_area
    progress.dropped(is_small.sum(), tr("slivers under the smallest block area"))
    shapes = shapes[~is_small]
    is_island = is_traffic_island(shapes, roads)
    progress.dropped(is_island.sum(), tr("median strips, roundabouts and interchange islands"))
    shapes = shapes[~is_island]
    if not len(shapes):
        raise UfaError(
            tr(
                "The roads enclose no block. Use more classes (ROAD_LEVEL), give a BOUNDARY to "
                "close the outer blocks, or lower MIN_AREA."
            )
        )
    x, y = shapely.get_coordinates(shapely.centroid(shapes)).round().T
    return shapes[np.lexsort((x, -y))]


def _distinct_lines(
    layers: Sequence[np.ndarray], widths: Sequence[np.ndarray | float]
) -> tuple[np.ndarray, np.ndarray]:
    """Single lines in an order of their own, each once, at its greatest width."""
    width = np.concatenate(
        [np.broadcast_to(w, len(s)) for s, w in zip(layers, widths, strict=True)]
    )
    lines, row = parts(np.concatenate(layers), LINE)
    widest_first = np.argsort(-width[row], kind="stable")
    lines = shapely.normalize(shapely.remove_repeated_points(lines[widest_first]))
    first = np.unique(shapely.to_wkb(lines), return_index=True)[1]
    return lines[first], width[row[widest_first[first]]]


def _obstacles(barriers: Sequence[Barriers], min_area: float) -> np.ndarray:
    """Polygons to cut out. A pond smaller than a block stays a part of its block."""
    shapes = np.concatenate([np.empty(0, object), *(b.shapes for b in barriers)])
    polygons = parts(shapes, POLYGON)[0]
    is_large = shapely.area(polygons) >= min_area
    small = shapely.STRtree(polygons).query(polygons[~is_large], "intersects")[0]
    # Small pieces that touch others are the tiles of a river.
    is_large[~is_large] = np.bincount(small, minlength=(~is_large).sum()) > 1
    return shapely.simplify(polygons[is_large], DETAIL)


def _clip(shapes: np.ndarray, boundary: shapely.Geometry) -> np.ndarray:
    shapely.prepare(boundary)
    inside = shapely.contains_properly(boundary, shapes)
    return np.concatenate([shapes[inside], _clip_nearby(shapes[~inside], boundary)])


def _clip_nearby(shapes: np.ndarray, boundary: shapely.Geometry) -> np.ndarray:
    """Halve the boundary along with the shapes, so that each meets only the shore beside it."""
    if len(shapes) < 6 or shapely.get_num_coordinates(boundary) < 200:
        return parts(shapely.intersection(shapes, boundary), POLYGON)[0]
    corners = shapely.bounds(shapes)[:, :2]
    halves = np.array_split(shapes[np.argsort(corners[:, np.ptp(corners, axis=0).argmax()])], 2)
    boxes = [shapely.box(*shapely.total_bounds(half) + np.array([-1, -1, 1, 1])) for half in halves]
    pieces = [shapely.multipolygons(parts(np.array([boundary & box]), POLYGON)[0]) for box in boxes]
    return np.concatenate(list(map(_clip_nearby, halves, pieces)))
