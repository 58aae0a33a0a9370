"""A table of trips as the places and columns of a layer."""

from __future__ import annotations

import numpy as np

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables.attributes import attribute_columns, with_attributes
from ufa.core.tables.options import Options
from ufa.core.tables.table import Table, Tally
from ufa.core.tables.values import are_repeats, to_text
from ufa.core.trips.listed import TripRows, find_trip_columns, read_trip_rows
from ufa.core.trips.vehicles import vehicle_by_name


def import_trips(
    table: Table, options: Options, progress: Progress
) -> tuple[str, list[np.ndarray], dict[str, object]]:
    """The CRS, the origins and destinations, and the columns."""
    found = find_trip_columns(table, options, progress)
    vehicle = vehicle_by_name(table, options.vehicle_field)
    columns = attribute_columns(table, set(found.wanted) - {vehicle})
    rows = read_trip_rows(table, found, columns, progress.part(0, 0.7))
    rows = _whole_trips(rows, options.clean, progress)
    own = {"start_time": rows.start_time, "end_time": rows.end_time}
    attributes = rows.attributes
    if vehicle:
        progress.info(tr("Vehicle: “{name}”.", name=vehicle))
        own["vehicle"], attributes = to_text(attributes[vehicle]), attributes.drop_columns(vehicle)
    fields = with_attributes(own, attributes, table.untyped, progress.part(0.8, 1))
    return rows.crs, [rows.start_xy, rows.end_xy], fields


def _whole_trips(rows: TripRows, clean: bool, progress: Progress) -> TripRows:
    """The trips with both ends. Cleaning also drops repeats and those that take no time."""
    tally = Tally()
    kept = tally.keep(
        np.ones(len(rows.seconds), bool),
        (np.isfinite(rows.start_xy[:, 0] + rows.end_xy[:, 0]), tr("trips with an impossible end")),
        (~np.isnat(rows.start_time), tr("trips with no readable start time")),
    )
    if clean:
        ends = [*rows.start_xy.T, *rows.end_xy.T, rows.start_time, rows.end_time]
        first = ~are_repeats(ends, rows.attributes)
        progress.check()
        # Times rounded to the minute or more make a short trip last no time, and repeats likely.
        exact = (rows.start_time[kept].astype(np.int64) % 60).any()
        stays = (rows.start_xy == rows.end_xy).all(axis=1)
        instant = (rows.seconds < 0) | ((rows.seconds == 0) & (stays | exact))
        kept = tally.keep(
            kept,
            (~instant, tr("trips that last no time or end before they start")),
            (first | ~exact, tr("trips that repeat another exactly")),
        )
    tally.log(progress)
    if not kept.any():
        raise UfaError(tr("No trip is left. The log says why each was dropped."))
    return rows.take(np.flatnonzero(kept))
