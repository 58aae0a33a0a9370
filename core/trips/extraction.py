"""Trips from a table of GPS fixes, of any size and in any order."""

from __future__ import annotations

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.parallel import in_parallel
from ufa.core.progress import Progress
from ufa.core.tables import names
from ufa.core.tables.clock import MINUTE
from ufa.core.tables.frames import Frame, find_frame, is_placed
from ufa.core.tables.options import Options
from ufa.core.tables.places import Place, choose_place, find_places, given_place
from ufa.core.tables.points import required_time
from ufa.core.tables.table import Table, Tally, Wanted, listed
from ufa.core.tables.times import TimeReader, Times
from ufa.core.tables.values import LABELS, to_labels
from ufa.core.trips.changes import Changes, find_changes
from ufa.core.trips.listed import DROPOFF, PICKUP
from ufa.core.trips.spill import Spill, by_bucket
from ufa.core.trips.status import OCCUPIED, UNKNOWN, StatusReader, find_status
from ufa.core.trips.tracks import FIX, Ruler, Tracks
from ufa.core.trips.vehicles import FEW_JUMPS, MOST_JUMPS, NO_VEHICLE, Fleet, find_vehicle


@dataclass(frozen=True)
class Events:
    """Pick-ups and drop-offs, by vehicle and time. A trip is a `trip_starts` row and the next."""

    xy: np.ndarray
    time: np.ndarray
    is_pickup: np.ndarray
    vehicle: pa.Array | None
    trip_starts: np.ndarray
    crs: str

    @property
    def pickups(self) -> int:
        return int(self.is_pickup.sum())

    @property
    def dropoffs(self) -> int:
        return len(self.is_pickup) - self.pickups

    def as_trips(self) -> tuple[list[np.ndarray], dict[str, object]]:
        """The origins and destinations of a layer, and its columns."""
        start, end = self.trip_starts, self.trip_starts + 1
        vehicle = None if self.vehicle is None else self.vehicle.take(start)
        columns = {"start_time": self.time[start], "end_time": self.time[end], "vehicle": vehicle}
        return [self.xy.take(start, axis=0), self.xy.take(end, axis=0)], columns

    def as_points(self) -> tuple[list[np.ndarray], dict[str, object]]:
        event = pc.if_else(self.is_pickup, PICKUP, DROPOFF)
        return [self.xy], {"event": event, "time": self.time, "vehicle": self.vehicle}


@dataclass(frozen=True)
class FixColumns:
    place: Place
    frame: Frame
    time: TimeReader
    status: StatusReader
    vehicle: str | None = None

    @property
    def wanted(self) -> Wanted:
        labels = filter(None, (self.status.column, self.vehicle))
        return {**self.place.wanted, **self.time.wanted, **dict.fromkeys(labels, LABELS)}

    def read(self, rows: pa.Table, fleet: Fleet, tally: Tally) -> tuple[np.ndarray, np.ndarray]:
        """The usable fixes, and which rows those are."""
        xy, times = self.frame.arrange(self.place.read(rows).first), self.time.read(rows)
        status = self.status.read(rows[self.status.column])
        vehicle = fleet.number(rows[self.vehicle]) if self.vehicle else np.zeros(len(rows), int)
        usable = tally.keep(
            np.ones(len(rows), bool),
            (is_placed(xy, self.frame), tr("fixes with no possible position")),
            (times.known, tr("fixes with no readable time")),
            (vehicle != NO_VEHICLE, tr("fixes with no vehicle")),
            (status != UNKNOWN, _unknown_status()),
        )
        fixes = np.empty(len(rows), FIX)
        fixes["x"], fixes["y"], fixes["ms"], fixes["shift"] = *xy.T, times.ms, times.shift
        fixes["vehicle"], fixes["status"] = vehicle, status
        return fixes if usable.all() else fixes.compress(usable), usable


def extract_events(
    table: Table, options: Options, longest_gap: float, scratch: Path | None, progress: Progress
) -> Events:
    """Find every change of status. `longest_gap` is in seconds; fixes are spilled to `scratch`."""
    columns, ruler = _find_columns(table, options, progress)
    fleet, tallies, ticks = Fleet(), [], []

    def convert(rows: pa.Table) -> tuple[np.ndarray, np.ndarray]:
        tallies.append(tally := Tally())
        fixes, _ = columns.read(rows, fleet, tally)
        ticks.append(_tick(fixes))
        return by_bucket(fixes)

    def follow(fixes: np.ndarray) -> tuple[Changes, int]:
        tracks = Tracks.of(fixes, ruler, min(ticks))
        changes = find_changes(tracks, options.clean, longest_gap)
        events = changes.events
        events["x"], events["y"] = columns.frame.without_datum(_places(events)).T
        return changes, len(fixes)

    with closing(Spill(scratch)) as spill:
        for fixes, sizes in table.map(columns.wanted, convert, progress.part(0, 0.7)):
            spill.add(fixes, sizes)
        total, unread = len(spill), Tally.of(tallies)
        unread.log(progress)
        _check_reading(unread, total, columns.status)
        parts, done = [], 0
        for part, count in in_parallel(follow, spill.groups()):
            parts.append(part)
            progress.update(0.7 + 0.3 * (done := done + count) / total)
    progress.info(
        tr("Read {fixes:,} fixes of {count:,} vehicles.", fixes=total, count=len(fleet.names) or 1)
    )
    Tally.of(part.tally for part in parts).log(progress)
    _check_vehicles(parts, table, columns, bool(options.vehicle_field), progress)
    _check_status(parts, table, columns.status)
    events = _events(parts, fleet, columns.frame.crs, progress)
    (progress.info if len(events.trip_starts) else progress.warn)(
        tr(
            "Found {pickups:,} pick-ups and {dropoffs:,} drop-offs, which make {trips:,} trips.",
            pickups=events.pickups,
            dropoffs=events.dropoffs,
            trips=len(events.trip_starts),
        )
    )
    return events


def _unknown_status() -> str:
    return tr("fixes with no known status")


def _find_columns(table: Table, options: Options, progress: Progress) -> tuple[FixColumns, Ruler]:
    place = given_place(table, options.x_field, options.y_field)
    if not place:
        places = find_places(table)
        if any(place.is_line or place.end == "end" for place in places):
            raise UfaError(
                tr("{table} lists whole trips, not GPS fixes. Use Import Trips.", table=table.name)
            )
        place = choose_place(table, places, options)
    frame = find_frame(table, place, options, progress)
    time = required_time(table, options, progress)
    taken = {*place.columns, *time.wanted}
    columns = FixColumns(place, frame, time, find_status(table, options, taken, progress))
    fixes, usable = columns.read(table.sample, Fleet(), Tally())
    ruler = Ruler(
        frame.metres_per_unit(frame.arrange(place.sample(table.sample))), frame.in_degrees
    )
    if options.vehicle_field:
        vehicle: str | None = table.column(options.vehicle_field, "VEHICLE_FIELD")
    else:
        taken.add(columns.status.column)
        vehicle = find_vehicle(table, fixes, usable, ruler, _tick(fixes), taken)
    progress.info(
        tr("Vehicle: “{name}”.", name=vehicle)
        if vehicle
        else tr("No column names a vehicle, so all fixes are taken to be of one.")
    )
    return replace(columns, vehicle=vehicle), ruler


def _places(fixes: np.ndarray) -> np.ndarray:
    return np.column_stack([fixes["x"], fixes["y"]])


def _tick(fixes: np.ndarray) -> int:
    ms = fixes["ms"]
    return 1 if (ms[:100] % MINUTE).any() or (ms % MINUTE).any() else 60


def _check_reading(unread: Tally, total: int, status: StatusReader) -> None:
    if not total:
        raise UfaError(tr("No fix is usable. The log says why each was dropped."))
    if status.empty is not None and unread.reasons[_unknown_status()] > 0.1 * total:
        raise UfaError(
            tr(
                "The status “{name}” is often blank, or has other values than 0 and 1. Set "
                "OCCUPIED_VALUE to the values that mean a passenger is aboard.",
                name=status.column,
            )
        )


def _check_vehicles(
    parts: list[Changes], table: Table, columns: FixColumns, chosen: bool, progress: Progress
) -> None:
    jumps, steps = sum(part.jumps for part in parts), sum(part.steps for part in parts)
    if jumps > max(20, 3 * FEW_JUMPS * steps):
        message = tr(
            "{share:.0%} of the steps between fixes are impossibly fast, so several vehicles, or "
            "several days, may be mixed. Check VEHICLE_FIELD and DATE_FIELD; the columns are "
            "{columns}.",
            share=jumps / steps,
            columns=listed(table.columns),
        )
        is_dated = columns.time.date or columns.time.time.tells != "clock"
        is_named = chosen or names.matches(names.VEHICLE, columns.vehicle or "")
        if jumps > MOST_JUMPS * steps and not (is_named and is_dated):
            raise UfaError(message)
        progress.warn(message)


def _check_status(parts: list[Changes], table: Table, status: StatusReader) -> None:
    events = sum(len(part.events) for part in parts)
    if not events and any(part.changes for part in parts):
        raise UfaError(
            tr("No trip was found: cleaning left no change of status. Try turning CLEAN off.")
        )
    if not events:
        raise UfaError(
            tr(
                "No trip was found: no vehicle's status ever changes between empty and occupied. "
                "“{name}” holds {values}. Check STATUS_FIELD, OCCUPIED_VALUE and VEHICLE_FIELD.",
                name=status.column,
                values=listed(sorted(set(to_labels(table.sample[status.column])[1]) - {""}), 8),
            )
        )
    seconds, standing, metres = np.sum([part.movement for part in parts], axis=0).T
    if status.assumed and events >= 20 and seconds.min() > 1800:
        # Empty taxis wait at ranks and crawl along kerbs. Occupied ones go somewhere.
        stands, speed = standing / seconds, metres / seconds
        if stands[OCCUPIED] > 1.3 * stands[0] + 0.03 and speed[OCCUPIED] < speed[0]:
            raise UfaError(
                tr(
                    "The status “{name}” looks inverted: where it is {value}, vehicles stand still "
                    "{share:.0%} of the time, against {other:.0%} otherwise. Set OCCUPIED_VALUE to "
                    "the value that means a passenger is aboard.",
                    name=status.column,
                    value=min(status.occupied),
                    share=stands[OCCUPIED],
                    other=stands[0],
                )
            )


def _events(parts: list[Changes], fleet: Fleet, crs: str, progress: Progress) -> Events:
    events = np.concatenate([part.events.view("V32") for part in parts]).view(FIX)
    opens = np.concatenate([part.opens_trip for part in parts])
    parts.clear()
    vehicles = pa.array(fleet.names, pa.string())
    if len(vehicles):
        rank = pc.rank(vehicles).to_numpy().astype(np.int32)
        order = np.argsort(rank[events["vehicle"]], kind="stable")
        events, opens = events.take(order), opens[order]
    progress.check()
    return Events(
        _places(events),
        Times(events["ms"], events["shift"]).local,
        events["status"] == OCCUPIED,
        vehicles.take(np.ascontiguousarray(events["vehicle"])) if len(vehicles) else None,
        np.flatnonzero(opens),
        crs,
    )
