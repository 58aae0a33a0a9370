"""Training of the scene classifier on mosaics of single-label images."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import nn
from torch.nn import functional

from ufa.core.imagery.chip import Chip
from ufa.core.learning.labels import UNKNOWN, Labels
from ufa.core.progress import Progress
from ufa.models.augment import coarsened, log_uniform, random_side, random_view, recolour
from ufa.models.card import SCENES, read_card
from ufa.models.scenes import SceneNetwork
from ufa.models.training import FINE_TUNING_RATE, optimise
from ufa.models.weights import load_weights, save_weights, to_tensors

BATCH = 24
SIZES = (64, 96, 96, 128)


@dataclass(frozen=True)
class Scene:
    """An RGBA image near the model's resolution, with a target from 0 to 1 for each class."""

    image: np.ndarray
    classes: np.ndarray
    weight: float = 1.0


def mosaic(rng: Generator, first: Scene, second: Scene, size: int) -> tuple[np.ndarray, np.ndarray]:
    """One scene or two, perhaps cut to a unit's outline, with the target for each class.

    A class that covers half of the ground is fully present; less counts in proportion.
    """
    image = random_view(rng, first.image, size, log_uniform(rng, 0.7, 1.4))
    is_second = np.zeros((size, size), bool)
    if rng.random() < 0.35:
        is_second = random_side(rng, size, 0, 0.3)
        other = random_view(rng, second.image, size, log_uniform(rng, 0.7, 1.4))
        image = np.where(is_second[..., None], other, image)
    if rng.random() < 0.3:
        image = coarsened(rng, image)
    image = recolour(rng, image, hue=20)
    for _ in range(rng.choice([0, 0, 1, 2, 4])):
        image[..., 3] *= ~random_side(rng, size, 0.15, 0.45)
    inside = image[..., 3] > 0
    share = (is_second & inside).sum() / max(int(inside.sum()), 1)
    return image, np.minimum(2 * ((1 - share) * first.classes + share * second.classes), 1)


def train_scenes(
    network: SceneNetwork,
    scenes: Sequence[Scene],
    steps: int,
    rate: float,
    seed: int,
    progress: Progress,
    *,
    keep_statistics: bool,
) -> list[float]:
    rng = np.random.default_rng(seed)
    weights = np.array([scene.weight for scene in scenes])

    def next_loss() -> torch.Tensor:
        size = int(rng.choice(SIZES))
        pairs = rng.choice(len(scenes), (BATCH, 2), p=weights / weights.sum())
        images, targets = zip(
            *(mosaic(rng, scenes[a], scenes[b], size) for a, b in pairs), strict=True
        )
        logits = network(*to_tensors(np.stack(images)))
        wanted = torch.tensor(np.stack(targets)).to(logits)
        return functional.binary_cross_entropy_with_logits(logits, wanted)

    return optimise(
        network, network.stages, next_loss, steps, rate, progress, keep_statistics=keep_statistics
    )


@torch.no_grad()
def fitted_head(network: SceneNetwork, scenes: Sequence[Scene], progress: Progress) -> nn.Linear:
    """A head for new classes, fitted on fixed features. A random one would upset the stages."""
    features = torch.cat(
        [network.features(*to_tensors(s.image[None])) for s in progress.over(scenes)]
    )
    wanted = torch.tensor(np.stack([scene.classes for scene in scenes])).to(features)
    weights = torch.tensor([[scene.weight] for scene in scenes]).to(features)
    head = nn.Linear(features.shape[1], wanted.shape[1]).to(features)
    nn.init.zeros_(head.weight)
    nn.init.zeros_(head.bias)
    optimiser = torch.optim.LBFGS(head.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        error = functional.binary_cross_entropy_with_logits(
            head(features), wanted, weights / weights.mean()
        )
        total = error + 1e-3 * head.weight.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return head


def likeliest_classes(
    network: SceneNetwork, chips: Sequence[Chip], progress: Progress
) -> np.ndarray:
    """The class of largest confidence for each polygon that `chips` come from, in rising order."""
    sums: dict[int, Any] = defaultdict(float)
    with torch.no_grad():
        for chip in progress.over(chips):
            sums[chip.unit] += chip.pixel_count * network(*to_tensors(chip.image[None])).sigmoid()
    return np.array([int(sums[unit].argmax()) for unit in sorted(sums)])


def fine_tune(
    start: str,
    chips: Sequence[Chip],
    labels: Labels,
    is_held_out: np.ndarray,
    steps: int,
    seed: int,
    output: str,
    progress: Progress,
) -> dict[str, Any]:
    """Teach the model at `start` new classes, and save it at `output`."""
    classes, codes = labels.classes, labels.codes
    card = read_card(start, SCENES)
    network = load_weights(SceneNetwork(len(card.classes)), start)
    held_out = [chip for chip in chips if is_held_out[chip.unit]]
    training = [chip for chip in chips if not is_held_out[chip.unit]]
    # Every class is drawn equally often, whatever ground it covers.
    totals = np.bincount([codes[c.unit] for c in training], [c.pixel_count for c in training])
    scenes = [
        Scene(chip.image, np.eye(len(classes))[label], chip.pixel_count / totals[label])
        for chip in training
        for label in [codes[chip.unit]]
    ]
    network.head = fitted_head(network, scenes, progress.part(0, 0.15))
    part = progress.part(0.15, 0.95)
    losses = train_scenes(
        network, scenes, steps, FINE_TUNING_RATE, seed, part, keep_statistics=True
    )
    predicted = np.full(len(codes), UNKNOWN)
    predicted[is_held_out] = likeliest_classes(network, held_out, progress.part(0.95, 1))
    scores = {"accuracy": float(np.mean((predicted == codes)[is_held_out]))}
    save_weights(network, card.fine_tuned(classes, scores), output)
    return {"losses": losses, "predicted": predicted}
