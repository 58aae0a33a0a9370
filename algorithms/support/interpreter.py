"""Which Python the worker runs in."""

from __future__ import annotations

from pathlib import Path

from processing.core.ProcessingConfig import ProcessingConfig
from qgis.core import QgsApplication

from ufa.algorithms.provider import INTERPRETER_SETTING
from ufa.core.environment.interpreter import Interpreter, choose_interpreter


def private_environment() -> Path:
    return Path(QgsApplication.qgisSettingsDirPath()) / "ufa" / "environment"


def worker_interpreter() -> Interpreter:
    named = ProcessingConfig.getSetting(INTERPRETER_SETTING)
    return choose_interpreter(Path(named) if named else None, private_environment())
