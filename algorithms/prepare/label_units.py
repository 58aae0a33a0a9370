"""Label Units from Land Use."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class LabelUnits(Algorithm):
    key = "labelunits"
    title = tr("Label Units from Land Use")
    summary = tr("Gives each unit its dominant land use, from polygons or points.")
    manual = tr(
        "The label, ufa_label, is the class with the most area in the unit, or with the most "
        "points. ufa_purity is that class's share, and ufa_s1, ufa_s2, … are the shares of all "
        "classes, with the class as alias. Shares are of the land that has a class; ufa_cover "
        "says how much of the unit that is.\n\n"
        "Use the result as the known function in the Identify algorithms."
    )
    keywords = tr("ground truth, reference, parcels, zoning, majority, overlay")

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            p.layer(
                "LAND_USE",
                tr("Land use"),
                tr("Parcels, zones or surveyed points whose function is known."),
                p.POLYGONS,
                p.POINTS,
            ),
            p.field(
                "LABEL_FIELD",
                tr("Land-use class"),
                tr("The field that holds the class, as any text or number."),
                "LAND_USE",
                optional=False,
            ),
            *p.advanced(
                p.number(
                    "MIN_COVER",
                    tr("Least cover"),
                    tr(
                        "A unit gets no label if polygons with a class cover a smaller share of it."
                    ),
                    0.05,
                    maximum=1,
                ),
                shared.reach(),
            ),
            *shared.prefix(),
            shared.units_output(tr("Labelled units")),
        ]

    def execute(self, job: Job) -> None:
        import shapely
        from qgis.core import Qgis, QgsWkbTypes

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.ground import require_crs
        from ufa.algorithms.support.layers.reading import existing_field, read_layer
        from ufa.algorithms.support.layers.unit_layer import UnitLayer, ground_polygons
        from ufa.algorithms.support.sources.city import City
        from ufa.algorithms.support.sources.labelling import encode_classes
        from ufa.core import land_use
        from ufa.core.columns import Column
        from ufa.core.errors import UfaError

        layer = UnitLayer(job)
        field = existing_field(job, "LAND_USE", "LABEL_FIELD", job["LABEL_FIELD"])
        source = read_layer(job, "LAND_USE", [field])
        require_crs(job, "LAND_USE", source.crs)
        classes, codes = encode_classes(job, source.table[field].to_pylist(), "LABEL_FIELD")
        if not classes:
            raise UfaError(
                tr("{input} is empty for every feature.", input=job.label("LABEL_FIELD"))
            )
        known = codes >= 0
        job.progress.dropped((~known).sum(), tr("land-use features without a class"))
        units, progress, cover = layer.units, job.progress.part(0.2, 1), {}
        if QgsWkbTypes.geometryType(source.wkb_type) == Qgis.GeometryType.Point:
            stored, row = shapely.get_coordinates(source.shapes[known], return_index=True)
            xy = layer.ground.xy(stored, source.crs)
            amounts = land_use.class_counts(
                units, xy, codes[known][row], len(classes), job["CATCHMENT"], progress
            )
            City(job, layer).require_overlap("LAND_USE", amounts)
        else:
            shapes = ground_polygons(job, "LAND_USE", source, layer.ground)[known]
            amounts = land_use.class_areas(units, shapes, codes[known], len(classes), progress)
            City(job, layer).require_overlap("LAND_USE", amounts)
            share = land_use.cover_of(units, amounts, job["MIN_COVER"], progress)
            cover = {"cover": Column(share, tr("Share with a land use"))}
        layer.write(
            {**land_use.label_columns(amounts, classes), **cover},
            styles.by_class(layer.prefix + "label", classes),
            owns=r"cover|s\d+",
        )
