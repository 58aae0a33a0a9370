"""The multi-label scene classifier: three stages of ResNet-18, pooled over a unit's pixels."""

from __future__ import annotations

import functools

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from torchvision.models import resnet18, vgg

from ufa.models.card import SCENES, read_card
from ufa.models.weights import (
    fuse_normalisation,
    load_weights,
    quickest,
    ready,
    standardise,
    to_tensors,
)

STAGES = ("conv1", "bn1", "relu", "maxpool", "layer1", "layer2", "layer3")


def resnet_stages() -> nn.Sequential:
    """The fourth stage is left out: it holds three quarters of the weights."""
    whole = resnet18()
    stages = nn.Sequential()
    for name in STAGES:
        stages.add_module(name, getattr(whole, name))
    return stages


def masked_mean(maps: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
    """The mean of each feature map, with each cell weighted by its share of masked-in pixels."""
    weight = functional.avg_pool2d(mask, mask.shape[-1] // maps.shape[-1])
    return (maps * weight).sum((2, 3)) / weight.sum((2, 3)).clamp(min=1e-6)


class SceneNetwork(nn.Module):
    def __init__(self, class_count: int) -> None:
        super().__init__()
        self.stages = resnet_stages()
        self.head = nn.Linear(256, class_count)

    def features(self, colours: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        return masked_mean(self.stages(standardise(colours)), mask)

    def forward(self, colours: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        """One logit for each class."""
        return self.head(self.features(colours, mask))


@functools.cache
def loaded_scenes(path: str) -> SceneNetwork:
    network = load_weights(SceneNetwork(len(read_card(path, SCENES).classes)), path)
    fuse_normalisation(network)
    network.stages = quickest(network.stages)
    return ready(network)


@functools.cache
def loaded_vgg16(path: str) -> nn.Module:
    """VGG16's thirteen convolutions, without the last pooling."""
    return quickest(load_weights(vgg.make_layers(vgg.cfgs["D"])[:-1], path, prefix="features."))


@torch.inference_mode()
def classify(chips: np.ndarray, path: str) -> np.ndarray:
    return loaded_scenes(path)(*to_tensors(chips)).sigmoid().cpu().numpy()


@torch.inference_mode()
def encode(chips: np.ndarray, path: str) -> np.ndarray:
    return loaded_scenes(path).features(*to_tensors(chips)).cpu().numpy()


@torch.inference_mode()
def encode_with_vgg16(chips: np.ndarray, path: str) -> np.ndarray:
    colours, mask = to_tensors(chips)
    return masked_mean(loaded_vgg16(path)(standardise(colours)), mask).cpu().numpy()
