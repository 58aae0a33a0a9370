"""The base class of every algorithm. Like the algorithms' own files, it imports nothing slow."""

from __future__ import annotations

import html
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import qgis.utils
from qgis.core import (
    QgsApplication,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
)
from qgis.PyQt.QtCore import QThread
from qgis.PyQt.QtGui import QIcon

from ufa.algorithms.support.dialogs.parameters import Parameter, allowed_values
from ufa.algorithms.support.dialogs.preselection import preselect
from ufa.core.errors import CancelledError, UfaError
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job
    from ufa.algorithms.support.outputs import Outputs

ICONS = Path(__file__).parents[2] / "resources" / "icons"

# By folder. The toolbox sorts groups by name, so the names are numbered.
GROUPS = {
    "start": tr("1. Start here"),
    "prepare": tr("2. Prepare"),
    "describe": tr("3. Describe"),
    "imagery": tr("4. Imagery"),
    "identify": tr("5. Identify"),
    "assess": tr("6. Assess"),
}


class Algorithm(QgsProcessingAlgorithm):
    """A subclass sets the texts below, and implements `parameters` and `execute`."""

    key: ClassVar[str]
    title: ClassVar[str]
    summary: ClassVar[str]
    # Plain text; a blank line starts a paragraph.
    manual: ClassVar[str]
    keywords: ClassVar[str]
    # Numeric outputs: name to description.
    numbers: ClassVar[dict[str, str]] = {}
    # Modules that the worker must have for any run of this algorithm.
    needs: ClassVar[tuple[str, ...]] = ()

    def __init__(self) -> None:
        super().__init__()
        self._outputs: Outputs | None = None

    def parameters(self) -> list[Parameter]:
        raise NotImplementedError

    def execute(self, job: Job) -> None:
        """Read the inputs from `job`, and hand it the outputs. They appear only if all succeed."""
        raise NotImplementedError

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return self.title

    def groupId(self) -> str:
        return type(self).__module__.split(".")[-2]

    def group(self) -> str:
        return GROUPS[self.groupId()]

    def shortDescription(self) -> str:
        return self.summary

    def shortHelpString(self) -> str:
        paragraphs = [self.summary, *self.manual.split("\n\n")]
        return "\n".join(html.escape(paragraph, quote=False) for paragraph in paragraphs)

    def tags(self) -> list[str]:
        return [tag.strip() for tag in self.keywords.split(",")]

    def svgIconPath(self) -> str:
        return str(ICONS / f"{self.groupId()}.svg")

    def icon(self) -> QIcon:
        return QIcon(self.svgIconPath())

    def createInstance(self) -> Algorithm:
        return type(self)()

    def initAlgorithm(self, config: dict[str, Any] | None = None) -> None:
        parameters = self.parameters()
        # Instances are also made in background threads, which must not touch the project.
        if qgis.utils.iface and QThread.currentThread() == QgsApplication.instance().thread():
            preselect(parameters)
        for parameter in parameters:
            self.addParameter(parameter)
        for name, description in self.numbers.items():
            self.addOutput(QgsProcessingOutputNumber(name, description))

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        """QGIS says only which parameter is wrong. Add what it takes."""
        is_right, message = super().checkParameterValues(parameters, context)
        for each in () if is_right else self.parameterDefinitions():
            if not each.checkValueIsAcceptable(parameters.get(each.name()), context):
                return False, f"{message} {allowed_values(each)}".strip()
        return is_right, message

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        from ufa.algorithms.support.job import Job

        try:
            with Job(self, parameters, context, feedback or QgsProcessingFeedback()) as job:
                self.execute(job)
                self._outputs = job.outputs
                return {**dict.fromkeys(self.numbers), **job.outputs.commit(), **job.results}
        except CancelledError:
            message = tr("Cancelled. Nothing was written.")
        except UfaError as error:
            message = str(error)
        except MemoryError:
            message = tr("Out of memory. Try a smaller area or a shorter period.")
        except OSError as error:
            message = tr("A file could not be read or written: {error}", error=error)
        raise QgsProcessingException(message)

    def postProcessAlgorithm(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> dict[str, Any]:
        # Unlike a layer post-processor, this also reaches the Modeler's and scripts' layers.
        if self._outputs is not None:
            self._outputs.style_layers(context)
            self._outputs = None
        return {}
