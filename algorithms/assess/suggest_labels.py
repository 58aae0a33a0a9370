"""Suggest Units to Label."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr
from ufa.core.typed_lists import items_of

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class SuggestLabels(Algorithm):
    key = "suggestlabels"
    title = tr("Suggest Units to Label")
    summary = tr("Picks the units whose labels would teach Identify Urban Functions the most.")
    manual = tr(
        "Give the sources that you will map with, and any labels so far. It picks units of which "
        "the model is unsure, that differ from one another, and that are spread over the city.\n\n"
        "The layer of all units shows the picks in red, and its label field has a drop-down of "
        "the classes. Fill it in, then give that layer to the next round, or to Identify Urban "
        "Functions. Three rounds of 50 are a good start. The picks are hard cases, so scores "
        "measured on them understate the map's accuracy."
    )
    keywords = tr("active learning, sampling, survey, ground truth")
    needs = ("sklearn", "lightgbm")

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.label_field(),
            p.number(
                "COUNT", tr("Units to suggest"), tr("How many to pick."), 50, 1, 2000, whole=True
            ),
            *any_source.source_parameters(),
            *p.advanced(
                p.text(
                    "CLASSES",
                    tr("Classes to offer"),
                    tr(
                        "Separated by commas; the labels' own are always offered. Empty: five "
                        "usual ones, unless the labels have other names."
                    ),
                )
            ),
            *shared.catchment(),
            *shared.prefix(),
            *shared.seed(),
            p.layer_output(
                "OUTPUT", tr("Units to label"), tr("The picks alone, ranked in ufa_rank.")
            ),
            p.layer_output(
                "UNITS_OUTPUT",
                tr("All units"),
                tr("Every unit, with the picks marked. Label this one to go on."),
                optional=True,
            ),
        ]

    def execute(self, job: Job) -> None:
        import numpy as np

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.reading import existing_field
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.methods.evidence import gather_evidence
        from ufa.algorithms.support.methods.identification import require_a_source
        from ufa.algorithms.support.sources.city import City
        from ufa.algorithms.support.sources.labelling import read_labels
        from ufa.core.columns import Column, whole_numbers
        from ufa.core.learning.labels import encode
        from ufa.core.pois.categories import SCHEMES

        require_a_source(job, any_source.SOURCES)
        layer = UnitLayer(job)
        labels = read_labels(job, layer, fewest=0)
        rank = job.worker.call(
            "ufa.core.ensemble.suggestion:suggest",
            gather_evidence(City(job, layer), job["CATCHMENT"]),
            labels,
            job["COUNT"],
            job["SEED"],
            progress=job.progress.part(0.4, 1),
        )
        columns = {"rank": Column(whole_numbers(rank, rank > 0), tr("Order in which to label"))}
        if job["LABEL_FIELD"]:
            field = existing_field(job, "UNITS", "LABEL_FIELD", job["LABEL_FIELD"])
        else:
            field = layer.prefix + "label"
            if field not in layer.layer.table.column_names:
                columns["label"] = Column(np.full(len(layer), None), tr("Known function"))
        usual = SCHEMES["land_use"] if set(labels.classes) <= set(SCHEMES["land_use"]) else ()
        classes = encode([*labels.classes, *(items_of(job["CLASSES"]) or usual)])[0]
        style = styles.to_label(field, classes, layer.prefix + "rank")
        layer.write(columns, style, rows=rank > 0)
        layer.write(columns, style, output="UNITS_OUTPUT")
