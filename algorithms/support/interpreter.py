"""Which Python the worker runs in."""

from __future__ import annotations

from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsApplication

from ufa.algorithms.provider import INTERPRETER_SETTING
from ufa.core.environment.interpreter import Interpreter, choose_interpreter


def named_python() -> Path | None:
    named = ProcessingConfig.getSetting(INTERPRETER_SETTING)
    return Path(named) if named else None


def packages_home() -> Path:
    """In the profile but outside the plugin's folder, so that an upgrade keeps the packages."""
    return Path(QgsApplication.qgisSettingsDirPath()).absolute() / "ufa"


def worker_interpreter() -> Interpreter:
    return choose_interpreter(named_python(), packages_home())
