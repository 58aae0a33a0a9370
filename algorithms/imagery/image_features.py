"""Image Features."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ImageFeatures(Algorithm):
    key = "imagefeatures"
    title = tr("Image Features")
    summary = tr("Describes the look of each unit by the deep features of a neural network.")
    manual = tr(
        "The network's last feature maps are averaged over the pixels inside each unit. No labels "
        "are involved, so the values can go into any classifier or clustering, and those of "
        "different runs are comparable. Units off the imagery get null.\n\n"
        "The bundled network gives 256 values and works offline. VGG16, as in the ASOE paper, "
        "gives 512; its first use downloads 553 MB, unless you name a folder that holds it. "
        "Write a GeoPackage: many programs cannot read a Shapefile with so many fields."
    )
    keywords = tr("embedding, VGG16, ResNet, deep learning, remote sensing, ASOE")
    needs = models.NEEDS_FOR_SCENES

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.imagery(),
            *models.image_encoder(),
            *p.advanced(models.scene_model("MODEL")),
            *shared.prefix(),
            shared.units_output(tr("Image features")),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources import imagery
        from ufa.core.columns import Column

        job.worker.preload("ufa.models.scenes")
        layer = UnitLayer(job)
        features = imagery.deep_features(
            job,
            layer.units,
            layer.ground,
            job.progress,
            job["IMAGE_ENCODER"],
            job["IMAGE_ENCODER_FOLDER"],
            job["MODEL"],
        ).astype(float)
        columns = {
            f"im{number}": Column(values, tr("Image feature {n}", n=number))
            for number, values in enumerate(features.T, 1)
        }
        layer.write(
            columns, styles.by_quantile(layer.prefix + "im1", features[:, 0]), owns=r"im\d+"
        )
