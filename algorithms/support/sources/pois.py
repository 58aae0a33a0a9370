"""Reading POIs, and placing them in the units."""

from __future__ import annotations

import numpy as np

from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.poi_table import read_category_table
from ufa.algorithms.support.tables.sources import read_points
from ufa.core.errors import UfaError
from ufa.core.geometry import spatial_order
from ufa.core.i18n import tr
from ufa.core.pois.categories import Categorised, categorise, log_mapping
from ufa.core.pois.mix import PoiMix
from ufa.core.sources import Pois
from ufa.core.tables.table import listed
from ufa.core.tables.values import to_labels

USUAL_FIELDS = {
    "CATEGORY_FIELD": (
        "category", "categories", "poi_category", "poi_type", "tag", "fclass", "amenity", "type",
        "types", "typecode", "类别", "类型", "分类", "poi类型", "行业分类", "中类", "大类",
        "二级分类", "一级分类", "标签", "category_name", "primary_category", "main_category",
        "type_name", "class", "kind", "cat", "leibie", "leixing", "dalei",
    ),
    "NAME_FIELD": ("name", "poi_name", "名称", "poi名称", "名字", "title", "mingcheng"),
}  # fmt: skip
# Metres from a unit within which a POI, such as one on the pavement, still belongs to it.
REACH = 20.0


def read_pois(city: City) -> Pois:
    """`POIS`, with `CATEGORY_FIELD` and `NAME_FIELD`, in an order that is not the rows'."""

    def read() -> Pois:
        xy, columns = read_points(city.job, "POIS", city.ground, USUAL_FIELDS)
        if not columns:
            raise _no_category_field(city)
        texts, ranks = [], []
        for field in USUAL_FIELDS:
            blank = np.zeros(len(xy), int), [""]
            codes, labels = to_labels(columns[field]) if field in columns else blank
            distinct, rank = np.unique(np.array(labels, object), return_inverse=True)
            ranks.append(rank[codes])
            texts.append(distinct[ranks[-1]])
        # POIs on one spot go by their texts.
        order = np.lexsort(ranks)
        order = order[spatial_order(xy[order])]
        return Pois(xy[order], texts[0][order], texts[1][order])

    return city.once("POIS", read)


def poi_units(city: City, reach: float = REACH) -> np.ndarray:
    """The unit that each of `read_pois` lies in or beside, or -1."""
    strays = tr("POIs that are not in or beside any unit")
    return city.point_units("POIS", read_pois(city).xy, reach, strays)


def poi_classes(city: City, scheme: str) -> Categorised:
    """The class of each of `read_pois`, by `scheme` or CATEGORY_TABLE. Perhaps none has one."""

    def classify() -> Categorised:
        own = read_category_table(city.job) if city.has("CATEGORY_TABLE") else None
        result = categorise(read_pois(city).category, scheme, own, bool(city.job["EXTEND_SCHEME"]))
        log_mapping(result, city.job.progress)
        return result

    return city.once(("POI classes", scheme), classify)


def poi_mix(city: City, scheme: str, reach: float = REACH, *, by_land: bool = False) -> PoiMix:
    """The units' POIs by class, counted or weighted by the land that they speak for."""
    job, unit, found = city.job, poi_units(city, reach), poi_classes(city, scheme)
    if not any(read_pois(city).category):
        raise _no_category_field(city)
    weights = found.weights if by_land else np.ones(len(unit))
    mix = PoiMix.of(found.classes, found.codes, unit, weights, len(city.units))
    if not mix.totals.any():
        raise UfaError(
            tr(
                "No POI in the units has a category that counts; the commonest are {examples}. "
                "Check {field}, give a {table}, or set SCHEME to raw.",
                examples=listed([*found.unmapped, *found.classless] or found.classes, 5),
                field=job.label("CATEGORY_FIELD"),
                table=job.label("CATEGORY_TABLE"),
            )
        )
    return mix


def _no_category_field(city: City) -> UfaError:
    return UfaError(
        tr(
            "No categories were found in {input}. Set {field} to the field that holds them.",
            input=city.job.label("POIS"),
            field=city.job.label("CATEGORY_FIELD"),
        )
    )
