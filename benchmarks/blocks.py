"""Generate Blocks against the stock QGIS tools that cut roads out at their widths."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import processing
from qgis.core import QgsProperty

from ufa.benchmarks.measure import Measurement, side_by_side
from ufa.core.blocks.road_classes import LEVEL_OF, LOCAL, WIDTHS


def native(name: str, source: Any, output: Any = "TEMPORARY_OUTPUT", **values: Any) -> Any:
    return processing.run(f"native:{name}", {"INPUT": source, "OUTPUT": output, **values})["OUTPUT"]


def stock_chain(roads: str, crs: str, boundary: str | None, output: Path) -> None:
    """The same widths and sliver rules. It closes no gaps, and keeps tunnels and islands."""
    half_width = "6"
    layer = roads
    if "streets" not in roads:
        halves = ", ".join(
            f"'{name}', {WIDTHS[LOCAL if name.endswith('_link') else level] / 2}"
            for name, level in LEVEL_OF.items()
            if level <= LOCAL and name.isascii()
        )
        half_width = f"map_get(map({halves}), highway)"
        layer = native("extractbyexpression", layer, EXPRESSION=f"{half_width} IS NOT NULL")
    layer = native("reprojectlayer", layer, TARGET_CRS=crs)
    mitred = {"JOIN_STYLE": 1, "MITER_LIMIT": 2, "SEGMENTS": 1}
    distance = QgsProperty.fromExpression(half_width)
    surface = native("buffer", layer, DISTANCE=distance, DISSOLVE=True, **mitred)
    if boundary:
        area = native("fixgeometries", native("reprojectlayer", boundary, TARGET_CRS=crs))
    else:
        area = native("polygonfromlayerextent", layer)
    ground = native("deletecolumn", native("difference", area, OVERLAY=surface), COLUMN=["fid"])
    if "|" in roads:
        ground = native("difference", ground, OVERLAY=stock_rivers(roads, crs))
        ground = native("difference", ground, OVERLAY=stock_lakes(roads, crs))
    layer = native("multiparttosingleparts", ground)
    layer = native(
        "buffer", native("buffer", layer, DISTANCE=-7.5, **mitred), DISTANCE=7.5, **mitred
    )
    layer = native("multiparttosingleparts", layer)
    native("extractbyexpression", layer, str(output), EXPRESSION="area($geometry) >= 1000")


def stock_rivers(osm_lines: str, crs: str) -> Any:
    layer = native("extractbyexpression", osm_lines, EXPRESSION="waterway IN ('river', 'canal')")
    layer = native("reprojectlayer", layer, TARGET_CRS=crs)
    return native("buffer", layer, DISTANCE=10, SEGMENTS=1, DISSOLVE=True)


def stock_lakes(osm_lines: str, crs: str) -> Any:
    areas = osm_lines.replace("=lines", "=multipolygons") + "|subset=\"natural\" = 'water'"
    return native("fixgeometries", native("reprojectlayer", areas, TARGET_CRS=crs))


def run(data: Path, scratch: Path) -> list[Measurement]:
    osm_lines = f"{data / 'chengdu/chengdu.osm.pbf'}|layername=lines"
    cases = [
        ("Manhattan", data / "manhattan/roads.gpkg", "EPSG:32618", data / "manhattan/land.gpkg"),
        ("San Francisco", data / "san_francisco/streets.gpkg", "EPSG:32610", None),
        ("Chengdu, from .osm.pbf", osm_lines, "EPSG:32648", None),
    ]
    results = []
    for number, (city, roads, crs, land) in enumerate(cases):
        job, boundary = f"Blocks of {city}", str(land) if land else None
        values = {"ROADS": str(roads), "BOUNDARY": boundary}
        ours = partial(
            processing.run,
            "ufa:generateblocks",
            {**values, "OUTPUT": str(scratch / f"{number}.gpkg")},
        )
        stock = partial(stock_chain, str(roads), crs, boundary, scratch / f"stock{number}.gpkg")
        results += side_by_side(job, {"Generate Blocks": ours, "stock QGIS tools": stock})
    return results
