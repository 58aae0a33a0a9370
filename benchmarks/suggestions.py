"""150 suggested labels against 150 random ones, scored on Manhattan's other blocks."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np

from ufa.benchmarks.accuracy import Manhattan, scores, values
from ufa.benchmarks.measure import Measurement

SEEDS, ROUNDS, PER_ROUND = range(5), 3, 50


def suggested(city: Manhattan, seed: int) -> np.ndarray:
    known, ids = np.zeros(len(city.truth), bool), values(city.blocks, "unit_id")
    for _ in range(ROUNDS):
        units = city.labelled(np.where(known, city.truth, np.array(None)))
        picks = city.run(
            "suggestlabels", UNITS=units, LABEL_FIELD="label", COUNT=PER_ROUND, SEED=seed
        )
        known |= np.isin(ids, values(picks, "unit_id"))
    return known


def at_random(city: Manhattan, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(len(city.truth)) < ROUNDS * PER_ROUND


def run(data: Path, scratch: Path) -> list[Measurement]:
    city, rows = Manhattan(data), []
    for choose in (suggested, at_random):
        start, kappas = time.perf_counter(), []
        for seed in SEEDS:
            known = choose(city, seed)
            kappas.append(scores(city.truth[~known], city.classes_from(known)[~known]).kappa)
        remark = f"kappa {np.mean(kappas):.3f}, from {min(kappas):.3f} to {max(kappas):.3f}"
        seconds = (time.perf_counter() - start) / len(SEEDS)
        rows.append(Measurement("150 labels", choose.__name__, seconds, None, remark))
    return rows
