"""Finding the columns that hold a table's coordinates."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables import names
from ufa.core.tables.options import Options
from ufa.core.tables.shapes import Ends, follows_standard, read_ends
from ufa.core.tables.table import FILE_NAME, GEOMETRY, Table, Wanted, listed
from ufa.core.tables.values import is_numeric, to_numbers, to_text


@dataclass(frozen=True)
class Place:
    """Two columns of numbers, or one column of pairs or shapes."""

    columns: tuple[str, ...]
    # How sure it is that x comes first: chosen, named, standard or unknown.
    order: str
    is_line: bool = False

    @property
    def wanted(self) -> Wanted:
        return dict.fromkeys(self.columns, pa.float64() if len(self.columns) == 2 else None)

    @property
    def end(self) -> str:
        return names.trip_end(self.columns[0])

    @property
    def datum(self) -> str:
        """The datum that the column's name states, if any."""
        stated = (key for key, rule in names.DATUMS.items() if names.matches(rule, self.columns[0]))
        return next(stated, "")

    def read(self, rows: pa.Table) -> Ends:
        if len(self.columns) == 1:
            return read_ends(rows[self.columns[0]])
        xy = np.column_stack([to_numbers(rows[name]) for name in self.columns])
        return Ends(xy, xy, np.ones(len(xy), np.int8))

    def sample(self, rows: pa.Table) -> np.ndarray:
        """The rows' places, less blanks and zeros."""
        xy = self.read(rows).first
        return xy[np.isfinite(xy).all(axis=1) & xy.any(axis=1)]

    def __str__(self) -> str:
        return tr("the geometry") if self.columns == (GEOMETRY,) else listed(list(self.columns))


def find_places(table: Table) -> list[Place]:
    """Every column or pair of columns that could be coordinates, in the table's order."""
    places = _named_pairs(table)
    for name in table.columns:
        if place := _one_column(table, name, chosen=False):
            places.append(place)
    places = [place for place in places if len(place.sample(table.probe))]
    return places or _unnamed_pairs(table)


def given_place(table: Table, x: str, y: str, prefix: str = "") -> Place | None:
    """The place that the parameters `X_FIELD` and `Y_FIELD`, after `prefix`, name."""
    if not x and not y:
        return None
    given = {f"{prefix}X_FIELD": x, f"{prefix}Y_FIELD": y}
    columns = tuple(dict.fromkeys(table.column(name, key) for key, name in given.items() if name))
    if len(columns) == 2:
        return Place(columns, "chosen")
    if place := _one_column(table, columns[0], chosen=True):
        return place
    raise UfaError(
        tr(
            "“{name}” does not hold two coordinates. Set {prefix}X_FIELD and {prefix}Y_FIELD.",
            name=columns[0],
            prefix=prefix,
        )
    )


def best_places(table: Table, places: list[Place], options: Options) -> list[Place]:
    """The likeliest of several ways in which a table gives one place. Several if they tie."""

    def rank(place: Place) -> tuple[int, ...]:
        in_degrees = np.abs(np.median(place.sample(table.probe), axis=0)).max() <= 180
        if options.datum == "auto":
            datum = {"wgs84": 2, "": 0}.get(place.datum, 1)
        else:
            datum = {options.datum: 2, "": 1}.get(place.datum, 0)
        in_layer = place.columns == (GEOMETRY,)
        is_bare = names.matches(names.BARE_PLACE, place.columns[0])
        return in_layer, not place.is_line, bool(in_degrees), datum, len(place.columns), is_bare

    return [place for place in places if rank(place) == max(map(rank, places))]


def choose_place(table: Table, places: list[Place], options: Options, prefix: str = "") -> Place:
    best = best_places(table, places, options)
    if not best:
        raise UfaError(
            tr(
                "No coordinates were recognised in {table}. Set {prefix}X_FIELD and "
                "{prefix}Y_FIELD to two of {columns}.",
                table=table.name,
                prefix=prefix,
                columns=listed(table.columns),
            )
        )
    first = best[0].read(table.probe).first
    if all(np.array_equal(first, other.read(table.probe).first, True) for other in best[1:]):
        return best[0]
    raise UfaError(
        tr(
            "The coordinates could be {candidates}. Set {prefix}X_FIELD and {prefix}Y_FIELD.",
            candidates=" / ".join(map(str, best)),
            prefix=prefix,
        )
    )


def _named_pairs(table: Table) -> list[Place]:
    """Columns whose names differ only in the axis, such as `start_lng` and `start_lat`."""

    def stems(axis: re.Pattern[str]) -> dict[str, str]:
        return {
            axis.sub("", names.words(name)).replace(" ", ""): name
            for name in table.columns
            if names.matches(axis, name) and np.isfinite(to_numbers(table.probe[name])).any()
        }

    pairs: list[tuple[str, str]] = []
    for x_axis, y_axis in ((names.LONGITUDE, names.LATITUDE), (names.X, names.Y)):
        xs, ys = stems(x_axis), stems(y_axis)
        found = [(xs[stem], ys[stem]) for stem in xs if stem in ys]
        if not found and len(xs) == len(ys) == 1:
            (x,), (y,) = xs.values(), ys.values()
            found = [(x, y)] if names.trip_end(x) == names.trip_end(y) else []
        pairs += [pair for pair in found if pair not in pairs and pair[0] != pair[1]]
    # Surveyors in China and elsewhere call the northing x, so x and y prove less.
    return [
        Place(pair, "named" if names.matches(names.LONGITUDE, pair[0]) else "standard")
        for pair in sorted(pairs, key=lambda pair: table.columns.index(pair[0]))
    ]


def _one_column(table: Table, name: str, *, chosen: bool) -> Place | None:
    values = table.probe[name]
    if is_numeric(values) or name == FILE_NAME:
        return None
    ends = read_ends(values)
    found = np.isfinite(ends.first).all(axis=1)
    if name != GEOMETRY:
        present = len(values) - to_text(values).null_count
        # Whole numbers are lists of ids, or one number with a decimal comma.
        if not found.any() or found.sum() < present / 2 or not (ends.first[found] % 1).any():
            return None
        if not (chosen or names.matches(names.LOCATION, name) or _is_compact(ends.first[found])):
            return None
    place = Place((name,), "unknown", is_line=bool((ends.points[found] > 1).any()))
    text = names.words(name)
    if re.search(r"(lng|lon).*lat|x ?y", text) or follows_standard(values):
        return replace(place, order="standard")
    return place


def _unnamed_pairs(table: Table) -> list[Place]:
    """Neighbouring columns of fine fractions that stay within one region."""
    columns = []
    for name in table.columns:
        numbers = to_numbers(table.probe[name])
        numbers = numbers[np.isfinite(numbers) & (numbers != 0)]
        if len(numbers) and not names.matches(names.TIME, name):
            size = np.abs(np.median(numbers))
            digits = 3 if size <= 180 else 0
            is_fine = np.mean(np.abs(numbers - numbers.round(digits)) > 1e-7) > 0.4
            if is_fine and (size <= 180 or 1e5 < size < 1e8) and _is_compact(numbers):
                columns.append(name)
    pairs = list(zip(columns[::2], columns[1::2], strict=False))
    if len(columns) % 2:
        pairs = [pair for pair in pairwise(table.columns) if set(pair) <= set(columns)]
        pairs = pairs if len(pairs) == 1 else []
    axes = (names.LONGITUDE, names.LATITUDE)
    return [
        Place(pair, "unknown")
        for pair in pairs
        if not any(all(names.matches(axis, name) for name in pair) for axis in axes)
    ]


def _is_compact(coordinates: np.ndarray) -> bool:
    low, middle, high = np.percentile(coordinates, [25, 50, 75], axis=0)
    return bool((high - low < np.where(np.abs(middle) <= 180, 2, 200_000)).all())
