"""The plugin object that QGIS loads. All it does is register the Processing provider."""

from __future__ import annotations

from qgis.core import QgsApplication, QgsProcessingProvider

from ufa.core.i18n import set_language


class UfaPlugin:
    def __init__(self) -> None:
        self.provider: QgsProcessingProvider | None = None

    def initProcessing(self) -> None:
        if self.provider is not None:
            return
        # Titles are translated when their modules are imported, so the language comes first.
        set_language(QgsApplication.instance().translation() or QgsApplication.locale())
        from ufa.algorithms.provider import UfaProvider

        self.provider = UfaProvider()
        QgsApplication.processingRegistry().addProvider(self.provider)

    def initGui(self) -> None:
        self.initProcessing()

    def unload(self) -> None:
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
