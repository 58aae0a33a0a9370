"""Classify Scenes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ClassifyScenes(Algorithm):
    key = "classifyscenes"
    title = tr("Classify Scenes")
    summary = tr("Rates how much each unit looks like housing, factories, farmland and more.")
    manual = tr(
        "A multi-label ResNet looks at the pixels inside each unit, at 1.25 m a pixel, and gives "
        "a confidence from 0 to 1 for each of house, factory, bare (bare land, farmland or "
        "grass), commercial, green (woods or park) and water. A mixed unit can score high on "
        "several. It works offline, on imagery of 3 m or finer.\n\n"
        "A large unit is covered by several chips, which count by their area. Units off the "
        "imagery get null."
    )
    keywords = tr("ResNet, deep learning, remote sensing, land cover, multi-label")
    needs = models.NEEDS_FOR_SCENES

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.imagery(),
            *p.advanced(models.scene_model("MODEL")),
            *shared.prefix(),
            shared.units_output(tr("Scenes")),
        ]

    def execute(self, job: Job) -> None:
        import numpy as np

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources import imagery
        from ufa.core.columns import Column
        from ufa.core.imagery.columns import SCENE_FIELDS, scene_columns
        from ufa.core.learning.labels import decode, most_likely

        job.worker.preload("ufa.models.scenes")
        layer = UnitLayer(job)
        found = imagery.scene_confidences(
            job, layer.units, layer.ground, job.progress, job["MODEL"]
        )
        likeliest = decode(list(found), most_likely(np.column_stack(list(found.values()))))
        columns = {"scene": Column(likeliest, tr("Likeliest scene")), **scene_columns(found)}
        layer.write(
            columns, styles.by_class(layer.prefix + "scene", list(found)), owns=SCENE_FIELDS
        )
