"""Run inside the real QGIS window, by `qgis --code`: use the dialogs as an analyst does."""

import json
import os
import time
import traceback
from pathlib import Path

import processing
import qgis.utils
from processing.gui.BatchAlgorithmDialog import BatchAlgorithmDialog
from qgis.core import QgsApplication, QgsProcessingOutputLayerDefinition, QgsProject
from qgis.PyQt.QtCore import QTimer
from qgis.PyQt.QtWidgets import QApplication, QDockWidget
from qgis.utils import iface

FOLDER = Path(os.environ["UFA_TEST_FOLDER"])
project, registry = QgsProject.instance(), QgsApplication.processingRegistry()


def wait(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        QApplication.processEvents()
        time.sleep(0.02)


def legends(layers):
    return [[item.label() for item in each.renderer().legendSymbolItems()] for each in layers]


def click_run(name, parameters, times=1):
    """The layers that the dialog adds to the project."""
    before, finished = set(project.mapLayers()), []
    dialog = processing.createAlgorithmDialog(f"ufa:{name}", parameters)
    dialog.algorithmFinished.connect(lambda ok, results: finished.append(ok))
    dialog.show()
    for done in range(times):
        dialog.runButton().click()
        wait(lambda done=done: len(finished) > done)
    assert all(finished), dialog.findChild(object, "txtLog").toPlainText()
    dialog.close()
    return [layer for key, layer in project.mapLayers().items() if key not in before]


def run_as_batch(name, rows):
    before = set(project.mapLayers())
    dialog = BatchAlgorithmDialog(registry.createAlgorithmById(f"ufa:{name}"))
    dialog.execute(rows)
    wait(lambda: len(project.mapLayers()) == len(before) + len(rows))
    dialog.close()
    return [layer for key, layer in project.mapLayers().items() if key not in before]


def open_in_modeler(key):
    action = qgis.utils.plugins["ufa"].menu_actions[0]
    action.setData(registry.algorithmById(f"ufa:{key}"), None)
    assert action.isEnabled()
    action.execute()
    QApplication.processEvents()
    action.dialog.grab().save(str(FOLDER / f"{key}.png"))
    is_valid = action.dialog.model().validate()[0]
    action.dialog.close()
    return is_valid


def use_the_plugin():
    from ufa.algorithms.workflows import WORKFLOWS

    city = {layer.name(): layer for layer in click_run("createsamplecity", {})}
    find = lambda word: next(layer for name, layer in city.items() if word in name.lower())  # noqa: E731
    inputs = {"UNITS": find("block"), "TRIPS": find("trip")}
    to_files = [
        {**inputs, "OUTPUT": QgsProcessingOutputLayerDefinition(str(FOLDER / name), project)}
        for name in ("batch.gpkg", "batch.shp")
    ]
    workflow = {"ROADS": find("road"), "GPS": find("gps"), "LAND_USE": find("land")}
    seen = {
        "blocks": legends(click_run("generateblocks", {"ROADS": find("road")}, 2)),
        "trips": len(click_run("extracttrips", {"INPUT": find("gps")}, 2)),
        "batch": legends(run_as_batch("computestet", to_files)),
        "workflow": legends(click_run("fceworkflow", {**workflow, "LABEL_FIELD": "function"})),
        "modeler": [open_in_modeler(key) for key in WORKFLOWS],
    }
    # The dialog must find the blocks, their labels and the trips by itself.
    for layer in list(project.mapLayers().values()):
        if layer not in city.values():
            project.removeMapLayer(layer)
    maps = click_run("clusterhds", {}, 2)
    seen["classes"] = legends(maps)
    for node in project.layerTreeRoot().findLayers():
        node.setItemVisibilityChecked(node.layer() is maps[0])
        node.setExpanded(node.layer() is maps[0])
    iface.mainWindow().findChild(QDockWidget, "ProcessingToolbox").show()
    iface.mapCanvas().zoomToFullExtent()
    iface.mapCanvas().waitWhileRendering()
    QApplication.processEvents()
    iface.mainWindow().grab().save(str(FOLDER / "window.png"))
    count = len(registry.providerById("ufa").algorithms())
    qgis.utils.reloadPlugin("ufa")
    seen["algorithms"] = [count, len(registry.providerById("ufa").algorithms())]
    return seen


def main():
    try:
        seen = use_the_plugin()
    except Exception:
        seen = {"error": traceback.format_exc()}
    (FOLDER / "seen.json").write_text(json.dumps(seen), encoding="utf-8")
    project.clear()
    iface.actionExit().trigger()


iface.mainWindow().resize(1400, 850)
QTimer.singleShot(0, main)
