"""The report's maps."""

from __future__ import annotations

import io
from collections.abc import Sequence

import numpy as np
import shapely
from PIL import Image, ImageDraw

from ufa.core import palette
from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN
from ufa.core.report.blocks import Map

LONGER_SIDE = 1100
# Drawn larger and then shrunk, for smooth edges.
OVERSAMPLING = 2
# Pixels. Around smaller shapes an outline would hide the colour.
SMALLEST_OUTLINED = 8


def class_map(
    shapes: np.ndarray, codes: np.ndarray, classes: Sequence[str], otherwise: str = ""
) -> Map:
    names = [legend_name(name) for name in classes]
    return _map(shapes, codes, names, palette.class_colours(classes), otherwise)


def level_map(shapes: np.ndarray, values: np.ndarray, breaks: Sequence[float]) -> Map:
    legend = palette.level_legend(breaks)
    levels = np.where(np.isnan(values), UNKNOWN, np.searchsorted(breaks, values, "right"))
    return _map(shapes, levels, list(legend), list(legend.values()))


def _map(
    shapes: np.ndarray, codes: np.ndarray, names: list[str], colours: list[str], otherwise: str = ""
) -> Map:
    names, colours = [*names, otherwise or tr("No data")], [*colours, palette.NO_DATA]
    west, south, east, north = shapely.total_bounds(shapes)
    scale = LONGER_SIDE * OVERSAMPLING / max(east - west, north - south)
    size = [int(side * scale) + OVERSAMPLING for side in (east - west, north - south)]
    picture = Image.new("RGB", (size[0], size[1]), "white")
    pen = ImageDraw.Draw(picture)

    polygons, unit = shapely.get_parts(shapes, return_index=True)
    rings, polygon = shapely.get_rings(polygons, return_index=True)
    is_shell = np.diff(polygon, prepend=-1) > 0
    pixels = ((shapely.get_coordinates(rings) - (west, north)) * (scale, -scale)).ravel()
    ends = 2 * np.cumsum(shapely.get_num_coordinates(rings))
    starts = np.append(0, ends[:-1])
    corners = shapely.bounds(rings)
    extent = (corners[:, 2:] - corners[:, :2]).sum(axis=1) * scale / 2
    # Large rings first, so that holes, and the islands in them, come out on top.
    for ring in np.lexsort((is_shell, -extent)):
        pen.polygon(
            pixels[starts[ring] : ends[ring]].tolist(),
            fill=colours[codes[unit[polygon[ring]]]] if is_shell[ring] else "white",
            outline="white" if extent[ring] > SMALLEST_OUTLINED * OVERSAMPLING else None,
        )
    png = io.BytesIO()
    picture.reduce(OVERSAMPLING).save(png, "PNG", compress_level=3)
    legend = dict(zip(names, colours, strict=True))
    return Map(np.frombuffer(png.getvalue(), np.uint8), legend, size[0] / scale)
