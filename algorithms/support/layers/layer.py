"""A vector layer held as arrays, between reading and writing."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import shapely
from qgis.core import Qgis, QgsCoordinateReferenceSystem, QgsGeometry, QgsWkbTypes


@dataclass(frozen=True)
class Layer:
    table: pa.Table
    # One WKB value for each row, or None for a table without geometry.
    wkb: pa.Array | pa.ChunkedArray | None
    wkb_type: Qgis.WkbType
    crs: QgsCoordinateReferenceSystem
    aliases: Mapping[str, str] = field(default_factory=dict)
    # Whether a GeoPackage of it gets a spatial index.
    indexed: bool = True

    def __len__(self) -> int:
        return self.table.num_rows if self.wkb is None else len(self.wkb)

    @classmethod
    def of_shapes(
        cls,
        shapes: np.ndarray,
        wkb_type: Qgis.WkbType,
        crs: QgsCoordinateReferenceSystem,
        columns: Mapping[str, object],
        aliases: Mapping[str, str] | None = None,
    ) -> Layer:
        """NaN and None in `columns` become nulls."""
        table = pa.table({name: as_column(values) for name, values in columns.items()})
        wkb = pa.array(shapely.to_wkb(shapes), pa.binary())
        return cls(table, wkb, wkb_type, crs, aliases or {})

    def filter(self, keep: np.ndarray | pa.Array) -> Layer:
        wkb = None if self.wkb is None else self.wkb.filter(keep)
        return replace(self, table=self.table.filter(keep), wkb=wkb)

    @cached_property
    def shapes(self) -> np.ndarray:
        """Flat shapely geometries in the layer's CRS, with None where there is none."""
        if self.wkb is None:
            return np.full(len(self), None)
        wkb = self.wkb.to_numpy(zero_copy_only=False)
        if QgsWkbTypes.isCurvedType(self.wkb_type) or self.wkb_type == Qgis.WkbType.Unknown:
            wkb = np.array([_straightened(value) for value in wkb], dtype=object)
        shapes = shapely.from_wkb(wkb, on_invalid="ignore")
        has_more = QgsWkbTypes.hasZ(self.wkb_type) or QgsWkbTypes.hasM(self.wkb_type)
        return shapely.force_2d(shapes) if has_more else shapes


def as_column(values: object) -> pa.Array:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    column = pa.array(values, from_pandas=True)
    return column.cast(pa.string()) if pa.types.is_null(column.type) else column


def _straightened(wkb: bytes | None) -> bytes | None:
    """Shapely has no curves."""
    if wkb is None:
        return None
    geometry = QgsGeometry()
    geometry.fromWkb(wkb)
    geometry.convertToStraightSegment()
    return bytes(geometry.asWkb()) or None
