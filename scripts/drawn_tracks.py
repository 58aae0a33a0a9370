"""Drawn running tracks. The training sets hold almost none of a school's small, narrow kind."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from ufa.models.augment import overlay, random_view
from ufa.models.detector_training import CELL, Example

# Red rubber twice, since it is the commonest; then faded red, clay, cinder, asphalt and blue.
SURFACES = np.array([
    (170, 85, 75), (150, 75, 70), (185, 125, 115), (180, 140, 105), (135, 125, 110),
    (105, 105, 108), (70, 105, 155),
])  # fmt: skip
COURTS = np.array([(170, 90, 75), (65, 120, 85), (80, 115, 150), (140, 140, 138), (195, 175, 140)])
ROWS, COLUMNS = np.mgrid[:CELL, :CELL] - (CELL - 1) / 2


def depth_in(length: float, width: float, radius: float, along: float = 0) -> np.ndarray:
    """How far each pixel lies inside a centred rectangle with rounded corners."""
    x = np.abs(COLUMNS - along) - length / 2 + radius
    y = np.abs(ROWS) - width / 2 + radius
    return radius - np.hypot(x.clip(0), y.clip(0)) - np.maximum(x, y).clip(max=0)


def blotches(rng: Generator, size: int) -> np.ndarray:
    return cv2.resize(
        rng.normal(size=(CELL // size,) * 2), (CELL, CELL), interpolation=cv2.INTER_CUBIC
    )


def surface(rng: Generator, colours: np.ndarray) -> np.ndarray:
    colour = rng.choice(colours) + rng.normal(0, 7, 3)
    wear = 1 + rng.uniform(0.01, 0.05) * (blotches(rng, 8) + blotches(rng, 2))
    return (colour * wear[..., None]).clip(0, 255)


def painted(paint: np.ndarray, depth: np.ndarray, ground: np.ndarray) -> np.ndarray:
    opacity = 255 * (depth + 0.5).clip(0, 1)
    return overlay(np.dstack([paint[..., :3], opacity]).astype(np.uint8), ground)


def drawn_example(
    rng: Generator, ground: np.ndarray, grass: np.ndarray, trees: np.ndarray, *, is_track: bool
) -> Example:
    """A track on `ground`, or a lawn or court drawn the same way, so that drawing is no sign."""
    length = rng.uniform(45, 100)
    width = length / rng.uniform(1.5, 2.7)
    radius = width * rng.choice([0.5, 0.5, 0.5, 0.38])
    if not is_track:
        if rng.random() < 0.5:
            return Example(painted(grass, depth_in(length, width, radius), ground))
        return Example(painted(surface(rng, SURFACES), depth_in(length, width, 0), ground))

    lanes, track = rng.uniform(2, 0.11 * width + 2), surface(rng, SURFACES)
    oval = depth_in(length, width, radius)
    image = painted(grass, oval + rng.uniform(-2, 12) + 2 * blotches(rng, 16), ground)
    if rng.random() < 0.5:
        straight = depth_in(length, lanes, 0, rng.uniform(0, 6))
        image = painted(track, np.roll(straight, round((width - lanes) / 2), axis=0), image)
    image = painted(track, oval, image)
    infield = oval - lanes
    if rng.random() < 0.35:
        infield = np.minimum(infield, (length - width * rng.uniform(0.6, 1)) / 2 - np.abs(COLUMNS))
    image = painted(grass if rng.random() < 0.75 else surface(rng, COURTS[1:2]), infield, image)
    for _ in range(rng.integers(3)):
        sides = rng.uniform(0.15, 0.45) * length, rng.uniform(0.3, 0.65) * width
        court = depth_in(*sides, 0, rng.uniform(-0.3, 0.3) * length)
        image = painted(surface(rng, COURTS), np.minimum(court, infield), image)
    if rng.random() < 0.6:
        crowns = 3 * blotches(rng, 5) + 3 * blotches(rng, 32) - 1.5 - oval.clip(-2)
        image = painted(trees, np.minimum(crowns, oval + 12), image)
    half = np.array([length, width]) / 2 + 2
    return Example(image, CELL / 2 + np.hstack([-half, half])[None], weight=0.5)


def drawn_examples(
    count: int,
    seed: int,
    grounds: Sequence[np.ndarray],
    lawns: Sequence[np.ndarray],
    woods: Sequence[np.ndarray],
) -> list[Example]:
    """Two tracks for each decoy."""
    rng = np.random.default_rng(seed)

    def view(images: Sequence[np.ndarray]) -> np.ndarray:
        return random_view(rng, images[int(rng.integers(len(images)))], CELL, 1)

    return [
        drawn_example(rng, view(grounds), view(lawns), view(woods), is_track=number % 3 > 0)
        for number in range(count)
    ]
