"""Create Sample City."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class CreateSampleCity(Algorithm):
    key = "createsamplecity"
    title = tr("Create Sample City")
    summary = tr("Makes a small synthetic city with every kind of input, to try the tools on.")
    manual = tr(
        "The city is made up, and lies in the open Atlantic. Its blocks have five planted "
        "functions, in districts about 600 m wide: residential, commercial, industrial, public and "
        "open space. Trips, places, buildings, posts and imagery all follow those functions. The "
        "outermost blocks have almost no trips.\n\n"
        "Its functions are far easier to recover than a real city's, so scores on it say nothing "
        "about accuracy.\n\n"
        "An output that you skip takes no time, and does not change the others."
    )
    keywords = tr("sample, demo, example, synthetic, test data, tutorial")

    def parameters(self) -> list[p.Parameter]:
        def output(
            name: str, label: str, text: str, kind: Qgis.ProcessingSourceType
        ) -> p.Parameter:
            return p.layer_output(name, label, text, kind, optional=True)

        return [
            p.number(
                "SIZE",
                tr("Number of blocks"),
                tr("About how many blocks to make. Every other layer grows in proportion."),
                200,
                30,
                50_000,
                whole=True,
            ),
            *shared.seed(),
            output(
                "OUTPUT",
                tr("Synthetic blocks"),
                tr("'function' is the planted truth. 'label' repeats it for 60% of the blocks."),
                p.POLYGONS,
            ),
            output(
                "ROADS",
                tr("Synthetic roads"),
                tr("Centre lines, with OpenStreetMap's classes in 'highway'."),
                p.LINES,
            ),
            output("WATER", tr("Synthetic water"), tr("A river."), p.POLYGONS),
            output(
                "LAND_USE",
                tr("Synthetic land use"),
                tr("Lots with their 'function'. Some blocks have a pocket park."),
                p.POLYGONS,
            ),
            output(
                "GPS",
                tr("Synthetic taxi GPS"),
                tr("The raw fixes of the trips: 'vehicle', local 'time' and 'occupied'."),
                p.POINTS,
            ),
            output(
                "TRIPS",
                tr("Synthetic trips"),
                tr("Two weeks of taxi trips, about 150 for each block."),
                p.LINES,
            ),
            output(
                "POIS",
                tr("Synthetic points of interest"),
                tr("Places with a 'name', and an OpenStreetMap tag as 'category'."),
                p.POINTS,
            ),
            output(
                "BUILDINGS",
                tr("Synthetic buildings"),
                tr("Footprints with 'height', 'floors' and the planted 'function'."),
                p.POLYGONS,
            ),
            output(
                "POSTS",
                tr("Synthetic posts"),
                tr("Points with English or Chinese 'text'."),
                p.POINTS,
            ),
            output(
                "PRESENCE",
                tr("Synthetic presence points"),
                tr("Where people are: a local 'time' and a 'count'."),
                p.POINTS,
            ),
            p.raster_output(
                "IMAGERY",
                tr("Synthetic imagery"),
                tr("A drawn aerial view, as an RGB GeoTIFF at 1 m a pixel."),
            ),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.layer import Layer
        from ufa.core.sample_city import buildings, imagery, movement, places, plan

        city = plan.plan_city(job["SIZE"], job["SEED"])
        rides = cache(lambda: movement.simulate_rides(city))
        by_function = styles.by_class("function", list(plan.FUNCTIONS))
        point, line, polygon = Qgis.WkbType.Point, Qgis.WkbType.LineString, Qgis.WkbType.Polygon
        layers = {
            "OUTPUT": (plan.blocks, polygon, by_function),
            "ROADS": (plan.roads, line, styles.plain("#555555", size=0.4)),
            "WATER": (plan.water, polygon, styles.plain("#9ecae1")),
            "LAND_USE": (plan.land_use, polygon, by_function),
            "GPS": (
                lambda _: movement.gps_fixes(rides()),
                point,
                styles.plain("#444444", size=0.4),
            ),
            "TRIPS": (lambda _: movement.trips(rides()), line, styles.plain("#0a1f4e79", size=0.1)),
            "POIS": (places.pois, point, styles.plain("#7b3294", size=1.0)),
            "BUILDINGS": (buildings.buildings, polygon, by_function),
            "POSTS": (places.posts, point, styles.plain("#008080", size=1.0)),
            "PRESENCE": (movement.presence, point, styles.plain("#e66101", size=0.6)),
        }
        job.progress.info(tr("This city is synthetic. Scores on it say nothing about accuracy."))
        if path := job.outputs.file("IMAGERY"):
            if path.suffix.lower() not in (".tif", ".tiff"):
                raise UfaError(tr("{output} must be a .tif file.", output=job.label("IMAGERY")))
            imagery.write_imagery(city, path, job.progress.part(0, 0.7))
        crs = QgsCoordinateReferenceSystem(f"EPSG:{plan.EPSG}")
        for name in job.progress.part(0.7, 1).over(list(filter(job.outputs.wanted, layers))):
            make, wkb_type, style = layers[name]
            shapes, columns = make(city)
            job.outputs.add_layer(name, Layer.of_shapes(shapes, wkb_type, crs, columns), style)
