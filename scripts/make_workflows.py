"""Write the Modeler workflows in resources/workflows/."""

from __future__ import annotations

from dataclasses import dataclass, field

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsProcessingModelAlgorithm,
    QgsProcessingModelChildAlgorithm,
    QgsProcessingModelChildParameterSource,
    QgsProcessingModelOutput,
    QgsProcessingModelParameter,
)
from qgis.PyQt.QtCore import QPointF

from ufa.core.i18n import tr
from ufa.scripts.headless import start_qgis

Source = QgsProcessingModelChildParameterSource
COLUMN, ROW = 250, 110


@dataclass(frozen=True)
class Step:
    algorithm: str
    # Parameters that become the model's, as "NAME", or "NAME as OTHER". A "!" makes one required.
    inputs: list[str]
    # Parameters that take an earlier step's OUTPUT, and those that have a fixed value.
    links: dict[str, str] = field(default_factory=dict)
    values: dict[str, object] = field(default_factory=dict)
    outputs: tuple[str, ...] = ()


BLOCKS = Step("generateblocks", ["ROADS", "ROAD_CLASS_FIELD", "ROAD_LEVEL", "WATER", "BOUNDARY"])
TRIPS = Step("extracttrips", ["INPUT as GPS", "FILES as GPS_FILES", "TIME_ZONE", "DATUM"])
LABELS = Step("labelunits", ["LAND_USE", "LABEL_FIELD"], {"UNITS": "generateblocks"})
LABELLED_TRIPS = {"UNITS": "labelunits", "TRIPS": "extracttrips"}
LABEL = {"LABEL_FIELD": "ufa_label"}
RESULTS = ("OUTPUT", "REPORT")
# QGIS names a model's output after its label: output, report, mixed_use.
OUTPUT_LABELS = {"OUTPUT": tr("Output"), "REPORT": tr("Report"), "MIX_OUTPUT": tr("Mixed use")}
INPUT_LABELS = {"GPS": tr("Taxi GPS"), "GPS_FILES": tr("Or taxi GPS files")}

STEPS = {
    "stetworkflow": [
        *(BLOCKS, TRIPS, LABELS),
        Step("stetintegration", ["IMAGERY"], LABELLED_TRIPS, dict(LABEL), RESULTS),
    ],
    "asoeworkflow": [
        *(BLOCKS, LABELS),
        Step(
            "asoefusion",
            ["POIS", "BUILDINGS", "POSTS", "IMAGERY"],
            {"UNITS": "labelunits"},
            {**LABEL, "PURITY_FIELD": "ufa_purity"},
            RESULTS,
        ),
    ],
    "hldaworkflow": [
        *(BLOCKS, TRIPS),
        Step(
            "discovertopics",
            ["POIS!"],
            {"UNITS": "generateblocks", "TRIPS": "extracttrips"},
            outputs=(*RESULTS, "MIX_OUTPUT"),
        ),
    ],
    "fceworkflow": [
        *(BLOCKS, TRIPS, LABELS),
        Step("fcefusion", [], LABELLED_TRIPS, dict(LABEL), RESULTS),
    ],
    "buildingworkflow": [
        TRIPS,
        Step(
            "buildingfunctions",
            ["BUILDINGS", "PRESENCE", "POIS", "METHOD"],
            {"TRIPS": "extracttrips"},
            outputs=RESULTS,
        ),
    ],
}


def build(name: str, summary: str, steps: list[Step]) -> QgsProcessingModelAlgorithm:
    """A staircase: each step has a column, with its inputs stacked above it."""
    model, helps = QgsProcessingModelAlgorithm(name, "Urban Functional Areas"), {}
    for number, step in enumerate(steps):
        algorithm = QgsApplication.processingRegistry().algorithmById(f"ufa:{step.algorithm}")
        child, x = QgsProcessingModelChildAlgorithm(algorithm.id()), 130 + COLUMN * number
        child.setChildId(step.algorithm)
        child.setDescription(algorithm.displayName())
        for row, entry in enumerate(step.inputs):
            own, _, other = entry.rstrip("!").partition(" as ")
            parameter = algorithm.parameterDefinition(own).clone()
            parameter.setName(other or own)
            if other:
                parameter.setDescription(INPUT_LABELS[other])
            if entry.endswith("!"):
                parameter.setFlags(parameter.flags() & ~Qgis.ProcessingParameterFlag.Optional)
            component = QgsProcessingModelParameter(parameter.name())
            component.setPosition(QPointF(x, 40 + 55 * row))
            model.addModelParameter(parameter, component)
            child.addParameterSources(own, [Source.fromModelParameter(parameter.name())])
            helps[parameter.name()] = parameter.help()
        for own, earlier in step.links.items():
            child.addParameterSources(own, [Source.fromChildOutput(earlier, "OUTPUT")])
        for own, value in step.values.items():
            child.addParameterSources(own, [Source.fromStaticValue(value)])
        y = 360 + ROW * number
        child.setPosition(QPointF(x + 40, y))
        outputs = {}
        for row, own in enumerate(step.outputs):
            label = OUTPUT_LABELS[own]
            outputs[label] = QgsProcessingModelOutput(label, label)
            outputs[label].setChildOutputName(own)
            outputs[label].setPosition(QPointF(x + COLUMN + 60, y + 55 * row))
        child.setModelOutputs(outputs)
        model.addChildAlgorithm(child)
    model.setParameterOrder(list(helps))
    model.setHelpContent({**helps, "ALG_DESC": summary})
    model.updateDestinationParameters()
    return model


if __name__ == "__main__":
    start_qgis()
    from ufa.algorithms.workflows import FOLDER, WORKFLOWS

    for key, (title, summary) in WORKFLOWS.items():
        build(title, summary, STEPS[key]).toFile(str(FOLDER / f"{key}.model3"))
