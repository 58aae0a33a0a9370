"""Report sections on how far confidences can be trusted, and where they dispute the labels."""

from __future__ import annotations

import numpy as np

from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels
from ufa.core.learning.outcome import Outcome, Prediction
from ufa.core.report.blocks import Block, Curves, Section, Table, Text
from ufa.core.report.maps import class_map

BINS = 10
FEWEST_IN_BIN = 5
CONFIDENT = 0.8
MOST_LISTED = 40


def _bins(labels: Labels, prediction: Prediction) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each tenth of confidence: the units, their summed confidence, and how many are right."""
    scored = labels.known & (prediction.codes != UNKNOWN)
    confidence, right = prediction.confidence[scored], (prediction.codes == labels.codes)[scored]
    tenth = np.minimum((confidence * BINS).astype(int), BINS - 1)
    units, claimed, correct = (np.bincount(tenth, w, BINS) for w in (None, confidence, right))
    return units, claimed, correct


def calibration_error(labels: Labels, prediction: Prediction) -> float:
    units, claimed, correct = _bins(labels, prediction)
    return float(np.abs(claimed - correct).sum() / max(units.sum(), 1))


def calibration_section(labels: Labels, prediction: Prediction) -> Section:
    units, claimed, correct = _bins(labels, prediction)
    shown = units >= FEWEST_IN_BIN
    confidence = claimed[shown] / units[shown]
    explanation = tr(
        "Of the units given a confidence of 0.8, eight in ten should be right. Out of fold, "
        "confidence and accuracy differ by {error:.3f} on average (expected calibration error).",
        error=calibration_error(labels, prediction),
    )
    lines = {tr("Share right"): correct[shown] / units[shown], tr("Ideal"): confidence}
    chart = Curves(tr("Reliability"), confidence, lines, tr("Confidence"), y_range=[0, 1])
    return Section(tr("Calibration"), [Text(explanation), chart])


def disagreement_section(
    labels: Labels, outcome: Outcome, shapes: np.ndarray, row_names: tuple[str, list]
) -> Section:
    """`row_names` is the name of a field that identifies the units, and its values."""
    unseen = outcome.out_of_fold or outcome.fitted
    disputed = labels.known & (unseen.codes != labels.codes) & (unseen.confidence >= CONFIDENT)
    rows = np.flatnonzero(disputed)
    rows = rows[np.argsort(-unseen.confidence[rows], kind="stable")][:MOST_LISTED]
    blocks: list[Block] = [
        Text(
            tr(
                "In {count:,} units the out-of-fold class differs from the label, with a "
                "confidence of at least {least}. Their use may have changed, or their label may "
                "be wrong.",
                count=disputed.sum(),
                least=CONFIDENT,
            )
        )
    ]
    if len(rows):
        heading, names = row_names
        classes, confidence = list(map(legend_name, labels.classes)), unseen.confidence
        table = [
            [str(names[r]), classes[labels.codes[r]], classes[unseen.codes[r]], confidence[r]]
            for r in rows
        ]
        codes = np.where(disputed, unseen.codes, UNKNOWN)
        blocks.append(class_map(shapes, codes, labels.classes, otherwise=tr("Not disputed")))
        header = [heading, tr("Label"), tr("Map"), tr("Confidence")]
        blocks.append(Table(header, table, tr("The surest {count}", count=len(rows))))
    return Section(tr("Where the map disputes the labels"), blocks)
