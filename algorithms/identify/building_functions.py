"""Identify Building Functions."""

from __future__ import annotations

from typing import TYPE_CHECKING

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


class BuildingFunctions(IdentifyAlgorithm):
    key = "buildingfunctions"
    title = tr("Identify Building Functions")
    summary = tr("Identifies what each building is used for, from trips, presence, POIs and form.")
    manual = tr(
        "Buildings are clustered by their hourly flows to and from each function, and by their "
        "vitality. The flows are rebuilt from the new clusters until these settle, and several "
        "restarts vote.\n\n"
        "As published, with every trip shared by all buildings within 300 m, this cannot tell "
        "neighbours apart in a dense city. So the default, 'refined', weights trips by distance "
        "and adds the footprint's form and the POIs. If some buildings have a known function, it "
        "learns from them instead of clustering, which is far more accurate.\n\n"
        "Clusters are named from labels, POIs or their daily rhythm, and you can rename them. A "
        "building without evidence gets no class."
    )
    keywords = tr("building, footprint, flows, vitality, k-means, DTW, classification")
    needs = ("sklearn",)
    method = "ufa.core.methods.building_functions:building_method"
    subject = "BUILDINGS"
    requires = ("BUILDINGS",)
    sources = ("BUILDINGS", "TRIPS", "PRESENCE", "POIS")

    def subject_parameters(self) -> list[p.Parameter]:
        return shared.buildings()

    def source_parameters(self) -> list[p.Parameter]:
        return [
            *shared.trips(optional=True),
            shared.presence(),
            *shared.pois(optional=True),
            *shared.calendar(),
        ]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            # A setting, since it decides between learning and clustering.
            shared.label_field("BUILDINGS"),
            p.choice(
                "METHOD",
                tr("Method"),
                tr(
                    "refined: trips weighted by distance, form, POIs and labels. paper: flows and "
                    "vitality alone, as published. dtw: the paper's comparator, k-medoids on the "
                    "dynamic time warping of daily curves."
                ),
                ["refined", "paper", "dtw"],
                "refined",
            ),
            p.number(
                "CLUSTERS",
                tr("Clusters"),
                tr("Empty: 8 for 'refined', else the paper's 6."),
                None,
                2,
                30,
                whole=True,
            ),
            p.matrix(
                "CLUSTER_NAMES",
                tr("Rename clusters"),
                tr(
                    "Your own names, by the clusters' numbers or names in an earlier run with the "
                    "same settings. Clusters with one name become one class."
                ),
                [tr("Cluster"), tr("New name")],
            ),
            *p.advanced(*_evidence_parameters(), *_search_parameters()),
        ]

    def subject_layer(self, job: Job) -> UnitLayer:
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources.buildings import building_layer

        return UnitLayer(job, self.subject, building_layer(job))

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.algorithms.support.methods.building_evidence import building_evidence

        return building_evidence(city, settings)

    def sections(self, city: City, labels: Labels, outcome: Outcome) -> list[Section]:
        from ufa.core.report.blocks import Figures, Section

        identified = outcome.fitted.codes >= 0
        remark = tr("{n:,} of {total:,} buildings", n=identified.sum(), total=len(identified))
        rate = [f"{identified.mean():.1%}", tr("Identification rate"), remark]
        return [Section(tr("Identification rate"), [Figures([rate])])]


def _evidence_parameters() -> list[p.Parameter]:
    return [
        p.choice(
            "FEATURES",
            tr("Flows, vitality or both"),
            tr(
                "The paper's three combinations, for clustering. flows: from the trips. vitality: "
                "from the presence points. both: whichever of the two are given."
            ),
            ["both", "flows", "vitality"],
            "both",
        ),
        p.number(
            "RADIUS",
            tr("Walking radius (m)"),
            tr("When clustering, a trip's end belongs to the buildings within this distance."),
            300,
            1,
            2000,
        ),
        p.number(
            "VITALITY_RADIUS",
            tr("Vitality radius (m)"),
            tr("When clustering, a presence point counts for the buildings within this distance."),
            25,
            1,
            500,
        ),
    ]


def _search_parameters() -> list[p.Parameter]:
    def whole(name: str, label: str, help_text: str, default: int, *limits: int) -> p.Parameter:
        return p.number(name, label, help_text, default, *limits, whole=True)

    return [
        p.flag(
            "CHOOSE_CLUSTERS",
            tr("Choose the number of clusters"),
            tr("Try 4 to 10, and take the lowest Davies-Bouldin index among those that converge."),
            False,
        ),
        whole(
            "RESTARTS",
            tr("Restarts that vote"),
            tr("Each building takes its most frequent cluster. The paper has 50."),
            10,
            1,
            200,
        ),
        whole(
            "KMEANS_STARTS",
            tr("K-means starts in each round"),
            tr("With 1, each round refines the clusters of the one before. The paper has 100."),
            1,
            1,
            200,
        ),
        whole("MAX_ROUNDS", tr("Most rounds"), tr("A restart ends after so many."), 50, 1, 500),
        p.number(
            "TOLERANCE",
            tr("Convergence threshold (%)"),
            tr("A restart has converged when fewer of the buildings change cluster in a round."),
            0.1,
            maximum=50,
        ),
        whole(
            "SAMPLE_SIZE",
            tr("Most buildings to cluster"),
            tr(
                "Of more buildings, a sample is clustered, and each of the others follows the one "
                "that is most like it. The paper clusters all, which takes longer."
            ),
            5000,
            100,
            200_000,
        ),
    ]
