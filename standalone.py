"""Loading the provider in a PyQGIS script, where no plugin manager does it."""

from __future__ import annotations

import os
import sys
from pathlib import Path

from qgis.core import QgsApplication, QgsProcessingProvider

# Qt's objects end with their last Python reference.
_kept: list[object] = []


def register_provider() -> QgsProcessingProvider:
    if QgsApplication.instance() is None:
        if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ):
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        _kept.append(QgsApplication([], False))
        QgsApplication.initQgis()
    registry = QgsApplication.processingRegistry()
    if registry.providerById("ufa") is None:
        sys.path.append(str(Path(QgsApplication.pkgDataPath()) / "python" / "plugins"))
        from processing.core.Processing import Processing

        from ufa.ufa_plugin import UfaPlugin

        Processing.initialize()
        plugin = UfaPlugin()
        plugin.initProcessing()
        _kept.append(plugin)
    return registry.providerById("ufa")
