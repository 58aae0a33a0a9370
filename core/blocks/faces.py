"""The ground that a network of roads, water and barriers leaves between its lines.

Buffering every road and dissolving the buffers is slow. Here the narrowest roads stay centre
lines, and wider ones are outlined by only their extra width. One pass of noding then gives the
faces, and shrinking each face by half the narrowest width leaves every road its own.
"""

from __future__ import annotations

import numpy as np
import shapely

from ufa.core.blocks.gaps import gap_links, lengthened
from ufa.core.geometry import LINE, POLYGON, parts
from ufa.core.parallel import each_in_parallel
from ufa.core.progress import Progress

# Bends smaller than this, in metres, are below the accuracy of any road map.
DETAIL = 1.0


def open_ground(
    lines: np.ndarray,
    extra: np.ndarray,
    obstacles: np.ndarray,
    limit: shapely.Geometry | None,
    gap: float,
    min_area: float,
    progress: Progress,
) -> np.ndarray:
    """The faces between `lines`, each widened by `extra` a side, that lie outside `obstacles`.

    `limit` closes the outer faces. Faces under `min_area` are left out.
    """
    edges = (
        obstacles if limit is None else np.append(obstacles, parts(np.array([limit]), POLYGON)[0])
    )
    banks = shapely.get_rings(edges)
    links = gap_links(lines, banks, gap)
    progress.update(0.1)
    ribbons = _ribbons(lines[extra > 0], extra[extra > 0])
    progress.update(0.2)
    linework = np.concatenate([lines[extra <= 0], links, banks, shapely.get_rings(ribbons)])
    whole = shapely.multilinestrings(linework)
    (faces,) = each_in_parallel(_faces, [whole], progress.part(0.2, 1))
    faces = faces[shapely.area(faces) >= min_area]
    inside = shapely.point_on_surface(faces)
    is_open = np.ones(len(faces), bool)
    is_open[shapely.STRtree(inside).query(np.append(ribbons, obstacles), "intersects")[1]] = False
    if limit is not None:
        shapely.prepare(limit)
        is_open &= shapely.intersects(limit, inside)
    return faces[is_open]


def _faces(linework: np.ndarray) -> np.ndarray:
    return shapely.get_parts(shapely.polygonize([shapely.union_all(linework)]))


def _ribbons(lines: np.ndarray, extra: np.ndarray) -> np.ndarray:
    ribbons = [np.empty(0, object)]
    for distance in np.unique(extra):
        merged = shapely.line_merge(shapely.multilinestrings(lines[extra == distance]))
        merged = shapely.simplify(shapely.get_parts(merged), DETAIL, preserve_topology=False)
        ribbons.append(offset(lengthened(parts(merged, LINE)[0]), distance))
    return parts(np.concatenate(ribbons), POLYGON)[0]


def trim(faces: np.ndarray, margin: float, min_width: float) -> np.ndarray:
    """Shrink faces by `margin`, then cut off whatever is narrower than `min_width`."""
    shapes = offset(
        shapely.simplify(faces, min(DETAIL, margin / 2), preserve_topology=False), -margin
    )
    area = shapely.area(shapes)
    # A convex shape is at least as wide as twice its area over its perimeter, and has no neck.
    is_plain = (area > 0.99 * shapely.area(shapely.convex_hull(shapes))) & (
        2 * area >= min_width * shapely.length(shapes)
    )
    plain, ragged = shapes[is_plain], shapes[~is_plain & (area > 0)]
    cores = offset(ragged, -min_width / 2)
    opened = offset(cores, min_width / 2)
    # Growing back can overshoot a corner, but the overlay is only worth it where something changed.
    is_cut = np.abs(shapely.area(opened) - shapely.area(ragged)) > 10
    ragged[is_cut] = shapely.intersection(opened[is_cut], ragged[is_cut])
    return parts(np.concatenate([plain, ragged]), POLYGON)[0]


def offset(shapes: np.ndarray, distance: float) -> np.ndarray:
    return shapely.buffer(shapes, distance, cap_style="flat", join_style="mitre", mitre_limit=2)
