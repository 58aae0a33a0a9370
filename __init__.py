"""Urban Functional Areas: what each block, grid cell or building of a city is used for."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from qgis.core import QgsProcessingProvider
    from qgis.gui import QgisInterface

    from ufa.ufa_plugin import UfaPlugin


def classFactory(iface: QgisInterface | None) -> UfaPlugin:
    """QGIS's entry point. The import is late because the worker loads this package without QGIS."""
    from ufa.ufa_plugin import UfaPlugin

    return UfaPlugin()


def register() -> QgsProcessingProvider:
    """Make the `ufa:` algorithms available to a script, starting QGIS if it has not started.

    Call it before `import processing`, which it puts on the path. Calling it again does nothing.
    """
    from ufa.standalone import register_provider

    return register_provider()
