"""Units cut into chips, and a network's values for the chips averaged back over each unit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np
import shapely

from ufa.core.imagery.chip import Chip
from ufa.core.imagery.windows import LEAST_COVER, Network, Pixels, Window, inside
from ufa.core.progress import Progress

CHIP = 128
# Chips are padded to a multiple of this, so that those of like size share a batch.
CHIP_STEP = 16
# Chips whose corners lie in one square of this side are read together.
READ_SQUARE = 768
BATCH_PIXELS = 16 * CHIP * CHIP


def at_least_a_pixel(shapes: np.ndarray) -> np.ndarray:
    """A speck that could fall between pixel centres becomes the pixel under it."""
    shapes = shapes.copy()
    specks = (shapely.area(shapes) < 4) & ~shapely.is_empty(shapes)
    corners = np.floor(shapely.get_coordinates(shapely.point_on_surface(shapes[specks])))
    shapes[specks] = shapely.box(*corners.T, *(corners + 1).T)
    return shapes


def chip_windows(shapes: np.ndarray, bounds: Window) -> list[tuple[int, Window]]:
    """Each unit's chips. They tile its bounding box, whatever the other units are."""
    windows = []
    for unit in np.flatnonzero(shapely.intersects(shapes, shapely.box(*bounds))):
        parts = Window.around(shapes[unit].bounds).within(bounds).split(CHIP)
        if len(parts) > 1:
            shapely.prepare(shapes[unit])
            touched = shapely.intersects(shapes[unit], shapely.box(*np.transpose(parts)))
            parts = [parts[index] for index in np.flatnonzero(touched)]
        windows += [(int(unit), part) for part in parts]
    return windows


def cut_chips(
    pixels: Pixels, shapes: np.ndarray, windows: Iterable[tuple[int, Window]], progress: Progress
) -> Iterator[Chip]:
    squares = defaultdict(list)
    for unit, window in windows:
        squares[window.top // READ_SQUARE, window.left // READ_SQUARE].append((unit, window))
    for square in progress.over(sorted(squares)):
        edges = np.array([window for _, window in squares[square]])
        whole = Window.around([*edges[:, :2].min(axis=0), *edges[:, 2:].max(axis=0)])
        image = pixels.read(whole)
        for unit, window in squares[square]:
            progress.check()
            part = image[window.slices_in(whole)]
            seen = inside(shapes[unit], window) & (part[..., 3] > 0)
            if seen.any():
                padding = (0, -window.height % CHIP_STEP), (0, -window.width % CHIP_STEP), (0, 0)
                yield Chip(unit, np.pad(part * seen[..., None], padding), int(seen.sum()))


def batches(chips: Iterable[Chip]) -> Iterator[tuple[list[Chip], np.ndarray]]:
    def stacked(batch: list[Chip]) -> tuple[list[Chip], np.ndarray]:
        return batch, np.stack([chip.image for chip in batch])

    waiting: dict[tuple[int, ...], list[Chip]] = defaultdict(list)
    for chip in chips:
        shape = chip.image.shape
        waiting[shape].append(chip)
        if len(waiting[shape]) * shape[0] * shape[1] >= BATCH_PIXELS:
            yield stacked(waiting.pop(shape))
    yield from map(stacked, waiting.values())


def unit_means(
    pixels: Pixels,
    shapes: np.ndarray,
    network: Network,
    width: int,
    progress: Progress,
) -> np.ndarray:
    """(units, width): `network`'s values, weighted by each chip's pixels. NaN off the imagery."""
    shapes = at_least_a_pixel(shapes)
    sums, counts = np.zeros((len(shapes), width)), np.zeros(len(shapes))
    chips = cut_chips(pixels, shapes, chip_windows(shapes, pixels.bounds), progress)
    for batch, values in network(batches(chips)):
        for chip, row in zip(batch, values, strict=True):
            sums[chip.unit] += chip.pixel_count * row.astype(float)
            counts[chip.unit] += chip.pixel_count
    counts[counts <= LEAST_COVER * shapely.area(shapes)] = np.nan
    return sums / counts[:, None]
