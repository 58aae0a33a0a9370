"""ASOE's trained layer: 128 units on top of a frozen network's features."""

from __future__ import annotations

import warnings
from dataclasses import dataclass

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

WIDTH = 128
STEPS, BATCH = 200, 128
# The forest learns from this layer's values on the very units that trained it. Were the layer
# free to learn them by heart, the forest would trust it above every other source.
PENALTY = 10.0
MOST_UNITS = STEPS * BATCH


@dataclass(frozen=True)
class ImageLayer:
    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def fit(cls, deep: np.ndarray, codes: np.ndarray, seed: int) -> ImageLayer:
        """From the deep features and classes of the training units that are on the imagery."""
        rows = np.flatnonzero(~np.isnan(deep[:, 0]))
        rows = np.random.default_rng(seed).permutation(rows)[:MOST_UNITS]
        deep, codes = deep[rows], codes[rows]
        if len(np.unique(codes)) < 2:
            return cls(np.zeros((deep.shape[1], WIDTH), np.float32), np.zeros(WIDTH, np.float32))
        mean, spread = deep.mean(axis=0), deep.std(axis=0)
        # A channel that hardly fires in training must not be blown up.
        scale = spread + 0.1 * spread.mean() + 1e-6
        batch = min(BATCH, len(rows))
        network = MLPClassifier(
            (WIDTH,),
            alpha=PENALTY,
            batch_size=batch,
            learning_rate_init=0.003,
            max_iter=max(STEPS * batch // len(rows), 1),
            n_iter_no_change=STEPS,
            random_state=seed,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            network.fit((deep - mean) / scale, codes)
        weights = network.coefs_[0] / scale[:, None]
        return cls(weights, network.intercepts_[0] - mean @ weights)

    def features(self, deep: np.ndarray) -> np.ndarray:
        """(unit, 128), NaN off the imagery."""
        return np.maximum(deep @ self.weights + self.bias, 0)
