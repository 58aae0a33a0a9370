"""From trips as a table lists them to trips as the methods count them."""

from __future__ import annotations

import datetime
from collections.abc import Callable

import numpy as np

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Trips
from ufa.core.tables.values import to_counts
from ufa.core.trips.listed import TripRows

Day = datetime.date | None


def usable_trips(
    rows: TripRows,
    to_ground: Callable[[np.ndarray], np.ndarray],
    first_day: Day,
    last_day: Day,
    progress: Progress,
) -> Trips:
    """Trips with each unusable end blanked. The one attribute, if any, is the weight."""
    weight = np.ones(len(rows.seconds))
    if rows.attributes.num_columns:
        weight = to_counts(rows.attributes.column(0))
        if not (weight > 0).any():
            name = rows.attributes.column_names[0]
            raise UfaError(tr("WEIGHT_FIELD: “{name}” holds no number above zero.", name=name))
    weighed = np.isfinite(weight) & (weight >= 0)
    progress.dropped(int((~weighed).sum()), tr("trips with no weight, or a negative one"))

    earliest = np.datetime64(first_day or "1900-01-01", "s")
    latest = np.datetime64(last_day or "2200-01-01", "s") + np.timedelta64(1, "D")
    ends, timed_ends = [], []
    for stored, time in ((rows.start_xy, rows.start_time), (rows.end_xy, rows.end_time)):
        progress.check()
        xy = to_ground(stored)
        placed, timed = np.isfinite(xy[:, 0]), ~np.isnat(time)
        usable = weighed & placed & timed & (time >= earliest) & (time < latest)
        xy[~usable] = np.nan
        ends.append((xy, np.where(usable, time, np.datetime64("NaT", "s")), usable))
        timed_ends.append((placed, timed))
    placed, timed = np.concatenate(timed_ends, axis=1)
    usable = np.concatenate([end[2] for end in ends])
    progress.dropped((timed & ~placed).sum(), tr("trip ends with an impossible position"))
    progress.dropped((placed & ~timed).sum(), tr("trip ends with no readable time"))
    outside = placed & timed & np.tile(weighed, 2) & ~usable
    progress.dropped(outside.sum(), tr("trip ends outside START_DATE to END_DATE"))
    if not usable.any():
        times = np.concatenate([rows.start_time, rows.end_time])[outside]
        raise UfaError(
            tr(
                "No trip lies between START_DATE and END_DATE. They run from {first} to {last}.",
                first=times.min().astype("datetime64[D]"),
                last=times.max().astype("datetime64[D]"),
            )
            if len(times)
            else tr("No trip has both a possible position and a readable time.")
        )
    (start_xy, start_time, has_start), (end_xy, end_time, has_end) = ends
    kept = has_start | has_end
    return Trips(start_xy[kept], start_time[kept], end_xy[kept], end_time[kept], weight[kept])
