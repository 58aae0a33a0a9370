"""What a table's coordinates mean: their CRS, their order and their datum."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import shapely
from osgeo import osr

from ufa.core import datums
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.outlines import in_mainland_china, near_land
from ufa.core.progress import Progress
from ufa.core.tables.options import Options, Transform
from ufa.core.tables.places import Place
from ufa.core.tables.table import GEOMETRY, Table

WGS84 = "EPSG:4326"


@dataclass(frozen=True)
class Frame:
    crs: str
    in_degrees: bool
    transform: Transform
    swapped: bool = False
    # Loggers store degrees as whole millionths.
    divisor: float = 1
    datum: str = "wgs84"

    def arrange(self, stored: np.ndarray) -> np.ndarray:
        """Stored pairs as x and y in `crs`, with NaN for those that are not on the Earth."""
        xy = (stored[:, ::-1] if self.swapped else stored) / self.divisor
        x_limit, y_limit = (180, 90) if self.in_degrees else (1e9, 1e9)
        xy[~((np.abs(xy[:, 0]) <= x_limit) & (np.abs(xy[:, 1]) <= y_limit))] = np.nan
        return xy

    def without_datum(self, xy: np.ndarray) -> np.ndarray:
        """Arranged pairs at their true places, still in `crs`."""
        if self.datum == "wgs84":
            return xy
        if self.in_degrees:
            return datums.convert(xy, self.datum, "wgs84")
        true = datums.convert(self.transform(xy, self.crs, WGS84), self.datum, "wgs84")
        return self.transform(true, WGS84, self.crs)

    def metres_per_unit(self, xy: np.ndarray) -> float:
        """The ground length of one unit northwards, near the pairs `xy`."""
        if self.in_degrees:
            return datums.METRES_PER_DEGREE
        middle = np.nanmedian(xy, axis=0)
        step = self.transform(middle + np.array([[0, 0], [0, 1]]), self.crs, WGS84)
        east, north = (step[1] - step[0]) * datums.METRES_PER_DEGREE
        return float(np.hypot(east * np.cos(np.radians(step[0, 1])), north))


def is_placed(xy: np.ndarray, frame: Frame) -> np.ndarray:
    """Whether arranged pairs are real places. Devices write zero for a coordinate they lack."""
    x, y = xy[:, 0], xy[:, 1]
    return np.isfinite(x) & ((x != 0) | (y != 0) | (not frame.in_degrees))


def find_frame(table: Table, place: Place, options: Options, progress: Progress) -> Frame:
    """Work out what the coordinates of `place` mean, or ask."""
    sample = place.sample(table.sample.slice(0, 2000) if place.is_line else table.sample)
    declared = table.crs if place.columns == (GEOMETRY,) else ""
    if not len(sample):
        if not declared:
            raise UfaError(tr("There are no coordinates in {place}.", place=place))
        return Frame(declared, bool(_reference(declared).IsGeographic()), options.transform)
    middle = np.median(sample, axis=0)
    crs = options.crs or declared or WGS84
    frame = Frame(crs, bool(_reference(crs).IsGeographic()), options.transform)
    if frame.in_degrees and np.abs(middle).max() > 180:
        frame = replace(frame, divisor=_divisor(place, sample, middle))

    if options.axis_order != "auto":
        frame = replace(frame, swapped=options.axis_order == "yx")
    elif frame.in_degrees:
        # A layer is where QGIS draws it, unless that is impossible.
        order = "chosen" if declared else place.order
        frame = replace(
            frame, swapped=_latitude_first(place, order, middle / frame.divisor, options)
        )
    elif not declared:
        frame = replace(frame, swapped=_northing_first(place, middle, frame))
    progress.info(
        tr("Coordinates: {place}, with y first.", place=place)
        if frame.swapped
        else tr("Coordinates: {place}.", place=place)
    )

    xy = frame.arrange(sample[:: len(sample) // 5000 + 1])
    lonlat = xy if frame.in_degrees else options.transform(xy, crs, WGS84)
    datum = options.datum
    if datum == "auto":
        # Surveyed grids and GIS layers state their datum. Bare degrees do not.
        must_know = frame.in_degrees and not declared
        datum = _find_datum(place, lonlat, must_know, options, progress)
    if datum != "wgs84":
        progress.info(tr("Converting from {datum} to WGS 84.", datum=datums.NAMES[datum]))
    return replace(frame, datum=datum)


def _divisor(place: Place, sample: np.ndarray, middle: np.ndarray) -> float:
    if np.abs(middle).min() > 1e7 and not (sample % 1).any():
        for divisor in (1e6, 1e7):
            if np.abs(middle).max() <= 180 * divisor and np.abs(middle).min() <= 90 * divisor:
                return divisor
    raise UfaError(
        tr(
            "The coordinates in {place}, such as {x:.0f} and {y:.0f}, are not degrees. Set CRS to "
            "the projected system that they are in.",
            place=place,
            x=middle[0],
            y=middle[1],
        )
    )


def _latitude_first(place: Place, order: str, middle: np.ndarray, options: Options) -> bool:
    both = np.array([middle, middle[::-1]])
    possible = np.abs(both[:, 1]) <= 90
    if not possible.any():
        raise UfaError(
            tr(
                "Neither value in {place} can be a latitude. Set X_FIELD, Y_FIELD or CRS.",
                place=place,
            )
        )
    if not possible.all():
        return bool(possible[1])
    near = options.near
    if options.roads is not None and len(options.roads):
        near = shapely.total_bounds(options.roads).reshape(2, 2).mean(axis=0)
    if near is not None:
        apart = np.abs(both - near).max(axis=1)
        if apart.min() < 1 < apart.max():
            return bool(apart[1] < apart[0])
    on_land = near_land(both)
    only_swapped = bool(on_land[1] and not on_land[0])
    # Nobody's taxis run in the Antarctic or the high Arctic, where New York lands if swapped.
    if only_swapped and (order == "unknown" or not -60 < middle[1] < 72):
        return True
    if order == "chosen" or (not only_swapped and order != "unknown"):
        return False
    if on_land[0] and not on_land[1]:
        return False
    raise UfaError(
        tr(
            "In {place}, longitude and latitude could be either way round: {x:.3f}, {y:.3f}. Set "
            "AXIS_ORDER to xy if the first is the longitude, or to yx if it is the latitude.",
            place=place,
            x=middle[0],
            y=middle[1],
        )
    )


def _northing_first(place: Place, middle: np.ndarray, frame: Frame) -> bool:
    """Whether only the swapped pair falls where the CRS is meant to be used."""
    area = _reference(frame.crs).GetAreaOfUse()
    lon, lat = frame.transform(np.array([middle, middle[::-1]]), frame.crs, WGS84).T
    fits = np.isfinite(lon)
    if area and area.west_lon_degree < area.east_lon_degree:
        fits &= (lon > area.west_lon_degree - 4) & (lon < area.east_lon_degree + 4)
        fits &= (lat > area.south_lat_degree - 4) & (lat < area.north_lat_degree + 4)
    if not fits.any() or (np.abs(middle).max() <= 180 and place.order == "named"):
        raise UfaError(
            tr(
                "The coordinates in {place}, such as {x:.2f} and {y:.2f}, do not belong to "
                "{name}. Check CRS.",
                place=place,
                x=middle[0],
                y=middle[1],
                name=_reference(frame.crs).GetName(),
            )
        )
    return not fits[0]


def _find_datum(
    place: Place, lonlat: np.ndarray, must_know: bool, options: Options, progress: Progress
) -> str:
    if in_mainland_china(lonlat).mean() < 0.1:
        return "wgs84"
    if options.roads is not None and len(options.roads):
        metres = datums.road_distances(lonlat, options.roads)
        ranked = sorted(metres, key=metres.__getitem__)
        fits = ", ".join(f"{datums.NAMES[datum]} {metres[datum]:.1f} m" for datum in ranked)
        if ranked and metres[ranked[0]] < 0.6 * metres[ranked[1]]:
            progress.info(tr("Median distance to the roads: {fits}.", fits=fits))
            return ranked[0]
        progress.warn(
            tr("No datum fits the roads clearly best: {fits}.", fits=fits)
            if ranked
            else tr("Too few points lie among the roads to choose the datum by them.")
        )
    if place.datum or not must_know:
        return place.datum or "wgs84"
    raise UfaError(
        tr(
            "These places are in mainland China, where coordinates may be shifted by hundreds of "
            "metres. Set DATUM: gcj02 for Amap, Tencent or DiDi, bd09 for Baidu, or wgs84 for raw "
            "GPS and OpenStreetMap. Or give ROADS, and the datum that fits them is taken."
        )
    )


def _reference(crs: str) -> osr.SpatialReference:
    with osr.ExceptionMgr():
        reference = osr.SpatialReference()
        reference.SetFromUserInput(crs)
    if reference.IsLocal():
        raise UfaError(tr("The CRS has no known place on the Earth. Check CRS."))
    return reference
