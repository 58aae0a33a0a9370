"""Square cells over an area."""

from __future__ import annotations

import numpy as np
import shapely

from ufa.core.errors import UfaError
from ufa.core.i18n import tr

MOST_CELLS = 1_000_000


def square_grid(area: shapely.Geometry, size: float) -> np.ndarray:
    """Whole cells of `size` metres that hold a part of `area`, in rows from the north-west."""
    west, south, east, north = area.bounds
    # The tolerance keeps rounding from adding a row of cells that hold nothing.
    columns, rows = np.maximum(np.ceil(np.array([east - west, north - south]) / size - 1e-6), 1)
    if columns * rows > MOST_CELLS:
        raise UfaError(
            tr(
                "Cells of {size:g} m would number {count:,.0f}, and the limit is {limit:,}. "
                "Raise CELL_SIZE, or use a smaller BOUNDARY.",
                size=size,
                count=columns * rows,
                limit=MOST_CELLS,
            )
        )
    x, y = np.meshgrid(west + size * np.arange(columns + 1), north - size * np.arange(rows + 1))
    cells = shapely.box(x[1:, :-1], y[1:, :-1], x[:-1, 1:], y[:-1, 1:]).ravel()
    shapely.prepare(area)
    cells = cells[shapely.intersects(area, cells)]
    if area.area == 0:
        return cells
    is_kept = shapely.contains_properly(area, shapely.centroid(cells))
    is_kept[~is_kept] = ~shapely.touches(area, cells[~is_kept])
    return cells[is_kept]
