"""The plugin object that QGIS loads. It registers the provider, and a toolbox menu entry."""

from __future__ import annotations

from processing.gui.ProviderActions import ProviderContextMenuActions
from qgis.core import QgsApplication, QgsProcessingProvider

from ufa.core.i18n import set_language


class UfaPlugin:
    def __init__(self) -> None:
        self.provider: QgsProcessingProvider | None = None
        self.menu_actions: list[object] = []

    def initProcessing(self) -> None:
        if self.provider is not None:
            return
        # Titles are translated when their modules are imported, so the language comes first.
        set_language(QgsApplication.instance().translation() or QgsApplication.locale())
        from ufa.algorithms.provider import UfaProvider

        self.provider = UfaProvider()
        QgsApplication.processingRegistry().addProvider(self.provider)
        # Only now can the workflows look their steps up in the registry.
        self.provider.refreshAlgorithms()

    def initGui(self) -> None:
        from ufa.algorithms.workflows import OpenInModeler

        self.initProcessing()
        self.menu_actions = [OpenInModeler()]
        ProviderContextMenuActions.registerProviderContextMenuActions(self.menu_actions)

    def unload(self) -> None:
        ProviderContextMenuActions.deregisterProviderContextMenuActions(self.menu_actions)
        self.menu_actions = []
        if self.provider is not None:
            QgsApplication.processingRegistry().removeProvider(self.provider)
            self.provider = None
