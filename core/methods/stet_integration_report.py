"""The threshold curve and the decision tree, as STET Integration's report shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.labels import Labels
from ufa.core.learning.scores import Scores
from ufa.core.learning.trees import LEAF, Trees
from ufa.core.report.blocks import Curves, Preformatted, Section, Table, Text


def threshold_section(
    labels: Labels, predicted: np.ndarray, thresholds: Sequence[float], chosen: float
) -> Section:
    """`predicted` is (threshold, unit), for thresholds at evenly spaced quantiles."""
    percent = np.linspace(0, 100, len(thresholds))
    scores = [Scores.of(labels.codes, codes, len(labels.classes)) for codes in predicted]
    lines = {
        tr("Overall accuracy"): np.array([score.accuracy for score in scores]),
        tr("Kappa"): np.array([score.kappa for score in scores]),
    }
    rows = [
        [f"{share:.0f}%", f"{threshold:.4g}".replace("inf", "∞"), *values]
        for share, threshold, *values in zip(percent, thresholds, *lines.values(), strict=True)
    ]
    explanation = tr(
        "Trips decide the units whose STET reaches the threshold, and imagery the rest. The mark "
        "shows the threshold used, the {chosen:.0%} quantile. These scores come from the 10-fold "
        "cross-validation that chooses it, so the best of them flatters: quote those under "
        "Accuracy.",
        chosen=chosen,
    )
    axis = tr("STET quantile (%): 0 is trips, 100 is imagery")
    return Section(
        tr("Threshold"),
        [
            Text(explanation),
            Curves(tr("Scores by threshold"), percent, lines, axis, mark=100 * chosen),
            Table([tr("Quantile"), tr("STET"), *lines], rows),
        ],
    )


def tree_section(tree: Trees, names: Sequence[str], classes: Sequence[str]) -> Section:
    def outcomes(node: int) -> set[int]:
        if tree["feature"][node] == LEAF:
            return {int(tree["shares"][node].argmax())}
        return outcomes(tree["left"][node]) | outcomes(tree["right"][node])

    def verdict(node: int) -> str:
        if len(codes := outcomes(node)) > 1:
            return ""
        code = codes.pop()
        return f" → {legend_name(classes[code])} ({tree['shares'][node, code]:.0%})"

    def branches(node: int, indent: str) -> Iterator[str]:
        name, limit = names[tree["feature"][node]], tree["threshold"][node]
        for side, sign, fork, stem in (("left", "≤", "├─ ", "│  "), ("right", ">", "└─ ", "   ")):
            child = tree[side][node]
            yield f"{indent}{fork}{name} {sign} {limit:.3g}{verdict(child)}"
            if not verdict(child):
                yield from branches(child, indent + stem)

    explanation = tr(
        "The tree of the image side. Each share is that of the class among the labelled units "
        "that end there. Splits that cannot change the class are not shown."
    )
    drawing = verdict(0) or "\n".join(branches(0, ""))
    return Section(tr("Decision tree"), [Text(explanation), Preformatted(drawing)])
