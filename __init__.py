"""Urban Functional Areas: what each block, grid cell or building of a city is used for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.gui import QgisInterface

    from ufa.ufa_plugin import UfaPlugin


def classFactory(iface: QgisInterface | None) -> UfaPlugin:
    """QGIS's entry point. The import is late because the worker loads this package without QGIS."""
    from ufa.ufa_plugin import UfaPlugin

    return UfaPlugin()
