"""Train Scene Classifier."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class TrainScenes(Algorithm):
    key = "trainscenes"
    title = tr("Train Scene Classifier")
    summary = tr("Teaches the scene classifier your own classes, on your own imagery.")
    manual = tr(
        "Give polygons that each show one class. The new model has exactly those classes, and "
        "learns mixtures of them from mosaics. Twenty polygons of each class, about 100 m across "
        "or more, are a fair start.\n\n"
        "A quarter of each class, on one side of the map, is held out and scored in the report. "
        "Give the file to Classify Scenes, Image Features or STET Integration. The model has seen "
        "its training labels, so scores that STET Integration reports on the same units flatter."
    )
    keywords = tr("ResNet, fine-tune, transfer learning, deep learning, land use")
    needs = (*models.NEEDS_FOR_SCENES, "cv2")
    numbers: ClassVar[dict[str, str]] = {
        "ACCURACY": tr("Overall accuracy, held out"),
        "KAPPA": tr("Kappa, held out"),
    }

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.label_field(optional=False),
            shared.imagery(),
            *p.advanced(models.scene_model("MODEL")),
            *shared.seed(),
            *models.training(steps=200),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.report import write_report
        from ufa.algorithms.support.sources import imagery
        from ufa.algorithms.support.sources.labelling import read_labels
        from ufa.algorithms.support.sources.raster import Raster
        from ufa.core.imagery import samples
        from ufa.core.imagery.training_report import loss_section
        from ufa.core.learning.scores import Scores
        from ufa.core.report.blocks import Text
        from ufa.core.report.sections import accuracy_section
        from ufa.models.card import SCENES

        start, card = imagery.chosen_model(SCENES, job["MODEL"])
        job.worker.preload("ufa.models.scene_training")
        layer = UnitLayer(job)
        raster = Raster(job, card, layer.ground)
        shapes, seed = raster.to_pixels(layer.units.shapes), job["SEED"]
        labels = read_labels(job, layer, fewest=0)
        chips, labels = samples.labelled_chips(
            raster.pixels, shapes, labels, seed, job.progress.part(0, 0.1)
        )
        is_held_out = labels.known.copy()
        is_held_out[labels.known] = samples.held_out(
            labels.xy[labels.known], labels.codes[labels.known], seed
        )
        result = job.worker.call(
            "ufa.models.scene_training:fine_tune",
            start,
            chips,
            labels,
            is_held_out,
            job["STEPS"],
            seed,
            job.outputs.file("MODEL_OUTPUT"),
            progress=job.progress.part(0.1, 1),
        )
        held_out = labels.hidden(~is_held_out)
        scores = Scores.of(held_out.codes, result["predicted"], len(labels.classes))
        job.results.update(ACCURACY=scores.accuracy, KAPPA=scores.kappa)
        how = tr(
            "Overall accuracy is {accuracy:.3f} on {count:,} polygons that training never saw.",
            accuracy=scores.accuracy,
            count=is_held_out.sum(),
        )
        job.feedback.pushInfo(how)
        accuracy = accuracy_section(held_out, result["predicted"], None, Text(how))
        write_report(job, [accuracy, loss_section(result["losses"])])
