"""STET Integration."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.identify import cluster_hds
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.labels import Labels
    from ufa.core.learning.method import Features, Settings
    from ufa.core.learning.outcome import Outcome
    from ufa.core.report.blocks import Section


class StetIntegration(IdentifyAlgorithm):
    key = "stetintegration"
    title = tr("STET Integration")
    summary = tr(
        "Identifies functions from trips where there are enough, and from imagery elsewhere."
    )
    manual = tr(
        "The integrated method of Qian and others (2020). Units whose STET reaches a threshold "
        "are classified by their daily rhythm, as in Cluster HDS. The rest go to a decision tree "
        "on STET, the house, factory and bare land confidences, and the playground confidence and "
        "area rate. The threshold is the STET decile that does best in 10-fold "
        "cross-validation.\n\n"
        "The field ufa_side says which side decided each unit. A unit that its own side knows "
        "nothing about goes to the other; one with neither trips nor imagery gets no class. The "
        "report shows the threshold curve and the tree."
    )
    keywords = tr("taxi, imagery, decision tree, YOLO, ResNet, land use, classification, fusion")
    needs = ("sklearn", *models.NEEDS_FOR_DETECTOR)
    needs_labels = True
    method = "ufa.core.methods.stet_integration:StetIntegration"
    requires = sources = ("TRIPS", "IMAGERY")

    def source_parameters(self) -> list[p.Parameter]:
        return [*shared.trips(), shared.imagery(), *shared.calendar()]

    def method_parameters(self) -> list[p.Parameter]:
        return [
            p.number(
                "THRESHOLD_QUANTILE",
                tr("STET threshold, as a quantile"),
                tr(
                    "Empty: chosen by cross-validation. 0 uses trips alone, and 1 imagery alone. "
                    "The paper found 0.9 best."
                ),
                None,
                0,
                1,
            ),
            *p.advanced(
                p.number(
                    "TREE_DEPTH",
                    tr("Depth of the tree"),
                    tr("Empty: chosen by cross-validation. The paper has 5."),
                    None,
                    1,
                    20,
                    whole=True,
                ),
                p.choice(
                    "TRAIN_ON",
                    tr("Units that each side learns from"),
                    tr(
                        "all: every labelled unit. own_side: only those on its side of the "
                        "threshold, as in the paper, which needs more labels and more time."
                    ),
                    ["all", "own_side"],
                    "all",
                ),
                models.detector_model(),
                models.scene_model(),
                *cluster_hds.ClusterHds().method_parameters(),
            ),
        ]

    def features(self, city: City, settings: Settings) -> Features:
        from ufa.algorithms.support.sources import imagery
        from ufa.core.imagery.columns import PAPER_SCENES

        cube = city.trip_cube(settings["CATCHMENT"])
        where, progress = (city.job, city.units, city.ground), city.job.progress.part(0.3, 0.4)
        own_scenes, own_detector = settings["SCENE_MODEL"], settings["DETECTOR_MODEL"]
        scenes = city.once(
            ("scenes", own_scenes),
            lambda: imagery.scene_confidences(*where, progress.part(0, 0.6), own_scenes),
        )
        playgrounds = city.once(
            ("playgrounds", own_detector),
            lambda: imagery.playground_evidence(*where, progress.part(0.6, 1), own_detector),
        )
        return {
            "trips": cube,
            "area": city.units.area,
            "scenes": scenes if own_scenes else {name: scenes[name] for name in PAPER_SCENES},
            "playgrounds": playgrounds,
        }

    def sections(self, city: City, labels: Labels, outcome: Outcome) -> list[Section]:
        import numpy as np

        from ufa.core.report.blocks import Section
        from ufa.core.report.maps import class_map
        from ufa.core.report.sections import class_table

        side = outcome.columns["side"].values
        codes = np.select([side == "trips", side == "imagery"], [0, 1], -1)
        names = [tr("Trips"), tr("Imagery")]
        blocks: list = [
            class_map(city.units.shapes, codes, names),
            class_table(codes, names, city.units.area),
        ]
        return [Section(tr("Which side decided"), blocks)]
