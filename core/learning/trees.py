"""Fitted scikit-learn trees as plain arrays, which predict without it and outlive its versions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

LEAF = -1
PATHS_PER_STEP = 500_000

Trees = dict[str, np.ndarray]


def tree_arrays(estimators: Sequence[Any], codes: np.ndarray, classes: int) -> Trees:
    """Join fitted classification trees. `codes` is the tree's or forest's `classes_`."""
    trees = [estimator.tree_ for estimator in estimators]
    roots = np.cumsum([0, *(tree.node_count for tree in trees)])[:-1]

    def joined(attribute: str) -> np.ndarray:
        return np.concatenate([getattr(tree, attribute) for tree in trees])

    offset = np.repeat(roots, [tree.node_count for tree in trees])
    is_leaf = joined("children_left") == LEAF
    counts = joined("value")[:, 0]
    shares = np.zeros((len(counts), classes), np.float32)
    shares[:, codes] = counts / counts.sum(axis=1, keepdims=True)
    return {
        "roots": roots.astype(np.int32),
        "feature": np.where(is_leaf, LEAF, joined("feature")).astype(np.int32),
        "threshold": joined("threshold"),
        "missing_left": joined("missing_go_to_left").astype(bool),
        "left": (joined("children_left") + offset).astype(np.int32),
        "right": (joined("children_right") + offset).astype(np.int32),
        "shares": shares,
    }


def trees_proba(trees: Trees, values: np.ndarray) -> np.ndarray:
    """(row, class): the mean of the trees' leaves, as scikit-learn gives it."""
    values = values.astype(np.float32)
    count = len(trees["roots"])
    parts = []
    for rows in np.array_split(values, len(values) * count // PATHS_PER_STEP + 1):
        node = np.tile(trees["roots"], len(rows))
        walking = np.flatnonzero(trees["feature"][node] != LEAF)
        # No sound tree is deeper than it has nodes, so a damaged one cannot loop for ever.
        for _ in range(len(trees["feature"])):
            if not len(walking):
                break
            at = node[walking]
            value = rows[walking // count, trees["feature"][at]]
            left = np.where(
                np.isnan(value), trees["missing_left"][at], value <= trees["threshold"][at]
            )
            node[walking] = np.where(left, trees["left"][at], trees["right"][at])
            walking = walking[trees["feature"][node[walking]] != LEAF]
        leaves = trees["shares"][node].reshape(len(rows), count, trees["shares"].shape[1])
        parts.append(leaves.mean(axis=1, dtype=float))
    return np.concatenate(parts)
