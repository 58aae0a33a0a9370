"""Random changes that make few training images stand for many. Images are RGBA bytes."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.random import Generator


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def random_turn(rng: Generator, scale: float, tilt: float) -> np.ndarray:
    """A 2 × 2 matrix: perhaps a flip, some quarter turns, and up to `tilt` degrees more."""
    angle = np.radians(90 * rng.integers(4) + rng.uniform(-tilt, tilt))
    cos, sin = np.cos(angle), np.sin(angle)
    return scale * np.array([[cos, -sin], [sin, cos]]) * [rng.choice([-1, 1]), 1]


def warp(
    image: np.ndarray, turn: np.ndarray, shift: np.ndarray, size: int, *, mirror: bool
) -> np.ndarray:
    """A square view of `image`. Past its edges it is mirrored, or else transparent."""
    border = cv2.BORDER_REFLECT if mirror else cv2.BORDER_CONSTANT
    return cv2.warpAffine(image, np.column_stack([turn, shift]), (size, size), borderMode=border)


def random_view(rng: Generator, image: np.ndarray, size: int, scale: float) -> np.ndarray:
    """A turned crop that stays inside the image as far as it can."""
    extent = np.array(image.shape[1::-1])
    centre = extent / 2 + rng.uniform(-0.5, 0.5, 2) * np.maximum(extent - size / scale, 0)
    turn = random_turn(rng, scale, float(rng.choice([0, 45])))
    return warp(image, turn, size / 2 - turn @ centre, size, mirror=True)


def overlay(top: np.ndarray, ground: np.ndarray) -> np.ndarray:
    opacity = top[..., 3].astype(np.float32) / 255
    blend = cv2.blendLinear(top, ground, opacity, 1 - opacity)
    blend[..., 3] = np.maximum(top[..., 3], ground[..., 3])
    return blend


def recolour(rng: Generator, image: np.ndarray, hue: float) -> np.ndarray:
    """Another sensor, season and sky. `hue` is the widest turn of the colour wheel, in degrees."""
    angle = np.radians(rng.uniform(-hue, hue))
    grey = np.full((3, 3), 1 / 3)
    spin = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / np.sqrt(3)
    chroma = np.cos(angle) * (np.eye(3) - grey) + np.sin(angle) * spin
    mix = grey + log_uniform(rng, 0.5, 1.7) * chroma
    colours = cv2.transform(cv2.cvtColor(image, cv2.COLOR_RGBA2RGB), mix)

    tone = np.linspace(0, 1, 256)[:, None] ** log_uniform(rng, 0.65, 1.4)
    tone = (tone - 0.35) * log_uniform(rng, 0.8, 1.45) + 0.35
    tone = tone * log_uniform(rng, 0.8, 1.25) * rng.uniform(0.94, 1.06, 3)
    haze = max(rng.uniform(-0.5, 0.35), 0)
    tone = tone * (1 - haze) + haze * rng.uniform([0.55, 0.6, 0.65], [0.7, 0.75, 0.85])
    colours = cv2.LUT(colours, (tone.clip(0, 1) * 255).astype(np.uint8)[None])

    # Below zero blurs; above sharpens, which also undoes the softness that warping adds.
    sharpness = rng.uniform(-0.8, 1.2)
    blurred = cv2.GaussianBlur(colours, (5, 5), 1.0)
    colours = cv2.addWeighted(colours, 1 + sharpness, blurred, -sharpness, 0)
    return np.dstack([colours, image[..., 3]])


def coarsened(rng: Generator, image: np.ndarray) -> np.ndarray:
    """As a coarser sensor would see it. Some classes come only coarse, and blur must not tell."""
    size = round(len(image) / rng.uniform(1.5, 3))
    small = cv2.resize(image, (size, size), interpolation=cv2.INTER_AREA)
    colours = cv2.resize(small, image.shape[:2], interpolation=cv2.INTER_CUBIC)[..., :3]
    return np.dstack([colours, image[..., 3]])


def random_side(rng: Generator, size: int, nearest: float, furthest: float) -> np.ndarray:
    """A mask of one side of a line, which passes the centre at a share of `size` in that range."""
    angle = rng.uniform(0, 2 * np.pi)
    offsets = np.arange(size, dtype=np.float32) / size - 0.5
    along = offsets * np.cos(angle) + offsets[:, None] * np.sin(angle)
    return along > rng.uniform(nearest, furthest)
