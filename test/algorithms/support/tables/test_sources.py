"""`TRIPS` gives the same counts in every form that it takes."""

import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, column, make_layer, run
from ufa.test.table_samples import fleet, rides, saved

FIXES = fleet()


def totals(trips, log=None, **parameters):
    town = "POLYGON ((-87.7 41.8, -87.4 41.8, -87.4 41.9, -87.7 41.9, -87.7 41.8))"
    units = make_layer("Polygon", [town], "EPSG:4326")
    counted = run("computestet", log, UNITS=units, TRIPS=trips, **parameters)["OUTPUT"]
    return [column(counted, name)[0] for name in counted.fields().names()]


@pytest.fixture
def truth(tmp_path):
    stet, pickups, dropoffs = totals(saved(tmp_path, rides(FIXES), "od.csv"))
    assert (pickups, dropoffs) == (16, 16)
    return [stet, pickups, dropoffs]


@pytest.mark.parametrize("suffix", ["gpkg", "shp", "geojson", "parquet"])
def test_trips_and_events_in_any_format(suffix, truth, tmp_path):
    outputs = {name: tmp_path / f"{name.lower()}.{suffix}" for name in ("OUTPUT", "EVENTS")}
    run("extracttrips", FILES=saved(tmp_path, FIXES), **outputs)
    assert totals(outputs["OUTPUT"]) == totals(outputs["EVENTS"]) == truth


def test_weights_days_and_impossible_ends(tmp_path):
    table, log = rides(FIXES).assign(flow=3), Log()
    table.loc[0, ["dropoff_lon", "dropoff_lat"]] = 0
    path = saved(tmp_path, table)
    assert totals(path, log, WEIGHT_FIELD="flow", END_DATE="2024-05-17")[1:] == [48, 45]
    assert "Dropped 1 trip ends with an impossible position" in log.text
    with pytest.raises(QgsProcessingException, match="2024-05-17 to 2024-05-17"):
        totals(path, START_DATE="2024-05-18")


def test_a_question_points_to_the_algorithm_that_takes_the_answer(tmp_path):
    with pytest.raises(QgsProcessingException, match=r"TIME_ZONE.*Import Trips"):
        totals(saved(tmp_path, rides(FIXES).assign(pickup_time=1715950807)))
    with pytest.raises(QgsProcessingException, match="Extract Trips from GPS"):
        totals(saved(tmp_path, FIXES, "fixes.csv"))
