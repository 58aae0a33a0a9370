"""Counting events into the cube, and finding which days and hours the data covers."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ufa.core.activity.calendar import Calendar
from ufa.core.activity.cube import REST_DAY, WORKDAY, Cube
from ufa.core.assignment import Catchments, Pairs
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Presence, Trips

SECONDS_PER_DAY = 86_400

# An hour counts as a gap in the data, not as a quiet hour, when it has less than this share of
# what such hours usually have, and they usually have so many rows that this cannot be chance.
GAP_SHARE = 0.02
TELLING_ROWS = 20


class Events(NamedTuple):
    """Events of one kind. Those without a place or a time are ignored."""

    xy: np.ndarray
    time: np.ndarray
    weight: np.ndarray


def trip_events(trips: Trips) -> list[Events]:
    return [
        Events(trips.start_xy, trips.start_time, trips.weight),
        Events(trips.end_xy, trips.end_time, trips.weight),
    ]


def presence_events(presence: Presence) -> list[Events]:
    return [Events(presence.xy, presence.time, presence.count)]


def time_bins(time: np.ndarray, calendar: Calendar, slots: int) -> np.ndarray:
    """Each time's `day type * slots + slot`, or -1 for NaT."""
    known = ~np.isnat(time)
    bins = np.full(len(time), -1)
    if known.any():
        day, second = np.divmod(time[known].astype("M8[s]").view(np.int64), SECONDS_PER_DAY)
        is_rest = calendar.is_rest(np.arange(day.min(), day.max() + 1).astype("M8[D]"))
        bins[known] = is_rest[day - day.min()] * slots + second * slots // SECONDS_PER_DAY
    return bins


def place_events(
    catchments: Catchments, kinds: Sequence[Events], progress: Progress
) -> list[Pairs]:
    """For each kind, its events and the units that they count for."""
    placed, outside = [], 0
    for events, step in progress.steps(kinds):
        usable = np.flatnonzero(~np.isnat(events.time) & ~np.isnan(events.xy[:, 0]))
        event, unit = catchments.pairs(events.xy[usable], step)
        outside += len(usable) - int(np.count_nonzero(np.bincount(event)))
        placed.append((usable[event], unit))
    progress.dropped(outside, tr("events that are not in or beside any unit"))
    return placed


def count_cube(
    units: int,
    kinds: Sequence[Events],
    placed: Sequence[Pairs],
    calendar: Calendar,
    slots: int,
    progress: Progress,
) -> Cube:
    counts = np.zeros((units, len(kinds), 2, slots))
    for kind, (events, (event, unit)) in enumerate(zip(kinds, placed, strict=True)):
        progress.check()
        cells = unit.astype(np.int64) * (2 * slots) + time_bins(events.time, calendar, slots)[event]
        flat = np.bincount(cells, events.weight[event], minlength=units * 2 * slots)
        counts[:, kind] = flat.reshape(units, 2, slots)
    by_hour = covered_days(np.concatenate([events.time for events in kinds]), calendar)
    _log_coverage(by_hour, progress)
    # A slot is covered as often as the best covered hour in it.
    minutes = np.repeat(by_hour, 60, axis=1)
    return Cube(counts, minutes.reshape(2, slots, -1).max(axis=2))


def covered_days(time: np.ndarray, calendar: Calendar) -> np.ndarray:
    """(day type, hour): on how many days the data really covers that hour."""
    hours = time[~np.isnat(time)].astype("M8[s]").view(np.int64) // 3600
    covered = np.zeros((2, 24), dtype=int)
    if not len(hours):
        return covered
    day, hour = np.divmod(hours, 24)
    active = np.bincount(day - day.min()) > 0
    row = (np.cumsum(active) - 1)[day - day.min()]
    rows = np.bincount(row * 24 + hour, minlength=active.sum() * 24).reshape(-1, 24)
    is_rest = calendar.is_rest((np.flatnonzero(active) + day.min()).astype("M8[D]"))
    # Weighted by rows, so that a scatter of stray dates does not set the standard.
    usual = (rows.astype(float) ** 2).sum(axis=0) / np.maximum(rows.sum(axis=0), 1) - 1
    busy = usual.mean()
    gap = (rows < GAP_SHARE * usual) & (usual >= TELLING_ROWS)
    gap |= (rows.sum(axis=1, keepdims=True) < GAP_SHARE * 24 * busy) & (busy >= TELLING_ROWS)
    per_hour = rows.sum(axis=0)
    typical = np.median(per_hour[per_hour > 0])
    gap |= (per_hour < GAP_SHARE * typical) & (typical >= TELLING_ROWS)
    for day_type in (WORKDAY, REST_DAY):
        covered[day_type] = (~gap[is_rest == day_type]).sum(axis=0)
    return covered


def _log_coverage(days: np.ndarray, progress: Progress) -> None:
    workdays, rest_days = days.max(axis=1)
    progress.info(
        tr(
            "The data covers {workdays:,} workdays and {rest_days:,} rest days.",
            workdays=workdays,
            rest_days=rest_days,
        )
    )
    if missing := np.flatnonzero(days.sum(axis=0) == 0).tolist():
        progress.info(
            tr(
                "The data never covers these hours, so they are left out: {hours}.",
                hours=", ".join(map(str, missing)),
            )
        )
