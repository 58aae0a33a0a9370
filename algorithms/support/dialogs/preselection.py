"""Preselecting likely layers and fields in a dialog. Scripts and models never see these values."""

from __future__ import annotations

import re
from collections.abc import Sequence

from qgis.core import Qgis, QgsMapLayer, QgsProject, QgsVectorLayer

from ufa.algorithms.support.dialogs.parameters import Parameter

Kind = Qgis.GeometryType
AREAS, PLACES = (Kind.Polygon,), (Kind.Point, Kind.Null)

# By parameter: what a layer's name says, in order of preference, and the geometry that it has.
LAYERS = {
    "UNITS": (("labelled|已标注", r"block|\bunits?\b|grid|街区|单元|格网|网格"), AREAS),
    "ROADS": (("road|street|道路|路网",), (Kind.Line,)),
    "WATER": (("water|river|水系|水体|河流",), (*AREAS, Kind.Line)),
    "LAND_USE": ((r"land.?use|\blots?\b|parcel|zoning|土地利用|用地",), (*AREAS, Kind.Point)),
    "TRIPS": ((r"trip|\bod\b|行程",), (*PLACES, Kind.Line)),
    "POIS": ((r"\bpois?\b|points of interest|兴趣点",), PLACES),
    "BUILDINGS": (("building|footprint|建筑",), AREAS),
    "POSTS": ((r"\bposts?\b|weibo|tweet|微博|帖",), PLACES),
    "PRESENCE": (("presence|check.?in|签到|热力",), PLACES),
    "PLAYGROUNDS": (("playground|操场",), AREAS),
}
# By parameter and its layer. The first name also serves when the user picks another layer.
FIELDS = {
    ("LABEL_FIELD", "UNITS"): ("ufa_label", "label"),
    ("LABEL_FIELD", "BUILDINGS"): ("ufa_label", "label"),
    ("LABEL_FIELD", "LAND_USE"): ("function", "landuse", "land_use", "class", "用地类型"),
    ("PURITY_FIELD", "UNITS"): ("ufa_purity", "purity"),
}


def preselect(parameters: Sequence[Parameter]) -> None:
    """QGIS would offer one and the same layer for every input that can take it."""
    layers = QgsProject.instance().layerTreeRoot().layerOrder()
    chosen = {each.name(): _likely_layer(each.name(), layers) for each in parameters}
    for parameter in parameters:
        if (layer := chosen[parameter.name()]) is not None:
            parameter.setGuiDefaultValueOverride(layer.id())
        elif parameter.type() == "field":
            parent = parameter.parentLayerParameterName()
            usual, source = FIELDS.get((parameter.name(), parent), ()), chosen.get(parent)
            has = {} if source is None else {n.lower(): n for n in source.fields().names()}
            if likely := [*(has[name] for name in usual if name in has), *usual]:
                parameter.setGuiDefaultValueOverride(likely[0])


def _likely_layer(parameter: str, layers: Sequence[QgsMapLayer]) -> QgsVectorLayer | None:
    patterns, kinds = LAYERS.get(parameter, ((), ()))
    able = [x for x in layers if isinstance(x, QgsVectorLayer) and x.geometryType() in kinds]
    for pattern in patterns:
        for layer in able:
            if re.search(pattern, layer.name().replace("_", " "), re.IGNORECASE | re.ASCII):
                return layer
    return None
