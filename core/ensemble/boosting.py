"""Gradient-boosted trees. They are stored in LightGBM's text format, which every release reads."""

from __future__ import annotations

from collections.abc import Sequence

import lightgbm
import numpy as np

from ufa.core.parallel import in_batches, in_parallel
from ufa.core.progress import Progress

# From this many labelled units on, one larger model does as well as several small ones.
MANY_ROWS = 8_000
FOR_FEW = {
    "num_iterations": 130,
    "learning_rate": 0.09,
    "num_leaves": 8,
    "feature_fraction": 0.5,
    "extra_trees": True,
    "max_bin": 31,
    "lambda_l2": 3.0,
}
FOR_MANY = {
    "num_iterations": 220,
    "learning_rate": 0.075,
    "num_leaves": 31,
    "feature_fraction": 0.12,
    "max_bin": 63,
    "lambda_l2": 20.0,
}


def fit_boosters(
    values: np.ndarray, codes: np.ndarray, classes: int, held_out: Sequence[np.ndarray], seed: int
) -> tuple[list[lightgbm.Booster], np.ndarray]:
    """One model without each mask's rows, and its prediction for them; NaN for other rows."""
    many = len(values) >= MANY_ROWS
    settings = {
        **(FOR_MANY if many else FOR_FEW),
        "objective": "multiclass",
        "num_class": classes,
        "min_data_in_leaf": int(np.clip(len(values) // 200, 3, 60)),
        "min_data_in_bin": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbose": -1,
        # Its own threads wait on each other too often. Models are fitted side by side instead, and
        # since this setting is global, every call must repeat it.
        "num_threads": 1,
    }
    if many:
        # Rows are in spatial order, so this keeps back a third of one fold, in patches.
        held_out = [held_out[0] & (np.cumsum(held_out[0]) // 250 % 3 == 0)]
    unseen = np.full((len(values), classes), np.nan)

    def fit(number: int) -> lightgbm.Booster:
        hidden = held_out[number]
        rows = lightgbm.Dataset(values[~hidden], codes[~hidden])
        booster = lightgbm.train({**settings, "seed": (seed + number) % 2**31}, rows)
        unseen[hidden] = booster.predict(values[hidden], num_threads=1)
        return booster

    return list(in_parallel(fit, range(len(held_out)))), unseen


def boosted_probabilities(boosters: Sequence[lightgbm.Booster], values: np.ndarray) -> np.ndarray:
    def predict(rows: np.ndarray) -> np.ndarray:
        return np.mean([booster.predict(rows, num_threads=1) for booster in boosters], axis=0)

    return in_batches(predict, values, Progress())


def from_text(text: str) -> lightgbm.Booster:
    try:
        return lightgbm.Booster(model_str=text)
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(error) from error
