"""Measures of when people come and go."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from ufa.core.activity.cube import DROPOFF, PICKUP, Cube
from ufa.core.arrays import ratio
from ufa.core.assignment import Pairs
from ufa.core.evidence.measures import Measures, named
from ufa.core.sources import Trips, Units

HOURS_PER_PERIOD = 3
DAY_TYPES = ("work", "rest")
# A unit's shares start from this many events that follow the whole city's rhythm.
PRIOR_EVENTS = 20.0
PRIOR_BALANCE = 3.0
FAR_END_MEASURES = ("workplace", "dropoffs", "dropoffs_rest")


def trip_measures(units: Units, cube: Cube) -> Measures:
    measures = {
        **_rhythm(units, cube, PICKUP, "pickups"),
        **_rhythm(units, cube, DROPOFF, "dropoffs"),
    }
    arriving, leaving = (_periods(cube.counts[:, kind]) for kind in (DROPOFF, PICKUP))

    def balance(arrivals: np.ndarray, departures: np.ndarray) -> np.ndarray:
        return np.log((arrivals + PRIOR_BALANCE) / (departures + PRIOR_BALANCE))

    measures.update(_by_period("balance", balance(arriving, leaving), cube))
    measures["events"] = cube.totals.sum(axis=1) / _day_count(cube)
    measures["balance"] = balance(cube.totals[:, DROPOFF], cube.totals[:, PICKUP])
    work_arrivals, work_departures = cube.counts[:, DROPOFF, 0], cube.counts[:, PICKUP, 0]
    # People reach a workplace in the morning and leave it in the evening; a home, the reverse.
    measures["workplace"] = balance(
        work_arrivals[:, 6:10].sum(axis=1), work_departures[:, 6:10].sum(axis=1)
    ) - balance(work_arrivals[:, 17:].sum(axis=1), work_departures[:, 17:].sum(axis=1))
    return named("trips", measures)


def journey_measures(trips: Trips, placed: Sequence[Pairs], own: Measures) -> Measures:
    """How long a unit's trips are, and what the places at their far ends are like."""
    units = len(own["trips.workplace"])
    metres = np.linalg.norm(trips.end_xy - trips.start_xy, axis=1)
    seconds = (trips.end_time - trips.start_time) / np.timedelta64(1, "s")
    of_trip = {"length": np.log1p(metres), "duration": np.log(np.clip(seconds, 60, 7200))}
    far_units = [own[f"trips.{name}"] for name in FAR_END_MEASURES]
    measures = {}
    for name, (trip, unit), (far_trip, far_unit) in zip(
        ("leaving", "arriving"), placed, reversed(placed), strict=True
    ):
        reached = np.bincount(far_trip, minlength=len(metres))
        far_end = {
            f"far_{what}": ratio(np.bincount(far_trip, values[far_unit], len(metres)), reached)
            for what, values in zip(FAR_END_MEASURES, far_units, strict=True)
        }
        for what, values in (of_trip | far_end).items():
            weight = np.where(np.isnan(values), 0, trips.weight)
            weighted = np.nan_to_num(values) * weight
            usual = ratio(weighted.sum(), weight.sum())
            total = np.bincount(unit, weighted[trip], units) + PRIOR_EVENTS * usual
            measures[f"{name}_{what}"] = total / (
                np.bincount(unit, weight[trip], units) + PRIOR_EVENTS
            )
    return named("trips", measures)


def presence_measures(units: Units, cube: Cube) -> Measures:
    return named("presence", _rhythm(units, cube, 0, "people"))


def _rhythm(units: Units, cube: Cube, kind: int, name: str) -> Measures:
    """Volume, and each period's share. Both are per day, so the period's length plays no part."""
    counts = cube.counts[:, kind]
    totals = counts.sum(axis=(1, 2))
    usual = counts.sum(axis=0) / max(totals.sum(), 1)
    days = np.where(cube.days > 0, cube.days, np.inf)
    rates = _periods((counts + PRIOR_EVENTS * usual) / days)
    shares = ratio(rates, rates.sum(axis=(1, 2), keepdims=True))
    # Taxis stop at the kerb, so volume goes by the length of the outline.
    per_day = (totals + 1) / _day_count(cube)
    return {
        name: np.log(ratio(per_day, shapely.length(units.shapes))),
        f"{name}_rest": shares[:, 1].sum(axis=1),
        **_by_period(name, shares, cube),
    }


def _day_count(cube: Cube) -> int:
    return max(cube.days.max(axis=1).sum(), 1)


def _periods(hourly: np.ndarray) -> np.ndarray:
    return hourly.reshape(*hourly.shape[:-1], -1, HOURS_PER_PERIOD).sum(axis=-1)


def _by_period(name: str, values: np.ndarray, cube: Cube) -> Measures:
    values = np.where(_periods(cube.days) > 0, values, np.nan)
    return {
        f"{name}_{day}_{period * HOURS_PER_PERIOD:02}": values[:, day_type, period]
        for day_type, day in enumerate(DAY_TYPES)
        for period in range(values.shape[2])
    }
