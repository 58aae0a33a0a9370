"""Cleaning and ordering geometries."""

from __future__ import annotations

import numpy as np
import shapely

POLYGONAL = (shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON)


def valid_polygons(shapes: np.ndarray) -> tuple[np.ndarray, int]:
    """Valid polygons, empty where there is no area; and how many had to be repaired."""
    shapes = np.where(shapely.is_missing(shapes), shapely.Polygon(), shapes)
    invalid = ~shapely.is_valid(shapes)
    shapes[invalid] = shapely.make_valid(shapes[invalid])
    for row in np.flatnonzero(~np.isin(shapely.get_type_id(shapes), POLYGONAL)):
        parts = shapely.get_parts(shapely.get_parts(shapes[row]))
        polygons = parts[shapely.get_type_id(parts) == shapely.GeometryType.POLYGON]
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
