"""The training loop of both networks."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import nn

from ufa.core.progress import Progress

# The stem and the first stage see edges and colours, which no training set here can improve.
FROZEN_LAYERS = 5
# Low, so that a few of the user's examples do not wipe out what the bundled model knows.
FINE_TUNING_RATE = 1.5e-4


def optimise(
    network: nn.Module,
    stages: nn.Sequential,
    next_loss: Callable[[], torch.Tensor],
    steps: int,
    rate: float,
    progress: Progress,
    *,
    keep_statistics: bool,
) -> list[float]:
    """Run AdamW over one cycle of the learning rate, and return each step's loss.

    `keep_statistics` leaves batch normalisation as it is, for sets too small to estimate it.
    """
    network.train()
    stages[:FROZEN_LAYERS].requires_grad_(False).eval()
    for module in network.modules():
        if keep_statistics and isinstance(module, nn.BatchNorm2d):
            module.eval()
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimiser = torch.optim.AdamW(weights, rate, weight_decay=0.05)
    warm_up = max(steps // 15, 1)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, 1 - step / steps)
    )
    losses = []
    for _ in progress.over(range(steps)):
        loss = next_loss()
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 10.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
    network.eval()
    return losses
