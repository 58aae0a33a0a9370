"""Identify Urban Functions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job
    from ufa.algorithms.support.layers.unit_layer import UnitLayer
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.labels import Labels
    from ufa.core.learning.method import Features, Settings
    from ufa.core.learning.outcome import Outcome
    from ufa.core.report.blocks import Section


class IdentifyFunctions(IdentifyAlgorithm):
    key = "identifyfunctions"
    title = tr("Identify Urban Functions")
    summary = tr("Maps what each block or cell is used for, from whatever data you have.")
    manual = tr(
        "Give units, or roads or a cell size to make them from, and any of the sources. Each "
        "further source usually helps.\n\n"
        "If some units have a known function, it learns your classes from them, and the report "
        "scores the map on places whose labels it has not seen. With no labels it names five "
        "classes from what is true of most cities, and the map is unvalidated.\n\n"
        "Each unit gets its class, a confidence, the runner-up, each class's probability, a "
        "measure of mixed use, and the reasons in plain words. A unit of which no source says "
        "anything gets no class."
    )
    keywords = tr("land use, functional zones, classification, machine learning, main")
    needs = ("scipy", "lightgbm")
    method = "ufa.core.methods.urban_functions:UrbanFunctions"
    sources = any_source.SOURCES

    def subject_parameters(self) -> list[p.Parameter]:
        return [
            shared.units(optional=True),
            shared.label_field(),
            *p.advanced(
                p.field(
                    "SHARE_FIELDS",
                    tr("Known shares"),
                    tr("The share fields from Label Units. With them, shares are predicted too."),
                    "UNITS",
                    multiple=True,
                )
            ),
        ]

    def source_parameters(self) -> list[p.Parameter]:
        return [*any_source.source_parameters(), *any_source.unit_making_parameters()]

    def method_parameters(self) -> list[p.Parameter]:
        return shared.catchment()

    def subject_layer(self, job: Job) -> UnitLayer:
        from ufa.algorithms.support.sources.made_units import units_or_made

        return units_or_made(job)

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.algorithms.support.methods.evidence import gather_evidence

        return gather_evidence(city, settings["CATCHMENT"])

    def sections(self, city: City, labels: Labels, outcome: Outcome) -> list[Section]:
        from ufa.core.report.confidence import calibration_section, disagreement_section

        if outcome.out_of_fold is None:
            return []
        return [
            calibration_section(labels, outcome.out_of_fold),
            disagreement_section(labels, outcome, city.units.shapes, city.layer.row_names()),
        ]
