"""The ready Modeler workflows, one for each paper. `scripts/make_workflows.py` writes them."""

from __future__ import annotations

from pathlib import Path

from processing.gui.ContextAction import ContextAction
from qgis.core import QgsProcessingModelAlgorithm

from ufa.core.i18n import tr

FOLDER = Path(__file__).parents[1] / "resources" / "workflows"

# Title and summary, by id.
WORKFLOWS = {
    "stetworkflow": (
        tr("STET workflow"),
        tr("From roads, taxi GPS, land use and imagery to a map by STET Integration."),
    ),
    "asoeworkflow": (
        tr("ASOE workflow"),
        tr("From roads, land use, POIs, buildings, posts and imagery to a map by ASOE Fusion."),
    ),
    "hldaworkflow": (
        tr("H-LDA workflow"),
        tr("From roads, taxi GPS and POIs to maps of functions and mixed use by H-LDA topics."),
    ),
    "fceworkflow": (
        tr("FCE workflow"),
        tr("From roads, taxi GPS and land use to a map by FCE Fusion."),
    ),
    "buildingworkflow": (
        tr("Building functions workflow"),
        tr("From footprints, taxi GPS and presence points to the function of each building."),
    ),
}


class Workflow(QgsProcessingModelAlgorithm):
    """A model with a stable id and translated texts, which a plain model cannot have."""

    def __init__(self, key: str) -> None:
        super().__init__()
        self.key = key
        self.fromFile(str(FOLDER / f"{key}.model3"))
        # The texts are those of the steps' own parameters, so the catalogue has them.
        for parameter in self.parameterDefinitions():
            parameter.setDescription(tr(parameter.description()))
            parameter.setHelp(parameter.help() and tr(parameter.help()))

    def createInstance(self) -> Workflow:
        instance = Workflow(self.key)
        instance.setProvider(self.provider())
        return instance

    def name(self) -> str:
        return self.key

    def displayName(self) -> str:
        return WORKFLOWS[self.key][0]

    def groupId(self) -> str:
        return "workflows"

    def group(self) -> str:
        return tr("7. Workflows")

    def tags(self) -> list[str]:
        return [tag.strip() for tag in tr("model, chain, paper, pipeline").split(",")]

    def shortDescription(self) -> str:
        return WORKFLOWS[self.key][1]

    def shortHelpString(self) -> str:
        advice = tr(
            "Each step runs with its defaults. To change one, right-click this workflow in the "
            "toolbox, choose Open in Model Designer, and save your own copy."
        )
        return f"{self.shortDescription()}\n{advice}"


class OpenInModeler(ContextAction):
    """QGIS offers Edit Model only for the user's own models."""

    def __init__(self) -> None:
        super().__init__()
        self.name = tr("Open in Model Designer…")

    def isEnabled(self) -> bool:
        return isinstance(self.itemData, Workflow)

    def execute(self) -> None:
        from processing.modeler.ModelerDialog import ModelerDialog

        # With no source path, Save asks for a file and leaves the plugin's alone.
        copy = QgsProcessingModelAlgorithm()
        copy.fromFile(str(FOLDER / f"{self.itemData.name()}.model3"))
        self.dialog = ModelerDialog.create(copy)
        self.dialog.show()
