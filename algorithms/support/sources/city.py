"""The units and the evidence about them, each read once and only when something asks for it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.country import country_at
from ufa.algorithms.support.layers.unit_layer import UnitLayer
from ufa.algorithms.support.tables.sources import read_presence, read_trips
from ufa.core.activity.calendar import Calendar
from ufa.core.activity.counting import (
    Events,
    count_cube,
    place_events,
    presence_events,
    trip_events,
)
from ufa.core.activity.cube import Cube
from ufa.core.assignment import Catchments, Pairs, nearest_unit
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.sources import Presence, Trips


class City:
    def __init__(self, job: Job, layer: UnitLayer, ignored: Sequence[str] = ()) -> None:
        self.job, self.layer, self._ignored = job, layer, ignored
        self.units, self.ground = layer.units, layer.ground
        self.once = job.once
        # The latest trip cube, from which the report draws the classes' curves.
        self.counted_trips: Cube | None = None

    def has(self, source: str) -> bool:
        return self.job.given(source) and source not in self._ignored

    def require_overlap(self, source: str, found: Any) -> None:
        """Stop unless `found`, the counts of a source in the units, has something in it."""
        if not np.any(found):
            raise UfaError(
                tr(
                    "Nothing in {input} lies in or beside {units}. Check that they cover the same "
                    "place, and that each has the right CRS.",
                    input=self.job.label(source),
                    units=self.job.label(self.layer.name),
                )
            )

    @cached_property
    def calendar(self) -> Calendar:
        country = (self.job["COUNTRY"] or "auto").strip()
        if country.lower() == "auto":
            country = country_at(self.ground.longitude, self.ground.latitude) or "none"
            self.job.progress.info(tr("Country for public holidays: {code}.", code=country))
            return Calendar.of(country, self.job["HOLIDAYS"], self.job["WORKDAYS"], guessed=True)
        return Calendar.of(country, self.job["HOLIDAYS"], self.job["WORKDAYS"])

    @cached_property
    def trips(self) -> Trips:
        return read_trips(self.job, self.ground)

    @cached_property
    def presence(self) -> Presence:
        return read_presence(self.job, self.ground)

    def trip_cube(self, catchment: float, slots: int = 24) -> Cube:
        """Pick-ups and drop-offs of each unit, by day type and time of day."""
        self.counted_trips = self._cube("TRIPS", catchment, slots)
        return self.counted_trips

    def presence_cube(self, catchment: float, slots: int = 24) -> Cube:
        return self._cube("PRESENCE", catchment, slots)

    def placed(self, source: str, catchment: float) -> list[Pairs]:
        """The events of TRIPS (starts, then ends) or PRESENCE, and the units they count for."""

        def place() -> list[Pairs]:
            events = self._events(source)
            progress = replace(self.job.progress.part(0.05, 0.3), subject=source)
            catchments = self.once(
                ("reach", catchment), lambda: Catchments(self.units, catchment, progress.part(0, 0))
            )
            placed = place_events(catchments, events, progress)
            self.require_overlap(source, [len(unit) for _, unit in placed])
            return placed

        return self.once(("placed", source, catchment), place)

    def point_units(self, source: str, xy: np.ndarray, reach: float, strays: str) -> np.ndarray:
        """The unit that each point of a source lies in or beside, or -1. `strays` names those."""

        def assign() -> np.ndarray:
            unit = nearest_unit(self.units, xy, reach, self.job.progress.part(0.3, 0.35))
            self.require_overlap(source, unit >= 0)
            self.job.progress.dropped((unit < 0).sum(), strays)
            return unit

        return self.once(("units", source, reach), assign)

    def _events(self, source: str) -> list[Events]:
        return trip_events(self.trips) if source == "TRIPS" else presence_events(self.presence)

    def _cube(self, source: str, catchment: float, slots: int) -> Cube:
        def count() -> Cube:
            calendar, placed = self.calendar, self.placed(source, catchment)
            events, progress = self._events(source), replace(self.job.progress, subject=source)
            return count_cube(len(self.units), events, placed, calendar, slots, progress)

        return self.once((source, catchment, slots), count)
