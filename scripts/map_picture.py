"""A picture of styled layers, with the first one's name and legend."""

from __future__ import annotations

from pathlib import Path

from qgis.core import (
    QgsGeometry,
    QgsLayerTree,
    QgsLayerTreeModel,
    QgsLegendRenderer,
    QgsLegendSettings,
    QgsMapRendererParallelJob,
    QgsMapSettings,
    QgsRectangle,
    QgsRenderContext,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize
from qgis.PyQt.QtGui import QColor, QImage, QPainter

DOTS_PER_MM = 4.4


def _fitting_extent(layer: QgsVectorLayer, rotation: float) -> QgsRectangle:
    """The extent that shows all of a layer once the map is turned about its centre."""
    pivot = layer.extent().center()
    turned = QgsGeometry.collectGeometry([feature.geometry() for feature in layer.getFeatures()])
    turned.rotate(rotation, pivot)
    box = turned.boundingBox().scaled(1.03)
    centre = QgsGeometry.fromPointXY(box.center())
    centre.rotate(-rotation, pivot)
    return QgsRectangle.fromCenterAndSize(centre.asPoint(), box.width(), box.height())


def save_map(
    layers: list[QgsVectorLayer],
    path: Path,
    size: tuple[int, int] = (900, 900),
    rotation: float = 0,
) -> None:
    settings = QgsMapSettings()
    settings.setLayers(layers)
    settings.setDestinationCrs(layers[0].crs())
    settings.setOutputSize(QSize(*size))
    settings.setRotation(rotation)
    settings.setExtent(_fitting_extent(layers[0], rotation))
    job = QgsMapRendererParallelJob(settings)
    job.start()
    job.waitForFinished()

    tree = QgsLayerTree()
    tree.addLayer(layers[0])
    model = QgsLayerTreeModel(tree)
    legend = QgsLegendRenderer(model, QgsLegendSettings())
    legend_width = int(legend.minimumSize().width() * DOTS_PER_MM)
    picture = QImage(size[0] + legend_width, size[1], QImage.Format.Format_RGB32)
    picture.fill(QColor("white"))
    picture.setDotsPerMeterX(int(1000 * DOTS_PER_MM))
    picture.setDotsPerMeterY(int(1000 * DOTS_PER_MM))
    painter = QPainter(picture)
    painter.drawImage(0, 0, job.renderedImage())
    context = QgsRenderContext.fromQPainter(painter)
    painter.translate(size[0], 20)
    painter.scale(context.scaleFactor(), context.scaleFactor())
    legend.drawLegend(context)
    painter.end()
    picture.save(str(path))
