"""The Processing provider: finds the algorithms and holds the plugin's settings."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Iterator
from types import ModuleType

from processing.core.ProcessingConfig import ProcessingConfig, Setting
from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ufa.algorithms.support.base import GROUPS, ICONS, Algorithm
from ufa.algorithms.workflows import WORKFLOWS, Workflow
from ufa.core.i18n import tr

INTERPRETER_SETTING = "UFA_PYTHON"


def _imported(name: str) -> ModuleType:
    # When the plugin is upgraded, QGIS unloads only the modules that `__import__` loaded.
    return __import__(name, fromlist=["_"])


def algorithm_classes() -> Iterator[type[Algorithm]]:
    """Every algorithm defined in the groups' folders."""
    for group in GROUPS:
        package = _imported(f"ufa.algorithms.{group}")
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            for _, member in inspect.getmembers(_imported(found.name)):
                defined_here = inspect.isclass(member) and member.__module__ == found.name
                if defined_here and issubclass(member, Algorithm):
                    yield member


class UfaProvider(QgsProcessingProvider):
    def id(self) -> str:
        return "ufa"

    def name(self) -> str:
        return tr("Urban Functional Areas")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def svgIconPath(self) -> str:
        return str(ICONS / "ufa.svg")

    def load(self) -> bool:
        ProcessingConfig.settingIcons[self.name()] = self.icon()
        label = tr("Python for learning and imagery (empty: automatic)")
        ProcessingConfig.addSetting(
            Setting(self.name(), INTERPRETER_SETTING, label, "", valuetype=Setting.FILE)
        )
        ProcessingConfig.readSettings()
        return True

    def unload(self) -> None:
        ProcessingConfig.removeSetting(INTERPRETER_SETTING)

    def loadAlgorithms(self) -> None:
        for algorithm in algorithm_classes():
            self.addAlgorithm(algorithm())
        for key in WORKFLOWS:
            self.addAlgorithm(Workflow(key))
