"""QGIS without a window, with the plugin loaded: for the tests, the demo and the benchmarks."""

from __future__ import annotations

from functools import cache

from qgis.core import QgsApplication

import ufa
from ufa.ufa_plugin import UfaPlugin


@cache
def start_qgis() -> tuple[QgsApplication, UfaPlugin]:
    application = QgsApplication([], True)
    application.initQgis()
    from processing.core.Processing import Processing

    Processing.initialize()
    plugin = ufa.classFactory(None)
    plugin.initProcessing()
    return application, plugin
