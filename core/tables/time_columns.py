"""Finding the columns that hold times, and the form in which each holds them."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables import clock, names
from ufa.core.tables.clock import DAY, Readings
from ufa.core.tables.table import FILE_NAME, GEOMETRY, Table, listed
from ufa.core.tables.values import Column, flat, mask, to_numbers, to_text

_DATE_IN_NAME = r"(?P<date>(?:19|20)\d\d[-_.]?[01]\d[-_.]?[0-3]\d)"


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


def time_columns(table: Table) -> list[TimeColumn]:
    """The columns whose names and values could be times."""
    found = [classify(table, name, chosen=False) for name in table.columns if name != GEOMETRY]
    columns = [column for column in found if column]
    if any(column.tells == "clock" for column in columns):
        return columns
    return [replace(c, tells="both") if _begins_at_midnight(table, c) else c for c in columns]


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
        if column := classify(table, name, chosen=True):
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


def classify(table: Table, name: str, *, chosen: bool) -> TimeColumn | None:
    """How a column holds times, if it does. One that the user has `chosen` may have any name."""
    values = table.probe[name]
    present = len(values) - to_text(values).null_count
    if not present or name == FILE_NAME:
        return None
    named = chosen or names.matches(names.TIME, name)
    is_hour = names.matches(names.HOUR, name)

    def mostly(flags: np.ndarray) -> bool:
        return bool(np.count_nonzero(flags) >= present * (0.5 if named else 0.9))

    def dated(form: str, readings: Readings) -> TimeColumn:
        has_clock = (readings.ms[readings.known] % DAY).any()
        return TimeColumn(name, form, "both" if has_clock else "date")

    numbers = to_numbers(values)
    is_number = mostly(np.isfinite(numbers))
    # Ids and phone numbers can look like times, so under another name numbers are not times.
    if is_number and not (named or is_hour or names.is_generated(name)):
        return None
    orders = clock.DATE_ORDERS if clock.depends_on_order(values) else clock.DATE_ORDERS[:1]
    written = max((clock.read_written(values, o) for o in orders), key=lambda r: r.dated.sum())
    if mostly(written.dated):
        return dated("written", written)
    if names.matches(names.DURATION, name) and not chosen:
        return None
    if not is_number:
        return TimeColumn(name, "written", "clock") if mostly(written.known) else None

    if mostly((unix := clock.read_unix(values)).dated):
        # Without a name, only times of 2001 to 2039 that vary as times do.
        likely = mostly((unix.ms > 1e12) & (unix.ms < 2.2e12)) and len(np.unique(unix.ms)) > 1
        return TimeColumn(name, "unix", "both") if named or likely else None
    if is_hour and mostly((numbers >= 0) & (numbers < 24)):
        return TimeColumn(name, "hours", "clock")
    if not named:
        return None
    is_date = names.matches(names.DATE, name)
    if mostly((serial := clock.read_serial(values)).dated) and (is_date or np.nansum(numbers % 1)):
        return dated("serial", serial)
    unit = None if is_date else _unit_of_day(table.sample[name])
    return TimeColumn(name, unit, "clock") if unit else None


def _unit_of_day(values: Column) -> str | None:
    numbers = np.unique(to_numbers(values))
    numbers = numbers[np.isfinite(numbers)]
    if numbers[0] >= 0 and 0 < numbers[-1] < 1:
        return "days"
    # Small or few values could as well be hours, slots or minutes.
    is_padded = mask(pc.match_substring_regex(to_text(values), r"^0\d{5}$")).any()
    if is_padded or (len(numbers) > 24 and numbers[-1] > 2400):
        for unit in ("hhmmss", "seconds"):
            if clock.read_day_part(pa.array(numbers), unit).known.all():
                return unit
    return None


def _begins_at_midnight(table: Table, column: TimeColumn) -> bool:
    """Whether a column shows a clock, and the sample is too short for it to have moved."""
    text = to_text(table.probe[column.name])
    shows_clock = mask(pc.match_substring(text, ":")).any()
    return bool(shows_clock) and (len(text) < 20 or len(text.unique()) == 1)
