"""What a report is made of. All text is plain: the renderer escapes it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class Text:
    text: str
    warning: bool = False


@dataclass(frozen=True)
class Figures:
    """Headline numbers, as rows of [value, label, remark]."""

    items: list[list[str]]


@dataclass(frozen=True)
class Table:
    """Floats get three decimals, and NaN or None a dash. `shades` (0 to 1) tints the cells."""

    header: list[str]
    rows: list[list]
    caption: str = ""
    shades: list[list[float]] | None = None


@dataclass(frozen=True)
class Curves:
    """A line chart. Several in a row are set side by side. NaN leaves a gap."""

    title: str
    x: np.ndarray
    lines: dict[str, np.ndarray]
    x_label: str = ""
    # Where to draw an upright mark, such as a chosen threshold.
    mark: float | None = None
    y_range: list[float] | None = None


@dataclass(frozen=True)
class Bars:
    title: str
    values: dict[str, float]


@dataclass(frozen=True)
class Map:
    """A PNG's bytes as an array, a legend of label to colour, and the picture's ground width."""

    png: np.ndarray
    legend: dict[str, str]
    width_metres: float


@dataclass(frozen=True)
class Preformatted:
    """Text whose indentation matters, such as a decision tree."""

    text: str


Block = Text | Figures | Table | Curves | Bars | Map | Preformatted


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block] = field(default_factory=list)
