"""One run of an algorithm: its parameter values, progress, scratch folder, worker and outputs."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from qgis.core import (
    Qgis,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingUtils,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.core import QgsProcessingParameters as Values

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.interpreter import worker_interpreter
from ufa.algorithms.support.outputs import Outputs
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.worker.client import Worker

T = TypeVar("T")

# The share of the progress bar that is left for writing the outputs.
WRITING = 0.05


class Job(ExitStack):
    """`job["NAME"]` is a parameter's plain Python value, or None when it is empty."""

    def __init__(
        self,
        algorithm: Algorithm,
        values: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback,
    ) -> None:
        super().__init__()
        self.algorithm, self.values, self.context = algorithm, values, context
        self.feedback = feedback
        whole_bar = Progress(
            show=lambda fraction: feedback.setProgress(100 * fraction),
            log=lambda text, warn: (feedback.pushWarning if warn else feedback.pushInfo)(text),
            is_cancelled=feedback.isCanceled,
        )
        self.progress = whole_bar.part(0, 1 - WRITING)
        self.outputs = Outputs(self, whole_bar.part(1 - WRITING, 1))
        # Numeric outputs, by name.
        self.results: dict[str, Any] = {}
        self._made: dict[Any, Any] = {}

    def __enter__(self) -> Job:
        # Both can fail, and should before the work and not after it.
        try:
            self.outputs.reserve()
            if self.algorithm.needs:
                self.worker.require(self.algorithm.needs)
        except BaseException:
            self.close()
            raise
        return self

    def __getitem__(self, name: str) -> Any:
        return self.value(self.algorithm.parameterDefinition(name))

    def given(self, name: str) -> bool:
        """Whether the algorithm has this parameter, and the user has filled it."""
        value = self.values.get(name)
        empty = QgsVariantUtils.isNull(value) if not hasattr(value, "__len__") else not value
        is_layer = isinstance(value, QgsVectorLayer)
        return self.algorithm.parameterDefinition(name) is not None and (is_layer or not empty)

    def value(self, parameter: Parameter | None) -> Any:
        """Also reads a parameter that this algorithm lacks, as its default."""
        if parameter is None:
            return None
        if not self.given(parameter.name()) and QgsVariantUtils.isNull(parameter.defaultValue()):
            return None
        return _plain_value(parameter, self.values, self.context)

    def once(self, key: Any, make: Callable[[], T]) -> T:
        """Keep something costly for whatever else in this run asks for it."""
        if key not in self._made:
            self._made[key] = make()
        return self._made[key]

    def settings(self, parameters: Sequence[Parameter]) -> dict[str, Any]:
        return {parameter.name(): self.value(parameter) for parameter in parameters}

    def label(self, name: str) -> str:
        """How messages name a parameter: as the dialog does, and as scripts do."""
        parameter = self.algorithm.parameterDefinition(name)
        return name if parameter is None else f"“{parameter.description()}” ({name})"

    def vector_layer(self, name: str) -> QgsVectorLayer:
        """The whole layer behind a source parameter, whatever is selected."""
        parameter = self.algorithm.parameterDefinition(name)
        value = self.values.get(name)
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            value = value.source
        layer = Values.parameterAsVectorLayer(parameter, {name: value}, self.context)
        if layer is None:
            raise UfaError(tr("{input} could not be opened.", input=self.label(name)))
        return layer

    def described_parameters(self) -> list[list[str]]:
        """Label, name and value of each filled input, for the report. Layers go by name only."""
        rows = []
        for parameter in self.algorithm.parameterDefinitions():
            name = parameter.name()
            if parameter.type() == "source":
                value = self.vector_layer(name).name() if self.given(name) else None
            else:
                value = None if parameter.isDestination() else self[name]
            if value is not None:
                rows.append([parameter.description(), name, _shown(parameter, value)])
        return rows

    @cached_property
    def scratch(self) -> Path:
        """A folder that is removed when the run ends, however it ends."""
        return self.temporary_folder(Path(QgsProcessingUtils.tempFolder(self.context)))

    def temporary_folder(self, parent: Path) -> Path:
        folder = tempfile.mkdtemp(prefix=".ufa-", dir=parent.absolute())
        self.callback(shutil.rmtree, folder, ignore_errors=True)
        return Path(folder)

    @cached_property
    def worker(self) -> Worker:
        """The worker process, started on first use and ended with the run."""
        return self.enter_context(Worker(worker_interpreter(), self.scratch, self.progress))


def _plain_value(parameter: Parameter, values: dict, context: QgsProcessingContext) -> Any:
    arguments = (parameter, values, context)
    match parameter.type():
        case "boolean":
            return Values.parameterAsBoolean(*arguments)
        case "number" if parameter.dataType() == Qgis.ProcessingNumberParameterType.Integer:
            return Values.parameterAsInt(*arguments)
        case "number":
            return Values.parameterAsDouble(*arguments)
        case "enum" if parameter.allowMultiple():
            return Values.parameterAsEnumStrings(*arguments)
        case "enum":
            return Values.parameterAsEnumString(*arguments)
        case "field" if parameter.allowMultiple():
            return Values.parameterAsStrings(*arguments)
        case "string" if isinstance(items := values.get(parameter.name()), list | tuple):
            # QGIS would read a script's list as no text at all.
            return ", ".join(map(str, items))
        case "datetime":
            return Values.parameterAsDate(*arguments).toPyDate()
        case "crs":
            return Values.parameterAsCrs(*arguments)
        case "raster":
            return Values.parameterAsRasterLayer(*arguments)
        case "matrix":
            cells = [
                "" if QgsVariantUtils.isNull(cell) else str(cell).strip()
                for cell in Values.parameterAsMatrix(*arguments)
            ]
            width = len(parameter.headers())
            rows = [cells[start : start + width] for start in range(0, len(cells), width)]
            return [row + [""] * (width - len(row)) for row in rows if any(row)] or None
    return Values.parameterAsString(*arguments)


def _shown(parameter: Parameter, value: Any) -> str:
    match parameter.type():
        case "raster":
            return value.name()
        case "crs":
            return value.userFriendlyIdentifier()
        case "file":
            return Path(value).name
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
