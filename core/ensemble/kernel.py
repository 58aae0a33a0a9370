"""Kernel ridge regression: a unit is like the labelled units that it resembles."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from ufa.core.arrays import at_most

RIDGE = 0.3
MOST_LANDMARKS = 2_400
# Rows times landmarks squared, which is what a fit costs.
BUDGET = 2.5e10
FEWEST_LANDMARKS = 400
ROWS_PER_STEP = 4_096


@dataclass(frozen=True)
class KernelRidge:
    # What each column is multiplied by, and the scaled units that the others are compared with.
    scale: np.ndarray
    landmarks: np.ndarray
    coefficients: np.ndarray
    mean: np.ndarray

    def predict(self, values: np.ndarray) -> np.ndarray:
        steps = np.array_split(values, len(values) // ROWS_PER_STEP + 1)
        return self.mean + np.vstack(
            [_likeness(rows * self.scale, self.landmarks) @ self.coefficients for rows in steps]
        )


def telling_scale(values: np.ndarray, codes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Stretch the columns on which the classes differ, so that two units lie about 1 apart."""
    sizes = np.bincount(codes)
    present = np.flatnonzero(sizes)
    centres = np.array([values[codes == code].mean(axis=0) for code in present])
    # Between counting every class alike and every unit alike.
    say = np.sqrt(sizes[present]) / np.sqrt(sizes[present]).sum()
    variance = values.var(axis=0)
    between = say @ (centres - say @ centres) ** 2 / (variance + 1e-6)
    scale = weights * (between + 1e-6) ** 0.25
    return (scale / np.sqrt(2 * (scale**2 * variance).sum() + 1e-9)).astype(np.float32)


def fit_kernel(
    values: np.ndarray,
    targets: np.ndarray,
    scale: np.ndarray,
    held_out: Sequence[np.ndarray],
    seed: int,
    most_landmarks: int = MOST_LANDMARKS,
) -> tuple[KernelRidge, np.ndarray]:
    """The model, and for the rows of each mask in `held_out`, what a fit without them predicts."""
    scaled, mean = values * scale, targets.mean(axis=0)
    count = min(most_landmarks, max(int(np.sqrt(BUDGET / len(scaled))), FEWEST_LANDMARKS))
    chosen = at_most(count, np.arange(len(scaled)), seed)
    likeness = _likeness(scaled, scaled[chosen])
    solve = _exact if len(chosen) == len(scaled) else _through_landmarks
    coefficients, unseen = solve(likeness, chosen, targets - mean, held_out)
    return KernelRidge(scale, scaled[chosen], coefficients, mean), unseen + mean


def _exact(
    likeness: np.ndarray, chosen: np.ndarray, targets: np.ndarray, held_out: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    inverse = linalg.inv(likeness + RIDGE * np.eye(len(chosen), dtype=np.float32))
    coefficients, unseen = inverse @ targets, np.zeros_like(targets)
    for rows in held_out:
        # Leaving a block out has a closed form.
        unseen[rows] = targets[rows] - np.linalg.solve(
            inverse[np.ix_(rows, rows)], coefficients[rows]
        )
    return coefficients, unseen


def _through_landmarks(
    likeness: np.ndarray, chosen: np.ndarray, targets: np.ndarray, held_out: Sequence[np.ndarray]
) -> tuple[np.ndarray, np.ndarray]:
    """The Nyström approximation. Whitening first keeps single precision sound."""
    identity = np.eye(len(chosen))
    root = linalg.cholesky(likeness[chosen] + 1e-3 * identity, lower=True).astype(np.float32)
    whitened = linalg.solve_triangular(root, likeness.T, lower=True, overwrite_b=True).T
    gram, moments = (
        whitened.T @ whitened + RIDGE * identity,
        whitened.T @ targets.astype(np.float32),
    )
    unseen = np.zeros_like(targets)
    for rows in held_out:
        part = whitened[rows]
        unseen[rows] = part @ np.linalg.solve(
            gram - part.T @ part, moments - part.T @ targets[rows]
        )
    return linalg.solve_triangular(root.T, np.linalg.solve(gram, moments)), unseen


def _likeness(rows: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    exponent = rows @ (2 * landmarks.T)
    exponent -= (rows**2).sum(axis=1)[:, None]
    exponent -= (landmarks**2).sum(axis=1)
    return np.exp(np.minimum(exponent, 0, out=exponent), out=exponent)
