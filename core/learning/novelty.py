"""Flagging units that are unlike anything that a saved model has seen."""

from __future__ import annotations

from typing import Any

import numpy as np

REMEMBERED_UNITS = 1000
# A unit is unfamiliar when it lies further from the remembered ones than this share of the
# training units do.
USUAL_SHARE = 0.99
ROWS_PER_STEP = 4096


def remember(descriptors: np.ndarray) -> dict[str, Any] | None:
    """A sample of the training units, standardised, and how far apart they usually lie."""
    values = np.ma.masked_invalid(descriptors)
    if len(values) < 2:
        return None
    spread = values.std(axis=0).filled(0)
    familiar = {
        "mean": values.mean(axis=0).filled(0),
        "scale": np.where(spread > 0, spread, np.inf),
    }
    standard = _standard(descriptors, familiar)
    kept = np.unique(np.linspace(0, len(standard) - 1, REMEMBERED_UNITS).astype(int))
    familiar["units"] = standard[kept].astype(np.float16)
    # For a remembered unit the nearest is itself, so take the second nearest.
    limit = np.quantile(_distance(standard[kept], familiar["units"], rank=1), USUAL_SHARE)
    return {**familiar, "limit": float(limit)}


def is_unfamiliar(descriptors: np.ndarray, familiar: dict[str, Any]) -> np.ndarray:
    nearest = _distance(_standard(descriptors, familiar), familiar["units"], rank=0)
    return nearest > familiar["limit"] + 1e-2


def _standard(descriptors: np.ndarray, familiar: dict[str, Any]) -> np.ndarray:
    return np.clip(np.nan_to_num((descriptors - familiar["mean"]) / familiar["scale"]), -1e3, 1e3)


def _distance(rows: np.ndarray, units: np.ndarray, rank: int) -> np.ndarray:
    units = units.astype(float)
    distances = []
    for part in np.array_split(rows, len(rows) // ROWS_PER_STEP + 1):
        squared = (part**2).sum(axis=1)[:, None] - 2 * part @ units.T + (units**2).sum(axis=1)
        distances.append(np.sqrt(np.maximum(np.partition(squared, rank, axis=1)[:, rank], 0)))
    return np.concatenate(distances)
