"""Measures of the POIs in each unit."""

from __future__ import annotations

import numpy as np
from scipy.spatial import KDTree

from ufa.core.arrays import ratio
from ufa.core.evidence.measures import Measures, Pool, named
from ufa.core.pois.categories import SCHEMES, Categorised
from ufa.core.sources import Units

# In the weight of shops. One shop does not make a unit wholly commercial.
PRIOR_WEIGHT = 2.0
# Metres. A POI further off than this says nothing of a unit.
FAR_AWAY = 1000.0


def poi_measures(
    units: Units, xy: np.ndarray, unit: np.ndarray, land_use: Categorised, categories: Categorised
) -> Measures:
    """`unit` is each POI's unit."""
    pool = Pool(unit, len(units))
    claims = _claims(pool, land_use)
    total = sum(claims.values()) + PRIOR_WEIGHT
    measures = {"density": ratio(pool.sum(np.ones(len(unit))), units.area)}
    for name, claim in claims.items():
        measures[f"claim_{name}"] = ratio(claim, units.area)
        measures[f"share_{name}"] = claim / total
    for code, name in enumerate(SCHEMES["land_use"]):
        places = KDTree(xy[(land_use.codes == code) & (land_use.weights > 0)])
        nearest, fifth = np.minimum(places.query(units.xy, [1, 5])[0], FAR_AWAY).T
        measures[f"nearest_{name}"], measures[f"fifth_{name}"] = nearest, fifth
        measures[f"beside_{name}"] = ratio(nearest, np.sqrt(units.area))
    for code, name in enumerate(SCHEMES["fourteen"]):
        count = pool.sum((categories.codes == code).astype(float))
        measures[name.replace(" ", "_")] = ratio(count, np.sqrt(units.area))
    return named("pois", measures)


def occupancy_measures(
    units: Units, land_use: Categorised, host: np.ndarray, footprint: np.ndarray, home: np.ndarray
) -> Measures:
    """How much of a unit is buildings that hold each kind of POI.

    `host` is each POI's building, and `home` each building's unit.
    """
    claims = _claims(Pool(host, len(footprint)), land_use)
    total, pool = sum(claims.values()) + PRIOR_WEIGHT / 2, Pool(home, len(units))
    measures = {}
    for name, claim in claims.items():
        measures[f"built_{name}"] = pool.mean(claim / total, footprint)
        measures[f"cover_{name}"] = ratio(pool.sum(claim / total * footprint), units.area)
    return named("pois_in_buildings", measures)


def _claims(pool: Pool, land_use: Categorised) -> Measures:
    return {
        name: pool.sum(land_use.weights * (land_use.codes == code))
        for code, name in enumerate(SCHEMES["land_use"])
    }
