"""Apply Saved Model."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.dialogs import imagery_parameters as networks
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.text_parameters import text_encoder
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ApplyModel(Algorithm):
    key = "applymodel"
    title = tr("Apply Saved Model")
    summary = tr("Maps another district or year with a model that an Identify algorithm saved.")
    manual = tr(
        "Give the same kinds of source that the model was fitted on; a message names any that is "
        "missing. Units should be of a like size. A model of buildings needs no units.\n\n"
        "ufa_novel is 1 for a unit that is unlike nearly all that the model learnt from. Trust its "
        "class less. To score the map, use Assess Accuracy with some local labels."
    )
    keywords = tr("predict, transfer, reuse, model file")

    def parameters(self) -> list[p.Parameter]:
        encoders = [*networks.image_encoder(), *text_encoder()]
        return [
            p.path(
                "MODEL",
                tr("Saved model"),
                tr("The file that an Identify algorithm wrote."),
                tr("Saved models (*.ufamodel)") + ";;" + tr("All files (*)"),
                optional=False,
            ),
            shared.units(optional=True),
            *any_source.source_parameters(),
            *any_source.unit_making_parameters(),
            *p.advanced(
                networks.scene_model(),
                networks.detector_model(),
                *filter(lambda each: each.type() == "file", encoders),
            ),
            *shared.prefix(),
            shared.units_output(tr("Functions")),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.methods.application import apply_saved_model

        apply_saved_model(job)
