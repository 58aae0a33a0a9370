"""The sections that reports have in common."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ufa.core.activity.cube import REST_DAY, WORKDAY, Cube
from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels
from ufa.core.learning.scores import Scores, intervals
from ufa.core.report.blocks import Block, Curves, Figures, Section, Table, Text


def class_table(codes: np.ndarray, classes: Sequence[str], area: np.ndarray) -> Table:
    names = [*map(legend_name, classes), tr("No data")]
    position = np.where(codes == UNKNOWN, len(classes), codes)
    units, areas = (np.bincount(position, weights, len(names)) for weights in (None, area))
    return Table(
        [tr("Class"), tr("Units"), tr("Area (km²)"), tr("Share of area")],
        [
            [name, int(count), square_metres / 1e6, square_metres / areas.sum()]
            for name, count, square_metres in zip(names, units, areas, strict=True)
        ],
    )


def accuracy_section(
    labels: Labels, predicted: np.ndarray, area: np.ndarray | None, how: Text
) -> Section:
    """`how` says where the predictions come from."""
    count = len(labels.classes)
    scores = Scores.of(labels.codes, predicted, count)
    names = [tr("Overall accuracy"), tr("Kappa"), tr("Macro F1")]
    bounds = intervals(labels.codes, predicted, count, labels.xy)
    figures = [
        [f"{value:.3f}", name, tr("95% interval {low:.2f} to {high:.2f}", low=low, high=high)]
        for value, name, (low, high) in zip(_headlines(scores), names, bounds, strict=True)
    ]
    figures.append(
        [
            f"{scores.coverage:.1%}",
            tr("Coverage"),
            tr("of {n:,} labelled units", n=labels.known.sum()),
        ]
    )
    comparison = {
        tr("By count"): scores,
        tr("By count, always the commonest class"): scores.majority,
    }
    blocks: list[Block] = [
        _per_class(labels.classes, scores, tr("Each class, by count")),
        _confusion(labels.classes, scores.confusion.astype(int), tr("Confusion matrix, in units")),
    ]
    if area is not None:
        by_area = Scores.of(labels.codes, predicted, count, area)
        comparison[tr("By area")] = by_area
        comparison[tr("By area, always the largest class")] = by_area.majority
        blocks.append(_per_class(labels.classes, by_area, tr("Each class, by area")))
        blocks.append(
            _confusion(labels.classes, by_area.confusion / 1e6, tr("Confusion matrix, in km²"))
        )
    overall = Table(["", *names], [[name, *_headlines(s)] for name, s in comparison.items()])
    return Section(tr("Accuracy"), [Figures(figures), how, overall, *blocks])


def _headlines(scores: Scores) -> list[float]:
    return [scores.accuracy, scores.kappa, scores.macro_f1]


def _per_class(classes: Sequence[str], scores: Scores, caption: str) -> Table:
    columns = [scores.producers_accuracy, scores.users_accuracy, scores.f1]
    return Table(
        [tr("Class"), tr("Producer's accuracy"), tr("User's accuracy"), tr("F1")],
        [list(row) for row in zip(map(legend_name, classes), *columns, strict=True)],
        caption,
    )


def _confusion(classes: Sequence[str], confusion: np.ndarray, caption: str) -> Table:
    names = list(map(legend_name, classes))
    shares = confusion / np.maximum(confusion.sum(axis=1, keepdims=True), 1e-12)
    return Table(
        [tr("Label ↓  Map →"), *names, tr("No data")],
        [[name, *row] for name, row in zip(names, confusion.tolist(), strict=True)],
        caption,
        [[0.0, *row] for row in shares.tolist()],
    )


def rhythm_section(cube: Cube, codes: np.ndarray, classes: Sequence[str]) -> Section:
    """Each class's mean day of pick-ups and drop-offs."""
    series: dict[str, np.ndarray] = {}
    for day_type, names in (
        (WORKDAY, [tr("Pick-ups, workdays"), tr("Drop-offs, workdays")]),
        (REST_DAY, [tr("Pick-ups, rest days"), tr("Drop-offs, rest days")]),
    ):
        if cube.days[day_type].any():
            series.update(zip(names, cube.daily_means(day_type).swapaxes(0, 1), strict=True))
    slots = cube.days.shape[1]
    charts = [
        Curves(
            legend_name(name),
            np.arange(slots) * 24 / slots,
            {line: values[codes == code].mean(axis=0) for line, values in series.items()},
            tr("Hour"),
        )
        for code, name in enumerate(classes)
        if (codes == code).any()
    ]
    explanation = Text(tr("Events in the mean unit of each mapped class, on a mean day."))
    return Section(tr("Daily rhythm of the classes"), [explanation, *charts])
