"""ASOE's trained layer: 128 units on top of a frozen network's features."""

from __future__ import annotations

from dataclasses import astuple, dataclass

import numpy as np
from sklearn.neural_network import MLPClassifier

WIDTH = 128
STEPS, BATCH = 60, 128
RATE, PENALTY = 0.005, 10.0
PARTS = 5


@dataclass(frozen=True)
class ImageLayer:
    weights: np.ndarray
    bias: np.ndarray

    def features(self, deep: np.ndarray) -> np.ndarray:
        """(unit, 128), NaN off the imagery."""
        return np.maximum(deep @ self.weights + self.bias, 0)


def train_layer(deep: np.ndarray, codes: np.ndarray, seed: int) -> tuple[ImageLayer, np.ndarray]:
    """The layer, and the training units' features as they would be had it never seen them.

    A layer learns its own units by heart, and a forest that saw this would trust it above every
    other source. So each fifth of the units gets its features from a layer that was trained on
    the rest. All start from the same weights and stay alike, so their mean is the final layer.
    """
    features = np.full((len(deep), WIDTH), np.nan, np.float32)
    rows = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(deep[:, 0])))
    if len(rows) < PARTS:
        return ImageLayer(np.zeros((deep.shape[1], WIDTH)), np.full(WIDTH, np.nan)), features
    mean, spread = deep[rows].mean(axis=0), deep[rows].std(axis=0)
    # A channel that hardly fires in training must not be blown up.
    scale = spread + 0.1 * spread.mean() + 1e-6
    classes, layers = np.arange(max(codes.max() + 1, 2)), []
    for held in np.array_split(rows, PARTS):
        rest = np.resize(rows[~np.isin(rows, held)], STEPS * BATCH)
        network = MLPClassifier(
            (WIDTH,), alpha=PENALTY, batch_size=BATCH, learning_rate_init=RATE, random_state=seed
        )
        network.partial_fit((deep[rest] - mean) / scale, codes[rest], classes=classes)
        weights = network.coefs_[0] / scale[:, None]
        layers.append(ImageLayer(weights, network.intercepts_[0] - mean @ weights))
        features[held] = layers[-1].features(deep[held])
    weights, bias = (np.mean(each, axis=0) for each in zip(*map(astuple, layers), strict=True))
    return ImageLayer(weights, bias), features
