"""Cleaning and ordering geometries."""

from __future__ import annotations

import numpy as np
import shapely

LINE, POLYGON = shapely.GeometryType.LINESTRING, shapely.GeometryType.POLYGON
POLYGONAL = (POLYGON, shapely.GeometryType.MULTIPOLYGON)
# Square metres. Less is a rounding error along a shared edge.
SMALLEST_OVERLAP = 0.01


def parts(shapes: np.ndarray, kind: int) -> tuple[np.ndarray, np.ndarray]:
    """The single lines or polygons in `shapes`, and the row that each came from."""
    row = np.arange(len(shapes))
    while (shapely.get_type_id(shapes) > POLYGON).any():
        shapes, parent = shapely.get_parts(shapes, return_index=True)
        row = row[parent]
    wanted = (shapely.get_type_id(shapes) == kind) & (shapely.length(shapes) > 0)
    return shapes[wanted], row[wanted]


def valid_polygons(shapes: np.ndarray) -> tuple[np.ndarray, int]:
    """Valid polygons, empty where there is no area; and how many had to be repaired."""
    shapes = np.where(shapely.is_missing(shapes), shapely.Polygon(), shapes)
    invalid = ~shapely.is_valid(shapes)
    shapes[invalid] = shapely.make_valid(shapes[invalid])
    for row in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), POLYGONAL)):
        polygons = parts(shapes[[row]], POLYGON)[0]
        shapes[row] = shapely.union_all(polygons) if len(polygons) else shapely.Polygon()
    return shapes, int(invalid.sum())


def centres(shapes: np.ndarray) -> np.ndarray:
    """(n, 2) centroids, NaN where there is no geometry."""
    xy, owner = shapely.get_coordinates(shapely.centroid(shapes), return_index=True)
    result = np.full((len(shapes), 2), np.nan)
    result[owner] = xy
    return result


def spatial_order(xy: np.ndarray) -> np.ndarray:
    """An order that depends on position alone, so that no result depends on the rows' order."""
    centimetres = np.round(xy, 2)
    return np.lexsort((centimetres[:, 0], centimetres[:, 1]))
