"""Choosing the next units to label: unsure, unlike one another, and spread over the city."""

from __future__ import annotations

import numpy as np
from sklearn.cluster import KMeans

from ufa.core.ensemble.common_sense import common_sense
from ufa.core.ensemble.kernel import telling_scale
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import Labels
from ufa.core.learning.method import Features
from ufa.core.methods.urban_functions import UrbanFunctions
from ufa.core.progress import Progress

FEWEST_TO_LEARN_FROM = 10
# The picks come from this many times as many of the least sure units.
POOL_FACTOR = 8
MOST_CANDIDATES = 10_000
# How much location counts, beside the evidence, in making units unlike.
LOCATION_WEIGHT = 0.25


def suggest(
    features: Features, labels: Labels, count: int, seed: int, progress: Progress
) -> np.ndarray:
    """Each unit's place in the order of labelling, from 1; 0 for those not picked."""
    candidates = np.flatnonzero(features["seen"] & ~labels.known)
    if not len(candidates):
        raise UfaError(tr("Every unit with evidence has a label in LABEL_FIELD already."))
    method = UrbanFunctions({"SEED": seed})
    method.classes = labels.classes
    method.prepare(features, progress)
    usable = labels.codes[labels.known & features["seen"]]
    learns = len(usable) >= FEWEST_TO_LEARN_FROM and len(np.unique(usable)) > 1
    if learns:
        method.fit(features, labels, progress.part(0.1, 0.8))
        probabilities = np.nan_to_num(method.predict_proba(features))
    else:
        probabilities = common_sense(features["measures"], features["xy"])
    second, first = np.sort(probabilities, axis=1)[:, -2:].T
    doubt, guess = 1.01 - (first - second), probabilities.argmax(axis=1)
    generator = np.random.default_rng(seed)
    if learns:
        candidates = candidates[np.argsort(-doubt[candidates], kind="stable")][
            : POOL_FACTOR * count
        ]
        weight = doubt
    else:
        # With nothing learnt yet, every kind of place is wanted, the rare ones too.
        weight = np.bincount(guess)[guess] ** -0.5
    candidates = generator.permutation(candidates)[: max(MOST_CANDIDATES, count)]

    matrix, xy = method.inputs(features)[0], features["xy"]
    evidence = matrix.values * telling_scale(matrix.values, guess, matrix.weights)
    location = LOCATION_WEIGHT * (xy - xy.mean(axis=0)) / (np.linalg.norm(xy.std(axis=0)) + 1)
    places = np.hstack([evidence, location])[candidates]
    picks = candidates[_representatives(places, weight[candidates], count, seed)]
    rank = np.zeros(len(xy), int)
    rank[picks] = np.arange(1, len(picks) + 1)
    return rank


def _representatives(places: np.ndarray, weight: np.ndarray, count: int, seed: int) -> list[int]:
    """The row nearest each of `count` weighted cluster centres, the heaviest cluster first."""
    if count >= len(places):
        return np.argsort(-weight, kind="stable").tolist()
    clusters = KMeans(count, n_init=1, random_state=seed).fit(places, sample_weight=weight)
    distances, picks = clusters.transform(places), []
    for cluster in np.argsort(-np.bincount(clusters.labels_, weight, count), kind="stable"):
        picks.append(int(distances[:, cluster].argmin()))
        distances[picks[-1]] = np.inf
    return picks
