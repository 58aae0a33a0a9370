"""WGS 84 and the two shifted datums of Chinese maps: GCJ-02 (Amap, Tencent) and BD-09 (Baidu)."""

from collections.abc import Callable

import numpy as np
import shapely

from ufa.core.outlines import in_mainland_china

NAMES = {"wgs84": "WGS 84", "gcj02": "GCJ-02", "bd09": "BD-09"}
METRES_PER_DEGREE = 111_195.0

# The Krasovsky ellipsoid, on which GCJ-02 states its shift.
_SEMI_MAJOR_AXIS = 6_378_245.0
_ECCENTRICITY_SQUARED = 0.00669342162296594323


def convert(lonlat: np.ndarray, source: str, target: str) -> np.ndarray:
    """Move (n, 2) longitudes and latitudes between datums. Only mainland China moves."""
    if source == target:
        return lonlat
    # The true place decides, so that a round trip returns even from beside the border.
    near = np.flatnonzero((np.abs(lonlat - (104, 35)) < (32, 20)).all(axis=1))
    true = _undo(_FROM_WGS84[source], lonlat[near]) if source != "wgs84" else lonlat[near]
    inside = in_mainland_china(true)
    moved = lonlat.copy()
    moved[near[inside]] = _FROM_WGS84[target](true[inside])
    return moved


def road_distances(lonlat: np.ndarray, roads: np.ndarray) -> dict[str, float]:
    """The median metres from places to WGS 84 `roads`, if the places were in each datum.

    Empty when too few places lie among the roads to tell.
    """
    west, south, east, north = shapely.total_bounds(roads)
    among = lonlat[((lonlat > (west, south)) & (lonlat < (east, north))).all(axis=1)]
    among = np.unique(among, axis=0)
    if len(among) < 10:
        return {}
    among = among[:: len(among) // 2000 + 1]
    scale = METRES_PER_DEGREE * np.array([np.cos(np.radians(np.median(among[:, 1]))), 1])
    tree = shapely.STRtree(shapely.transform(roads, lambda xy: xy * scale))
    medians = {}
    for datum in NAMES:
        points = shapely.points(convert(among, datum, "wgs84") * scale)
        _, distances = tree.query_nearest(points, return_distance=True, all_matches=False)
        medians[datum] = float(np.median(distances))
    return medians


def _to_gcj02(lonlat: np.ndarray) -> np.ndarray:
    x, y = lonlat[:, 0] - 105, lonlat[:, 1] - 35

    def wave(value: np.ndarray, *terms: tuple[float, float]) -> np.ndarray:
        return 2 / 3 * np.sum([size * np.sin(np.pi * value / span) for size, span in terms], 0)

    ripple = wave(x, (20, 1 / 6), (20, 1 / 2))
    root = np.sqrt(np.abs(x))
    east = 300 + x + 2 * y + 0.1 * x * x + 0.1 * x * y + 0.1 * root + ripple
    east += wave(x, (20, 1), (40, 3), (150, 12), (300, 30))
    north = -100 + 2 * x + 3 * y + 0.2 * y * y + 0.1 * x * y + 0.2 * root + ripple
    north += wave(y, (20, 1), (40, 3), (160, 12), (320, 30))

    latitude = np.radians(lonlat[:, 1])
    w = 1 - _ECCENTRICITY_SQUARED * np.sin(latitude) ** 2
    parallel_radius = _SEMI_MAJOR_AXIS / np.sqrt(w) * np.cos(latitude)
    meridian_radius = _SEMI_MAJOR_AXIS * (1 - _ECCENTRICITY_SQUARED) / w**1.5
    return lonlat + np.degrees(np.column_stack([east / parallel_radius, north / meridian_radius]))


def _to_bd09(lonlat: np.ndarray) -> np.ndarray:
    x, y = _to_gcj02(lonlat).T
    frequency = np.pi * 3000 / 180
    radius = np.hypot(x, y) + 0.00002 * np.sin(y * frequency)
    angle = np.arctan2(y, x) + 0.000003 * np.cos(x * frequency)
    return np.column_stack([radius * np.cos(angle) + 0.0065, radius * np.sin(angle) + 0.006])


def _undo(shift: Callable[[np.ndarray], np.ndarray], shifted: np.ndarray) -> np.ndarray:
    """The shifts have no closed inverse, but vary so slowly that each round gains two digits."""
    guess = shifted
    for _ in range(4):
        guess = guess + shifted - shift(guess)
    return guess


_FROM_WGS84: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "wgs84": lambda lonlat: lonlat,
    "gcj02": _to_gcj02,
    "bd09": _to_bd09,
}
