"""Gradient-boosted trees. They are stored in LightGBM's text format, which every release reads."""

from __future__ import annotations

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np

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
    # Small models gain nothing from threads, so several are fitted side by side.
    "num_threads": 1,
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
    }
    if many:
        # Rows are in spatial order, so this keeps back a third of one fold, in patches.
        held_out = [held_out[0] & (np.cumsum(held_out[0]) // 250 % 3 == 0)]
    unseen = np.full((len(values), classes), np.nan)

    def fit(number: int, hidden: np.ndarray) -> lightgbm.Booster:
        rows = lightgbm.Dataset(values[~hidden], codes[~hidden])
        booster = lightgbm.train({**settings, "seed": (seed + number) % 2**31}, rows)
        unseen[hidden] = booster.predict(values[hidden], num_threads=settings.get("num_threads", 0))
        return booster

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        boosters = list(pool.map(fit, range(len(held_out)), held_out))
    return boosters, unseen


def boosted_probabilities(boosters: Sequence[lightgbm.Booster], values: np.ndarray) -> np.ndarray:
    return np.mean([booster.predict(values) for booster in boosters], axis=0)


def from_text(text: str) -> lightgbm.Booster:
    try:
        return lightgbm.Booster(model_str=text)
    except lightgbm.basic.LightGBMError as error:
        raise ValueError(error) from error
