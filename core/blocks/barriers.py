"""Water and other barriers, and how to tell them among OpenStreetMap's features."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ufa.core.blocks.road_classes import is_tunnel
from ufa.core.osm import tag_values

Tags = dict[str, list[str]]

# Streams and ditches run through blocks, and trams and subways do not part them.
WATER_TAGS: Tags = {
    "waterway": ["river", "canal", "riverbank"],
    "natural": ["water"],
    "landuse": ["reservoir"],
}
RAILWAY_TAGS: Tags = {"railway": ["rail", "narrow_gauge"]}


@dataclass(frozen=True)
class Barriers:
    """Lines, which are cut out at `width` metres, or valid polygons."""

    shapes: np.ndarray
    width: float


def has_tags(table: pa.Table, tags: Tags) -> np.ndarray:
    found = [
        pc.is_in(tag_values(table, key).cast(pa.string()), pa.array(values))
        for key, values in tags.items()
    ]
    return np.any([each.to_numpy(zero_copy_only=False) for each in found], axis=0)


def on_the_surface(shapes: np.ndarray, table: pa.Table) -> np.ndarray:
    """Valid shapes, without culverts and tunnels. `table` holds their attributes."""
    shapes = shapes.copy()
    if "other_tags" in table.column_names:
        # GDAL reads a riverbank as a closed line, though it stands for the water inside.
        is_bank = has_tags(table, {"waterway": ["riverbank"]}) & shapely.is_closed(shapes)
        shapes[is_bank] = shapely.build_area(shapely.node(shapes[is_bank]))
    return shapely.make_valid(shapes[~is_tunnel(shapes, table)])
