"""QGIS without a window, with the plugin loaded: for the tests, the demo and the benchmarks."""

from __future__ import annotations

from functools import cache

from qgis.core import QgsApplication

import ufa


@cache
def start_qgis() -> QgsApplication:
    """Unlike `ufa.register()` alone, this lets dialogs be made."""
    application = QgsApplication([], True)
    application.initQgis()
    ufa.register()
    return application
