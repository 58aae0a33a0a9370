"""How a text file is laid out: its separator, and where its header and its rows begin."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice, pairwise

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables.names import is_telling

SEPARATORS = ",;\t| "
_LINES = 60
_NUMBER = r"[-+]?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?"
_DECIMAL = r"-?\d+\.\d+"
# A number, a time, a pair of coordinates or a shape: what a header never holds.
_VALUE = re.compile(
    rf"{_NUMBER}|\d{{1,4}}[-/.:年][-\d/.:+TZ 年月日时分秒]+(?:[AP]M|UTC)?"
    rf"|[(\[]*{_DECIMAL}[,;] ?{_DECIMAL}(?:[)\]].*|(?:[;|]{_DECIMAL},{_DECIMAL})*)"
    r"|(?:MULTI)?(?:POINT|LINESTRING|POLYGON) ?Z? ?\(.*",
    re.DOTALL,
)


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[str]
    # Lines above the first row of data.
    skip: int
    # Whether a space follows each separator.
    padded: bool
    decimal: str
    # Whether rows leave out their last cells when those are empty.
    ragged: bool


@dataclass(frozen=True)
class _Split:
    """The first lines of a file, as one separator would divide them."""

    separator: str
    rows: list[list[str]]
    first_lines: list[int]

    @property
    def width(self) -> int:
        widths = Counter(len(row) for row in self.rows if any(map(_is_value, row)))
        return max(widths, key=lambda width: (widths[width], width), default=0)

    def score(self) -> tuple[bool, int, int]:
        """The right separator leaves the most clean values in rows of one width."""
        width = self.width
        even = [row for row in self.rows if len(row) == width]
        # Cutting a timestamp at its space, or a pair at its comma, gains nothing.
        values = sum(len(cell) + 1 for row in even for cell in row if _is_value(cell))
        return width > 1, values, len(even)


def find_layout(head: str, table: str) -> Layout:
    """The layout of a file that begins with `head`."""
    lines = re.split(r"\r\n|\r|\n", head, maxsplit=_LINES)[:_LINES]
    splits = [_split(lines, mark) for mark in SEPARATORS if any(mark in line for line in lines)]
    split = max(splits, key=_Split.score, default=None)
    if split is None or not split.width:
        raise NoTableError(
            tr("{table} has no rows with coordinates or other numbers in them.", table=table)
        )

    width = split.width
    even = [row for row in split.rows if len(row) == width]
    value_columns = [
        column
        for column in range(width)
        if sum(_is_value(row[column]) for row in even)
        >= max(1, 0.5 * sum(bool(row[column]) for row in even))
    ]

    def share(row: list[str], of_values: bool) -> float:
        cells = [row[column] for column in value_columns if column < len(row) and row[column]]
        return sum(_is_value(cell) == of_values for cell in cells) / max(1, len(value_columns))

    first_row = next(
        (i for i, row in enumerate(split.rows) if len(row) == width and share(row, True) > 0.5), 0
    )
    # Of a title, group names, column names and units, the names say the most.
    headers = [
        (sum(map(is_telling, set(row))), len(set(filter(None, row))), i)
        for i, row in enumerate(split.rows[:first_row])
        if share(row, False) >= 0.5 and sum(map(bool, row)) > 1
    ]
    header: list[str] = []
    ragged = False
    skip = split.first_lines[first_row]
    if headers:
        index = max(headers)[2]
        header, skip = split.rows[index], split.first_lines[index + 1]
        lengths = Counter(len(row) for row in split.rows[index + 1 :] if any(map(_is_value, row)))
        ragged = lengths.total() - lengths[width] > 1 and max(lengths) <= len(header)
        if split.separator == " " and len(header) < width:
            header = _with_dates_named(header, even[-1])
        if ragged:
            width = len(header)
        else:
            _check_header(header, even, table)
    padded = split.separator != " " and f"{split.separator} " in lines[split.first_lines[first_row]]
    has_commas = any(re.fullmatch(r"-?\d+,\d{4,}", cell) for row in even for cell in row)
    decimal = "," if has_commas and split.separator != "," else "."
    return Layout(split.separator, _unique_names(header, width), skip, padded, decimal, ragged)


class NoTableError(UfaError):
    """A file holds no data, as an empty export or a folder's README does not."""


def _is_value(cell: str) -> bool:
    return bool(_VALUE.fullmatch(cell))


def _split(lines: list[str], separator: str) -> _Split:
    # The middle of a long polyline tells nothing, and would exceed the csv module's limit.
    short = (line if len(line) < 100_000 else line[:2000] + line[-2000:] for line in lines)
    reader = csv.reader(
        ((line.strip() if separator == " " else line).replace("\0", "") for line in short),
        delimiter=separator,
        skipinitialspace=True,
    )
    rows, first_lines, line = [], [], 0
    try:
        for row in islice(reader, _LINES):
            if any(cells := [cell.strip() for cell in row]):
                rows.append(cells)
                first_lines.append(line)
            line = reader.line_num
    except csv.Error:
        pass  # The rows so far speak for this separator.
    return _Split(separator, rows, first_lines)


def _with_dates_named(header: list[str], row: list[str]) -> list[str]:
    """Spaces that separate columns also cut each timestamp into a date and a time."""
    header = list(header)
    for position, pair in enumerate(pairwise(row)):
        if position < len(header) and re.fullmatch(
            r"\d+[-/.]\d+[-/.]\d+ \d+:[\d:.]+", " ".join(pair)
        ):
            header.insert(position, f"{header[position]}_date")
    return header


def _check_header(header: list[str], rows: list[list[str]], table: str) -> None:
    named = max(i for i, name in enumerate(header) if name) + 1
    filled = max(i for row in rows for i, cell in enumerate(row) if cell) + 1
    if len(header) < filled or len(rows[0]) < named:
        raise UfaError(
            tr(
                "The header of {table} names {named} columns, but its rows have {width}. A value "
                "that holds the separator, such as a decimal comma, must be in quotes.",
                table=table,
                named=named,
                width=len(rows[0]),
            )
        )


def _unique_names(header: list[str], width: int) -> list[str]:
    names: list[str] = []
    for position, given in enumerate((header + [""] * width)[:width], start=1):
        name = given.lstrip("#").strip() or f"field_{position}"
        while name.lower() in map(str.lower, names):
            name += f"_{position}"
        names.append(name)
    return names
