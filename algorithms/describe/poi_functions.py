"""POI Functions and Mix."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import poi_parameters
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class PoiFunctions(Algorithm):
    key = "poifunctions"
    title = tr("POI Functions and Mix")
    summary = tr("Finds each unit's dominant function, and how mixed it is, from its POIs.")
    manual = tr(
        "Categories from Amap, Baidu and OpenStreetMap, and plain English or Chinese ones, are "
        "recognised and grouped into classes. The log and the report list those that are not.\n\n"
        "Each class gets a count, a share, a frequency density (FD: the unit's part of that "
        "class's POIs in all the units) and a category proportion (CP: FD over the unit's sum of "
        "FD). So a few hospitals can outweigh many shops. The largest CP is the dominant function, "
        "and FIE is the entropy of CP, in bits. A unit without POIs gets neither."
    )
    keywords = tr("points of interest, mixed use, entropy, diversity, Amap, Baidu, OpenStreetMap")
    numbers: ClassVar[dict[str, str]] = {
        "MAPPED_SHARE": tr("Share of the categorised POIs that got a class")
    }

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            *shared.pois(),
            poi_parameters.scheme(),
            *poi_parameters.category_table(),
            *p.advanced(
                p.flag(
                    "WEIGHT_BY_LAND",
                    tr("Weight POIs by the land that they speak for"),
                    tr("A park or a factory then counts for many shops, and a bus stop for none."),
                    False,
                ),
                shared.reach(),
            ),
            *shared.prefix(),
            shared.units_output(tr("POI functions")),
            poi_parameters.mix_output(),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.report import write_report
        from ufa.algorithms.support.sources.city import City
        from ufa.algorithms.support.sources.pois import poi_classes, poi_mix
        from ufa.core.pois.mix import MIX_BREAKS
        from ufa.core.pois.report import level_table, unmapped_section
        from ufa.core.report.blocks import Block, Section
        from ufa.core.report.maps import class_map, level_map
        from ufa.core.report.sections import class_table

        layer = UnitLayer(job)
        city, units = City(job, layer), layer.units
        counts = poi_mix(city, job["SCHEME"], job["CATCHMENT"])
        mix = counts
        if job["WEIGHT_BY_LAND"]:
            mix = poi_mix(city, job["SCHEME"], job["CATCHMENT"], by_land=True)
        categories = poi_classes(city, job["SCHEME"])
        job.results["MAPPED_SHARE"] = categories.mapped_share
        summary, (classes, codes) = mix.summary_columns(), mix.mapped_functions()
        layer.write(
            summary | mix.class_columns(counts, job.progress),
            styles.by_class(layer.prefix + "poi", classes),
            owns=r"(pn|ps|fd|cp)\d+",
        )
        layer.write(summary, styles.by_level(layer.prefix + "fie", MIX_BREAKS), output="MIX_OUTPUT")
        if job.outputs.wanted("REPORT"):
            functions: list[Block] = [
                class_map(units.shapes, codes, classes),
                class_table(codes, classes, units.area),
            ]
            mixes: list[Block] = [
                level_map(units.shapes, mix.fie, MIX_BREAKS),
                level_table({tr("FIE"): mix.fie}),
            ]
            sections = [Section(tr("Map"), functions), Section(tr("Mixed use"), mixes)]
            write_report(job, [*sections, unmapped_section(categories)])
