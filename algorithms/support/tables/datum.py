"""Moving every vertex of a layer to another datum."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa
import shapely
from qgis.core import Qgis, QgsAbstractGeometryTransformer, QgsGeometry, QgsWkbTypes

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import require_crs, transform_xy, wgs84
from ufa.algorithms.support.layers.layer import Layer
from ufa.core import datums
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

FEATURES_AT_ONCE = 20_000
Move = Callable[[np.ndarray], np.ndarray]


def converted(job: Job, layer: Layer, source: str, target: str) -> Layer:
    if layer.wkb is None:
        raise UfaError(tr("{input} has no geometry. Use Import Points.", input=job.label("INPUT")))
    require_crs(job, "INPUT", layer.crs)
    context, moved = job.context.transformContext(), []

    def move(xy: np.ndarray) -> np.ndarray:
        before = transform_xy(xy, layer.crs, wgs84(), context)
        after = datums.convert(before, source, target)
        # The rest keep their very coordinates, which a transform there and back would round.
        changed = np.abs(after - before).sum(axis=1) > 0
        moved.append(changed.sum())
        xy[changed] = transform_xy(after[changed], wgs84(), layer.crs, context)
        return xy

    kind = layer.wkb_type
    is_plain = QgsWkbTypes.flatType(kind) == kind != Qgis.WkbType.Unknown
    is_plain = is_plain and not QgsWkbTypes.isCurvedType(kind)
    chunks = []
    for start in job.progress.over(range(0, len(layer), FEATURES_AT_ONCE)):
        wkb = layer.wkb.slice(start, FEATURES_AT_ONCE).to_numpy(zero_copy_only=False)
        by_qgis = wkb.astype(bool)
        if is_plain:
            shapes = shapely.from_wkb(wkb, on_invalid="ignore")
            by_qgis &= shapely.is_missing(shapes)
            wkb[~by_qgis] = shapely.to_wkb(shapely.transform(shapes[~by_qgis], move))
        wkb[by_qgis] = _moved_by_qgis(wkb[by_qgis], move)
        chunks.append(pa.array(wkb, pa.binary()))
    if sum(moved) or source == target:
        job.progress.info(tr("Moved {count:,} vertices.", count=sum(moved)))
    else:
        job.progress.warn(tr("Nothing moved: the layer lies outside mainland China."))
    return replace(layer, wkb=pa.chunked_array(chunks, pa.binary()))


class _Visitor(QgsAbstractGeometryTransformer):
    def __init__(self, visit: Callable[[float, float], tuple[float, float]]) -> None:
        super().__init__()
        self._visit = visit

    def transformPoint(self, x: float, y: float, z: float, m: float) -> tuple:
        return True, *self._visit(x, y), z, m


def _moved_by_qgis(wkb: np.ndarray, move: Move) -> np.ndarray:
    """Slower, but keeps what shapely would lose: curves, heights, measures and broken shapes."""
    geometries = [QgsGeometry() for _ in wkb]
    vertices: list[tuple[float, float]] = []

    def note(x: float, y: float) -> tuple[float, float]:
        vertices.append((x, y))
        return x, y

    noting = _Visitor(note)
    for geometry, value in zip(geometries, wkb, strict=True):
        geometry.fromWkb(value)
        geometry.get().transform(noting)
    places = iter(move(np.array(vertices).reshape(-1, 2)).tolist())
    moving = _Visitor(lambda x, y: next(places))
    for geometry in geometries:
        geometry.get().transform(moving)
    return np.array([bytes(geometry.asWkb()) for geometry in geometries], object)
