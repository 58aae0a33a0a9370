"""GPS fixes in order of vehicle and time, and the steps between them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

# 32 bytes, a size that numpy moves fast.
FIX = np.dtype(
    [("ms", "i8"), ("x", "f8"), ("y", "f8"), ("vehicle", "i4"), ("shift", "i2"), ("status", "i1")],
    align=True,
)
# Metres a second. No taxi does 200 km/h.
TOP_SPEED = 55.0
# GPS error, and clocks that lag the position, explain a step of this many metres in no time.
SLACK = 300.0


@dataclass(frozen=True)
class Ruler:
    """Ground distances between nearby fixes."""

    metres_per_unit: float
    in_degrees: bool

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        east, north = (b["x"] - a["x"]).astype(np.float32), (b["y"] - a["y"]).astype(np.float32)
        if self.in_degrees:
            east *= np.cos(np.radians(a["y"].astype(np.float32)))
        return np.sqrt(east * east + north * north) * np.float32(self.metres_per_unit)


@dataclass(frozen=True)
class Tracks:
    """Step `i` leads from fix `i` to fix `i + 1`."""

    fixes: np.ndarray
    ruler: Ruler
    # The clock's resolution in seconds: 60 where a spreadsheet has cut the seconds off.
    tick: int = 1

    @classmethod
    def of(cls, fixes: np.ndarray, ruler: Ruler, tick: int = 1) -> Tracks:
        """Order the fixes, in a way that does not depend on the order that they came in."""
        vehicle = fixes["vehicle"].astype(np.int64)
        if len(fixes) and vehicle.max() >= 1 << 21:
            vehicle = np.unique(vehicle, return_inverse=True)[1]
        key = (vehicle << 42) | fixes["ms"]
        if breaks := np.count_nonzero(key[1:] < key[:-1]):
            # The stable sort merges runs that are in order, and is slower on anything else.
            order = np.argsort(key, kind="stable" if breaks < len(key) / 50 else None)
            fixes, key = fixes.take(order), key[order]
        if (tied := key[1:] == key[:-1]).any():
            fixes = fixes.take(_untie(fixes, tied, ruler))
        return cls(fixes, ruler, tick)

    def without(self, dropped: np.ndarray) -> Tracks:
        return (
            Tracks(self.fixes.compress(~dropped), self.ruler, self.tick) if dropped.any() else self
        )

    @cached_property
    def same_vehicle(self) -> np.ndarray:
        return self.fixes["vehicle"][1:] == self.fixes["vehicle"][:-1]

    @cached_property
    def changes(self) -> np.ndarray:
        return self.same_vehicle & (self.fixes["status"][1:] != self.fixes["status"][:-1])

    @cached_property
    def seconds(self) -> np.ndarray:
        return np.diff(self.fixes["ms"]).astype(np.float32) / 1000

    @cached_property
    def metres(self) -> np.ndarray:
        return self.ruler.between(self.fixes[:-1], self.fixes[1:])

    @cached_property
    def jumps(self) -> np.ndarray:
        """The steps that no vehicle could make."""
        return self.same_vehicle & self.too_fast(self.metres, self.seconds)

    def too_fast(self, metres: np.ndarray, seconds: np.ndarray) -> np.ndarray:
        return metres > SLACK + TOP_SPEED * (seconds + (self.tick - 1))


def _untie(fixes: np.ndarray, tied: np.ndarray, ruler: Ruler) -> np.ndarray:
    """Within one instant, keep the earlier status first, and move away from the earlier place."""
    opens = np.r_[True, ~tied]
    starts, instant = np.flatnonzero(opens), np.cumsum(opens) - 1
    low, high = (each.reduceat(fixes["status"], starts) for each in (np.minimum, np.maximum))
    vehicle = fixes["vehicle"][starts]
    is_first = np.r_[True, vehicle[1:] != vehicle[:-1]]
    # An instant with both statuses ends on the other one than it began with.
    anchors = np.maximum.accumulate(np.where((low == high) | is_first, np.arange(len(starts)), 0))
    after = high[anchors] ^ ((np.arange(len(starts)) - anchors) % 2)
    before = np.where(is_first, low, np.roll(after, 1))

    rows = np.flatnonzero(np.r_[tied, False] | ~opens)
    group, own = instant[rows], fixes.take(rows)
    middle = np.zeros(len(starts), FIX)
    for axis in "xy":
        middle[axis] = (
            sum(each.reduceat(fixes[axis], starts) for each in (np.minimum, np.maximum)) / 2
        )
    moved = ruler.between(middle.take(np.where(is_first[group], group, group - 1)), own)
    order = np.arange(len(fixes))
    order[rows] = rows[
        np.lexsort((own["y"], own["x"], moved, own["status"] != before[group], group))
    ]
    return order
