"""Boxes are rows of two opposite corners, the lower first, and perhaps a confidence."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


def areas(boxes: np.ndarray) -> np.ndarray:
    return np.prod(boxes[:, 2:4] - boxes[:, :2], axis=1)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:4], second[:, 2:4])
    return np.prod((high - low).clip(0), axis=2)


def iou(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    shared = shared_areas(first, second)
    return shared / (areas(first)[:, None] + areas(second) - shared)


def hits(found: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Which of `found` match a true box at IoU 0.5. Each true box goes to the most confident."""
    overlaps = iou(found, truth)
    is_hit = np.zeros(len(found), bool)
    for row in np.argsort(-found[:, 4], kind="stable"):
        if overlaps[row].max(initial=0) >= 0.5:
            is_hit[row] = True
            overlaps[:, overlaps[row].argmax()] = 0
    return is_hit


def detection_scores(
    found: Sequence[np.ndarray], truth: Sequence[np.ndarray], threshold: float
) -> dict[str, float]:
    """Average precision at IoU 0.5 over some images, and precision and recall at `threshold`."""
    confidence = np.concatenate([boxes[:, 4] for boxes in found])
    is_hit = np.concatenate([hits(*pair) for pair in zip(found, truth, strict=True)])
    true_count = sum(map(len, truth))
    ranked = is_hit[np.argsort(-confidence, kind="stable")]
    precision = ranked.cumsum() / np.arange(1, len(ranked) + 1)
    envelope = np.maximum.accumulate(precision[::-1])[::-1]
    accepted = is_hit[confidence >= threshold]
    return {
        "average_precision": float(envelope[ranked].sum() / true_count),
        "precision": float(accepted.sum() / max(len(accepted), 1)),
        "recall": float(accepted.sum() / true_count),
    }
