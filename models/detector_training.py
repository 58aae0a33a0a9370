"""Training of the detector on mosaics of crops at true scale."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress
from types import SimpleNamespace
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.imagery.boxes import detection_scores
from ufa.core.progress import Progress
from ufa.models import augment
from ufa.models.card import DETECTOR, read_card
from ufa.models.detector import DetectionModel, find_boxes, new_detector
from ufa.models.training import FINE_TUNING_RATE, optimise
from ufa.models.weights import load_weights, save_weights, to_tensors

CELL = 160
BATCH = 4
CELL_CORNERS = np.array([[0, 0], [CELL, 0], [0, CELL], [CELL, CELL]])
LOSS_GAINS = SimpleNamespace(box=5.0, cls=1.5, dfl=1.0)


@dataclass(frozen=True)
class Example:
    """An RGBA image at the model's resolution, with the box of every playground in it."""

    image: np.ndarray
    boxes: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))
    weight: float = 1.0


def turned_boxes(boxes: np.ndarray, turn: np.ndarray) -> np.ndarray:
    """The boxes after `turn`, taking each to hold an oval with straight sides."""
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2 @ turn.T
    halves = (boxes[:, 2:] - boxes[:, :2]) / 2
    radii = halves.min(axis=1, keepdims=True)
    reach = (halves - radii) @ np.abs(turn).T + radii * np.linalg.norm(turn, axis=1)
    return np.hstack([centres - reach, centres + reach])


def playground_cell(
    rng: Generator, example: Example, ground: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """A view of one of the example's playgrounds, with `ground` showing where it ends."""
    chosen = rng.integers(len(example.boxes))
    sides = example.boxes[chosen, 2:] - example.boxes[chosen, :2]
    # A squarish box hides which way its oval points, so it cannot be turned far.
    tilt = 45 if sides.max() > 1.45 * sides.min() else 10
    largest = min(1.3, 0.95 * CELL / sides.max())
    smallest = min(0.8 * largest, max(0.45, 44 / sides.max()))
    turn = augment.random_turn(rng, rng.uniform(smallest, largest), tilt)
    turn = turn * rng.uniform(0.9, 1.1, 2)
    boxes = turned_boxes(example.boxes, turn)
    low, high = boxes[chosen, :2], boxes[chosen, 2:]
    shift = (CELL - (high - low)) * rng.uniform(-0.1, 1.1, 2) - low
    view = augment.warp(example.image, turn, shift, CELL, mirror=False)
    boxes = boxes + np.tile(shift, 2)
    if len(boxes) == 1 and rng.random() < 0.35:
        view = cut_out(view, boxes[0], rng.uniform(1.15, 1.4))
    clipped = boxes.clip(0, CELL)
    shown = np.prod(clipped[:, 2:] - clipped[:, :2], 1) / np.prod(boxes[:, 2:] - boxes[:, :2], 1)
    return augment.overlay(view, ground), clipped[shown > 0.4]


def cut_out(image: np.ndarray, box: np.ndarray, margin: float) -> np.ndarray:
    """Keep an ellipse around `box`, with a soft edge."""
    mask = np.zeros(image.shape[:2], np.uint8)
    centre, axes = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) * margin
    cv2.ellipse(mask, (centre.tolist(), axes.tolist(), 0), 255, -1)
    return np.dstack([image[..., :3], np.minimum(image[..., 3], cv2.blur(mask, (7, 7)))])


class Mosaics:
    """Draws squares of four cells, each with a playground or without."""

    def __init__(self, examples: Sequence[Example], seed: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.examples = examples
        weights = np.array([example.weight for example in examples])
        has_box = np.array([len(example.boxes) > 0 for example in examples])
        self.with_box = weights * has_box / weights[has_box].sum()
        self.without_box = weights * ~has_box / weights[~has_box].sum()

    def pick(self, chances: np.ndarray) -> Example:
        return self.examples[self.rng.choice(len(chances), p=chances)]

    def ground(self) -> np.ndarray:
        image = self.pick(self.without_box).image
        return augment.random_view(self.rng, image, CELL, augment.log_uniform(self.rng, 0.7, 1.4))

    def cell(self) -> tuple[np.ndarray, np.ndarray]:
        rng = self.rng
        image, boxes = self.ground(), np.empty((0, 4))
        if rng.random() < 0.45:
            image, boxes = playground_cell(rng, self.pick(self.with_box), image)
        elif rng.random() < 0.3:
            # A decoy, so that a pasted oval is no sign of a playground.
            box = np.concatenate([rng.uniform(10, 60, 2), rng.uniform(100, 150, 2)])
            image = augment.overlay(cut_out(self.ground(), box, 1), image)
        elif rng.random() < 0.1:
            image[..., 3] *= ~augment.random_side(rng, CELL, -0.2, 0.3)
        return augment.recolour(rng, image, hue=float(rng.choice([15, 15, 15, 40, 180]))), boxes

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        """An image, and its boxes as centre and size in shares of its side."""
        cells, boxes = zip(*(self.cell() for _ in CELL_CORNERS), strict=True)
        image = np.vstack([np.hstack(cells[:2]), np.hstack(cells[2:])])
        edges = np.vstack([b + np.tile(c, 2) for b, c in zip(boxes, CELL_CORNERS, strict=True)])
        low, high = edges[:, :2] / len(image), edges[:, 2:] / len(image)
        return image, np.hstack([(low + high) / 2, high - low])


def train_detector(
    network: DetectionModel,
    examples: Sequence[Example],
    steps: int,
    rate: float,
    seed: int,
    progress: Progress,
    *,
    keep_statistics: bool,
) -> list[float]:
    """`examples` must hold some with playgrounds and some without."""
    mosaics = Mosaics(examples, seed)
    network.args = LOSS_GAINS
    criterion = network.init_criterion()

    def next_loss() -> torch.Tensor:
        images, boxes = zip(*(mosaics.draw() for _ in range(BATCH)), strict=True)
        owners = torch.tensor(np.repeat(range(BATCH), list(map(len, boxes))), dtype=torch.float32)
        targets = {
            "batch_idx": owners,
            "cls": torch.zeros_like(owners),
            "bboxes": torch.tensor(np.vstack(boxes), dtype=torch.float32),
        }
        return criterion(network(to_tensors(np.stack(images))[0]), targets)[0].sum() / BATCH

    stages = network.model[0].m
    return optimise(
        network, stages, next_loss, steps, rate, progress, keep_statistics=keep_statistics
    )


def scores_on(
    network: DetectionModel, examples: Sequence[Example], threshold: float
) -> dict[str, float]:
    found = [find_boxes(network, example.image, 0.01) for example in examples]
    return detection_scores(found, [example.boxes for example in examples], threshold)


def empty_ground(site: Example) -> list[Example]:
    """The squares of a site's image that show no playground, and its centre if that is one."""
    image = site.image.copy()
    for left, top, right, bottom in site.boxes.clip(0).round().astype(int):
        image[top:bottom, left:right, 3] = 0
    squares = [part for strip in np.array_split(image, 3) for part in np.array_split(strip, 3, 1)]
    grounds = [Example(square) for square in squares if (square[..., 3] > 0).mean() > 0.5]
    if not len(site.boxes):
        # The user marked what the detector mistook, so it counts for more than the ground around.
        top, left = (max(side - CELL, 0) // 2 for side in image.shape[:2])
        grounds.append(Example(image[top : top + CELL, left : left + CELL], weight=8))
    return grounds


def fine_tune(
    start: str,
    sites: Sequence[tuple[np.ndarray, np.ndarray]],
    is_held_out: np.ndarray,
    steps: int,
    seed: int,
    output: str,
    progress: Progress,
) -> dict[str, Any]:
    """Train the model at `start` on pairs of image and boxes, and save it at `output`."""
    card = read_card(start, DETECTOR)
    network = load_weights(new_detector(), start)
    held_out = [Example(*site) for site in compress(sites, is_held_out)]
    training = [Example(*site) for site in compress(sites, ~is_held_out)]
    grounds = [ground for site in training for ground in empty_ground(site)]
    if not grounds:
        raise UfaError(
            tr("The imagery shows too little ground around the playgrounds. Give a wider image.")
        )
    before = scores_on(network, held_out, card.threshold)
    examples = [site for site in training if len(site.boxes)] + grounds
    losses = train_detector(
        network, examples, steps, FINE_TUNING_RATE, seed, progress, keep_statistics=True
    )
    after = scores_on(network, held_out, card.threshold)
    save_weights(network, card.fine_tuned(card.classes, after), output)
    return {"losses": losses, "before": before, "after": after}
