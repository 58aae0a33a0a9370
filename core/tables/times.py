"""Reading a time column as local clock time."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import tzinfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables import clock, names
from ufa.core.tables.clock import DAY, MINUTE, NO_OFFSET, NO_TIME, Readings
from ufa.core.tables.options import Options
from ufa.core.tables.table import FILE_NAME, Table, Wanted, listed
from ufa.core.tables.time_columns import TimeColumn, classify, time_columns
from ufa.core.tables.values import LABELS, flat
from ufa.core.tables.zones import find_zone, offsets_at

# The day given to times that have none: a Wednesday, and a holiday almost nowhere.
ANY_WORKDAY = np.datetime64("2000-04-12")
_IN_NAME = TimeColumn(FILE_NAME, "in_name", "date")


@dataclass(frozen=True)
class Times:
    """`ms` never jumps, so it orders rows; adding `shift` minutes gives the local clock."""

    ms: np.ndarray
    shift: np.ndarray

    @property
    def known(self) -> np.ndarray:
        return self.ms != NO_TIME

    @property
    def local(self) -> np.ndarray:
        ms = np.where(self.known, self.ms + self.shift.astype(np.int64) * MINUTE, NO_TIME)
        return ms.view("datetime64[ms]").astype("datetime64[s]")


@dataclass(frozen=True)
class TimeReader:
    time: TimeColumn
    date: TimeColumn | None
    zone: tzinfo | None
    # The date of times that have none in any column.
    day: np.datetime64 = ANY_WORKDAY

    @property
    def wanted(self) -> Wanted:
        kinds = {"unix": pa.float64(), "serial": pa.float64()}
        dates = {self.date.name: LABELS} if self.date else {}
        return {self.time.name: kinds.get(self.time.form), **dates}

    def read(self, rows: pa.Table) -> Times:
        readings = self.time.read(rows[self.time.name])
        ms, offset = readings.ms, readings.offset
        if self.date:
            days = self.date.read(rows[self.date.name])
            # A spreadsheet may give a time of day a date of its own.
            ms = np.where(days.dated & readings.known, days.ms // DAY * DAY + ms % DAY, NO_TIME)
        elif self.time.tells == "clock":
            day = self.day.astype(np.int64) * DAY
            ms = np.where(readings.known, ms % DAY + day, NO_TIME)
        known = Readings(ms, offset).dated
        if names.matches(names.UTC, self.time.name):
            offset = np.where(offset == NO_OFFSET, np.int16(0), offset)

        stated = known & (offset != NO_OFFSET)
        shift = np.where(stated, offset, np.int16(0))
        ms = np.where(known, ms - shift.astype(np.int64) * MINUTE, NO_TIME)
        if self.zone:
            shift[stated] = offsets_at(ms[stated], self.zone, on_local_clock=False)
            plain = known & ~stated
            shift[plain] = offsets_at(ms[plain], self.zone, on_local_clock=True)
            ms[plain] -= shift[plain].astype(np.int64) * MINUTE
        return Times(ms, shift)

    def later(self, times: Times, seconds: np.ndarray) -> Times:
        """The times so many seconds on, perhaps across a change of the clocks."""
        known = times.known & (np.abs(seconds) < 1e8)
        ms = np.where(
            known, times.ms + (np.where(known, seconds, 0) * 1000).astype(np.int64), NO_TIME
        )
        shift = times.shift.copy()
        if self.zone:
            shift[known] = offsets_at(ms[known], self.zone, on_local_clock=False)
        return Times(ms, shift)


def time_reader(table: Table, time: TimeColumn, options: Options, progress: Progress) -> TimeReader:
    """Settle the date, the order of day and month, and the zone of a time column, or ask."""
    date = _date_for(table, time, options) if time.tells == "clock" else None
    day, in_name = ANY_WORKDAY, _IN_NAME.read(pa.array([table.name]))
    if time.tells == "clock" and not date and in_name.dated[0]:
        day = np.datetime64(int(in_name.ms[0] // DAY), "D")
        progress.info(tr("The date is taken from the file's name: {day}.", day=day))
    elif time.tells == "clock" and not date:
        progress.warn(
            tr(
                "“{name}” has no dates, so all rows are put on one workday, {day}.",
                name=time.name,
                day=ANY_WORKDAY,
            )
        )
    if time.tells == "date":
        progress.warn(tr("“{name}” has no time of day, so all is at midnight.", name=time.name))
    zone = find_zone(options.time_zone)
    time = _with_order(table, time, options, progress)
    date = date and _with_order(table, date, options, progress)
    readings = time.read(table.sample[time.name])
    offsets = set(np.unique(readings.offset[readings.known]).tolist())
    in_utc = offsets == {0} or (NO_OFFSET in offsets and names.matches(names.UTC, time.name))
    if in_utc and not zone:
        raise UfaError(
            tr(
                "The times in “{name}” are in UTC, and the local hour is needed. Set TIME_ZONE to "
                "the city's zone, such as Asia/Shanghai or America/New_York, or to UTC if they "
                "already show the local clock.",
                name=time.name,
            )
        )
    source = listed([column.name for column in (date, time) if column])
    if zone and (in_utc or offsets - {NO_OFFSET}):
        progress.info(tr("Time: {columns}, converted to {zone}.", columns=source, zone=zone))
    else:
        progress.info(tr("Time: {columns}, as local clock time.", columns=source))
    return TimeReader(time, date, zone, day)


def _date_for(table: Table, time: TimeColumn, options: Options) -> TimeColumn | None:
    if options.date_field:
        name = table.column(options.date_field, "DATE_FIELD")
        date = _IN_NAME if name == FILE_NAME else classify(table, name, chosen=True)
        if not date or date.tells == "clock":
            raise UfaError(tr("DATE_FIELD: the values of “{name}” are not dates.", name=name))
        return date
    dates = [column for column in time_columns(table) if column.tells == "date"]
    same_end = [date for date in dates if names.trip_end(date.name) == names.trip_end(time.name)]
    dates = same_end or dates
    if len(dates) > 1:
        raise UfaError(
            tr(
                "The date could be any of {columns}. Set DATE_FIELD to one of them.",
                columns=listed([date.name for date in dates]),
            )
        )
    if dates:
        return dates[0]
    if FILE_NAME in table.columns and _IN_NAME.read(table.probe[FILE_NAME]).dated.all():
        return _IN_NAME
    return None


def _with_order(table: Table, time: TimeColumn, options: Options, progress: Progress) -> TimeColumn:
    """Settle whether 01/02/2024 is in January, reading on until some date rules the rest out."""
    if time.form != "written" or not clock.depends_on_order(table.probe[time.name]):
        return time
    if options.date_order != "auto":
        return replace(time, order=options.date_order)

    def distinct_dates(rows: pa.Table) -> set[str]:
        pattern = r"^\W*(?P<date>\d\d?[-/.]\d\d?[-/.]\d+)"
        dates = pc.extract_regex(flat(rows[time.name]).cast(pa.string()), pattern)
        return set(pc.struct_field(dates, "date").drop_null().unique().to_pylist())

    def readings(dates: set[str]) -> dict[bytes, str]:
        """The orders that fit the most dates, less those that read them just as another does."""
        column = pa.array(sorted(dates), pa.string())
        read = {order: clock.read_written(column, order) for order in clock.DATE_ORDERS}
        most = max(found.dated.sum() for found in read.values())
        return {r.ms.tobytes(): order for order, r in read.items() if r.dated.sum() == most}

    dates = distinct_dates(table.sample)
    quiet = Progress(is_cancelled=progress.is_cancelled)
    for more in table.map({time.name: None}, distinct_dates, quiet):
        dates |= more
        # Orders that agree so far may part later, unless the others are ruled out.
        column = pa.array(sorted(dates), pa.string())
        if sum(clock.read_written(column, o).dated.all() for o in clock.DATE_ORDERS) == 1:
            break
    orders = list(readings(dates).values())
    if len(orders) > 1:
        raise UfaError(
            tr(
                "In “{name}”, the day and month of dates such as {example} could be either way "
                "round. Set DATE_ORDER to {orders}.",
                name=time.name,
                example=min(dates),
                orders=" / ".join(orders),
            )
        )
    progress.info(
        tr("Dates in “{name}” are in the order {order}.", name=time.name, order=orders[0])
    )
    return replace(time, order=orders[0])
