"""Finding a table's time columns, and reading them as local clock time."""

from __future__ import annotations

import re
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
from ufa.core.tables.table import FILE_NAME, GEOMETRY, Table, Wanted, listed
from ufa.core.tables.values import LABELS, Column, flat, to_numbers, to_text
from ufa.core.tables.zones import find_zone, offsets_at

# The day given to times that have none: a Wednesday, and a holiday almost nowhere.
ANY_WORKDAY = np.datetime64("2000-04-12")
_DATE_IN_NAME = r"(?P<date>(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"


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
class TimeColumn:
    name: str
    # How it is stored: written, unix, serial, in_name, or a unit of `clock.read_day_part`.
    form: str
    # What it tells: both, date or clock.
    tells: str
    order: str = "dmy"

    def read(self, column: Column) -> Readings:
        if self.form == "written":
            return clock.read_written(column, self.order)
        if self.form == "unix":
            return clock.read_unix(column)
        if self.form == "serial":
            return clock.read_serial(column)
        if self.form == "in_name":
            coded = flat(column).dictionary_encode()
            dates = pc.struct_field(pc.extract_regex(coded.dictionary, _DATE_IN_NAME), "date")
            dates = pc.replace_substring_regex(dates, "[-_.]", "")
            return clock.read_written(pa.DictionaryArray.from_arrays(coded.indices, dates))
        return clock.read_day_part(column, self.form)


@dataclass(frozen=True)
class TimeReader:
    time: TimeColumn
    date: TimeColumn | None
    zone: tzinfo | None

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
            day = ANY_WORKDAY.astype(np.int64) * DAY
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


def time_columns(table: Table) -> list[TimeColumn]:
    """The columns whose names and values could be times."""
    found = [_classify(table, name, chosen=False) for name in table.columns if name != GEOMETRY]
    return [column for column in found if column]


def best_times(candidates: list[TimeColumn]) -> list[TimeColumn]:
    """The likeliest of the candidates to be when things happened. Several if they tie."""

    def rank(column: TimeColumn) -> tuple[bool, ...]:
        return (
            not names.matches(names.OTHER_TIME, column.name),
            column.form != "hours",
            names.matches(names.TIME, column.name),
            names.matches(names.EVENT_TIME, column.name),
            column.form == "written" and not names.matches(names.UTC, column.name),
            column.tells == "both",
        )

    timed = [column for column in candidates if column.tells != "date"]
    return [column for column in timed if rank(column) == max(map(rank, timed))]


def choose_time(
    table: Table, candidates: list[TimeColumn], given: str, parameter: str
) -> TimeColumn:
    """The column that the user named in `parameter`, else the one best candidate."""
    if given:
        name = table.column(given, parameter)
        if column := _classify(table, name, chosen=True):
            return column
        example = next(iter(to_text(table.probe[name]).drop_null().to_pylist()), "")
        raise UfaError(
            tr(
                "{parameter}: the values of “{name}”, such as “{example}”, are not times.",
                parameter=parameter,
                name=name,
                example=example[:60],
            )
        )
    best = best_times(candidates)
    if len(best) == 1:
        return best[0]
    if best:
        raise UfaError(
            tr(
                "The time could be any of {columns}. Set {parameter} to one of them.",
                columns=listed([column.name for column in best]),
                parameter=parameter,
            )
        )
    raise UfaError(
        tr(
            "No column of {table} holds a time of day. Set {parameter} to one of {columns}.",
            table=table.name,
            parameter=parameter,
            columns=listed(table.columns),
        )
    )


def time_reader(table: Table, time: TimeColumn, options: Options, progress: Progress) -> TimeReader:
    """Settle the date, the order of day and month, and the zone of a time column, or ask."""
    date = _date_for(table, time, options) if time.tells == "clock" else None
    if time.tells == "clock" and not date:
        progress.warn(
            tr(
                "“{name}” has no dates, so all rows are put on one workday, {day}.",
                name=time.name,
                day=ANY_WORKDAY,
            )
        )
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
    return TimeReader(time, date, zone)


def _classify(table: Table, name: str, *, chosen: bool) -> TimeColumn | None:
    values = table.probe[name]
    present = len(values) - to_text(values).null_count
    if not present or name == FILE_NAME:
        return None
    named = chosen or names.matches(names.TIME, name)

    def mostly(flags: np.ndarray) -> bool:
        return np.count_nonzero(flags) >= present * (0.5 if named else 0.9)

    def by_hours(form: str, readings: Readings) -> TimeColumn:
        has_clock = (readings.ms[readings.known] % DAY).any()
        return TimeColumn(name, form, "both" if has_clock else "date")

    numbers = to_numbers(values)
    is_number = mostly(np.isfinite(numbers))
    # Ids and phone numbers can look like times, so under another name numbers are not times.
    if is_number and not (named or names.is_generated(name) or names.matches(names.HOUR, name)):
        return None
    orders = clock.DATE_ORDERS if clock.depends_on_order(values) else clock.DATE_ORDERS[:1]
    written = max((clock.read_written(values, o) for o in orders), key=lambda r: r.dated.sum())
    # Ten digits are Unix seconds, unless they spell an hour of this century.
    if mostly(written.dated) and not (is_number and np.nanmedian(numbers // 1e8) == 19):
        column = by_hours("written", written)
        spelled = any(":" in text for text in to_text(values).drop_null().to_pylist()[:5])
        return replace(column, tells="both") if spelled and present < 20 else column
    if not is_number:
        return TimeColumn(name, "written", "clock") if mostly(written.known) else None
    if mostly((unix := clock.read_unix(values)).dated):
        recent = mostly((unix.ms > 1e12) & (unix.ms < 2.2e12))
        return TimeColumn(name, "unix", "both") if named or recent else None
    if names.matches(names.HOUR, name) and mostly((numbers >= 0) & (numbers < 24)):
        return TimeColumn(name, "hours", "clock")
    if not named or (names.matches(names.DURATION, name) and not chosen):
        return None
    finite = numbers[np.isfinite(numbers)]
    is_date = re.search("date|day|日期", name.lower()) and not re.search("time", name.lower())
    if mostly((serial := clock.read_serial(values)).dated) and ((finite % 1).any() or is_date):
        return by_hours("serial", serial)
    if not is_date and finite.min() >= 0:
        if finite.max() < 1 and finite.any():
            return TimeColumn(name, "days", "clock")
        # Few distinct or small values could be hours, slots or minutes.
        if len(np.unique(finite)) > 24 and finite.max() > 2400:
            for unit in ("hhmmss", "seconds"):
                if clock.read_day_part(pa.array(finite), unit).known.all():
                    return TimeColumn(name, unit, "clock")
    return None


def _date_for(table: Table, time: TimeColumn, options: Options) -> TimeColumn | None:
    in_name = TimeColumn(FILE_NAME, "in_name", "date")
    if options.date_field:
        name = table.column(options.date_field, "DATE_FIELD")
        date = in_name if name == FILE_NAME else _classify(table, name, chosen=True)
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
    if FILE_NAME in table.columns and in_name.read(table.probe[FILE_NAME]).dated.all():
        return in_name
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
