"""Convert Chinese Coordinates."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


DATUMS = ["wgs84", "gcj02", "bd09"]


class ConvertDatum(Algorithm):
    key = "convertdatum"
    title = tr("Convert Chinese Coordinates")
    summary = tr("Moves a layer between WGS 84, GCJ-02 and BD-09.")
    manual = tr(
        "Maps of mainland China shift coordinates by up to several hundred metres: Amap, Tencent "
        "and DiDi to GCJ-02, and Baidu further, to BD-09. Such a layer lies beside OpenStreetMap, "
        "GPS tracks and imagery until it is converted to WGS 84.\n\n"
        "Every vertex is moved; attributes and the CRS are kept. Converting back returns to within "
        "a millimetre, except beside the border. Places outside mainland China do not move, and "
        "neither do Hong Kong, Macao and Taiwan. For a table with no geometry, use "
        "Import Points."
    )
    keywords = tr("China, GCJ-02, BD-09, WGS 84, Mars, Amap, Gaode, Baidu, offset, datum")

    def parameters(self) -> list[Parameter]:
        return [
            p.layer(
                "INPUT", tr("Layer"), tr("Points, lines or polygons, in any CRS."), p.ANY_GEOMETRY
            ),
            p.choice(
                "DATUM",
                tr("From"),
                tr("gcj02: Amap, Tencent, DiDi. bd09: Baidu. wgs84: raw GPS, OpenStreetMap."),
                DATUMS,
                "gcj02",
            ),
            p.choice("TARGET_DATUM", tr("To"), tr("Analysis needs wgs84."), DATUMS, "wgs84"),
            p.layer_output(
                "OUTPUT", tr("Converted"), tr("The same features, moved."), p.ANY_GEOMETRY
            ),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers.reading import read_layer
        from ufa.algorithms.support.tables.datum import converted

        layer = read_layer(job, "INPUT", allow_empty=True)
        job.outputs.add_layer("OUTPUT", converted(job, layer, job["DATUM"], job["TARGET_DATUM"]))
