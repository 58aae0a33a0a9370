"""Detect Playgrounds."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import imagery_parameters as models
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class DetectPlaygrounds(Algorithm):
    key = "detectplaygrounds"
    title = tr("Detect Playgrounds")
    summary = tr("Finds running tracks in imagery, which are the sign of a school.")
    manual = tr(
        "A YOLO detector searches the imagery at 1.5 m a pixel, and gives a box with a confidence "
        "for each playground. It works offline, on imagery of 2.5 m or finer.\n\n"
        "A file is searched whole, and a web layer around the units, unless you set an extent. "
        "Each unit gets the confidence of its surest playground and the share of its area under "
        "boxes: 0 without a playground, and null off the imagery."
    )
    keywords = tr("YOLO, object detection, deep learning, school, stadium, running track")
    needs = models.NEEDS_FOR_DETECTOR
    numbers: ClassVar[dict[str, str]] = {"DETECTION_COUNT": tr("Playgrounds found")}

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.imagery(),
            shared.units(optional=True),
            p.extent("EXTENT", tr("Extent to search"), tr("Units outside it get null.")),
            p.number(
                "THRESHOLD",
                tr("Least confidence"),
                tr("Lower finds more, with more false hits. Empty: the model's own, usually 0.5."),
                None,
                0.01,
                1,
            ),
            *p.advanced(models.detector_model("MODEL")),
            *shared.prefix(),
            p.layer_output("OUTPUT", tr("Playgrounds"), tr("Boxes, in the imagery's CRS.")),
            p.layer_output(
                "UNITS_OUTPUT",
                tr("Units with playgrounds"),
                tr("The units, with their playground confidence and area rate."),
                optional=True,
            ),
        ]

    def execute(self, job: Job) -> None:
        from qgis.core import Qgis

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.layer import Layer
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources import imagery
        from ufa.algorithms.support.sources.raster import Raster
        from ufa.core.errors import UfaError
        from ufa.core.imagery import detection
        from ufa.core.imagery.columns import playground_columns
        from ufa.models.card import DETECTOR

        path, card = imagery.chosen_model(DETECTOR, job["MODEL"])
        job.worker.preload("ufa.models.detector")
        layer = UnitLayer(job) if job.given("UNITS") else None
        raster = Raster(job, card, None if layer is None else layer.ground)
        shapes = None if layer is None else raster.to_pixels(layer.units.shapes)
        if raster.is_web and shapes is not None and not job.given("EXTENT"):
            tiles = imagery.tiles_around(raster, shapes)
        else:
            area = raster.chosen_window()
            raster.limit_download(area.width * area.height, tr("Set a smaller EXTENT, or UNITS."))
            tiles = detection.tiles_over(area)
        threshold = job["THRESHOLD"] or card.threshold
        found = imagery.find_playgrounds(raster, tiles, path, threshold, job.progress)

        if layer is not None and shapes is not None:
            evidence = imagery.checked_cover(raster, detection.playgrounds_by_unit(shapes, found))
            style = styles.by_level(layer.prefix + "pgconf", [0.01, 0.6, 0.8])
            layer.write(playground_columns(evidence), style, output="UNITS_OUTPUT")
        elif not len(found.seen):
            raise UfaError(
                tr(
                    "{input} has no pixels in the extent to search. Check EXTENT, and that a web "
                    "layer's server answers at its highest zoom levels.",
                    input=raster.label,
                )
            )
        field = (job["PREFIX"] or "ufa_") + "conf"
        boxes = Layer.of_shapes(
            raster.to_map(found.shapes),
            Qgis.WkbType.Polygon,
            raster.crs,
            {field: found.confidence},
            {field: tr("Confidence")},
        )
        job.outputs.add_layer("OUTPUT", boxes, styles.plain("#ffd400", hollow=True))
        job.results["DETECTION_COUNT"] = len(boxes)
        job.progress.info(tr("Playgrounds found: {count:,}.", count=len(boxes)))
