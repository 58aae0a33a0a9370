"""STET, the spatiotemporal entropy of trajectories (Qian and others 2020, equation 2)."""

from __future__ import annotations

import numpy as np

from ufa.core.activity.cube import Cube
from ufa.core.arrays import ratio
from ufa.core.i18n import tr
from ufa.core.progress import Progress

LARGEST_DENSITY = 1 / np.e


def hourly_density(cube: Cube, area: np.ndarray) -> np.ndarray:
    """(unit, hour): pick-ups and drop-offs of the whole period per m². NaN without an area."""
    return ratio(cube.counts.sum(axis=(1, 2)), area[:, None])


def scale_factor(density: np.ndarray, progress: Progress) -> float:
    """The formula rises with traffic only up to 1/e, so the busiest hour is scaled down to that."""
    factor = float(LARGEST_DENSITY / max(np.nanmax(density), LARGEST_DENSITY))
    if factor < 1:
        progress.info(tr("Densities pass 1/e, so all are scaled by {factor:.6g}.", factor=factor))
    return factor


def stet(density: np.ndarray, factor: float) -> np.ndarray:
    """Bits, from 0 to 12.74. The cap matters when `factor` comes from a saved model."""
    p = np.minimum(density * factor, LARGEST_DENSITY)
    return 0.0 - (p * np.log2(np.where(p > 0, p, 1))).sum(axis=1)
