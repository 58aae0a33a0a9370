"""The country that a place lies in, from the world map that QGIS ships."""

from __future__ import annotations

from pathlib import Path

from osgeo import gdal, ogr
from qgis.core import QgsApplication

# Degrees. The map's coasts are rough, so a harbour city may lie just off them.
REACH = 0.5


def country_at(longitude: float, latitude: float) -> str | None:
    """The two-letter code of the nearest country."""
    path = Path(QgsApplication.pkgDataPath()) / "resources" / "data" / "world_map.gpkg"
    with gdal.ExceptionMgr(), ogr.ExceptionMgr(), gdal.OpenEx(str(path), gdal.OF_VECTOR) as world:
        place = ogr.CreateGeometryFromWkt(f"POINT ({longitude} {latitude})")
        countries = world.GetLayer("countries")
        countries.SetSpatialFilter(place.Buffer(REACH))
        near = [(each.geometry().Distance(place), each["iso_a2"]) for each in countries]
    return min(near)[1] if near else None
