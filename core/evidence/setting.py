"""How each building stands among its neighbours."""

from __future__ import annotations

import numpy as np
import shapely
from scipy.spatial import KDTree

from ufa.core.arrays import ratio
from ufa.core.assignment import containing_unit
from ufa.core.evidence.measures import Measures, Pool
from ufa.core.progress import Progress
from ufa.core.sources import Units

NEAREST = 8
# The largest difference in the logarithms of footprint and height between buildings of one design.
TWINS_WITHIN = 0.12
# Metres from a wall at which to look for another building: from a party wall to across the street.
PARTY_WALL = 0.7
GAPS = np.array([1.0, 3, 6, 10, 15, 22, 32])
OPEN_GROUND = 50.0


def setting_measures(footprints: Units, height: np.ndarray, progress: Progress) -> Measures:
    xy, size, tallness = footprints.xy, np.log1p(footprints.area), np.log1p(height)
    distance, neighbour = KDTree(xy).query(xy, range(2, NEAREST + 2))
    neighbour = np.minimum(neighbour, len(xy) - 1)
    distance[np.isinf(distance)] = np.nan
    their_height = height[neighbour]
    usual_height = ratio(np.nansum(their_height, axis=1), np.isfinite(their_height).sum(axis=1))
    other_size = np.abs(size[neighbour] - size[:, None])
    other_height = np.abs(tallness[neighbour] - tallness[:, None])
    off_centre = np.linalg.norm(xy[neighbour].mean(axis=1) - xy, axis=1)
    return {
        "nearest": distance[:, 0],
        "spacing": distance.mean(axis=1),
        "off_centre": ratio(off_centre, distance[:, -1]),
        "unlike_footprint": other_size.min(axis=1),
        "unlike_height": np.fmin.reduce(other_height, axis=1),
        "twins": (np.fmax(other_size, other_height) < TWINS_WITHIN).sum(axis=1).astype(float),
        "neighbours_footprint": size[neighbour].mean(axis=1),
        "neighbours_height": usual_height,
        "relative_height": ratio(height, usual_height),
        "party_walls": _party_walls(footprints, progress),
        **_clearances(footprints, height, neighbour, progress),
    }


def _party_walls(footprints: Units, progress: Progress) -> np.ndarray:
    """The share of the outline that has another building against it."""
    parts, building = shapely.get_parts(footprints.shapes, return_index=True)
    rings = shapely.get_exterior_ring(parts)
    xy, ring = shapely.get_coordinates(rings, return_index=True)
    along = np.diff(xy, axis=0)
    length = np.linalg.norm(along, axis=1)
    wall = np.flatnonzero((ring[1:] == ring[:-1]) & (length > 0))
    along, length, ring = along[wall], length[wall], ring[wall]
    turn = np.where(shapely.is_ccw(rings), 1, -1)[ring]
    outward = along[:, ::-1] * (1, -1) * (turn / length)[:, None]
    touched = containing_unit(footprints, xy[wall] + along / 2 + PARTY_WALL * outward, progress)
    return Pool(building[ring], len(footprints)).mean((touched >= 0).astype(float), length)


def _clearances(
    footprints: Units, height: np.ndarray, neighbour: np.ndarray, progress: Progress
) -> Measures:
    """The gaps at the ends and sides, and the building that is closest there. Homes have yards."""
    rows = np.arange(len(footprints))
    middle, *sides = footprints.rectangles
    measures = {}
    for name, side in zip(("end", "side"), sides, strict=True):
        direction = np.nan_to_num(ratio(side, np.linalg.norm(side, axis=1, keepdims=True)))
        out = side / 2 + GAPS[:, None, None] * direction
        probes = np.stack([middle + out, middle - out])
        met = containing_unit(footprints, probes.reshape(-1, 2), progress).reshape(probes.shape[:3])
        gaps = np.where(met >= 0, GAPS[:, None], OPEN_GROUND)
        closest = met.reshape(-1, len(rows))[gaps.reshape(-1, len(rows)).argmin(axis=0), rows]
        measures[f"{name}_gap"], measures[f"{name}_other_gap"] = np.sort(gaps.min(axis=1), axis=0)
        for what, values in (("height", height), ("footprint", footprints.area)):
            measures[f"{name}_{what}"] = np.where(
                closest >= 0, ratio(values[closest], values), np.nan
            )
    # Doubling the angle makes opposite directions one.
    heading = np.exp(2j * np.arctan2(*sides[0].T))
    measures["alignment"] = (heading.conj() * heading[neighbour].mean(axis=1)).real
    return measures
