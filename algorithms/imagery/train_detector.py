"""Train Playground Detector."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job

FEWEST_PLAYGROUNDS = 2


class TrainDetector(Algorithm):
    key = "traindetector"
    title = tr("Train Playground Detector")
    summary = tr("Fine-tunes the playground detector on your own imagery.")
    manual = tr(
        "Outline some playgrounds, or correct the boxes of Detect Playgrounds. The ground within "
        "about 300 m of each is taken to hold no others, so outline those too. You may also mark "
        "the detector's false hits as look-alikes. Twenty playgrounds are a fair start; "
        "past 500 polygons, a sample is used.\n\n"
        "A quarter of them, on one side of the map, are held out, and the report scores the model "
        "on those before and after training. Give the file to Detect Playgrounds or STET "
        "Integration."
    )
    keywords = tr("YOLO, fine-tune, transfer learning, deep learning, object detection")
    needs = models.NEEDS_FOR_DETECTOR
    numbers: ClassVar[dict[str, str]] = {
        "AVERAGE_PRECISION": tr("Average precision at IoU 0.5, held out")
    }

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.imagery(),
            p.layer(
                "PLAYGROUNDS", tr("Playgrounds"), tr("One polygon around each track."), p.POLYGONS
            ),
            p.layer(
                "LOOKALIKES",
                tr("Look-alikes"),
                tr("Polygons around things that are not playgrounds, but were taken for them."),
                p.POLYGONS,
                optional=True,
            ),
            *p.advanced(models.detector_model("MODEL")),
            *shared.seed(),
            *models.training(steps=200),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        import numpy as np

        from ufa.algorithms.support.layers.reading import read_layer
        from ufa.algorithms.support.layers.unit_layer import UnitLayer, ground_polygons
        from ufa.algorithms.support.report import write_report
        from ufa.algorithms.support.sources import imagery
        from ufa.algorithms.support.sources.raster import Raster
        from ufa.core.imagery import samples
        from ufa.core.imagery.training_report import detector_section, loss_section
        from ufa.models.card import DETECTOR

        start, card = imagery.chosen_model(DETECTOR, job["MODEL"])
        job.worker.preload("ufa.models.detector_training")
        layer = UnitLayer(job, "PLAYGROUNDS")
        raster = Raster(job, card, layer.ground)
        lookalikes = np.empty(0, object)
        if job.given("LOOKALIKES"):
            marked = read_layer(job, "LOOKALIKES")
            lookalikes = ground_polygons(job, "LOOKALIKES", marked, layer.ground)
        sites = samples.cut_sites(
            raster.pixels,
            raster.to_pixels(layer.units.shapes),
            raster.to_pixels(lookalikes),
            job["SEED"],
            job.progress.part(0, 0.1),
        )
        box_counts = np.array([len(site.boxes) for site in sites])
        if box_counts.sum() < FEWEST_PLAYGROUNDS:
            raise UfaError(
                tr(
                    "Training needs at least {fewest} usable polygons of {input} on the imagery.",
                    fewest=FEWEST_PLAYGROUNDS,
                    input=job.label("PLAYGROUNDS"),
                )
            )
        is_held_out = samples.held_out(np.array([s.xy for s in sites]), box_counts, job["SEED"])
        result = job.worker.call(
            "ufa.models.detector_training:fine_tune",
            start,
            [(site.image, site.boxes) for site in sites],
            is_held_out,
            job["STEPS"],
            job["SEED"],
            job.outputs.file("MODEL_OUTPUT"),
            progress=job.progress.part(0.1, 1),
        )
        before, after = result["before"], result["after"]
        job.results["AVERAGE_PRECISION"] = after["average_precision"]
        job.progress.info(
            tr(
                "Held-out average precision: {before:.3f} before training, {after:.3f} after.",
                before=before["average_precision"],
                after=after["average_precision"],
            )
        )
        scores = detector_section(before, after, int(box_counts[is_held_out].sum()))
        write_report(job, [scores, loss_section(result["losses"])])
