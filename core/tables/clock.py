"""Times out of text and numbers, as milliseconds since 1970 on whatever clock they were written."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.tables.values import Column, flat, is_numeric, is_text, mask, to_numbers, to_text

NO_TIME = np.iinfo(np.int64).min
NO_OFFSET = np.iinfo(np.int16).min
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
DATE_ORDERS = ("dmy", "mdy", "ymd")
# From 1980 to 2100. Times outside are the defaults of devices and databases.
_EARLIEST, _LATEST = 3652 * DAY, 47_482 * DAY

_MONTHS = pa.array(re.findall("...", "janfebmaraprmayjunjulaugsepoctnovdec"))
_HALF = "am|pm|上午|下午"
_CLOCK = (
    rf"(?P<before>{_HALF})? ?(?P<hour>\d\d?)[-:.时点](?P<minute>\d\d?)分?"
    rf"(?:[-:.]?(?P<second>\d\d?(?:[.,]\d+)?)秒?)? ?(?P<after>{_HALF})?"
)
_ZONE = r" ?(?P<utc>z|utc|gmt)? ?(?P<offset>[-+]\d\d?(?::?\d\d)?)?"
_THEN_CLOCK = rf"(?:(?:[ t_,:-]+|日 ?){_CLOCK}{_ZONE}|日)?"
_WEEKDAY = r"(?:[a-z]{3,9},? )?"
_MONTH = r"(?P<name>[a-z]{3})[a-z]*\.?"
_SPELLINGS = (
    rf"(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?){_THEN_CLOCK}",
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{{4}}|\d\d){_THEN_CLOCK}",
    r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)(?:[ t_-]?(?P<hour>\d\d)"
    rf"(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:\.?\d+)?)?)?{_ZONE})?(?:\.0+)?",
    rf"{_CLOCK}{_ZONE}",
    rf"{_WEEKDAY}(?P<day>\d\d?)[- /]?{_MONTH}[- /,]*(?P<year>\d{{4}}|\d\d){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?),? (?P<year>\d{{4}}){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) {_CLOCK}{_ZONE} (?P<year>\d{{4}})",
)


@dataclass
class Readings:
    """What clocks showed. A time of day alone is a reading on the first day of 1970."""

    ms: np.ndarray
    # Minutes ahead of UTC where the value says so, else NO_OFFSET.
    offset: np.ndarray

    @classmethod
    def of(cls, ms: np.ndarray, offset: int = NO_OFFSET) -> Readings:
        return cls(ms, np.full(len(ms), offset, np.int16))

    @property
    def known(self) -> np.ndarray:
        return self.ms != NO_TIME

    @property
    def dated(self) -> np.ndarray:
        return (self.ms >= _EARLIEST) & (self.ms < _LATEST)


def read_written(column: Column, order: str = "dmy") -> Readings:
    """Dates and times in text, in typed columns, or in digits such as 20170706123201."""
    column = flat(column)
    if pa.types.is_timestamp(column.type):
        local = pc.local_timestamp(column) if column.type.tz else column
        readings = Readings.of(_milliseconds(local))
        if column.type.tz:
            readings.offset[:] = (readings.ms - _milliseconds(column)) // MINUTE
        return readings
    if is_numeric(column):
        column = pa.array(to_numbers(column), from_pandas=True).cast(pa.int64(), safe=False)
    elif is_text(column) and (plain := _as_iso(column)) is not None:
        return plain
    coded = column if pa.types.is_dictionary(column.type) else column.dictionary_encode()
    distinct = _parse(pc.ascii_lower(to_text(coded.dictionary)), order)
    rows = coded.indices.cast(pa.int32()).fill_null(-1).to_numpy()
    return Readings(
        np.append(distinct.ms, NO_TIME)[rows],
        np.append(distinct.offset, np.int16(NO_OFFSET))[rows],
    )


def read_unix(column: Column) -> Readings:
    """Seconds, or milli-, micro- or nanoseconds, since 1970 in UTC. Their size tells which."""
    numbers = to_numbers(column)
    scale = np.select([numbers < 1e11, numbers < 1e14, numbers < 1e17], [1e3, 1, 1e-3], 1e-6)
    return Readings.of(_rounded(numbers * scale), 0)


def read_serial(column: Column) -> Readings:
    """A spreadsheet's days since 1899, to the second."""
    return Readings.of(_rounded(np.round((to_numbers(column) - 25_569) * 86_400) * 1000))


def read_day_part(column: Column, unit: str) -> Readings:
    """A time of day as a number: of `hours`, `seconds` or `days`, or as the digits `hhmmss`."""
    numbers = to_numbers(column)
    if unit == "hhmmss":
        hour, minute, second = numbers // 10_000, numbers // 100 % 100, numbers % 100
        seconds = np.where(
            (minute < 60) & (second < 60), hour * 3600 + minute * 60 + second, np.nan
        )
    else:
        seconds = np.round(numbers * {"hours": 3600, "seconds": 1, "days": 86_400}[unit])
    return Readings.of(
        _rounded(np.where((seconds >= 0) & (seconds < 86_400), seconds, np.nan) * 1e3)
    )


def depends_on_order(column: Column) -> bool:
    """Whether some dates are like 01/02/2024, and so need the order of their parts."""
    if not is_text(column):
        return False
    return bool(mask(pc.match_substring_regex(to_text(column), r"^\d\d?[-/.]\d\d?[-/.]\d\d")).any())


def _milliseconds(timestamps: pa.Array) -> np.ndarray:
    kind = pa.timestamp("ms", timestamps.type.tz)
    return timestamps.cast(kind, safe=False).cast(pa.int64()).fill_null(NO_TIME).to_numpy()


def _rounded(ms: np.ndarray) -> np.ndarray:
    usable = np.abs(ms) < 1e17
    return np.where(usable, np.round(np.where(usable, ms, 0)).astype(np.int64), NO_TIME)


def _as_iso(text: pa.Array) -> Readings | None:
    """The commonest spelling, at Arrow's speed. None if any value is spelled another way."""
    if len(text) and re.fullmatch(r"\d{4}-\d\d-\d\d[ T][\d:.]+", text[0].as_py() or ""):
        try:
            return Readings.of(_milliseconds(text.cast(pa.string()).cast(pa.timestamp("us"))))
        except pa.ArrowInvalid:
            pass
    return None


def _parse(text: pa.Array, order: str) -> Readings:
    readings = Readings.of(np.full(len(text), NO_TIME))
    left = np.flatnonzero(mask(text.is_valid()))
    for spelling in _SPELLINGS:
        if not len(left):
            break
        found = pc.extract_regex(text.take(left), f"^{spelling}$")
        hit = mask(found.is_valid())
        if hit.any():
            fields = [field.name for field in found.type]
            parts = dict(zip(fields, found.filter(hit).flatten(), strict=True))
            readings.ms[left[hit]], readings.offset[left[hit]] = _assemble(parts, order)
            left = left[~hit]
    return readings


def _assemble(parts: dict[str, pa.Array], order: str) -> tuple[np.ndarray, np.ndarray]:
    """Milliseconds and offsets from the named groups of a spelling."""

    def number(name: str) -> np.ndarray:
        text = pc.replace_substring(parts[name], ",", ".") if name == "second" else parts[name]
        return pc.if_else(pc.equal(text, ""), "0", text).cast(pa.float64()).to_numpy()

    def says(name: str, *values: str) -> np.ndarray:
        return mask(pc.is_in(parts[name], pa.array(values)))

    hour, minute, second = number("hour"), number("minute"), number("second")
    if "after" in parts:
        morning = says("before", "am", "上午") | says("after", "am", "上午")
        afternoon = says("before", "pm", "下午") | says("after", "pm", "下午")
        hour = np.where(morning | afternoon, hour % 12 + 12 * afternoon, hour)
    ms = hour * HOUR + minute * MINUTE + second * 1000
    valid = (ms <= DAY) & (minute < 60) & (second < 61)

    if "a" in parts:
        letters = {"d": "day", "m": "month", "y": "year"}
        parts |= {letters[letter]: parts[slot] for letter, slot in zip(order, "abc", strict=True)}
    if "year" in parts:
        if "name" in parts:
            month = pc.index_in(parts["name"], _MONTHS).fill_null(-1).to_numpy() + 1
        else:
            month = number("month")
        year, day = number("year"), number("day")
        year = np.where(year < 100, (year + 30) % 100 + 1970, year)
        months = ((year - 1970) * 12 + month - 1).astype(np.int64)
        bounds = np.array([months, months + 1]).astype("datetime64[M]")
        first, following = bounds.astype("datetime64[D]").astype(np.int64)
        valid &= (month >= 1) & (month <= 12) & (day >= 1) & (day <= following - first)
        ms = ms + (first + day - 1) * DAY

    zones = parts["offset"].dictionary_encode()
    minutes = np.array([offset_minutes(zone) for zone in zones.dictionary.to_pylist()], np.int16)
    offset = minutes[zones.indices.to_numpy()]
    offset[(offset == NO_OFFSET) & ~says("utc", "")] = 0
    return _rounded(np.where(valid, ms, np.nan)), offset


def offset_minutes(text: str) -> int:
    """`+08:00`, `-0530` or `8` in minutes, or NO_OFFSET."""
    found = re.fullmatch(r"([-+]?)(0?\d|1[0-4])(?::?([0-5]\d))?", text)
    if not found:
        return NO_OFFSET
    return (int(found[2]) * 60 + int(found[3] or 0)) * (-1 if found[1] == "-" else 1)
