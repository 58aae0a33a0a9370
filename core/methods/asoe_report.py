"""ASOE's part of the report: the paper's tables 3 to 6."""

from __future__ import annotations

import numpy as np

from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.scores import Scores
from ufa.core.report.blocks import Bars, Block, Section, Table, Text

FEATURES_RANKED = 20


def source_name(source: str) -> str:
    return {
        "IMAGERY": tr("Imagery"),
        "POSTS": tr("Posts"),
        "POIS": tr("POIs"),
        "BUILDINGS": tr("Buildings"),
    }[source]


def source_section(scores: dict[tuple[str, ...], Scores], classes: list[str]) -> Section:
    title = tr("The sources, alone and combined")
    if not scores:
        return Section(title, [Text(tr("Comparing takes two sources, and cross-validation."))])
    named = {" + ".join(map(source_name, sources)): each for sources, each in scores.items()}
    overall = Table(
        [tr("Sources"), tr("Overall accuracy"), tr("Kappa"), tr("Macro F1"), tr("Coverage")],
        [[name, s.accuracy, s.kappa, s.macro_f1, s.coverage] for name, s in named.items()],
        tr("Out of fold. A unit for which the sources have nothing counts as wrong"),
        [[0, 0, max(s.kappa, 0), 0, 0] for s in named.values()],
    )
    by_class = Table(
        [tr("Sources"), *map(legend_name, classes)],
        [[name, *s.producers_accuracy] for name, s in named.items()],
        tr("Producer's accuracy of each class"),
        [[0, *np.nan_to_num(s.producers_accuracy)] for s in named.values()],
    )
    return Section(title, [overall, by_class])


def weight_section(
    widths: dict[str, int],
    names: dict[str, list[str]],
    weights: np.ndarray,
    alone: dict[str, np.ndarray],
) -> Section:
    """`weights` are those of the final forest, and `alone` those of forests on one source."""
    unnamed = {"IMAGERY": tr("Image feature {n}"), "POSTS": tr("Text feature {n}")}
    features = [
        name
        for source, width in widths.items()
        for name in names.get(source) or [unnamed[source].format(n=n + 1) for n in range(width)]
    ]
    by_source = np.split(weights, np.cumsum(list(widths.values()))[:-1])
    blocks: list[Block] = [
        Text(
            tr(
                "A feature's weight is its share of the forest's decrease in impurity, on the "
                "training units. It flatters sources with many features, and the trained image "
                "layer; the comparison of the sources does not."
            )
        ),
        _ranked(tr("By source"), list(map(source_name, widths)), [w.sum() for w in by_source]),
        _ranked(tr("The weightiest features"), features, weights),
    ]
    for source in names:
        if source in alone:
            title = tr("{source} alone", source=source_name(source))
            blocks.append(_ranked(title, names[source], alone[source]))
    return Section(tr("Feature weights"), blocks)


def _ranked(title: str, names: list[str], weights: np.ndarray | list[float]) -> Bars:
    order = np.argsort(np.negative(weights), kind="stable")[:FEATURES_RANKED]
    return Bars(title, {names[row]: float(weights[row]) for row in order})
