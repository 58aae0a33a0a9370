"""What the user may tell the reader. Whatever is left empty is worked out from the data."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

# Takes pairs from one CRS to another, with NaN for those that have no place in it.
Transform = Callable[[np.ndarray, str, str], np.ndarray]


@dataclass(frozen=True)
class Options:
    """Most fields are the parameter of the same name, which messages cite in capitals."""

    transform: Transform
    x_field: str = ""
    y_field: str = ""
    time_field: str = ""
    date_field: str = ""
    end_x_field: str = ""
    end_y_field: str = ""
    end_time_field: str = ""
    vehicle_field: str = ""
    status_field: str = ""
    occupied_value: str = ""
    time_zone: str = ""
    date_order: str = "auto"
    axis_order: str = "auto"
    datum: str = "auto"
    # WKT, or a code such as EPSG:4548.
    crs: str = ""
    clean: bool = True
    # Seconds between the points of a polyline.
    point_interval: float = 15
    # Shapely lines in WGS 84, to choose the datum by.
    roads: np.ndarray | None = None
    # A longitude and latitude near which the data should lie.
    near: tuple[float, float] | None = None
