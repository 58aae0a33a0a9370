"""Coarse outlines for questions about coordinates. They are not borders, and are never drawn."""

from functools import cache
from pathlib import Path

import numpy as np
import shapely

FOLDER = Path(__file__).parent.parent / "resources" / "outlines"


def in_mainland_china(lonlat: np.ndarray) -> np.ndarray:
    """Which places lie where Chinese maps shift coordinates. Good to about 2 km on land borders."""
    return _within("mainland_china", lonlat)


def near_land(lonlat: np.ndarray) -> np.ndarray:
    """Which places lie on inhabited land or within some 50 km of it."""
    return _within("land", lonlat)


@cache
def _outline(name: str) -> bytes:
    return shapely.from_wkt((FOLDER / f"{name}.wkt").read_text(encoding="ascii")).wkb


def _within(name: str, lonlat: np.ndarray) -> np.ndarray:
    inside = np.isfinite(lonlat).all(axis=1)
    if inside.any():
        # Prepared geometries must not be shared between threads, so each call makes its own.
        outline = shapely.from_wkb(_outline(name))
        shapely.prepare(outline)
        places = lonlat[inside]
        extent = shapely.box(*places.min(axis=0) - 1e-6, *places.max(axis=0) + 1e-6)
        if not outline.contains(extent):
            inside[inside] = shapely.contains_xy(outline, places[:, 0], places[:, 1])
    return inside
