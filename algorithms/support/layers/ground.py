"""Coordinate transforms, and the frame in which distances and areas are metres on the ground."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsGeometry,
)

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.layer import Layer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

Crs: TypeAlias = QgsCoordinateReferenceSystem

POINTS_PER_CALL = 500_000
LINE_HEADER = struct.Struct("<BII")


def wgs84() -> Crs:
    return Crs("EPSG:4326")


def transform_xy(
    xy: np.ndarray, source: Crs, target: Crs, context: QgsCoordinateTransformContext
) -> np.ndarray:
    """Transform (n, 2) coordinates. Impossible ones become NaN."""
    usable = np.isfinite(xy).all(axis=1)
    if source.isGeographic():
        usable &= (np.abs(xy[:, 0]) <= 360) & (np.abs(xy[:, 1]) <= 90)
    transform = QgsCoordinateTransform(source, target, context)
    result = np.full(xy.shape, np.nan)
    rows = np.flatnonzero(usable)
    for start in range(0, len(rows), POINTS_PER_CALL):
        batch = rows[start : start + POINTS_PER_CALL]
        result[batch] = _transform_as_line(xy[batch], transform)
    result[~np.isfinite(result).all(axis=1)] = np.nan
    return result


def _transform_as_line(xy: np.ndarray, transform: QgsCoordinateTransform) -> np.ndarray:
    """One line through all the points crosses into QGIS in one call. pyproj would crash it."""
    line = QgsGeometry()
    line.fromWkb(LINE_HEADER.pack(1, 2, len(xy)) + xy.astype("<f8").tobytes())
    try:
        line.transform(transform)
    except QgsCsException:
        if len(xy) == 1:
            return np.full((1, 2), np.nan)
        return np.vstack([_transform_as_line(half, transform) for half in np.array_split(xy, 2)])
    return np.frombuffer(line.asWkb().data(), "<f8", offset=LINE_HEADER.size).reshape(-1, 2)


def transform_shapes(
    shapes: np.ndarray, source: Crs, target: Crs, context: QgsCoordinateTransformContext
) -> np.ndarray:
    """Transform geometries. One with an impossible coordinate becomes None."""
    xy, owner = shapely.get_coordinates(shapes, return_index=True)
    xy = transform_xy(xy, source, target, context)
    impossible = np.isnan(xy[:, 0])
    moved = shapely.set_coordinates(shapes.copy(), np.nan_to_num(xy))
    moved[owner[impossible]] = None
    return moved


def require_crs(job: Job, name: str, crs: Crs) -> None:
    if not crs.isValid():
        raise UfaError(
            tr(
                "{input} has no CRS. Set it in the layer's properties, or with Assign Projection.",
                input=job.label(name),
            )
        )


@dataclass(frozen=True)
class Ground:
    """An equal-area projection centred on the study area, so that no input's CRS matters."""

    longitude: float
    latitude: float
    crs: Crs
    context: QgsCoordinateTransformContext

    @classmethod
    def at(cls, longitude: float, latitude: float, job: Job) -> Ground:
        # Rounded, so that the same place gives the same frame from any CRS.
        crs = Crs.fromProj(
            f"+proj=laea +lat_0={latitude:.1f} +lon_0={longitude:.1f} +datum=WGS84 +units=m"
        )
        return cls(longitude, latitude, crs, job.context.transformContext())

    @classmethod
    def around(cls, layer: Layer, job: Job, name: str) -> Ground:
        """The frame for `layer`, which was read from the parameter `name`."""
        require_crs(job, name, layer.crs)
        corners = shapely.bounds(layer.shapes)
        centres = (corners[:, :2] + corners[:, 2:]) / 2
        if np.isnan(centres).all():
            raise UfaError(tr("No feature of {input} has a geometry.", input=job.label(name)))
        degrees = transform_xy(centres, layer.crs, wgs84(), job.context.transformContext())
        if np.isnan(degrees).all():
            raise UfaError(
                tr(
                    "The coordinates of {input} are impossible in its CRS, {crs}. Set the right "
                    "CRS in the layer's properties.",
                    input=job.label(name),
                    crs=layer.crs.userFriendlyIdentifier(),
                )
            )
        longitude, latitude = np.nanquantile(degrees, 0.5, axis=0, method="lower")
        return cls.at(float(longitude), float(latitude), job)

    def xy(self, xy: np.ndarray, crs: Crs) -> np.ndarray:
        return transform_xy(xy, crs, self.crs, self.context)

    def shapes(self, shapes: np.ndarray, crs: Crs) -> np.ndarray:
        return transform_shapes(shapes, crs, self.crs, self.context)

    def back(self, shapes: np.ndarray, crs: Crs) -> np.ndarray:
        """From ground metres to `crs`."""
        return transform_shapes(shapes, self.crs, crs, self.context)
