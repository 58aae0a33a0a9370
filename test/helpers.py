"""Small layers in, plain values out."""

import datetime

import processing
from qgis.core import (
    QgsApplication,
    QgsFeature,
    QgsGeometry,
    QgsProcessingFeedback,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDateTime

# A spot in UTM zone 33 where grid metres are ground metres to within 0.002%.
CRS = "EPSG:32633"
EAST, NORTH = 680_000, 5_500_000

FIELD_TYPES = {str: "string", int: "long", float: "double", datetime.datetime: "datetime"}


class Log(QgsProcessingFeedback):
    """Feedback whose `text` is the run's log."""

    @property
    def text(self):
        return self.textLog()


def run(name, log=None, **parameters):
    """Run `ufa:name`. OUTPUT is temporary unless given."""
    algorithm = QgsApplication.processingRegistry().algorithmById(f"ufa:{name}")
    if algorithm.parameterDefinition("OUTPUT"):
        parameters.setdefault("OUTPUT", "TEMPORARY_OUTPUT")
    values = {k: str(v) if hasattr(v, "__fspath__") else v for k, v in parameters.items()}
    return processing.run(f"ufa:{name}", values, feedback=log)


def opened(layer):
    return layer if isinstance(layer, QgsVectorLayer) else QgsVectorLayer(str(layer), "layer")


def column(layer, name):
    values = [feature[name] for feature in opened(layer).getFeatures()]
    return [None if QgsVariantUtils.isNull(value) else value for value in values]


def make_layer(kind, wkts, crs=CRS, **columns):
    """A memory layer, such as `make_layer("Point", [point(0, 0)], name=["a"])`."""
    fields = "".join(
        f"&field={name}:{FIELD_TYPES[type(next((v for v in values if v is not None), ''))]}"
        for name, values in columns.items()
    )
    layer = QgsVectorLayer(f"{kind}?crs={crs}{fields}", "layer", "memory")
    features = []
    for row, wkt in enumerate(wkts):
        feature = QgsFeature(layer.fields())
        values = [values[row] for values in columns.values()]
        feature.setAttributes(
            [QDateTime(v) if isinstance(v, datetime.datetime) else v for v in values]
        )
        if wkt:
            feature.setGeometry(QgsGeometry.fromWkt(wkt))
        features.append(feature)
    layer.dataProvider().addFeatures(features)
    return layer


def _pairs(*places):
    return ", ".join(f"{EAST + x} {NORTH + y}" for x, y in places)


def point(x, y):
    """WKT, in metres from the test spot; likewise `line` and `box`."""
    return f"POINT ({_pairs((x, y))})"


def line(*places):
    return f"LINESTRING ({_pairs(*places)})"


def box(x, y, width, height=None):
    east, north = x + width, y + (height or width)
    return f"POLYGON (({_pairs((x, y), (east, y), (east, north), (x, north), (x, y))}))"


def trip_layer(trips):
    """From rows of (start place, start time, end place, end time), with ISO times."""
    return make_layer(
        "LineString",
        [line(start, end) for start, _, end, _ in trips],
        start_time=[datetime.datetime.fromisoformat(trip[1]) for trip in trips],
        end_time=[datetime.datetime.fromisoformat(trip[3]) for trip in trips],
    )


def reprojected(layer, crs):
    parameters = {"INPUT": layer, "TARGET_CRS": crs, "OUTPUT": "TEMPORARY_OUTPUT"}
    return processing.run("native:reprojectlayer", parameters)["OUTPUT"]


def legend(layer):
    layer = opened(layer)
    return [item.label() for item in layer.renderer().legendSymbolItems()]
