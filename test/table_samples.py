"""A small fleet whose trips are known by construction, and ways to save it."""

import numpy as np
import pandas as pd
from qgis.core import QgsVariantUtils

from ufa.test.helpers import opened, run

CABS, FIXES_EACH = 4, 90
ZONE = "America/Chicago"


def fleet(lon=-87.65, lat=41.88, start="2024-05-17 08:00:07"):
    """Each cab waits for ten fixes, then drives for ten with a passenger, and so on."""
    random = np.random.default_rng(0)
    cabs = []
    for cab in range(CABS):
        step = np.arange(FIXES_EACH)
        occupied = step // 10 % 2
        drift = np.cumsum(occupied * 0.0011 + random.uniform(0, 2e-5, (2, FIXES_EACH)), axis=1)
        columns = {
            "taxi_id": 101 + cab,
            "time": pd.Timestamp(start) + pd.to_timedelta(step * 31 + cab, "s"),
            "lon": (lon + 0.05 * cab + drift[0]).round(6),
            "lat": (lat - drift[1]).round(6),
            "speed": random.integers(0, 60, FIXES_EACH),
            "status": occupied,
        }
        cabs.append(pd.DataFrame(columns))
    return pd.concat(cabs, ignore_index=True)


def rides(fixes):
    """The fleet's trips as an origin-destination table: fixes 10 to 20, 30 to 40, and so on."""
    first = [cab * FIXES_EACH + row for cab in range(CABS) for row in (10, 30, 50, 70)]
    start, end = (fixes.iloc[np.add(first, n)].reset_index(drop=True) for n in (0, 10))
    ends = {
        f"{prefix}_{name}": rows[name]
        for prefix, rows in (("pickup", start), ("dropoff", end))
        for name in ("time", "lon", "lat")
    }
    return pd.DataFrame(ends)


def expected(fixes):
    return sorted(
        (a.to_pydatetime(), x, y, b.to_pydatetime(), end_x, end_y)
        for a, x, y, b, end_x, end_y in rides(fixes).itertuples(index=False)
    )


def trips_of(layer):
    """A trip layer in the form of `expected`."""
    layer, rows = opened(layer), []
    for feature in layer.getFeatures():
        start, end = ((round(p.x(), 6), round(p.y(), 6)) for p in feature.geometry().vertices())
        times = [feature[name].toPyDateTime() for name in ("start_time", "end_time")]
        rows.append((times[0], *start, times[1], *end))
    return sorted(rows)


def points_of(layer, *names):
    layer, rows = opened(layer), []
    for feature in layer.getFeatures():
        place = feature.geometry().asPoint()
        values = [None if QgsVariantUtils.isNull(feature[n]) else feature[n] for n in names]
        rows.append((round(place.x(), 6), round(place.y(), 6), *values))
    return rows


def saved(folder, frame, name="table.csv", **options):
    frame.to_csv(folder / name, index=False, **options)
    return folder / name


def extracted(path, log=None, **parameters):
    return trips_of(run("extracttrips", log, FILES=path, **parameters)["OUTPUT"])


def unix(times, zone=ZONE):
    return (times.dt.tz_localize(zone) - pd.Timestamp(0, tz="UTC")) // pd.Timedelta(seconds=1)
