"""The six hour-day spectra (Qian and others 2020, equation 3)."""

from __future__ import annotations

import numpy as np

from ufa.core.activity.cube import REST_DAY, WORKDAY, Cube
from ufa.core.columns import Column
from ufa.core.i18n import tr

# In the paper's order: pick-ups, then drop-offs; all days, rest days, workdays.
SPECTRUM_CODES = ("pa", "pr", "pw", "da", "dr", "dw")


def spectrum_names() -> list[str]:
    return [
        tr("Pick-ups, all days"),
        tr("Pick-ups, rest days"),
        tr("Pick-ups, workdays"),
        tr("Drop-offs, all days"),
        tr("Drop-offs, rest days"),
        tr("Drop-offs, workdays"),
    ]


def mean_spectra(cube: Cube) -> np.ndarray:
    """(unit, 6, 24) events in a mean day. NaN at hours that the data never covers."""
    means = [cube.daily_means(day_type) for day_type in (None, REST_DAY, WORKDAY)]
    return np.stack(means, axis=2).reshape(len(cube.counts), 6, -1)


def scaled(spectra: np.ndarray) -> np.ndarray:
    """Each spectrum from 0 to 1. A flat one becomes zeros."""
    low = np.fmin.reduce(spectra, axis=-1, keepdims=True)
    span = np.fmax.reduce(spectra, axis=-1, keepdims=True) - low
    return (spectra - low) / np.where(span > 0, span, 1)


def smoothed(series: np.ndarray, width: float) -> np.ndarray:
    """A Gaussian mean of `width` slots along the last axis, round the clock and over NaN."""
    if width <= 0:
        return series
    slots = series.shape[-1]
    apart = np.abs(np.subtract.outer(np.arange(slots), np.arange(slots)))
    kernel = np.exp(-0.5 * (np.minimum(apart, slots - apart) / width) ** 2)
    # As one table, or numpy would multiply each unit's series in a call of its own.
    rows = series.reshape(-1, slots)
    known = ~np.isnan(rows)
    weights = np.where(known, known @ kernel, np.nan)
    return (np.nan_to_num(rows) @ kernel / weights).reshape(series.shape)


def spectrum_columns(cube: Cube, normalize: bool) -> dict[str, Column]:
    spectra = mean_spectra(cube)
    if normalize:
        spectra = scaled(spectra)
        spectra[~cube.totals.any(axis=1)] = np.nan
    return {
        f"{code}{hour:02}": Column(spectra[:, spectrum, hour], f"{name}, {hour:02}:00")
        for spectrum, (code, name) in enumerate(zip(SPECTRUM_CODES, spectrum_names(), strict=True))
        for hour in range(24)
    }
