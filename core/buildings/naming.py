"""Readable names for clusters of buildings, from their POIs or their daily rhythm."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ufa.core.activity.cube import REST_DAY, WORKDAY, Cube
from ufa.core.buildings.refined_view import poi_shares
from ufa.core.buildings.rhythm import commuting
from ufa.core.buildings.views import View
from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.pois.categories import SCHEMES
from ufa.core.progress import Progress

# POIs name a cluster when they speak for this share of its mean building; or for the smaller
# share, if that is so many times the city's.
TELLING_SHARE, SMALL_SHARE, TIMES_USUAL = 0.3, 0.1, 2
# Log odds, against all buildings. A smaller lean is no rhythm of its own.
TELLING_LEAN = 0.1
TELLING_REST_DAY_LEAN = 0.4
# Over the root of the number of events, this is about two standard errors of a lean.
CHANCE_LEAN = 6
FEWEST_EVENTS = 10
# Metres.
MID_RISE, HIGH_RISE = 12, 27
WORKING_HOURS = slice(9, 17)


def cluster_means(values: np.ndarray, cluster: np.ndarray, count: int) -> np.ndarray:
    return np.stack([values[cluster == each].mean(axis=0) for each in range(count)])


def median_heights(view: View, cluster: np.ndarray, count: int) -> list[float]:
    known = ~np.isnan(view.buildings.height)
    heights = [view.buildings.height[known & (cluster == each)] for each in range(count)]
    return [float(np.median(values)) if len(values) else np.nan for values in heights]


def cluster_names(view: View, cluster: np.ndarray, count: int) -> tuple[list[str], list[str]]:
    """A distinct name for each cluster, and what each name rests on."""
    uses, bases = ["residential"] * count, [tr("few POIs")] * count
    if cube := view.trip_cube or view.vitality:
        events = np.array([view.distinct_events(cluster == each) for each in range(count)])
        uses, bases = _by_rhythm(cube, cluster, events), [tr("daily rhythm")] * count
    if view.pois is not None:
        shares = poi_shares(view.pois)
        usual = shares[cluster >= 0].mean(axis=0)
        for each, mean in enumerate(cluster_means(shares, cluster, count)):
            telling = mean >= np.clip(TIMES_USUAL * usual, SMALL_SHARE, TELLING_SHARE)
            if telling.any():
                uses[each], bases[each] = SCHEMES["land_use"][(mean * telling).argmax()], tr("POIs")
    return _told_apart(uses, median_heights(view, cluster, count)), bases


def renamed(names: list[str], table: Sequence[Sequence[str]] | None, log: Progress) -> list[str]:
    """Apply the user's rows of [cluster's number or name, new name]."""
    result = list(names)
    for old, new in table or ():
        keys = [(str(n), name.casefold(), legend_name(name)) for n, name in enumerate(names, 1)]
        rows = [row for row, key in enumerate(keys) if old.casefold().removesuffix(".0") in key]
        if not rows:
            log.warn(tr("CLUSTER_NAMES names “{name}”, but there is no such cluster.", name=old))
        for row in rows:
            result[row] = new or result[row]
    return result


def _by_rhythm(cube: Cube, cluster: np.ndarray, events: np.ndarray) -> list[str]:
    """`events` is how many distinct ones each cluster has."""
    count = len(events)
    chance = np.where(events < FEWEST_EVENTS, np.inf, CHANCE_LEAN / np.sqrt(events + 1))
    # The last row is the mean of all buildings.
    means = [*cluster_means(cube.counts, cluster, count), cube.counts[cluster >= 0].mean(axis=0)]
    counts = np.stack(means)
    by_day_type = counts.sum(axis=(1, 3))
    if counts.shape[1] == 2:
        work = _lean(*commuting(counts).T)
    else:
        at_work = counts[:, 0, WORKDAY, WORKING_HOURS].sum(axis=1)
        work = _lean(at_work, by_day_type[:, WORKDAY] - at_work)
    rest = _lean(by_day_type[:, REST_DAY], by_day_type[:, WORKDAY])
    tests = {
        "leisure": rest > np.maximum(np.maximum(TELLING_REST_DAY_LEAN, chance), -work),
        "workplace": work > np.maximum(TELLING_LEAN, chance),
        "residential": -work > np.maximum(TELLING_LEAN, chance),
        "mixed": chance < 2 * TELLING_LEAN,
    }
    return np.select(list(tests.values()), list(tests), "unclear use").tolist()


def _lean(these: np.ndarray, those: np.ndarray) -> np.ndarray:
    """Each cluster's log odds against the last row's; 0 where the data cannot tell."""
    if not these[-1] or not those[-1]:
        return np.zeros(len(these) - 1)
    return np.log((these[:-1] / these[-1] + 0.01) / (those[:-1] / those[-1] + 0.01))


def _told_apart(uses: list[str], heights: list[float]) -> list[str]:
    """Add the height where that tells clusters of one use apart, and else their number."""
    forms = [", low-rise", ", mid-rise", ", high-rise", ""]
    levels = np.where(np.isnan(heights), -1, np.digitize(heights, [MID_RISE, HIGH_RISE]))
    names = [
        use + forms[level] if np.ptp(levels[np.array(uses) == use]) else use
        for use, level in zip(uses, levels, strict=True)
    ]
    repeats = Counter(names)
    return [
        name if repeats[name] == 1 else f"{name} ({number})" for number, name in enumerate(names, 1)
    ]
