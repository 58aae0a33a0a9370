import math

import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, legend, make_layer, reprojected, run, trip_layer

AWAY = (5000, 5000)


def leaving(place, *times):
    return [(place, f"2024-03-04 {time}", AWAY, "2024-03-04 23:00") for time in times]


def bits(*densities):
    return -sum(p * math.log2(p) for p in densities)


def two_blocks():
    return make_layer("Polygon", [box(0, 0, 100), box(130, 0, 50), box(900, 0, 100)])


@pytest.mark.parametrize(
    ("units_crs", "trips_crs"),
    [("EPSG:32633", "EPSG:32633"), ("EPSG:4326", "EPSG:3857"), ("EPSG:3857", "EPSG:4326")],
)
def test_equals_hand_values_in_any_crs(units_crs, trips_crs):
    trips = [
        *leaving((50, 50), "08:10", "08:50", "09:00"),
        # On the street: 15 m from both blocks. Then 19 m and 21 m from the first alone.
        *leaving((115, 20), "12:00"),
        *leaving((-19, 50), "09:59"),
        *leaving((-21, 50), "09:59"),
        (AWAY, "2024-03-05 07:30", (50, 50), "2024-03-05 08:05"),
    ]
    output = run(
        "computestet",
        UNITS=reprojected(two_blocks(), units_crs),
        TRIPS=reprojected(trip_layer(trips), trips_crs),
    )["OUTPUT"]
    expected = [bits(3 / 10_000, 2 / 10_000, 1 / 10_000), bits(1 / 2_500), 0]
    assert column(output, "ufa_stet") == pytest.approx(expected, rel=1e-4)
    assert column(output, "ufa_pick") == [5, 1, 0]
    assert column(output, "ufa_drop") == [1, 0, 0]
    assert output.crs().authid() == units_crs
    assert legend(output)[-1] == "No data"


def test_dense_traffic_is_scaled_by_one_factor():
    units = make_layer("Polygon", [box(0, 0, 2), box(500, 0, 2)])
    trips = leaving((1, 1), *["08:00"] * 8) + leaving((501, 1), "08:00", "08:00")
    log = Log()
    output = run("computestet", log, UNITS=units, TRIPS=trip_layer(trips))["OUTPUT"]
    assert column(output, "ufa_stet") == pytest.approx(
        [bits(1 / math.e), bits(0.25 / math.e)], rel=1e-4
    )
    assert "scaled by 0.1839" in log.text


def test_a_grid_counts_each_event_once():
    cells = [box(x, y, 100) for y in (0, 100) for x in (0, 100, 200)]
    trips = leaving((99, 99), "08:00") + leaving((201, 5), "08:00") + leaving((-5, 5), "08:00")
    output = run("computestet", UNITS=make_layer("Polygon", cells), TRIPS=trip_layer(trips))
    assert column(output["OUTPUT"], "ufa_pick") == [1, 0, 1, 0, 0, 0]


def test_trips_elsewhere_are_refused():
    with pytest.raises(QgsProcessingException, match=r"Nothing in .*TRIPS.* lies in or beside"):
        run("computestet", UNITS=two_blocks(), TRIPS=trip_layer(leaving((3000, 0), "08:00")))
