"""OpenStreetMap tags, as GDAL presents them: a few columns, and the rest in `other_tags`."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# The keys that make a feature a POI, the most telling first, each with the only values that count.
POI_KEYS: dict[str, tuple[str, ...]] = {
    "amenity": (),
    "shop": (),
    "office": (),
    "tourism": (),
    "leisure": (),
    "healthcare": (),
    "craft": (),
    "industrial": (),
    "historic": (),
    "railway": ("station", "halt", "subway_entrance", "tram_stop"),
    "aeroway": ("aerodrome", "terminal"),
    "highway": ("bus_stop",),
    "public_transport": ("station",),
    "man_made": ("works", "wastewater_plant", "water_works"),
    "power": ("plant", "substation"),
}
# These say what a place is for only when it has a name, as a housing estate or a factory has.
NAMED_POI_KEYS: dict[str, tuple[str, ...]] = {
    "landuse": ("residential", "commercial", "retail", "industrial", "cemetery"),
    "building": (
        "apartments", "residential", "dormitory", "commercial", "office", "retail", "hotel",
        "industrial", "warehouse", "school", "university", "hospital", "train_station",
    ),
}  # fmt: skip


def tag_values(table: pa.Table, key: str) -> pa.Array:
    """Each row's value of a tag, or null: the column of that name, else from `other_tags`."""
    for name in (key, key.replace(":", "_")):
        if name in table.column_names:
            return table[name].combine_chunks()
    if "other_tags" not in table.column_names:
        return pa.nulls(table.num_rows, pa.string())
    pattern = rf'(?:^|,)"{re.escape(key)}"=>"(?P<value>(?:[^"\\]|\\.)*)"'
    tags = table["other_tags"].combine_chunks().cast(pa.string())
    values = pc.struct_field(pc.extract_regex(tags, pattern), "value")
    return pc.replace_substring_regex(values, r"\\(.)", r"\1")


def poi_columns(table: pa.Table) -> dict[str, pa.Array]:
    """What is kept of a POI. `category` is null for a feature that is none."""
    ids = [tag_values(table, key).cast(pa.string()) for key in ("osm_id", "osm_way_id")]
    return {
        "osm_id": pc.coalesce(*ids),
        "name": tag_values(table, "name"),
        "category": poi_categories(table),
    }


def poi_categories(table: pa.Table) -> pa.Array:
    """Each row's category, such as `amenity=school`, or null for a feature that is no POI."""
    named = pc.is_valid(tag_values(table, "name"))
    categories = []
    for key, accepted in (POI_KEYS | NAMED_POI_KEYS).items():
        values = tag_values(table, key).cast(pa.string())
        counts = (
            pc.is_in(values, pa.array(accepted))
            if accepted
            else pc.invert(pc.is_in(values, pa.array(["", "no"])))
        )
        if key in NAMED_POI_KEYS:
            counts = pc.and_(counts, named)
        categories.append(pc.if_else(counts, pc.binary_join_element_wise(key, values, "="), None))
    return pc.coalesce(*categories)
