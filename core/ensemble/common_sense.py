"""Named classes without labels, from what is true of most cities.

Each source adds to or takes from the log odds of the classes. The weights are judgement, not
fitted, so the probabilities are not calibrated.
"""

from __future__ import annotations

import numpy as np
from scipy.special import expit, softmax

from ufa.core.ensemble.design import neighbour_mean
from ufa.core.evidence.measures import Measures
from ufa.core.pois.categories import SCHEMES

CLASSES = SCHEMES["land_use"]
OPEN_SPACE = CLASSES.index("open_space")
USUAL_SHARES = np.array([0.5, 0.14, 0.1, 0.12, 0.14])
# The land that a shop speaks for, in m². Where POIs are so many that a class would claim more than
# its usual share of the city, each speaks for less.
SHOP_LAND, LEAST_SHOP_LAND = 400.0, 200.0
# The share of the median unit that POIs speak for in a well-mapped city.
WELL_MAPPED = 0.15
# Square metres of a unit, and the share of one that is under buildings.
COUNTRYSIDE = 2e6
BUILT_UP = 0.08
SCENES: dict[str, list[float]] = {
    "house": [1, 0.15, 0, 0.3, 0],
    "commercial": [0.3, 1, 0.1, 0.4, 0],
    "factory": [0, 0.2, 1, 0.1, 0],
    "bare": [0, 0, 0, 0, 1],
    "green": [0.05, 0, 0, 0.05, 1],
    "water": [0, 0, 0, 0, 1],
}


def has_hint(measures: Measures) -> np.ndarray:
    """The units of which the rules know anything. A POI of an unknown kind tells them nothing."""
    telling = ("trips.events", "buildings.count", "imagery.house", "pois.claim_")
    known = [values > 0 for name, values in measures.items() if name.startswith(telling)]
    return np.any([np.zeros(len(measures["shape.area"]), bool), *known], axis=0)


def common_sense(measures: Measures, xy: np.ndarray) -> np.ndarray:
    """(unit, class) probabilities of CLASSES."""
    odds = np.tile(np.log(USUAL_SHARES), (len(xy), 1))
    # Ground that no street crosses for a kilometre or more is countryside.
    odds[:, OPEN_SPACE] += 3 * expit(2 * np.log((measures["shape.area"] + 1) / COUNTRYSIDE))
    if "pois.density" in measures:
        odds += _from_pois(measures)
    if "trips.workplace" in measures:
        workplace = _beyond_noise(measures["trips.workplace"])
        workplace = (workplace + neighbour_mean(xy, 6) @ workplace) / 2
        odds += np.outer(workplace, [-0.9, 0.7, 0.3, 0.2, 0])
        odds += np.outer(_beyond_noise(measures["trips.dropoffs"]), [0, 0.4, -0.4, 0, -0.2])
    if "presence.people" in measures:
        odds += np.outer(_beyond_noise(measures["presence.people"]), [-0.15, 0.15, -0.15, 0, 0])
    if "buildings.coverage" in measures:
        is_built = np.nan_to_num(measures["buildings.coverage"]) > BUILT_UP
        odds += _from_buildings(measures, neighbour_mean(xy, 24) @ is_built)
    if "imagery.house" in measures:
        looks = sum(np.outer(measures[f"imagery.{name}"], to) for name, to in SCENES.items())
        odds += np.nan_to_num(2 * np.log(looks + 0.1))
    return softmax(odds, axis=1)


def _from_pois(measures: Measures) -> np.ndarray:
    area = measures["shape.area"]
    per_m2 = np.nan_to_num(np.stack([measures[f"pois.claim_{name}"] for name in CLASSES], axis=1))
    in_city = area @ per_m2 / area.sum()
    land = np.clip(USUAL_SHARES / np.maximum(in_city, 1e-12), LEAST_SHOP_LAND, SHOP_LAND)
    claimed = -np.expm1(-per_m2 * land)
    # Where POIs are sparse, the kinds that a unit has tell more than how many it has.
    sparseness = 1 - min(SHOP_LAND * np.median(per_m2.sum(axis=1)) / WELL_MAPPED, 0.6)
    shares = np.stack([measures[f"pois.share_{name}"] for name in CLASSES], axis=1)
    return 3.5 * claimed + 2 * sparseness * shares * [1, 0.5, 1, 1, 1]


def _from_buildings(measures: Measures, built_around: np.ndarray) -> np.ndarray:
    coverage = np.nan_to_num(measures["buildings.coverage"])
    # Where the neighbours have no buildings either, they may just not have been mapped.
    unbuilt = expit((BUILT_UP - coverage) / 0.03) * expit((built_around - 0.6) / 0.08)
    built = 1 - expit((0.12 - coverage) / 0.04)
    large = np.nan_to_num(np.clip(measures["buildings.mean_footprint"] - np.log(900), -1, 1))
    height = measures["buildings.mean_height"]
    low, tower = np.nan_to_num([expit((11 - height) / 2), expit((height - 70) / 20)])
    return (
        np.outer(unbuilt, [-1, -1, 0.3, 0, 2.5])
        + np.outer(built, [0, 0, 0, 0, -2.5])
        + np.outer(built * large, [-0.7, 0.3, 0.2, 0.3, 0])
        + np.outer(built * low * (large + 1) / 2, [-1, 0, 2.5, 0, 0])
        + np.outer(built * tower, [0, 1, -2, -0.5, 0])
    )


def _beyond_noise(logarithms: np.ndarray) -> np.ndarray:
    """Standard scores, except that small differences, as between a few events, stay small."""
    low, middle, high = np.nanquantile(logarithms, [0.16, 0.5, 0.84])
    return np.nan_to_num(np.clip((logarithms - middle) / max((high - low) / 2, 0.8), -2.5, 2.5))
