"""Trips that a table lists: origins and destinations, lines, or pick-up and drop-off events."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables import names
from ufa.core.tables.clock import DAY, HOUR
from ufa.core.tables.frames import Frame, find_frame, is_placed
from ufa.core.tables.options import Options
from ufa.core.tables.places import Place, choose_place, find_places, given_place
from ufa.core.tables.table import GEOMETRY, Table, Wanted, stacked
from ufa.core.tables.time_columns import best_times, choose_time, time_columns
from ufa.core.tables.times import TimeReader, Times, time_reader
from ufa.core.tables.values import to_labels, to_numbers

PICKUP, DROPOFF = "pickup", "dropoff"
_ARRAYS = ("start_xy", "start_time", "end_xy", "end_time", "seconds")


@dataclass(frozen=True)
class TripRows:
    """Places are (n, 2) in `crs` or NaN, times are local or NaT, and `seconds` may be NaN."""

    start_xy: np.ndarray
    start_time: np.ndarray
    end_xy: np.ndarray
    end_time: np.ndarray
    seconds: np.ndarray
    attributes: pa.Table
    crs: str

    def take(self, rows: np.ndarray) -> TripRows:
        arrays = {name: getattr(self, name).take(rows, axis=0) for name in _ARRAYS}
        return TripRows(**arrays, attributes=self.attributes.take(rows), crs=self.crs)


@dataclass(frozen=True)
class TripColumns:
    """Where a table keeps the two ends of its trips."""

    start: Place
    # None for a line, which holds both ends, and for events, which have one.
    end: Place | None
    frame: Frame
    start_time: TimeReader
    end_time: TimeReader | None = None
    # A column, and the seconds in its unit.
    duration: tuple[str, float] | None = None
    # Seconds between the points of a line.
    interval: float | None = None
    event: str | None = None

    @property
    def has_end_time(self) -> bool:
        return any((self.end_time, self.duration, self.interval, self.event))

    @property
    def wanted(self) -> Wanted:
        parts: list[Place | TimeReader | None] = [
            self.start,
            self.end,
            self.start_time,
            self.end_time,
        ]
        others = filter(None, (self.event, self.duration and self.duration[0]))
        return dict(pair for part in parts if part for pair in part.wanted.items()) | dict.fromkeys(
            others
        )

    def read(self, rows: pa.Table, columns: Sequence[str]) -> TripRows:
        ends = self.start.read(rows)
        start_xy = self._placed(ends.first)
        end_xy = self._placed(self.end.read(rows).last if self.end else ends.last)
        start = self.start_time.read(rows)
        end = self._end_times(rows, start, ends.points)
        seconds = np.where(start.known & end.known, (end.ms - start.ms) / 1000, np.nan)
        start_time, end_time = start.local, end.local
        if self.event:
            codes, labels = to_labels(rows[self.event])
            kinds = np.array([_event_kind(label) for label in labels])[codes]
            for xy, time, kind in ((start_xy, start_time, "start"), (end_xy, end_time, "end")):
                xy[kinds != kind], time[kinds != kind] = np.nan, np.datetime64("NaT", "s")
        attributes = rows.select(columns)
        return TripRows(start_xy, start_time, end_xy, end_time, seconds, attributes, self.frame.crs)

    def _placed(self, stored: np.ndarray) -> np.ndarray:
        xy = self.frame.arrange(stored)
        xy[~is_placed(xy, self.frame)] = np.nan
        return self.frame.without_datum(xy)

    def _end_times(self, rows: pa.Table, start: Times, points: np.ndarray) -> Times:
        if self.event:
            return start
        if self.end_time:
            end = self.end_time.read(rows)
            if self.end_time.time.tells != "clock":
                return end
            past_midnight = end.known & start.known & (end.ms < start.ms - 12 * HOUR)
            return replace(end, ms=end.ms + DAY * past_midnight)
        if self.duration:
            seconds = to_numbers(rows[self.duration[0]]) * self.duration[1]
        else:
            seconds = (points - 1.0) * (self.interval or np.nan)
        return self.start_time.later(start, seconds)


def find_trip_columns(table: Table, options: Options, progress: Progress) -> TripColumns:
    start, end = _places(table, options)
    event = None if end or start.is_line else _event_column(table)
    if not (end or start.is_line or event):
        raise UfaError(
            tr(
                "{table} has one position a row, in {place}, so it lists no trips. For GPS fixes, "
                "run Extract Trips from GPS. Otherwise set END_X_FIELD and END_Y_FIELD.",
                table=table.name,
                place=start,
            )
        )
    frame = find_frame(table, start, options, progress)
    if end:
        progress.info(tr("Destination: {place}.", place=end))

    times = time_columns(table)
    by_end = {
        which: [time for time in times if names.trip_end(time.name) == which]
        for which in ("start", "end", "")
    }
    starts = by_end["start"] if best_times(by_end["start"]) else by_end[""]
    ends = by_end["end"]
    plain = best_times(starts)
    if len(plain) == 2 and not ends and not event and not by_end["start"]:
        # Two times that nothing tells apart: a trip starts before it ends.
        first, second = (column.read(table.probe[column.name]).ms for column in plain)
        if np.mean(first <= second) > 0.9:
            starts, ends = plain[:1], plain[1:]
        elif np.mean(first >= second) > 0.9:
            starts, ends = plain[1:], plain[:1]
    column = choose_time(table, starts, options.time_field, "TIME_FIELD")
    found = TripColumns(
        start, end, frame, time_reader(table, column, options, progress), event=event
    )
    if event:
        return found
    if options.end_time_field or best_times(ends):
        column = choose_time(table, ends, options.end_time_field, "END_TIME_FIELD")
        found = replace(found, end_time=time_reader(table, column, options, progress))
        seconds = found.read(table.probe, []).seconds
        if np.sum(seconds < 0) > max(2, int(np.sum(seconds > 0))):
            raise UfaError(
                tr(
                    "Most trips would end, at “{name}”, before they start. Check TIME_FIELD and "
                    "END_TIME_FIELD.",
                    name=column.name,
                )
            )
        return found
    if duration := _duration_column(table):
        progress.info(tr("End times follow from the duration in “{name}”.", name=duration[0]))
        return replace(found, duration=duration)
    if start.is_line and start.columns != (GEOMETRY,):
        progress.info(
            tr(
                "End times assume a point every {seconds:g} s (POINT_INTERVAL).",
                seconds=options.point_interval,
            )
        )
        return replace(found, interval=options.point_interval)
    progress.warn(
        tr("{table} has no end times, so each trip ends when it starts.", table=table.name)
    )
    return found


def read_trip_rows(
    table: Table, found: TripColumns, columns: Sequence[str], progress: Progress
) -> TripRows:
    """Every row, usable or not, with `columns`."""
    wanted = {**found.wanted, **dict.fromkeys(columns)}
    parts = list(table.map(wanted, lambda rows: found.read(rows, columns), progress))
    arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
    if not found.has_end_time:
        arrays["end_time"] = arrays["start_time"]
    attributes = stacked([part.attributes for part in parts])
    return TripRows(**arrays, attributes=attributes, crs=found.frame.crs)


def _places(table: Table, options: Options) -> tuple[Place, Place | None]:
    start = given_place(table, options.x_field, options.y_field)
    end = given_place(table, options.end_x_field, options.end_y_field, "END_")
    if start and (end or start.is_line):
        return start, end
    taken = {name for place in (start, end) if place for name in place.columns}
    places = [place for place in find_places(table) if taken.isdisjoint(place.columns)]
    lines = [place for place in places if place.is_line]
    points = [place for place in places if not place.is_line]
    starts, ends, plain = ([p for p in points if p.end == which] for which in ("start", "end", ""))
    if not taken and lines and (lines[0].columns == (GEOMETRY,) or not (starts and ends)):
        return choose_place(table, lines, options), None
    if not (taken or starts or ends) and len(plain) == 2 and not any(p.datum for p in plain):
        if all(names.is_generated(place.columns[0]) for place in plain):
            return plain[0], plain[1]
        if not _event_column(table):
            raise UfaError(
                tr(
                    "Which of {places} is the origin? Set X_FIELD and Y_FIELD to it.",
                    places=" / ".join(map(str, plain)),
                )
            )
    if not end and (ends or (start and plain)):
        end = choose_place(table, ends or plain, options, "END_")
    return start or choose_place(table, starts or plain, options), end


def _event_kind(label: str) -> str:
    return {PICKUP: "start", DROPOFF: "end"}.get(label) or names.trip_end(label)


def _event_column(table: Table) -> str | None:
    for name in table.columns:
        if names.matches(names.EVENT, name):
            labels = set(to_labels(table.probe[name])[1]) - {""}
            if labels and all(map(_event_kind, labels)):
                return name
    return None


def _duration_column(table: Table) -> tuple[str, float] | None:
    for name in table.columns:
        if names.matches(names.DURATION, name):
            values = to_numbers(table.probe[name])
            if not np.isfinite(values).any():
                continue
            if names.matches(names.MILLISECONDS, name) or np.nanmedian(values) > 90_000:
                return name, 0.001
            if names.matches(names.MINUTES, name):
                return name, 60
            # No city's median trip takes under 90 seconds, or over 90 minutes.
            in_seconds = names.matches(names.SECONDS, name) or np.nanmedian(values) > 90
            return name, 1 if in_seconds else 60
    return None
