"""FCE Fusion's part of the report."""

from __future__ import annotations

import itertools
from collections.abc import Iterable

import numpy as np

from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.method import Settings
from ufa.core.learning.scores import Scores
from ufa.core.methods.fce_series import chosen_days, feature_title
from ufa.core.report.blocks import Block, Curves, Section, Table, Text

MOST_CLASSES_DRAWN = 12


def fusion_section(
    names: list[str],
    weights: np.ndarray,
    scores: list[Scores] | None,
    fuzzifier: float,
    anchoring: float,
) -> Section:
    """`scores` are each feature's and then the fusion's."""
    titles = [*map(feature_title, names), tr("Fused")]
    header = [tr("Feature"), tr("Weight")]
    rows: list[list] = [list(row) for row in zip(titles, [*weights, None], strict=True)]
    caption = tr("Weights. Scores need cross-validation, which was turned off.")
    if scores:
        header += [tr("Overall accuracy"), tr("Kappa"), tr("Macro F1"), tr("Coverage")]
        for row, each in zip(rows, scores, strict=True):
            row += [each.accuracy, each.kappa, each.macro_f1, each.coverage]
        caption = tr("Weights, and each feature's out-of-fold score alone and fused")
    used = tr(
        "The fuzzifier is {fuzzifier:g}, and the anchoring {anchoring:g}.",
        fuzzifier=fuzzifier,
        anchoring=anchoring,
    )
    return Section(tr("Features and weights"), [Table(header, rows, caption), Text(used)])


def centres_section(features: Iterable[tuple], classes: list[str], settings: Settings) -> Section:
    """`features` has each one's name, covered slots, matched clusters and class centres."""
    day_names = {
        "workdays": tr("workdays"),
        "rest_days": tr("rest days"),
        "all_days": tr("all days"),
    }
    days = [day_names[name] for name in chosen_days(settings)]
    explanation = tr(
        "Each class's mean z-scored series, beside the centres that fuzzy c-means found and that "
        "were matched to it, before anchoring. Where they differ, the class has no rhythm that "
        "stands out as a cluster."
    )
    blocks: list[Block] = [Text(explanation)]
    for name, covered, (centres, codes), means in features:
        blocks.append(Text(feature_title(name)))
        hours = np.arange(len(covered)) * 24 * len(days) / len(covered)
        for code, title in itertools.islice(enumerate(classes), MOST_CLASSES_DRAWN):
            lines = {tr("Class centre"): _spread(means[code], covered)}
            for number, centre in enumerate(centres[codes == code], 1):
                label = tr("Cluster centre") + f" {number}" * (number > 1)
                lines[label] = _spread(centre, covered)
            axis = tr("Hours: {days}", days=" | ".join(days))
            blocks.append(Curves(legend_name(title), hours, lines, axis, 24 if days[1:] else None))
    return Section(tr("Cluster centres and class centres"), blocks)


def _spread(values: np.ndarray, covered: np.ndarray) -> np.ndarray:
    whole = np.full(len(covered), np.nan)
    whole[covered] = values
    return whole
