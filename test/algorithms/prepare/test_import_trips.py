import json

import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, column, run
from ufa.test.table_samples import ZONE, expected, fleet, rides, saved, trips_of, unix

FIXES = fleet()
RIDES, TRIPS = rides(FIXES), expected(FIXES)
START, END = RIDES.pickup_time, RIDES.dropoff_time
CORNERS = RIDES[["pickup_lon", "pickup_lat", "dropoff_lon", "dropoff_lat"]].to_numpy().tolist()


def imported(path, log=None, **parameters):
    return trips_of(run("importtrips", log, FILES=path, **parameters)["OUTPUT"])


@pytest.mark.parametrize(
    "names",
    [
        "stime,slon,slat,etime,elon,elat",
        "o_time,o_x,o_y,d_time,d_x,d_y",
        "started_at,start_lng,start_lat,ended_at,end_lng,end_lat",
        "starttime,start station longitude,start station latitude,"
        "stoptime,end station longitude,end station latitude",
        "Trip Start Timestamp,Pickup Centroid Longitude,Pickup Centroid Latitude,"
        "Trip End Timestamp,Dropoff Centroid Longitude,Dropoff Centroid Latitude",
        "GETON_DATE,GETON_LONGITUDE,GETON_LATITUDE,GETOFF_DATE,GETOFF_LONGITUDE,GETOFF_LATITUDE",
        "上车时间,上车经度,上车纬度,下车时间,下车经度,下车纬度",
        "开始计费时间,起点经度,起点纬度,结束计费时间,终点经度,终点纬度",
        "time1,lon1,lat1,time2,lon2,lat2",
        "time,lon,lat,arrival,dest_lon,dest_lat",
    ],
)
def test_column_names(names, tmp_path):
    table = RIDES.set_axis(names.split(","), axis=1)
    assert imported(saved(tmp_path, table[table.columns[::-1]])) == TRIPS


def test_no_header(tmp_path):
    table = pd.DataFrame(CORNERS)
    table.insert(0, "end", unix(END))
    table.insert(0, "start", unix(START))
    assert imported(saved(tmp_path, table, header=False), TIME_ZONE=ZONE) == TRIPS


@pytest.mark.parametrize(("name", "value"), [("trip_duration", 310), ("duration_min", 310 / 60)])
def test_a_duration_gives_the_end(name, value, tmp_path):
    table = RIDES.drop(columns="dropoff_time").assign(**{name: value})
    assert imported(saved(tmp_path, table)) == TRIPS


@pytest.mark.parametrize(
    "spell",
    [
        lambda x, y, u, v: json.dumps([[x, y], [x, v], [u, v]]),
        lambda x, y, u, v: f"LINESTRING ({x} {y}, {x} {v}, {u} {v})",
        lambda x, y, u, v: f"{x},{y};{x},{v};{u},{v}",
    ],
    ids=["json", "wkt", "amap"],
)
def test_polylines(spell, tmp_path):
    table = pd.DataFrame({"time": START, "route": [spell(*corners) for corners in CORNERS]})
    assert imported(saved(tmp_path, table), POINT_INTERVAL=155) == TRIPS


def test_times_of_day_may_pass_midnight(tmp_path):
    table = RIDES[:1].assign(date="2024-05-17", pickup_time="23:55", dropoff_time="00:10")
    ((start, _, _, end, _, _),) = imported(saved(tmp_path, table))
    assert (str(start), str(end)) == ("2024-05-17 23:55:00", "2024-05-18 00:10:00")


def test_attributes_keep_their_values_and_gain_their_types(tmp_path):
    table = RIDES[:2].assign(taxi_id=["007", "008"], zip=["01234", "60601"], fare=["7.5", ""], n=3)
    trips = run("importtrips", FILES=saved(tmp_path, table))["OUTPUT"]
    assert [column(trips, name) for name in ("vehicle", "zip", "fare", "n")] == [
        ["007", "008"],
        ["01234", "60601"],
        [7.5, None],
        [3, 3],
    ]


def test_cleaning(tmp_path):
    faults = [
        RIDES[:1],
        RIDES[:1].assign(dropoff_time=START),
        RIDES[:1].assign(pickup_lon=0, pickup_lat=0),
    ]
    path, log = saved(tmp_path, pd.concat([RIDES, *faults])), Log()
    assert imported(path, log) == TRIPS
    assert log.text.count("Dropped 1 trips") == 3
    assert len(imported(path, CLEAN=False)) == len(TRIPS) + 2


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (FIXES, "Extract Trips from GPS"),
        (RIDES.assign(pickup_time=END, dropoff_time=START), "END_TIME_FIELD"),
        (
            RIDES.set_axis(["t", "lon a", "lat a", "u", "lon b", "lat b"], axis=1),
            "is the origin",
        ),
        (pd.DataFrame({"pickup_time": START, "PULocationID": 4, "DOLocationID": 7}), "X_FIELD"),
    ],
    ids=["fixes", "backwards", "unnamed ends", "zones"],
)
def test_messages(table, message, tmp_path):
    with pytest.raises(QgsProcessingException, match=message):
        imported(saved(tmp_path, table))


def test_porto(data):
    path = data / "as_found" / "trips_porto_polyline.csv"
    assert len(imported(path, TIME_ZONE="Europe/Lisbon", CLEAN=False)) == 300
    trips = imported(path, TIME_ZONE="Europe/Lisbon")
    assert len(trips) == 295
    # Unix 1372636858 in summer time, and 23 points.
    assert ("2013-07-01 01:00:58", "2013-07-01 01:06:28") in {(str(t[0]), str(t[3])) for t in trips}
