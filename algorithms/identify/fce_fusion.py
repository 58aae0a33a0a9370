"""FCE Fusion."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.method import Features, Settings

FLOWS = ["outflow", "inflow", "net_flow", "net_flow_ratio"]


class FceFusion(IdentifyAlgorithm):
    key = "fcefusion"
    title = tr("FCE Fusion")
    summary = tr("Identifies functions by fusing several daily flow curves.")
    manual = tr(
        "The fuzzy comprehensive evaluation of Ge and others (2019). Fuzzy c-means clusters the "
        "units on each feature, with as many clusters as classes. The clusters are matched to the "
        "classes, and a weighted mean of the features' memberships gives each unit its membership "
        "of each class. The largest wins.\n\n"
        "Presence points, such as check-ins, join as a further feature. A unit with no events gets "
        "no class.\n\n"
        "For the method as published, set the matching to nearest, the fuzzifier to 2 and the "
        "smoothing to 0."
    )
    keywords = tr("fuzzy, c-means, membership, inflow, outflow, taxi, land use, classification")
    needs = ("skfuzzy",)
    method = "ufa.core.methods.fce:FceFusion"
    needs_labels = True
    requires = ("TRIPS",)
    sources = ("TRIPS", "PRESENCE")

    def source_parameters(self) -> list[p.Parameter]:
        return [*shared.trips(), shared.presence(), *shared.calendar()]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            p.choice(
                "FEATURES",
                tr("Flow features"),
                tr(
                    "outflow: pick-ups. inflow: drop-offs. net_flow: in − out. net_flow_ratio: "
                    "(in − out) / (in + out)."
                ),
                FLOWS,
                FLOWS,
            ),
            *p.advanced(
                p.choice(
                    "DAY_TYPES",
                    tr("Day types"),
                    tr("A feature's series is the mean day of each of these, end to end."),
                    ["workdays", "rest_days", "all_days"],
                    ["workdays", "rest_days"],
                ),
                p.number(
                    "INTERVAL",
                    tr("Interval (minutes)"),
                    tr("The step of the series. It must divide a day evenly."),
                    60,
                    10,
                    480,
                    whole=True,
                ),
                p.text(
                    "WEIGHTS",
                    tr("Weights"),
                    tr(
                        "A number for each chosen feature in turn, and then one for any presence "
                        "points: 0.1, 0.3, 0.4, 0.2. Empty: learned from the labels."
                    ),
                ),
                p.number(
                    "FUZZIFIER",
                    tr("Fuzzifier"),
                    tr(
                        "Larger values give vaguer memberships; the usual 2 often makes them all "
                        "alike. Empty: chosen by cross-validation."
                    ),
                    None,
                    1.01,
                    5,
                ),
                p.choice(
                    "MATCHING",
                    tr("Matching of clusters to classes"),
                    tr(
                        "one_to_one: every class gets a cluster. nearest: the paper's; each "
                        "cluster takes its nearest class, which can leave a class with none."
                    ),
                    ["one_to_one", "nearest"],
                    "one_to_one",
                ),
                p.number(
                    "ANCHORING",
                    tr("Anchoring"),
                    tr(
                        "How far each cluster's centre moves towards its class's: 0 not at all, as "
                        "in the paper, and 1 all the way. Empty: chosen by cross-validation, or 0 "
                        "with nearest matching."
                    ),
                    None,
                    maximum=1,
                ),
                p.number(
                    "SMOOTHING",
                    tr("Smoothing (hours)"),
                    tr("Steadies the series of units with few trips. The paper has none: 0."),
                    1,
                    maximum=6,
                ),
            ),
            *shared.catchment(),
        ]

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.core.methods.fce_series import PRESENCE, slots_per_day

        counting = settings["CATCHMENT"], slots_per_day(settings["INTERVAL"])
        features = {"trips": city.trip_cube(*counting)}
        if city.has("PRESENCE"):
            features[PRESENCE] = city.presence_cube(*counting)
        return features
