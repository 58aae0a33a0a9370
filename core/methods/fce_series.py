"""FCE Fusion's features: a z-scored daily series for each kind of flow."""

from __future__ import annotations

import numpy as np

from ufa.core.activity.cube import DROPOFF, PICKUP, REST_DAY, WORKDAY, Cube
from ufa.core.activity.spectra import smoothed
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.method import Features, Settings
from ufa.core.typed_lists import items_of

FLOWS = ("outflow", "inflow", "net_flow", "net_flow_ratio")
PRESENCE = "presence"
DAY_TYPES = {"workdays": WORKDAY, "rest_days": REST_DAY, "all_days": None}
MINUTES_PER_DAY = 1440
# A series that varies by less than this share of its size is flat but for rounding.
FLAT = 1e-9


def feature_title(name: str) -> str:
    return {
        "outflow": tr("Outflow"),
        "inflow": tr("Inflow"),
        "net_flow": tr("Net flow"),
        "net_flow_ratio": tr("Net flow ratio"),
        PRESENCE: tr("Presence"),
    }[name]


def chosen_days(settings: Settings) -> list[str]:
    return [name for name in DAY_TYPES if name in settings["DAY_TYPES"]]


def slots_per_day(interval: int) -> int:
    if MINUTES_PER_DAY % interval:
        raise UfaError(tr("INTERVAL must divide a day evenly, as 10, 30, 60 or 180 minutes do."))
    return MINUTES_PER_DAY // interval


def flow_series(features: Features, settings: Settings) -> dict[str, np.ndarray]:
    """(unit, slot) by feature, with the day types end to end. NaN at slots never covered."""
    means = _mean_days(features["trips"], settings)
    out, into = means[:, PICKUP], means[:, DROPOFF]
    both = into + out
    net = np.where(np.abs(into - out) <= FLAT * both, 0, into - out)
    flows = (out, into, net, net / np.where(both == 0, 1, both))
    series = {name: flows[FLOWS.index(name)] for name in settings["FEATURES"]}
    if PRESENCE in features:
        series[PRESENCE] = _mean_days(features[PRESENCE], settings)[:, 0]
    return series


def z_scores(series: np.ndarray) -> np.ndarray:
    """Of each row. A flat one has no shape to tell of, and becomes NaN."""
    if not series.shape[1]:
        return np.full((len(series), 1), np.nan)
    spread = series.std(axis=1, keepdims=True)
    spread[spread <= FLAT * np.abs(series).max(axis=1, keepdims=True)] = np.nan
    return (series - series.mean(axis=1, keepdims=True)) / spread


def given_weights(text: str | None, names: list[str]) -> np.ndarray | None:
    """The user's weights, scaled to sum to 1."""
    if not (words := items_of(text, at_spaces=True)):
        return None
    try:
        weights = np.array(words, dtype=float)
    except ValueError:
        weights = np.empty(0)
    if len(weights) != len(names) or (weights < 0).any() or not 0 < weights.sum() < np.inf:
        raise UfaError(
            tr(
                "WEIGHTS needs {count} numbers, none negative and not all zero, in this order: "
                "{names}. Write decimals with a point, as in 0.25.",
                count=len(names),
                names=", ".join(names),
            )
        )
    return weights / weights.sum()


def _mean_days(cube: Cube, settings: Settings) -> np.ndarray:
    width = settings["SMOOTHING"] * cube.days.shape[1] / 24
    days = [smoothed(cube.daily_means(DAY_TYPES[name]), width) for name in chosen_days(settings)]
    return np.concatenate(days, axis=2)
