"""Cross-validation folds. A fold array has a number for each labelled unit, and -1 for the rest."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ufa.core.learning.labels import Labels

TILE_METRES = 1000.0
# Tiles shrink until each fold can have about this many.
TILES_PER_FOLD = 2


def tiles(xy: np.ndarray, at_least: int) -> np.ndarray:
    """Number the 1 km tiles that hold the points; smaller tiles if those would be too few."""
    size = TILE_METRES
    while True:
        column, row = np.floor(np.round(xy, 2) / size).astype(np.int64).T
        tile = np.unique(row * 2**31 + column, return_inverse=True)[1]
        if tile.max() + 1 >= at_least or size < 1:
            return tile
        size /= 2


def spatial_folds(labels: Labels, count: int, seed: int) -> np.ndarray:
    """Whole tiles, dealt so that the folds are of about one size."""
    tile = tiles(labels.xy[labels.known], TILES_PER_FOLD * count)
    sizes = np.bincount(tile)
    fold_of_tile, filled = np.empty(len(sizes), dtype=int), np.zeros(count)
    for each in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of_tile[each] = filled.argmin()
        filled[fold_of_tile[each]] += sizes[each]
    folds = np.full(len(labels.codes), -1)
    folds[labels.known] = fold_of_tile[tile]
    return folds


def random_folds(labels: Labels, count: int, seed: int) -> np.ndarray:
    """Stratified: each class is dealt evenly over the folds."""
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(labels.known))
    folds = np.full(len(labels.codes), -1)
    folds[rows[np.argsort(labels.codes[rows], kind="stable")]] = np.arange(len(rows)) % count
    return folds


def held_out(folds: np.ndarray) -> list[np.ndarray]:
    """A mask of each fold's units."""
    return [folds == fold for fold in np.unique(folds[folds >= 0])]


def inner_splits(labels: Labels, count: int, seed: int) -> Iterator[tuple[Labels, np.ndarray]]:
    """For a method's own tuning: the labels with one spatial fold hidden, and that fold's mask."""
    if labels.known.any():
        for rows in held_out(spatial_folds(labels, count, seed)):
            if (labels.known & ~rows).any():
                yield labels.hidden(rows), rows
