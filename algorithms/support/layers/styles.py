"""How outputs look. A style is a function that dresses a layer."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsEditorWidgetSetup,
    QgsExpression,
    QgsRendererCategory,
    QgsRuleBasedRenderer,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ufa.core import palette
from ufa.core.class_names import legend_name
from ufa.core.i18n import tr

Style = Callable[[QgsVectorLayer], None]


def plain(colour: str, *, size: float | None = None, hollow: bool = False) -> Style:
    """One symbol. `size` is a line's width or a marker's size, in millimetres."""
    return lambda layer: layer.setRenderer(
        QgsSingleSymbolRenderer(_symbol(layer, colour, size, hollow))
    )


def by_class(field: str, classes: Sequence[str]) -> Style:
    """Land-use colours for the classes whose names are known, and distinct ones for the rest."""
    return by_value(field, dict(zip(classes, palette.class_colours(classes), strict=True)))


def by_value(field: str, colours: Mapping[str, str]) -> Style:
    def dress(layer: QgsVectorLayer) -> None:
        categories = [
            QgsRendererCategory(value, _symbol(layer, colour), legend_name(value))
            for value, colour in colours.items()
        ]
        categories.append(QgsRendererCategory(None, _symbol(layer, palette.NO_DATA), tr("No data")))
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))

    return dress


def by_level(field: str, breaks: Sequence[float]) -> Style:
    """Light to dark, with a level below the first of the rising `breaks` and one from each up."""

    def dress(layer: QgsVectorLayer) -> None:
        # A graduated renderer would leave nulls off the map and out of the legend.
        column = QgsExpression.quotedColumnRef(field)
        root = QgsRuleBasedRenderer.Rule(None)

        def add(colour: str, test: str, label: str) -> None:
            root.appendChild(QgsRuleBasedRenderer.Rule(_symbol(layer, colour), 0, 0, test, label))

        edges = itertools.pairwise([None, *map(float, breaks), None])
        legend = palette.level_legend(breaks)
        for (low, high), (label, colour) in zip(edges, legend.items(), strict=True):
            tests = [f"{column} IS NOT NULL"]
            tests += [] if low is None else [f"{column} >= {low!r}"]
            tests += [] if high is None else [f"{column} < {high!r}"]
            add(colour, " AND ".join(tests), label)
        add(palette.NO_DATA, f"{column} IS NULL", tr("No data"))
        layer.setRenderer(QgsRuleBasedRenderer(root))

    return dress


def to_label(field: str, classes: Sequence[str], rank_field: str) -> Style:
    """A drop-down of `classes` for `field`. Ranked units are red until they have a label."""

    def dress(layer: QgsVectorLayer) -> None:
        choices = QgsEditorWidgetSetup("ValueMap", {"map": [{name: name} for name in classes]})
        layer.setEditorWidgetSetup(layer.fields().indexOf(field), choices)
        label, rank = map(QgsExpression.quotedColumnRef, (field, rank_field))
        state = (
            f"CASE WHEN coalesce(to_string({label}), '') <> '' THEN 'labelled' "
            f"WHEN {rank} IS NOT NULL THEN 'to label' END"
        )
        by_value(state, {"to label": "#e8112d", "labelled": "#8fc7e8"})(layer)

    return dress


def by_quantile(field: str, values: np.ndarray) -> Style:
    return by_level(field, palette.quantile_breaks(values))


def _symbol(
    layer: QgsVectorLayer, colour: str, size: float | None = None, hollow: bool = False
) -> QgsSymbol:
    kind = layer.geometryType()
    # A layer of unknown geometry type has no default symbol.
    symbol = QgsSymbol.defaultSymbol(kind) or QgsSymbol.defaultSymbol(Qgis.GeometryType.Polygon)
    symbol.setColor(QColor(colour))
    part = symbol.symbolLayer(0)
    if kind == Qgis.GeometryType.Line:
        symbol.setWidth(size or 0.26)
    elif kind == Qgis.GeometryType.Point:
        symbol.setSize(size or 1.4)
        part.setStrokeColor(QColor("transparent"))
    elif hollow:
        part.setFillColor(QColor("transparent"))
        part.setStrokeColor(QColor(colour))
        part.setStrokeWidth(size or 0.6)
    else:
        part.setStrokeColor(QColor(colour).darker(130))
        part.setStrokeWidth(0.05)
    return symbol
