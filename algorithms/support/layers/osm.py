"""OpenStreetMap files as inputs. One holds five layers, and QGIS opens the first, its points."""

from __future__ import annotations

import pyarrow as pa
import pyarrow.compute as pc
from osgeo import gdal
from qgis.core import Qgis, QgsProviderRegistry

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.bulk_reading import GEOMETRY, file_batches
from ufa.algorithms.support.layers.ground import wgs84
from ufa.algorithms.support.layers.layer import Layer
from ufa.core.osm import tag_values

WKB_TYPES = {
    "points": Qgis.WkbType.Point,
    "lines": Qgis.WkbType.LineString,
    "multipolygons": Qgis.WkbType.MultiPolygon,
}


def is_osm(job: Job, name: str) -> bool:
    """Whether a source is one of GDAL's OpenStreetMap layers, in the file itself or exported."""
    return "other_tags" in job.vector_layer(name).fields().names()


def osm_file(job: Job, name: str) -> str | None:
    """The path of the OpenStreetMap file behind a source, unless the user has picked features."""
    layer = job.vector_layer(name)
    picked = layer.subsetString() or getattr(job.values[name], "selectedFeaturesOnly", False)
    if layer.providerType() != "ogr" or layer.storageType() != "OSM" or picked:
        return None
    return QgsProviderRegistry.instance().decodeUri("ogr", layer.source())["path"]


def read_osm(job: Job, path: str, sublayer: str) -> Layer:
    """All of `points`, `lines` or `multipolygons`."""

    def read() -> Layer:
        # Every extract has broken rings, and GDAL warns of each.
        with gdal.quiet_errors():
            batches = []
            for batch in file_batches(path, sublayer, None, []):
                job.progress.check()
                batches.append(batch)
        table = pa.concat_tables(batches)
        return Layer(table.drop_columns(GEOMETRY), table[GEOMETRY], WKB_TYPES[sublayer], wgs84())

    return job.once((path, sublayer), read)


def tagged(layer: Layer, key: str) -> Layer:
    """The features that have the tag `key`."""
    return layer.filter(pc.fill_null(pc.not_equal(tag_values(layer.table, key), "no"), False))
