"""Cluster HDS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.method import Features, Settings


class ClusterHds(IdentifyAlgorithm):
    key = "clusterhds"
    title = tr("Cluster HDS")
    summary = tr("Identifies functions from the daily rhythm of taxi trips.")
    manual = tr(
        "The trajectory method of Qian and others (2020). K-Means++ groups the units by their six "
        "hour-day spectra, each cluster takes the commonest label among its units, and every unit "
        "is then classified by its nearest labelled neighbours in that space.\n\n"
        "Without labels you get the clusters, and their curves in the report. A unit without "
        "trips gets no class."
    )
    keywords = tr("k-means, kNN, taxi, spectrum, land use, classification")
    needs = ("sklearn",)
    method = "ufa.core.methods.cluster_hds:ClusterHds"
    requires = sources = ("TRIPS",)

    def source_parameters(self) -> list[p.Parameter]:
        return [*shared.trips(), *shared.calendar()]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            p.number(
                "CLUSTERS",
                tr("Clusters"),
                tr(
                    "Empty: 8 without labels, and with them one for about every ten labelled "
                    "units. The paper has 45."
                ),
                None,
                2,
                1000,
                whole=True,
            ),
            *p.advanced(
                p.number(
                    "NEIGHBORS",
                    tr("Neighbours (k)"),
                    tr("How many labelled units of like rhythm vote on a unit's class."),
                    5,
                    1,
                    100,
                    whole=True,
                ),
                p.number(
                    "SMOOTHING",
                    tr("Smoothing (hours)"),
                    tr("Steadies the spectra of units with few trips. The paper has none: 0."),
                    1,
                    maximum=6,
                ),
                p.number(
                    "RESTARTS",
                    tr("Clusterings that vote"),
                    tr("One clustering's names depend on its random start. The paper has 1."),
                    4,
                    1,
                    50,
                    whole=True,
                ),
                p.matrix(
                    "CLASS_GROUPS",
                    tr("Fine classes to coarse"),
                    tr("Learn the fine classes of the labels, but map and score these groups."),
                    [tr("Fine class"), tr("Coarse class")],
                ),
            ),
            *shared.catchment(),
        ]

    def features(self, city: City, settings: Settings) -> Features:
        return {"trips": city.trip_cube(settings["CATCHMENT"])}
