"""Blending the models' scores into calibrated probabilities."""

from __future__ import annotations

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

# What the weights of the kernel's scores and of the trees' log probabilities are held towards,
# and how firmly, so that a handful of labels cannot move them far.
USUAL_WEIGHTS = np.array([2.0, 0.65])
FIRMNESS = np.array([10.0, 30.0])
# The biases are held firmer with more units: neighbours err alike, so each tells less.
BIAS_FIRMNESS = 0.05


def stacked(kernel: np.ndarray, boosted: np.ndarray) -> np.ndarray:
    """(unit, class, model)"""
    return np.stack([kernel, np.log(boosted + 1e-4)], axis=-1)


def fit_blend(scores: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """A weight for each model, then a bias for each class, from scores of unseen units."""
    classes, models = scores.shape[1:]
    truth = np.eye(classes)[codes]
    usual = np.append(USUAL_WEIGHTS, np.zeros(classes))
    firmness = np.append(FIRMNESS, np.full(classes, 3 + BIAS_FIRMNESS * len(codes)))

    def loss(blend: np.ndarray) -> tuple[float, np.ndarray]:
        log_p = log_softmax(scores @ blend[:models] + blend[models:], axis=1)
        error, pull = np.exp(log_p) - truth, firmness * (blend - usual)
        slope = np.append(np.einsum("uc,ucm->m", error, scores), error.sum(axis=0))
        return -(truth * log_p).sum() + pull @ (blend - usual) / 2, slope + pull

    bounds = [(0, None)] * models + [(None, None)] * classes
    return minimize(loss, usual, jac=True, method="L-BFGS-B", bounds=bounds).x


def blended(scores: np.ndarray, blend: np.ndarray, is_learnt: np.ndarray) -> np.ndarray:
    """A class that is not among the training labels gets probability 0."""
    models = scores.shape[2]
    return softmax(np.where(is_learnt, scores @ blend[:models] + blend[models:], -np.inf), axis=1)
