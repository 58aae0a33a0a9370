"""Run one algorithm after another on awkward but usable input, in a process of its own.

A fresh process shows which packages the algorithms themselves import.
"""

import json
import sys
from pathlib import Path

from ufa.scripts.headless import start_qgis

HEAVY = {"sklearn", "skfuzzy", "gensim", "lightgbm", "torch", "ultralytics", "transformers"}
HEAVY |= {"cv2", "pyproj", "geopandas", "duckdb"}
MARKUP = "<script>\"住宅\" & 'x'</script>"


def awkward(path):
    """A selection, with no geometry in one feature, a bow tie in another, and markup in a class."""
    from qgis.core import (
        QgsFeatureRequest,
        QgsGeometry,
        QgsPointXY,
        QgsProcessingFeatureSourceDefinition,
        QgsProject,
    )

    from ufa.test.helpers import opened

    source = opened(path)
    layer = source.materialize(QgsFeatureRequest())
    layer.setName(MARKUP)
    features, provider = list(layer.getFeatures()), layer.dataProvider()
    changed = {features[1].id(): QgsGeometry()}
    if features[2].geometry().area() > 0:
        west, south, east, north = features[2].geometry().boundingBox().toRectF().getCoords()
        corners = [(west, south), (east, north), (east, south), (west, north), (west, south)]
        changed[features[2].id()] = QgsGeometry.fromPolygonXY([[QgsPointXY(*c) for c in corners]])
    provider.changeGeometryValues(changed)
    if (index := layer.fields().indexOf("label")) >= 0:
        homes = [feature for feature in features if feature[index] == "residential"]
        provider.changeAttributeValues({feature.id(): {index: MARKUP} for feature in homes})
    QgsProject.instance().addMapLayer(layer)
    layer.selectByIds([feature.id() for feature in features[1:]])
    selection = QgsProcessingFeatureSourceDefinition(layer.id(), selectedFeaturesOnly=True)
    return selection, len(features) - 1


def check(name, files, folder):
    from ufa.test import cases
    from ufa.test.helpers import column, opened, run

    parameters, outputs = cases.parameters(name, files), cases.all_outputs(name, folder, "shp")
    first, selected = next(iter(cases.CASES[name][0]), None), None
    if first:
        parameters[first], selected = awkward(parameters[first])
    result = run(name, **parameters, **outputs)
    assert not list(folder.glob(".ufa-*"))
    assert all(Path(result[output]).is_file() for output in outputs if output in result)
    if "OUTPUT" in outputs:
        layer = opened(result["OUTPUT"])
        assert layer.isValid()
        if first in ("UNITS", "BUILDINGS") and name not in ("detectplaygrounds", "suggestlabels"):
            assert layer.featureCount() == selected
            assert first != "UNITS" or MARKUP in column(layer, "label")
    if "REPORT" in outputs:
        assert "<script" not in Path(result["REPORT"]).read_text(encoding="utf-8")
    assert not HEAVY & set(sys.modules)


if __name__ == "__main__":
    start_qgis()
    files, folder, names = json.loads(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]
    sys.stdout = None
    for name in names:
        print(name, file=sys.stderr)
        check(name, files, folder / f"输出 'a' & b {name}")
