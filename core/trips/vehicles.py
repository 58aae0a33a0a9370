"""Finding the column that tells vehicles apart."""

from __future__ import annotations

import threading
from functools import cache

import numpy as np

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables import names
from ufa.core.tables.table import FILE_NAME, Table, listed
from ufa.core.tables.values import Column, to_labels
from ufa.core.trips.tracks import Ruler, Tracks

# Shares of impossible steps: usual in one vehicle's track, and a sure sign of several vehicles.
FEW_JUMPS, MOST_JUMPS = 0.03, 0.2
NO_VEHICLE = -1


class Fleet:
    """Gives each vehicle a number, on whichever thread meets it first."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {"": NO_VEHICLE}
        self._lock = threading.Lock()

    def number(self, column: Column) -> np.ndarray:
        codes, labels = to_labels(column)
        with self._lock:
            known = self._numbers
            numbers = [known.setdefault(label, len(known) - 1) for label in labels]
        return np.array(numbers, np.int32)[codes]

    @property
    def names(self) -> list[str]:
        return list(self._numbers)[1:]


def vehicle_by_name(table: Table, given: str) -> str | None:
    """The vehicle column of a table that can do without one."""
    if given:
        return table.column(given, "VEHICLE_FIELD")
    return next((name for name in table.columns if names.matches(names.VEHICLE, name)), None)


def find_vehicle(
    table: Table, fixes: np.ndarray, usable: np.ndarray, ruler: Ruler, tick: int, taken: set[str]
) -> str | None:
    """The column that divides the sample's `fixes` into tracks that could be driven.

    None when they are one such track, and no column looks like an id.
    """

    @cache
    def ids(name: str | None) -> np.ndarray:
        return Fleet().number(table.sample[name])[usable] if name else np.zeros(len(fixes), int)

    @cache
    def steps(name: str | None) -> tuple[float, float]:
        """The share of steps that are impossible, and the median step in metres."""
        fixes["vehicle"] = ids(name)
        tracks = Tracks.of(fixes.compress(fixes["vehicle"] != NO_VEHICLE), ruler, tick)
        within = tracks.same_vehicle
        if within.sum() <= 0.2 * len(fixes):
            return 1, np.inf
        return float(tracks.jumps[within].mean()), float(np.median(tracks.metres[within]))

    free = [name for name in table.columns if name not in taken]
    named = [name for name in free if names.matches(names.VEHICLE, name)]
    likely = [n for n in free if names.matches(names.PERHAPS_VEHICLE, n) and n != FILE_NAME]
    # Poor receivers jump too, but they jump under every column.
    least = min((steps(name)[0] for name in named + likely), default=1)
    for group in (named, likely):
        allowed = np.clip(1.5 * least, FEW_JUMPS, MOST_JUMPS)
        if fitting := [name for name in group if steps(name)[0] <= allowed]:
            return _coarsest({name: ids(name) for name in fitting}, must_nest=False)
    if len(named) == 1:
        return named[0]

    fitting = [name for name in free if steps(name)[0] <= FEW_JUMPS]
    if FILE_NAME in fitting or steps(None)[0] <= FEW_JUMPS:
        # Any column divides one track into tracks, so an id must also come in unbroken runs.
        runs = [name for name in fitting if name != FILE_NAME and _is_in_runs(ids(name))]
        varying = [name for name in runs if np.ptp(ids(name))]
        if FILE_NAME in fitting:
            return next(iter(varying), FILE_NAME)
        return next(iter(varying or [name for name in runs if name == free[0]]), None)
    # A column of chance values makes steps slower, by spacing them out, but no shorter.
    close = {name: ids(name) for name in fitting if steps(name)[1] < steps(None)[1] / 2}
    if close and (column := _coarsest(close, must_nest=True)):
        return column
    raise UfaError(
        tr(
            "It is unclear which column tells the vehicles apart. Set VEHICLE_FIELD to one of "
            "{columns}.",
            columns=listed(list(close) or free or table.columns),
        )
    )


def _coarsest(candidates: dict[str, np.ndarray], *, must_nest: bool) -> str | None:
    """The column with the fewest ids, as a vehicle has fewer than its drivers or its orders."""
    counts = {name: len(np.unique(ids)) for name, ids in candidates.items()}
    best = min(counts, key=counts.__getitem__)
    for name, ids in candidates.items():
        if must_nest and len(np.unique([ids, candidates[best]], axis=1).T) > counts[name]:
            return None
    return best


def _is_in_runs(ids: np.ndarray) -> bool:
    return np.count_nonzero(np.diff(ids)) + 1 == len(np.unique(ids)) <= len(ids) / 5
