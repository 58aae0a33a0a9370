"""Columns, times and coordinates are recognised in many dresses, or the run asks."""

import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, column, make_layer, run
from ufa.test.table_samples import ZONE, expected, extracted, fleet, saved, unix

FIXES = fleet()
TRIPS = expected(FIXES)
STATUS, TIME = FIXES.status, FIXES.time
PAIRS = FIXES.lon.astype(str) + "," + FIXES.lat.astype(str)


def named(*names):
    return FIXES.set_axis(names, axis=1)


def replacing(name, **columns):
    return FIXES.drop(columns=name).assign(**columns)


READABLE = {
    "chinese": named("车牌号", "定位时间", "经度", "纬度", "速度", "载客状态"),
    "pinyin": named("chepai", "shijian", "jingdu", "weidu", "sudu", "zaike"),
    "joined words": named("VehicleNum", "Stime", "GPSLng", "GPSLat", "Speed", "OpenStatus"),
    "x and y": named("CARNO", "GPS_DATE", "POINT_X", "POINT_Y", "V", "CAR_STAT1"),
    "row numbers as id": named("k", "time", "lon", "lat", "v", "state").assign(id=FIXES.index),
    "true and false": FIXES.assign(status=STATUS == 1),
    "english words": FIXES.assign(status=STATUS.map({0: "Empty", 1: "OCCUPIED"})),
    "chinese words": replacing("status", k=STATUS.map({0: "空车", 1: "重车"})),
    "three words": FIXES.assign(
        status=np.where(STATUS, "载客", np.where(FIXES.index % 2, "空车", "驻车"))
    ),
    "empty flag": replacing("status", is_empty=1 - STATUS, gps_status=1, brake=FIXES.speed % 2),
    "for hire light": replacing("status", for_hire_light=1 - STATUS, engine_acc=1),
    "passenger count": replacing("status", passenger_count=STATUS * (1 + FIXES.taxi_id % 3)),
    "floats for codes": FIXES.astype({"status": float, "taxi_id": float}),
    "date and time apart": FIXES.assign(date=TIME.dt.date, time=TIME.dt.time),
    "date and time as digits": FIXES.assign(
        date=TIME.dt.strftime("%Y%m%d"), time=TIME.dt.strftime("%H%M%S")
    ),
    "date at midnight": FIXES.assign(date=TIME.dt.strftime("%Y-%m-%d 00:00:00"), time=TIME.dt.time),
    "spreadsheet days": FIXES.assign(
        time=(TIME - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)
    ),
    "a server's time too": FIXES.assign(receive_time=TIME + pd.Timedelta(minutes=3)),
    "one column": replacing(["lon", "lat"], location=PAIRS),
    "wkt": replacing(["lon", "lat"], geom="POINT (" + PAIRS.str.replace(",", " ") + ")"),
    "swapped names": FIXES.assign(lon=FIXES.lat, lat=FIXES.lon),
    "millionths": FIXES.assign(lon=(FIXES.lon * 1e6).round(), lat=(FIXES.lat * 1e6).round()),
    "shuffled": FIXES.sample(frac=1, random_state=0),
}


@pytest.mark.parametrize("kind", READABLE)
def test_recognised(kind, tmp_path):
    assert extracted(saved(tmp_path, READABLE[kind])) == TRIPS


@pytest.mark.parametrize("order", ["taxi_id", "time"])
def test_no_header(order, tmp_path):
    fixes = FIXES.sort_values(order)[["speed", "lat", "lon", "status", "taxi_id", "time"]]
    log = Log()
    assert extracted(saved(tmp_path, fixes, header=False), log) == TRIPS
    assert "Vehicle: “field_5”" in log.text


UTC = TIME.dt.tz_localize(ZONE).dt.tz_convert("UTC")
MAY_THE_THIRD = fleet(start="2024-05-03 08:00:07")
# Swapped, Milan lies in Somalia.
MILAN = fleet(9.19, 45.46)

QUESTIONS = {
    "unix seconds": (FIXES.assign(time=unix(TIME)), {"TIME_ZONE": ZONE}, FIXES),
    "milliseconds": (FIXES.assign(time=unix(TIME) * 1000 + 250), {"TIME_ZONE": "UTC-5"}, FIXES),
    "z": (FIXES.assign(time=UTC.dt.strftime("%Y-%m-%dT%H:%M:%SZ")), {"TIME_ZONE": ZONE}, FIXES),
    "utc by name": (
        replacing("time", time_utc=UTC.dt.tz_localize(None)),
        {"TIME_ZONE": ZONE},
        FIXES,
    ),
    "day or month": (
        MAY_THE_THIRD.assign(time=MAY_THE_THIRD.time.dt.strftime("%d/%m/%Y %H:%M:%S")),
        {"DATE_ORDER": "dmy"},
        MAY_THE_THIRD,
    ),
    "two times": (
        replacing("time", time_a=TIME, time_b=TIME.max()),
        {"TIME_FIELD": "time_a"},
        FIXES,
    ),
    "either axis": (MILAN.rename(columns={"lon": "a", "lat": "b"}), {"AXIS_ORDER": "xy"}, MILAN),
    "inverted": (FIXES.assign(status=1 - STATUS), {"OCCUPIED_VALUE": "0"}, FIXES),
    "other codes": (FIXES.assign(status=STATUS + 4), {"OCCUPIED_VALUE": "5"}, FIXES),
    "many codes": (
        FIXES.assign(status=STATUS + 2 * (FIXES.index % 2)),
        {"OCCUPIED_VALUE": "1, 3"},
        FIXES,
    ),
    "two flags": (replacing("status", a=STATUS, b=FIXES.speed % 2), {"STATUS_FIELD": "A"}, FIXES),
    "china": (fleet(104.06, 30.66), {"DATUM": "wgs84"}, fleet(104.06, 30.66)),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_asks_and_takes_the_answer(kind, tmp_path):
    table, answer, truth = QUESTIONS[kind]
    path = saved(tmp_path, table)
    with pytest.raises(QgsProcessingException, match=next(iter(answer))):
        extracted(path)
    assert extracted(path, **answer) == expected(truth)


def test_vehicles_without_a_column_are_not_taken_for_one(tmp_path):
    with pytest.raises(QgsProcessingException, match="VEHICLE_FIELD"):
        extracted(saved(tmp_path, FIXES.drop(columns="taxi_id")))


def test_a_late_date_settles_the_order(tmp_path):
    days = ["01/02/2024 08:30"] * 120_000 + ["01/25/2024 09:00"]
    table = pd.DataFrame({"time": days, "lon": -87.6512, "lat": 41.8834})
    table.loc[1 : len(days) - 2, "lon"] = np.nan
    times = column(run("importpoints", FILES=saved(tmp_path, table))["OUTPUT"], "time")
    assert [time.toString("MM-dd") for time in times] == ["01-02", "01-25"]


def test_metres_need_a_crs_and_may_have_the_northing_first(tmp_path):
    path = saved(tmp_path, pd.DataFrame({"x": [4419249.25, 4419300.5], "y": [534976.5, 535000.25]}))
    with pytest.raises(QgsProcessingException, match="Set CRS"):
        run("importpoints", FILES=path)
    with pytest.raises(QgsProcessingException, match="do not belong"):
        run("importpoints", FILES=path, CRS="EPSG:27700")
    points = run("importpoints", FILES=path, CRS="EPSG:4548")["OUTPUT"]
    assert points.crs().authid() == "EPSG:4548"
    assert next(points.getFeatures()).geometry().asWkt() == "Point (534976.5 4419249.25)"


def test_roads_settle_the_order_of_the_axes(tmp_path):
    roads = make_layer("LineString", ["LINESTRING (9.1 45.4, 9.4 45.5)"], "EPSG:4326")
    path = saved(tmp_path, MILAN.assign(lon=MILAN.lat, lat=MILAN.lon))
    assert extracted(path, ROADS=roads) == expected(MILAN)


def test_times_of_day_take_their_date_from_the_file_name_or_warn(tmp_path):
    timed, log = FIXES.assign(time=TIME.dt.time), Log()
    (tmp_path / "days").mkdir()
    path = saved(tmp_path / "days", timed, "gps_20240517.csv")
    assert extracted(tmp_path / "days") == extracted(path) == TRIPS
    trips = extracted(saved(tmp_path, timed), log)
    assert [trip[0].time() for trip in trips] == [trip[0].time() for trip in TRIPS]
    assert "has no dates" in log.text


def test_a_file_for_each_vehicle(tmp_path):
    for cab, fixes in FIXES.groupby("taxi_id"):
        rows = fixes[["lat", "lon", "status"]].assign(time=unix(fixes.time))[::-1]
        saved(tmp_path, rows, f"cab{cab}.txt", sep=" ", header=False)
    (tmp_path / "notes.txt").write_text("Positions of our cabs", encoding="utf-8")
    (tmp_path / "cab999.txt").touch()
    assert extracted(tmp_path, TIME_ZONE=ZONE) == TRIPS
    trips = run("extracttrips", FILES=tmp_path / "cab10[12].txt", TIME_ZONE=ZONE)["OUTPUT"]
    assert column(trips, "vehicle") == ["cab101"] * 4 + ["cab102"] * 4


def test_files_of_another_kind_stop_the_run(tmp_path):
    saved(tmp_path, FIXES, "a.csv")
    saved(tmp_path, FIXES.drop(columns="status"), "b.csv")
    with pytest.raises(QgsProcessingException, match=r"b\.csv has no column “status”"):
        extracted(tmp_path)
