"""Pick-ups, drop-offs and trips from the changes of status along tracks."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ufa.core.i18n import tr
from ufa.core.tables.table import Tally
from ufa.core.trips.status import OCCUPIED
from ufa.core.trips.tracks import Tracks

# Seconds below which a ride, or the pause between two, is a flicker of the meter.
SHORTEST_RIDE, SHORTEST_PAUSE = 60, 20
# Metres. A ride that travels less is the meter being tried, as at a depot.
SHORTEST_PATH = 100
# Metres a second below which a vehicle stands.
STANDING = 0.5


@dataclass
class Changes:
    # The first fix with each new status, by vehicle and time.
    events: np.ndarray
    # Whether each event is a pick-up that makes a trip with the next.
    opens_trip: np.ndarray
    tally: Tally
    # For empty and occupied: seconds in all, seconds standing, and metres.
    movement: np.ndarray
    # Before cleaning.
    steps: int
    jumps: int
    changes: int


def find_changes(tracks: Tracks, clean: bool, longest_gap: float) -> Changes:
    """`longest_gap` is in seconds, and counts only when cleaning."""
    tally = Tally()
    movement = _movement(tracks)
    steps, jumps = int(tracks.same_vehicle.sum()), int(tracks.jumps.sum())
    changes = int(tracks.changes.sum())
    if clean:
        tracks = _without_spikes(_without_repeats(tracks, tally), tally)
    fixes = tracks.fixes
    rows = np.flatnonzero(tracks.changes) + 1
    if clean:
        rows = _without_flicker(rows, tracks, tally)
    events = fixes.take(rows)
    opens = np.zeros(len(rows), bool)
    opens[:-1] = (events["status"][:-1] == OCCUPIED) & (np.diff(events["vehicle"]) == 0)
    if clean and len(rows):
        kept, opens = _plausible(rows, opens, tracks, longest_gap, tally)
        events, opens = events.compress(kept), opens[kept]
    return Changes(events, opens, tally, movement, steps, jumps, changes)


def _movement(tracks: Tracks) -> np.ndarray:
    # Every seventh step tells as much as all of them, when there are many.
    some = slice(None, None, 7 if len(tracks.fixes) > 20_000 else 1)
    seconds, metres = tracks.seconds[some], tracks.metres[some]
    steady = (tracks.same_vehicle & ~tracks.changes & ~tracks.jumps)[some] & (seconds < 600)
    status = tracks.fixes["status"][1:][some]
    measures = (seconds, seconds * (metres < STANDING * seconds), metres)
    sums = [np.bincount(status, each * steady, minlength=2) for each in measures]
    return np.column_stack(sums) * some.step


def _without_repeats(tracks: Tracks, tally: Tally) -> Tracks:
    repeats = tracks.same_vehicle & (tracks.seconds == 0) & (tracks.metres == 0)
    repeats &= ~tracks.changes
    tally.count(repeats.sum(), tr("fixes that repeat another exactly"))
    return tracks.without(np.r_[False, repeats])


def _without_spikes(tracks: Tracks, tally: Tally) -> Tracks:
    """Drop up to three fixes in a row that are reached by a jump and left by another."""
    fixes, jumps = tracks.fixes, np.flatnonzero(tracks.jumps)
    before, after = fixes.take(jumps[:-1]), fixes.take(jumps[1:] + 1)
    direct = tracks.ruler.between(before, after), (after["ms"] - before["ms"]) / 1000
    is_spike = (np.diff(jumps) <= 3) & (before["vehicle"] == after["vehicle"])
    is_spike &= ~tracks.too_fast(*direct)
    spikes = np.zeros(len(fixes), bool)
    for length in (1, 2, 3):
        spikes[np.minimum(jumps[:-1] + length, jumps[1:])[is_spike]] = True
    tally.count(spikes.sum(), tr("fixes reached at an impossible speed"))
    return tracks.without(spikes)


def _without_flicker(rows: np.ndarray, tracks: Tracks, tally: Tally) -> np.ndarray:
    """Undo the changes on both sides of a status that lasts only a moment."""
    for status, shortest in ((OCCUPIED, SHORTEST_RIDE), (1 - OCCUPIED, SHORTEST_PAUSE)):
        events = tracks.fixes.take(rows)
        longest_possible = np.diff(events["ms"]) / 1000 + tracks.tick
        brief = (events["status"][:-1] == status) & (np.diff(events["vehicle"]) == 0)
        brief = np.flatnonzero(brief & (longest_possible <= shortest))
        tally.count(2 * len(brief), tr("changes of status that flicker back within moments"))
        rows = np.delete(rows, np.r_[brief, brief + 1])
    return rows


def _plausible(
    rows: np.ndarray, opens: np.ndarray, tracks: Tracks, longest_gap: float, tally: Tally
) -> tuple[np.ndarray, np.ndarray]:
    """Which events to keep, and which of them still open a trip."""

    def until_next(per_step: np.ndarray) -> np.ndarray:
        return np.add.reduceat(np.append(per_step, per_step.dtype.type(0)), rows)

    gaps = tracks.seconds > longest_gap
    idle = opens & (until_next(tracks.metres) < SHORTEST_PATH)
    kept = tally.keep(
        np.ones(len(rows), bool),
        (~gaps[rows - 1], tr("pick-ups and drop-offs that fell in a gap in the track")),
        (~(idle | np.roll(idle, 1)), tr("pick-ups and drop-offs of rides that went nowhere")),
    )
    events = tracks.fixes.take(rows)
    following = np.roll(events, -1)
    straight = tracks.ruler.between(events, following), (following["ms"] - events["ms"]) / 1000
    opens = tally.keep(
        opens & ~idle,
        (kept & (until_next(gaps.astype(np.int32)) == 0), tr("trips with a gap in their track")),
        (~tracks.too_fast(*straight), tr("trips at an impossible speed")),
    )
    return kept, opens
