"""ASOE Fusion."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.imagery_parameters import image_encoder
from ufa.algorithms.support.dialogs.text_parameters import text_encoder
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.method import Features, Settings


class AsoeFusion(IdentifyAlgorithm):
    key = "asoefusion"
    title = tr("ASOE Fusion")
    summary = tr("Learns functions from any of imagery, POIs, buildings and posts.")
    manual = tr(
        "The method of Wang, Bai and Feng (2024). Each unit gets 128 image features, 50 text "
        "features, the shares of 14 kinds of POI and 14 building indicators, as far as you give "
        "the sources. A random forest learns from the labelled units that are pure enough.\n\n"
        "The default encoders work offline. The paper's, VGG16 and BERT, are downloaded only if "
        "you choose them.\n\n"
        "The report compares the sources alone and combined, and ranks the features. A unit for "
        "which no source has anything gets no class."
    )
    keywords = tr("random forest, VGG16, BERT, Weibo, POI, buildings, fusion, classification")
    needs = ("sklearn",)
    needs_labels = True
    method = "ufa.core.methods.asoe:Asoe"
    sources = ("IMAGERY", "POIS", "BUILDINGS", "POSTS")

    def source_parameters(self) -> list[p.Parameter]:
        return [
            p.field(
                "PURITY_FIELD",
                tr("Purity"),
                tr("The known function's share of each unit. Empty: all units count as pure."),
                "UNITS",
            ),
            shared.imagery(optional=True),
            *shared.pois(optional=True),
            *shared.buildings(optional=True),
            *shared.posts(optional=True),
        ]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            *text_encoder(),
            *image_encoder(),
            *p.advanced(
                p.number(
                    "MIN_PURITY",
                    tr("Train on purity above"),
                    tr("Less pure units are mapped and scored, but not learnt from."),
                    0.6,
                    maximum=0.99,
                ),
                p.number(
                    "TREES",
                    tr("Trees"),
                    tr("The paper has 50. More give steadier votes, and take longer."),
                    50,
                    1,
                    2000,
                    whole=True,
                ),
                p.number(
                    "BALANCE",
                    tr("Favour rare classes"),
                    tr(
                        "A class's votes are divided by its share of the labels to this power. "
                        "The paper has 0, with which the commonest class swallows the others."
                    ),
                    0.5,
                    maximum=1,
                ),
            ),
        ]

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.algorithms.support.methods.asoe_evidence import asoe_evidence

        return asoe_evidence(city, settings)
