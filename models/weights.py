"""What the networks share: their files, their device and the form of their input."""

from __future__ import annotations

from itertools import pairwise
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.models.card import Card

# What stands in for no-data, and for the ground outside a unit.
GREY = 114
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]).view(1, 3, 1, 1)
IMAGENET_STD = torch.tensor([0.229, 0.224, 0.225]).view(1, 3, 1, 1)


def device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def ready(network: nn.Module) -> nn.Module:
    return network.to(device(), memory_format=torch.channels_last).eval()


class HalfPrecision(nn.Module):
    """Runs its layers in bfloat16. What goes in and comes out is single precision."""

    def __init__(self, layers: nn.Module) -> None:
        super().__init__()
        self.layers = layers.bfloat16()

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        return self.layers(images.bfloat16()).float()


def quickest(layers: nn.Module) -> nn.Module:
    """bfloat16 is twice as fast on a CPU that has instructions for it, and slower on others."""
    # PyTorch has no public name for this test.
    has_instructions = getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    return HalfPrecision(layers) if has_instructions and device().type == "cpu" else layers


def fuse_normalisation(network: nn.Module) -> None:
    """Fold each batch normalisation into the convolution before it. This ends training."""
    for parent in list(network.modules()):
        for (name, layer), (next_name, next_layer) in pairwise(list(parent.named_children())):
            if isinstance(layer, nn.Conv2d) and isinstance(next_layer, nn.BatchNorm2d):
                setattr(parent, name, fuse_conv_bn_eval(layer, next_layer))
                setattr(parent, next_name, nn.Identity())


def to_tensors(chips: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """RGBA bytes (n, h, w, 4) as colours from 0 to 1 (n, 3, h, w) and a mask (n, 1, h, w)."""
    planes = torch.tensor(chips, device=device()).permute(0, 3, 1, 2)
    mask = planes[:, 3:] > 0
    colours = torch.where(mask, planes[:, :3], GREY).contiguous(memory_format=torch.channels_last)
    return colours / 255, mask.float()


def standardise(colours: torch.Tensor) -> torch.Tensor:
    return (colours - IMAGENET_MEAN.to(colours.device)) / IMAGENET_STD.to(colours.device)


def save_weights(network: nn.Module, card: Card, path: str | Path) -> None:
    """Kernels are stored at half precision, which halves the file."""
    tensors = {
        name: (tensor.half() if tensor.ndim == 4 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }
    Path(path).write_bytes(save(tensors, card.metadata()))


def load_weights(network: nn.Module, path: str | Path, prefix: str = "") -> nn.Module:
    """Fill every weight of `network`. The file may hold further layers, which are left out."""
    try:
        with safe_open(path, "pt") as file:
            stored = {name: file.get_tensor(prefix + name) for name in network.state_dict()}
        network.load_state_dict(stored)
    except (SafetensorError, RuntimeError) as error:
        raise UfaError(
            tr("{path} is damaged, or holds the weights of another network.", path=path)
        ) from error
    return ready(network)
