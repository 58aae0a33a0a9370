"""Import Points."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.tables import algorithm as tables
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ImportPoints(tables.TableAlgorithm):
    key = "importpoints"
    title = tr("Import Points")
    summary = tr("Turns a table of POIs, posts, check-ins or heat points into a point layer.")
    manual = tr(
        "The coordinates may be in two columns, or in one as “lng,lat” or WKT. Every column is "
        "kept. If the rows have a time, it becomes the field time, on the local clock. When the "
        "data could mean two things, the run stops and names the parameter to set.\n\n"
        "From an OpenStreetMap file it takes the nodes and areas that are POIs, each with a name "
        "and a category such as amenity=school."
    )
    keywords = tr("POI, check-in, heat, posts, Amap, Baidu, OpenStreetMap, Excel, CSV, XY")
    numbers: ClassVar[dict[str, str]] = {"POINT_COUNT": tr("Points")}

    def parameters(self) -> list[Parameter]:
        return [
            *tables.source(tr("Table of points")),
            *tables.what_files_omit(),
            p.flag(
                "CLEAN",
                tr("Drop exact repeats"),
                tr(
                    "Scraped tables repeat rows where their tiles overlap. Rows that hold only a "
                    "place and a time are always kept: they may be different people."
                ),
                True,
            ),
            *p.advanced(*tables.place_and_time_columns(), *tables.spellings()),
            p.layer_output("OUTPUT", tr("Points"), tr("With the table's columns."), p.POINTS),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.tables import importing as layers
        from ufa.core.tables.points import import_points

        points = layers.layer_of(*import_points(*layers.open_input(job), job.progress))
        job.results["POINT_COUNT"] = len(points)
        job.outputs.add_layer("OUTPUT", points, styles.plain("#7b3294", size=1.2))
