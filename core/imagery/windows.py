"""Imagery as a grid of pixels at a model's resolution. Columns run east and rows south."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely

# A unit needs imagery on this share of its ground to get a value.
LEAST_COVER = 0.2

# Takes pairs of a tag and images, and yields each tag with what a network makes of its images.
# As a stream, it can work on one pair while the next is being read.
Network = Callable[[Iterable[tuple[Any, np.ndarray]]], Iterator[tuple[Any, np.ndarray]]]


class Window(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, bounds: Sequence[float] | np.ndarray) -> Window:
        left, top, right, bottom = bounds
        return cls(
            int(np.floor(left)), int(np.floor(top)), int(np.ceil(right)), int(np.ceil(bottom))
        )

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    @property
    def is_empty(self) -> bool:
        return self.width <= 0 or self.height <= 0

    def grown(self, margin: int) -> Window:
        return Window(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin
        )

    def within(self, other: Window) -> Window:
        return Window(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))

    def slices_in(self, outer: Window) -> tuple[slice, slice]:
        """Where this window lies in the array of `outer`."""
        return (
            slice(self.top - outer.top, self.bottom - outer.top),
            slice(self.left - outer.left, self.right - outer.left),
        )

    def split(self, largest: int, multiple: int = 1) -> list[Window]:
        """The fewest equal parts no larger than `largest`, cut at multiples of `multiple`."""

        def spans(start: int, end: int) -> list[tuple[int, int]]:
            count = -(-(end - start) // largest)
            cuts = [start + (end - start) * i // count // multiple * multiple for i in range(count)]
            return list(zip(cuts, [*cuts[1:], end], strict=True))

        if self.is_empty:
            return []
        return [
            Window(left, top, right, bottom)
            for top, bottom in spans(self.top, self.bottom)
            for left, right in spans(self.left, self.right)
        ]


@dataclass(frozen=True)
class Pixels:
    """`read` gives a window inside `bounds` as RGBA bytes, transparent where there is no data."""

    bounds: Window
    read: Callable[[Window], np.ndarray]


def inside(shape: shapely.Geometry, window: Window) -> np.ndarray:
    """Which pixels of `window` have their centre in `shape`."""
    shapely.prepare(shape)
    if shape.covers(shapely.box(*window)):
        return np.ones((window.height, window.width), bool)
    columns = np.arange(window.left, window.right) + 0.5
    rows = np.arange(window.top, window.bottom) + 0.5
    return shapely.contains_xy(shape, columns, rows[:, None])
