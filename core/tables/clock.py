"""Times out of text and numbers, as milliseconds since 1970 on whatever clock they were written."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.tables.values import (
    Column,
    flat,
    is_numeric,
    is_text,
    mask,
    plain_text,
    to_numbers,
    to_text,
    try_cast,
)
from ufa.core.tables.zones import find_zone, offsets_at

NO_TIME = np.iinfo(np.int64).min
NO_OFFSET = np.iinfo(np.int16).min
MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000
DATE_ORDERS = ("dmy", "mdy", "ymd")
# From 1980 to 2100. Times outside are the defaults of devices and databases.
_EARLIEST, _LATEST = 3652 * DAY, 47_482 * DAY

_MONTHS = {
    name: n for n, name in enumerate(re.findall("...", "janfebmaraprmayjunjulaugsepoctnovdec"), 1)
}
_FIRST_DAYS = np.arange(131 * 12).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
_NAMED_PARTS = {"y": "year", "m": "month", "d": "day"}
_HALF = "am|pm|上午|下午"
_CLOCK = (
    rf"(?P<before>{_HALF})? ?(?P<hour>\d\d?)[-:.时点](?P<minute>\d\d?)分?"
    rf"(?:[-:.]?(?P<second>\d\d?)(?:[.,:](?P<fraction>\d{{1,3}})\d*)?秒?)? ?(?P<after>{_HALF})?"
)
_ZONE = r" ?(?P<utc>z|utc|gmt)? ?(?:(?P<sign>[-+])(?P<ahead>\d\d?)(?::?(?P<further>\d\d))?)?"
_THEN_CLOCK = rf"(?:(?:[ t_,:-]+|日 ?){_CLOCK}{_ZONE}|日)?"
_WEEKDAY = r"(?:[a-z]{3,9},? )?"
_MONTH = r"(?P<name>[a-z]{3})[a-z]*\.?"
_SPELLINGS = (
    rf"(?P<year>\d{{4}})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?){_THEN_CLOCK}",
    rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<c>\d{{4}}|\d\d){_THEN_CLOCK}",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)(?:[ t_-]?(?P<hour>\d\d)"
    rf"(?::?(?P<minute>\d\d)(?::?(?P<second>\d\d)(?:\.?\d+)?)?)?{_ZONE})?(?:\.0+)?",
    rf"{_CLOCK}{_ZONE}",
    rf"{_WEEKDAY}(?P<day>\d\d?)[- /]?{_MONTH}[- /,]*(?P<year>\d{{4}}|\d\d){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?),? (?P<year>\d{{4}}){_THEN_CLOCK}",
    rf"{_WEEKDAY}{_MONTH} +(?P<day>\d\d?) {_CLOCK}{_ZONE} (?P<year>\d{{4}})",
)
_COMPILED = [re.compile(rf"[\s'\"]*{spelling}[\s'\"]*", re.IGNORECASE) for spelling in _SPELLINGS]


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
        return _of_timestamps(column)
    if is_numeric(column):
        column = pa.array(to_numbers(column), from_pandas=True).cast(pa.int64(), safe=False)
    elif is_text(column) and (plain := _as_iso(column)) is not None:
        return plain
    if not pa.types.is_dictionary(column.type):
        return _parse(plain_text(column), order)
    distinct = _parse(plain_text(column.dictionary), order)
    rows = column.indices.cast(pa.int32()).fill_null(-1).to_numpy()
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


def _of_timestamps(timestamps: pa.Array) -> Readings:
    readings = Readings.of(np.array(_milliseconds(timestamps)))
    # Not through Arrow, which has no database of zones on Windows.
    if zone := find_zone(timestamps.type.tz or ""):
        dated = readings.dated
        ahead = offsets_at(readings.ms[dated], zone, on_local_clock=False)
        readings.offset[:] = 0
        readings.offset[dated] = ahead
        readings.ms[dated] += ahead.astype(np.int64) * MINUTE
    return readings


def _milliseconds(timestamps: pa.Array) -> np.ndarray:
    kind = pa.timestamp("ms", timestamps.type.tz)
    return timestamps.cast(kind, safe=False).cast(pa.int64()).fill_null(NO_TIME).to_numpy()


def _rounded(ms: np.ndarray) -> np.ndarray:
    usable = np.abs(ms) < 1e17
    return np.where(usable, np.round(np.where(usable, ms, 0)).astype(np.int64), NO_TIME)


def _as_iso(text: pa.Array) -> Readings | None:
    """The commonest spelling, at Arrow's speed. None if any value is spelled another way."""
    times = None if pa.types.is_dictionary(text.type) else try_cast(text, pa.timestamp("ms"))
    return None if times is None else Readings.of(_milliseconds(times))


def _parse(text: pa.Array, order: str) -> Readings:
    """Values that differ only in their digits share a shape, and each shape is matched once."""
    readings = Readings.of(np.full(len(text), NO_TIME))
    if len(text) == text.null_count:
        return readings
    validity, offsets, data = text.buffers()
    stored = np.frombuffer(data or b"", np.uint8)
    zeroed = stored - (stored - ord("0")) * (stored - ord("0") < 10)
    buffers = [validity, offsets, pa.py_buffer(zeroed)]
    shapes = pa.Array.from_buffers(pa.string(), len(text), buffers, offset=text.offset)
    shapes = shapes.dictionary_encode()
    codes = shapes.indices.fill_null(-1).to_numpy()
    for code, shape in enumerate(shapes.dictionary.to_pylist()):
        found = next(filter(None, (spelling.fullmatch(shape) for spelling in _COMPILED)), None)
        if found:
            rows = np.flatnonzero(codes == code)
            alike = text.take(rows).buffers()[2]
            width = len(shape.encode())
            digits = np.frombuffer(alike, np.uint8, len(rows) * width).reshape(-1, width)
            readings.ms[rows], readings.offset[rows] = _assemble(found, digits, order)
    return readings


def _assemble(
    shape: re.Match[str], digits: np.ndarray, order: str
) -> tuple[np.ndarray, np.ndarray | int]:
    """Milliseconds and offsets from the bytes of values, one a row, that have one shape."""
    said = {name: text.lower() for name, text in shape.groupdict().items() if text}
    groups = dict(zip(order, "abc", strict=True)) if "a" in said else _NAMED_PARTS

    def number(group: str) -> np.ndarray:
        value: np.ndarray = np.zeros(len(digits), np.int32)
        if group in said:
            start = len(shape.string[: shape.start(group)].encode())
            for column in range(start, start + len(said[group])):
                value = value * 10 + (digits[:, column] - np.uint8(ord("0")))
        return value

    hour, minute, second = number("hour"), number("minute"), number("second")
    if half := said.get("before") or said.get("after"):
        hour = hour % 12 + (12 if half in ("pm", "下午") else 0)
    thousandths = number("fraction") * 10 ** (3 - len(said.get("fraction", "")))
    ms = (hour * HOUR + minute * MINUTE + second * 1000 + thousandths).astype(np.int64)
    valid = (ms <= DAY) & (minute < 60) & (second < 61)

    if groups["y"] in said:
        year, day = number(groups["y"]), number(groups["d"])
        if len(said[groups["y"]]) <= 2:
            year = (year + 30) % 100 + 1970
            valid &= len(said[groups["y"]]) == 2
        month = _MONTHS.get(said["name"], 0) if "name" in said else number(groups["m"])
        months = (year - 1970) * 12 + month - 1
        first, following = (_FIRST_DAYS.take(months + n, mode="clip") for n in (0, 1))
        valid &= (month >= 1) & (month <= 12) & (months >= 0)
        valid &= (day >= 1) & (day <= following - first)
        ms += (first + day - 1) * DAY

    offset: np.ndarray | int = 0 if "utc" in said else NO_OFFSET
    if "sign" in said:
        offset = (number("ahead") * 60 + number("further")) * (-1 if said["sign"] == "-" else 1)
    return np.where(valid, ms, NO_TIME), offset
