"""Rebuild `resources/outlines` from the Natural Earth map (public domain) that QGIS ships.

python3 scripts/dev.py exec python -m ufa.scripts.make_outlines
"""

import sys
from pathlib import Path

import shapely
from osgeo import gdal

from ufa.core.outlines import FOLDER

WORLD = Path(sys.prefix) / "share" / "qgis" / "resources" / "data" / "world_map.gpkg"
# The map draws Macao a few kilometres too far west.
MACAO = shapely.box(113.53, 22.10, 113.60, 22.213)


def main() -> None:
    gdal.UseExceptions()
    world = gdal.OpenEx(str(WORLD))
    countries = {
        feature["NAME"]: shapely.make_valid(shapely.from_wkt(feature.geometry().ExportToWkt()))
        for feature in world.GetLayerByName("countries")
    }
    china = countries.pop("China")
    del countries["Antarctica"], countries["Macao"]
    others = shapely.union_all(list(countries.values()))

    # Wide at sea, for islands and reclaimed land; narrow on land, for towns on the border.
    coast = china.buffer(0.3, quad_segs=2)
    coast = coast.difference(others.intersection(coast.buffer(0.1)).buffer(0.03, quad_segs=2))
    mainland = coast.union(china.buffer(0.012, quad_segs=2)).simplify(0.004).difference(MACAO)
    parts = shapely.get_parts(mainland)
    mainland = shapely.multipolygons(parts[shapely.intersects(parts, china)])
    land = others.union(china).simplify(0.1).buffer(0.6, quad_segs=1).simplify(0.3)

    for name, shape, digits in (("mainland_china", mainland, 3), ("land", land, 1)):
        text = shapely.to_wkt(shapely.set_precision(shape, 10**-digits), rounding_precision=digits)
        (FOLDER / f"{name}.wkt").write_text(text + "\n", encoding="ascii")


if __name__ == "__main__":
    main()
