"""Discover Topics (H-LDA)."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import poi_parameters
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.labels import Labels
    from ufa.core.learning.method import Features, Settings
    from ufa.core.learning.outcome import Outcome
    from ufa.core.report.blocks import Section

GROUPS = ["workday_origins", "workday_destinations", "rest_day_origins", "rest_day_destinations"]


class DiscoverTopics(IdentifyAlgorithm):
    key = "discovertopics"
    title = tr("Discover Topics (H-LDA)")
    summary = tr("Finds the daily rhythms that make up each unit, and how mixed it is.")
    manual = tr(
        "Each unit is a document whose words are its trips, and a topic model finds the rhythms "
        "that they share. You get each topic's probability, the dominant topic, and TIE, the "
        "entropy of the probabilities in bits.\n\n"
        "With labels, each topic takes the commonest label of its units. Without them, POIs name "
        "the topics, matched to their functions one to one. With neither, topics are numbered. "
        "POIs also give FIE, which the report compares with TIE. A unit without trips in the "
        "chosen groups gets no topic."
    )
    keywords = tr("LDA, topic model, mixed use, entropy, Word2vec, k-means, taxi, land use")
    needs = ("gensim", "sklearn")
    method = "ufa.core.methods.topics:Topics"
    # A saved model has its names, and needs no POIs.
    requires = sources = ("TRIPS",)

    def source_parameters(self) -> list[p.Parameter]:
        return [
            *shared.trips(),
            *shared.pois(optional=True),
            *poi_parameters.category_table(),
            *shared.calendar(),
        ]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            p.choice(
                "GROUPS",
                tr("Trip ends"),
                tr("The paper takes one group at a time, and maps workday_destinations."),
                GROUPS,
                GROUPS[:2],
            ),
            p.number(
                "TOPICS",
                tr("Topics"),
                tr("The paper has 7, and an eighth for units without data, which here are null."),
                7,
                2,
                50,
                whole=True,
            ),
            *p.advanced(
                p.choice(
                    "METHOD",
                    tr("Method"),
                    tr(
                        "hlda, or one of the paper's comparators, which give clusters and no TIE. "
                        "kmeans: on a mean day's total trips. word2vec: K-means on the mean vector "
                        "of a unit's hourly volumes."
                    ),
                    ["hlda", "kmeans", "word2vec"],
                    "hlda",
                ),
                p.choice(
                    "WORDS",
                    tr("Words"),
                    tr(
                        "hours: each trip is a word, its hour. levels: each hour is a word, its "
                        "volume level."
                    ),
                    ["hours", "levels"],
                    "hours",
                ),
                p.number(
                    "MOST_WORDS",
                    tr("Most words in a unit"),
                    tr(
                        "Busier units are scaled down to this, so that a few stations do not shape "
                        "all the topics. The paper has no limit: 0."
                    ),
                    200,
                    whole=True,
                ),
                p.number(
                    "PASSES",
                    tr("Passes"),
                    tr(
                        "A few keep each topic a whole day's rhythm. Run to convergence, with 100 "
                        "or more, topics narrow to parts of the day."
                    ),
                    4,
                    1,
                    1000,
                    whole=True,
                ),
                p.number(
                    "STARTS",
                    tr("Starts"),
                    tr(
                        "Topics are learnt from this many seeds. The one that fits the labels best "
                        "is kept or, without labels, the one that agrees most with the others."
                    ),
                    5,
                    1,
                    30,
                    whole=True,
                ),
                poi_parameters.scheme(),
            ),
            *shared.catchment(),
        ]

    def parameters(self) -> list[p.Parameter]:
        *inputs, report, model = super().parameters()
        return [*inputs, poi_parameters.mix_output(), report, model]

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.algorithms.support.sources.pois import poi_mix

        features: Features = {"trips": city.trip_cube(settings["CATCHMENT"])}
        if city.has("POIS"):
            mix = poi_mix(city, settings["SCHEME"])
            features.update(functions=mix.classes, function=mix.dominant, fie=mix.fie)
        return features

    def write_more(self, city: City, outcome: Outcome) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.core.pois.mix import MIX_BREAKS

        columns = {name: each for name, each in outcome.columns.items() if name in ("tie", "fie")}
        style = styles.by_level(city.layer.prefix + "tie", MIX_BREAKS)
        city.layer.write(columns, style, output="MIX_OUTPUT")

    def sections(self, city: City, labels: Labels, outcome: Outcome) -> list[Section]:
        from ufa.core.pois.mix import MIX_BREAKS
        from ufa.core.report.blocks import Section
        from ufa.core.report.maps import level_map

        if city.job["METHOD"] != "hlda":
            return []
        tie = outcome.columns["tie"]
        return [Section(tie.alias, [level_map(city.units.shapes, tie.values, MIX_BREAKS)])]
