"""Tables of points: POIs, posts, check-ins and heat points."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables import names
from ufa.core.tables.attributes import attribute_columns, with_attributes
from ufa.core.tables.frames import find_frame, is_placed
from ufa.core.tables.options import Options
from ufa.core.tables.places import choose_place, find_places, given_place
from ufa.core.tables.table import Table, Tally, listed, stacked
from ufa.core.tables.time_columns import best_times, choose_time, time_columns
from ufa.core.tables.times import TimeReader, time_reader
from ufa.core.tables.values import are_repeats, to_counts


@dataclass(frozen=True)
class Points:
    xy: np.ndarray
    crs: str
    # On the local clock; None for a table without times.
    time: np.ndarray | None
    attributes: pa.Table


def read_points(
    table: Table,
    options: Options,
    columns: Sequence[str],
    time: TimeReader | None,
    progress: Progress,
) -> Points:
    """The rows that have a place, with `columns`. Cleaning drops rows that repeat in all three."""
    place = given_place(table, options.x_field, options.y_field)
    place = place or choose_place(table, find_places(table), options)
    frame = find_frame(table, place, options, progress)

    def convert(rows: pa.Table) -> tuple[np.ndarray, np.ndarray, pa.Table, Tally]:
        ends, tally = place.read(rows), Tally()
        xy = frame.arrange((ends.first + ends.last) / 2 if place.is_line else ends.first)
        kept = tally.keep(
            np.ones(len(rows), bool), (is_placed(xy, frame), tr("rows with no possible position"))
        )
        times = time.read(rows).local[kept] if time else np.empty(0, "datetime64[s]")
        return frame.without_datum(xy[kept]), times, rows.select(columns).filter(kept), tally

    wanted = {**place.wanted, **(time.wanted if time else {}), **dict.fromkeys(columns)}
    parts = list(table.map(wanted, convert, progress))
    Tally.of(part[3] for part in parts).log(progress)
    if not any(len(part[0]) for part in parts):
        raise UfaError(
            tr("No row of {table} has a position in {place}.", table=table.name, place=place)
        )
    xy, times = (np.concatenate([part[index] for part in parts]) for index in (0, 1))
    attributes = stacked([part[2] for part in parts])

    # With nothing but a place and a minute, two people look like one.
    if options.clean and set(columns) - {*place.wanted, *(time.wanted if time else ())}:
        first = ~are_repeats([*xy.T, *([times] if time else [])], attributes)
        progress.dropped(int((~first).sum()), tr("rows that repeat another exactly"))
        xy, attributes = xy[first], attributes.filter(first)
        times = times[first] if time else times
    if time and (undated := np.isnat(times).sum()):
        progress.warn(tr("{count:,} points have no readable time.", count=undated))
    return Points(xy, frame.crs, times if time else None, attributes)


def import_points(
    table: Table, options: Options, progress: Progress
) -> tuple[str, list[np.ndarray], dict[str, object]]:
    """The CRS, the places, and the columns of a layer."""
    time = optional_time(table, options, progress)
    replaced = [name for name in (time.wanted if time else ()) if name.lower() == "time"]
    columns = attribute_columns(table, replaced)
    found = read_points(table, options, columns, time, progress.part(0, 0.8))
    own = {"time": found.time}
    fields = with_attributes(own, found.attributes, table.untyped, progress.part(0.8, 1))
    return found.crs, [found.xy], fields


def required_time(table: Table, options: Options, progress: Progress) -> TimeReader:
    column = choose_time(table, time_columns(table), options.time_field, "TIME_FIELD")
    return time_reader(table, column, options, progress)


def optional_time(table: Table, options: Options, progress: Progress) -> TimeReader | None:
    """The time of each point, if the table has one. When a record was edited is not that."""
    if not options.time_field:
        best = [column.name for column in best_times(time_columns(table))]
        best = [name for name in best if not names.matches(names.OTHER_TIME, name)]
        if len(best) > 1:
            progress.warn(
                tr(
                    "To give the points a time, set TIME_FIELD to one of {columns}.",
                    columns=listed(best),
                )
            )
        if len(best) != 1:
            return None
    try:
        return required_time(table, options, progress)
    except UfaError as question:
        # POIs are used without a time, so theirs is not worth a stop.
        rules = (names.NAME, names.KIND_OF_PLACE)
        are_pois = all(any(names.matches(rule, name) for name in table.columns) for rule in rules)
        if not are_pois or options.time_field or options.time_zone:
            raise
        progress.warn(tr("The points are given no time. {reason}", reason=question))
        return None


def count_column(table: Table) -> str | None:
    """The column that says how many people a point stands for."""
    counts = [
        name
        for name in table.columns
        if names.matches(names.COUNT, name) and np.isfinite(to_counts(table.probe[name])).any()
    ]
    return min(counts, key=lambda name: names.words(name) != "count", default=None)
