"""Places held in one column: WKB, WKT, "lng,lat" text, and polylines."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ufa.core.tables.values import Column, flat, is_text, mask, to_numbers, to_text

_NUMBER = r"[-+]?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?"
_PAIR = rf"(?P<x>{_NUMBER})(?: *[,;] *| +)(?P<y>{_NUMBER})"
_OPENING = r'^(?:\{.*"coordinates": *)?[\[( ]*'
_WKT = r"(?i)^(?:srid=\d+;)?(?:multi)?(?:point|linestring|polygon)"
# How WKB opens a point and a two-point line.
_HEADERS = {1: b"\1\1\0\0\0", 2: b"\1\2\0\0\0\2\0\0\0"}
_NAMED = {
    axis: rf"(?i)\b(?:{names})['\"]? *[:=] *['\"]?(?P<value>{_NUMBER})"
    for axis, names in (("x", "lng|lon|longitude"), ("y", "lat|latitude"))
}


@dataclass
class Ends:
    """The first and last point of each row, (n, 2), and how many points it has."""

    first: np.ndarray
    last: np.ndarray
    points: np.ndarray


def read_ends(column: Column) -> Ends:
    """A point is both of its ends, and so is the middle of a polygon. NaN where there is none."""
    column = flat(column)
    if column.type in (pa.binary(), pa.large_binary()):
        return _of_wkb(column)
    if pa.types.is_list(column.type) or pa.types.is_large_list(column.type):
        column = pa.array([None if row is None else str(row) for row in column.to_pylist()])
    text = to_text(column) if is_text(column) else pa.nulls(len(column), pa.string())
    head = text.drop_null().slice(0, 50)
    if mask(pc.match_substring_regex(head, _WKT)).any():
        wkt = pc.replace_substring_regex(text, r"(?i)^srid=\d+;", "").to_numpy(zero_copy_only=False)
        return _of_shapes(shapely.from_wkt(wkt, on_invalid="ignore"))
    if mask(pc.match_substring_regex(head, _NAMED["y"])).any():
        axes = [pc.struct_field(pc.extract_regex(text, _NAMED[axis]), "value") for axis in "xy"]
        xy = np.column_stack([to_numbers(axis) for axis in axes])
        return Ends(xy, xy, np.ones(len(xy), int))
    return _of_number_lists(text)


def to_wkb(*places: np.ndarray) -> pa.Array:
    """Points from one (n, 2) array, or lines from two, without making a geometry of each."""
    header = np.frombuffer(_HEADERS[len(places)], np.uint8)
    data = np.empty((len(places[0]), len(header) + 16 * len(places)), np.uint8)
    data[:, : len(header)] = header
    data[:, len(header) :] = np.ascontiguousarray(np.hstack(places), "<f8").view(np.uint8)
    offsets = np.arange(len(data) + 1, dtype=np.int64) * data.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(data), buffers)


def follows_standard(column: Column) -> bool:
    """Whether values are in a notation that puts x first, as WKT and GeoJSON do."""
    if not is_text(column):
        return True
    standard = rf"{_WKT}|^\[ *\[|^\{{"
    return bool(mask(pc.match_substring_regex(to_text(column), standard)).any())


def _of_number_lists(text: pa.Array) -> Ends:
    def pair(part: pa.Array, pattern: str) -> np.ndarray:
        found = pc.extract_regex(part, pattern)
        return np.column_stack([to_numbers(pc.struct_field(found, axis)) for axis in "xy"])

    if not mask(pc.match_substring_regex(text, r"[,; ]-?\d.*[,; ]-?\d")).any():
        xy = pair(text, rf"{_OPENING}{_PAIR}[\])}} ;]*$")
        return Ends(xy, xy, np.ones(len(xy), int))
    # Only the two ends of a long polyline are parsed.
    first = pair(pc.utf8_slice_codeunits(text, 0, 150), _OPENING + _PAIR)
    last = pair(pc.utf8_slice_codeunits(text, -90), rf"(?:^|[\[(;|, ]){_PAIR}[\])}} ;]*$")
    nested = pc.subtract(pc.count_substring(text, "["), 1).fill_null(0).to_numpy()
    if (nested > 0).any():
        return Ends(first, last, np.maximum(nested, 1))
    numbers = pc.count_substring_regex(text, _NUMBER).fill_null(0).to_numpy()
    first[numbers % 2 == 1] = last[numbers % 2 == 1] = np.nan
    return Ends(first, last, numbers // 2)


def _of_wkb(wkb: pa.Array) -> Ends:
    """Plain points and two-point lines are read straight from the bytes."""
    wkb = wkb.cast(pa.binary())
    if len(wkb) and not wkb.null_count:
        offsets = np.frombuffer(wkb.buffers()[1], np.int32, len(wkb) + 1, wkb.offset * 4)
        for points, header in _HEADERS.items():
            size = len(header) + 16 * points
            if (np.diff(offsets) == size).all():
                stored = np.frombuffer(wkb.buffers()[2], np.uint8, len(wkb) * size, offsets[0])
                data = stored.reshape(-1, size)
                if (data[:, : len(header)] == np.frombuffer(header, np.uint8)).all():
                    xy = data[:, len(header) :].copy().view("<f8")
                    return Ends(xy[:, :2], xy[:, -2:], np.full(len(wkb), points))
    return _of_shapes(shapely.from_wkb(wkb.to_numpy(zero_copy_only=False), on_invalid="ignore"))


def _of_shapes(shapes: np.ndarray) -> Ends:
    is_area = shapely.get_dimensions(shapes) == 2
    shapes[is_area] = shapely.point_on_surface(shapely.make_valid(shapes[is_area]))
    points = shapely.get_num_coordinates(shapes)
    xy = np.vstack([shapely.get_coordinates(shapes), [np.nan, np.nan]])
    stop = np.cumsum(points)
    first, last = (xy[np.where(points > 0, row, -1)] for row in (stop - points, stop - 1))
    return Ends(first, last, points)
