"""A piece of imagery of one unit. It crosses to the worker, so this module needs no shapely."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Chip:
    """`image` is RGBA, and transparent outside the unit; `pixel_count` is the rest."""

    unit: int
    image: np.ndarray
    pixel_count: int
