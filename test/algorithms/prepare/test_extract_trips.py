import datetime
import os

import numpy as np
import pandas as pd
import pytest
from qgis.core import (
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from ufa.core.tables import text
from ufa.core.trips import spill
from ufa.test.helpers import Log, column, make_layer, run
from ufa.test.table_samples import ZONE, expected, extracted, fleet, saved, trips_of, unix

FIXES = fleet()
TRIPS = expected(FIXES)


def counts(results):
    return results["PICKUPS"], results["DROPOFFS"], results["TRIP_COUNT"]


def test_a_trip_never_spans_two_vehicles(tmp_path):
    fixes = FIXES.groupby("taxi_id").head(3)[:6].assign(status=[0, 1, 1, 1, 0, 1])
    results = run("extracttrips", FILES=saved(tmp_path, fixes), CLEAN=False, EVENTS="memory:")
    assert counts(results) == (2, 1, 0)
    assert column(results["EVENTS"], "event") == ["pickup", "dropoff", "pickup"]
    assert column(results["EVENTS"], "vehicle") == ["101", "102", "102"]


@pytest.mark.parametrize("seed", range(3))
def test_counts_match_a_plain_loop_in_any_order_and_batch_size(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 4000)
    monkeypatch.setattr(spill, "FIXES_AT_ONCE", 200)
    random = np.random.default_rng(seed)
    fixes = pd.DataFrame({"vehicle": random.integers(0, 400, 3000), "lon": -87.6, "lat": 41.9})
    fixes["time"] = pd.date_range("2024-01-01", periods=3000, freq="7s")
    fixes["occupied"] = random.integers(0, 2, 3000)
    tracks = ["".join(map(str, track)) for _, track in fixes.groupby("vehicle").occupied]
    pickups, dropoffs = (sum(track.count(change) for track in tracks) for change in ("01", "10"))
    trips = sum(track.strip("1").count("01") for track in tracks)
    path = saved(tmp_path, fixes.sample(frac=1, random_state=seed))
    assert counts(run("extracttrips", FILES=path, CLEAN=False)) == (pickups, dropoffs, trips)


def test_times_cut_to_the_minute_keep_their_trips_in_any_order(tmp_path):
    fixes = FIXES.assign(time=FIXES.time.dt.floor("min"))
    ordered = extracted(saved(tmp_path, fixes))
    assert [(trip[0], trip[3]) for trip in ordered] == [(t[0], t[3]) for t in expected(fixes)]
    assert extracted(saved(tmp_path, fixes.sample(frac=1, random_state=1))) == ordered


def test_cleaning_undoes_each_fault_and_counts_it(tmp_path):
    fixes, log = FIXES.copy(), Log()
    fixes.loc[4, "status"] = 1
    fixes.loc[[14, 15], "lat"] += 2
    fixes.loc[34, ["lon", "lat"]] = 0
    fixes.loc[92:96, "status"] = 1
    path = saved(tmp_path, pd.concat([fixes, fixes[50:53]]))
    assert extracted(path, log) == TRIPS
    for line in (
        "1 fixes with no possible position",
        "3 fixes that repeat",
        "2 fixes reached at an impossible speed",
        "2 changes of status that flicker",
        "2 pick-ups and drop-offs of rides that went nowhere",
    ):
        assert f"Dropped {line}" in log.text
    assert len(extracted(path, CLEAN=False)) == len(TRIPS) + 2


def test_gaps(tmp_path):
    fixes = FIXES.copy()
    # One inside the first ride, and one just before the second pick-up.
    for row in (15, 30):
        fixes.loc[row:89, "time"] += pd.Timedelta(minutes=20)
    assert counts(run("extracttrips", FILES=saved(tmp_path, fixes))) == (15, 16, 14)
    assert counts(run("extracttrips", FILES=saved(tmp_path, fixes), MAX_GAP=30)) == (16, 16, 16)


def test_a_ride_across_the_end_of_daylight_saving(tmp_path):
    fixes = fleet(start="2024-11-03 06:52:00")[:30]
    path = saved(tmp_path, fixes.assign(time=unix(fixes.time, "UTC")))
    ((start, _, _, end, _, _),) = extracted(path, TIME_ZONE=ZONE)
    assert (start.time(), end.time()) == (datetime.time(1, 57, 10), datetime.time(1, 2, 20))


def test_layers_of_every_provider(tmp_path):
    path = saved(tmp_path, FIXES)
    points = make_layer(
        "Point",
        [f"POINT ({x} {y})" for x, y in zip(FIXES.lon, FIXES.lat, strict=True)],
        "EPSG:4326",
        cab=FIXES.taxi_id.tolist(),
        time=[time.to_pydatetime() for time in FIXES.time],
        occupied=FIXES.status.tolist(),
    )
    uri = f"{path.as_uri()}?type=csv&xField=lon&yField=lat&crs=EPSG:4326"
    delimited, dropped = QgsVectorLayer(uri, "a", "delimitedtext"), QgsVectorLayer(str(path))
    for layer in (points, delimited, dropped, str(path)):
        assert trips_of(run("extracttrips", INPUT=layer)["OUTPUT"]) == TRIPS

    for layer in (delimited, dropped):
        layer.selectByExpression("taxi_id = 102")
        QgsProject.instance().addMapLayer(layer)
        selected = QgsProcessingFeatureSourceDefinition(layer.id(), True)
        assert column(run("extracttrips", INPUT=selected)["OUTPUT"], "vehicle") == ["102"] * 4
        QgsProject.instance().removeMapLayer(layer)


def test_outputs_may_join_the_folder_but_not_replace_a_file_in_it(tmp_path):
    path = saved(tmp_path, FIXES)
    for _ in range(2):
        assert counts(run("extracttrips", FILES=tmp_path, OUTPUT=tmp_path / "a.gpkg"))[2] == 16
    with pytest.raises(QgsProcessingException, match="would overwrite"):
        run("extracttrips", FILES=tmp_path, OUTPUT=path)


def open_files():
    return set(os.listdir("/dev/fd")) if os.name == "posix" else set()  # noqa: PTH208


def test_cancel_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    path, log = saved(tmp_path, FIXES), Log()
    extracted(path)
    log.progressChanged.connect(lambda percent: percent > 20 and log.cancel())
    before = open_files()
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("extracttrips", log, FILES=path, OUTPUT=tmp_path / "trips.gpkg")
    assert list(tmp_path.iterdir()) == [path]
    assert open_files() <= before


def test_san_francisco(data, tmp_path):
    fixes = data / "san_francisco" / "fixes.parquet"
    parameters = {"TIME_ZONE": "America/Los_Angeles", "OUTPUT": tmp_path / "trips.gpkg"}
    results = run("extracttrips", FILES=fixes, CLEAN=False, **parameters)
    assert counts(results) == (131_851, 131_875, 131_757)


def test_chengdu_finds_its_datum_by_the_roads(data):
    import shapely
    from osgeo import gdal

    fixes, osm = (data / "chengdu" / name for name in ("fixes_gcj02.csv.gz", "chengdu.osm.pbf"))
    results = run("extracttrips", FILES=fixes, ROADS=osm, CLEAN=False, EVENTS="memory:")
    assert counts(results) == (1604, 1563, 801)

    def in_metres(wkts):
        return shapely.transform(shapely.from_wkt(wkts), lambda xy: xy * (95_850, 110_870))

    source = gdal.OpenEx(str(osm))
    roads = [way.geometry().ExportToWkt() for way in source.GetLayer("lines") if way["highway"]]
    events = [event.geometry().asWkt() for event in results["EVENTS"].getFeatures()]
    tree = shapely.STRtree(in_metres(roads))
    assert np.median(tree.query_nearest(in_metres(events), return_distance=True)[1]) < 6


@pytest.mark.parametrize(
    ("name", "parameters", "outcome"),
    [
        ("gps_sf_one_file_per_cab", {"TIME_ZONE": "America/Los_Angeles"}, (72, 75)),
        ("gps_shanghai2015_empty_flag.csv", {"DATUM": "wgs84"}, (22, 22)),
        ("gps_shanghai2007_excel_resaved.csv", {"DATUM": "gcj02"}, "No trip .*“Status” holds “0”"),
        ("gps_gbk_chinese_header_projected.txt", {}, "Set CRS"),
        ("gps_gbk_chinese_header_projected.txt", {"CRS": "EPSG:4548"}, (1, 2)),
    ],
)
def test_files_as_found(data, name, parameters, outcome):
    parameters = {"INPUT": data / "as_found" / name, "CLEAN": False, **parameters}
    if isinstance(outcome, str):
        with pytest.raises(QgsProcessingException, match=outcome):
            run("extracttrips", **parameters)
    else:
        assert counts(run("extracttrips", **parameters))[:2] == outcome
