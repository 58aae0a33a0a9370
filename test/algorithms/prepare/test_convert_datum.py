import itertools

import numpy as np
import pytest

from ufa.core import datums
from ufa.test.helpers import column, make_layer, reprojected, run

# Reference values of the coordtransform library.
PLACE = (116.404, 39.915)
KNOWN = {
    ("wgs84", "gcj02"): (116.41024449916938, 39.91640428150164),
    ("gcj02", "bd09"): (116.41036949371029, 39.92133699351021),
}


def vertices(layer):
    return np.array([(v.x(), v.y()) for f in layer.getFeatures() for v in f.geometry().vertices()])


def convert(layer, source, target):
    return run("convertdatum", INPUT=layer, DATUM=source, TARGET_DATUM=target)["OUTPUT"]


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("pair", KNOWN)
def test_known_values_in_any_crs(pair, crs):
    layer = make_layer("Point", ["POINT ({} {})".format(*PLACE), None], "EPSG:4326", n=[1, 2])
    moved = convert(reprojected(layer, crs), *pair)
    assert (moved.crs().authid(), column(moved, "n")) == (crs, [1, 2])
    assert vertices(reprojected(moved, "EPSG:4326"))[0] == pytest.approx(KNOWN[pair], abs=1e-8)


@pytest.mark.parametrize(
    ("kind", "wkt"),
    [
        ("Polygon", "Polygon ((104 30, 105 30, 105 31, 104 30))"),
        ("LineStringZM", "LineString ZM (104 30 7 1, 105 31 8 2)"),
        ("CompoundCurve", "CompoundCurve (CircularString (104 30, 105 31, 106 30))"),
    ],
)
def test_every_vertex_moves_and_returns(kind, wkt):
    layer = make_layer(kind, [wkt], "EPSG:4326")
    moved = convert(layer, "wgs84", "bd09")
    assert (np.abs(vertices(moved) - vertices(layer)) > 1e-3).all()
    back = next(convert(moved, "bd09", "wgs84").getFeatures()).geometry()
    assert back.asWkt(7) == next(layer.getFeatures()).geometry().asWkt(7)


@pytest.mark.parametrize("pair", list(itertools.permutations(datums.NAMES, 2)))
def test_round_trips_across_china(pair):
    places = np.random.default_rng(0).uniform((100, 26), (119, 40), (5000, 2))
    back = datums.convert(datums.convert(places, *pair), *pair[::-1])
    assert np.abs(back - places).max() * datums.METRES_PER_DEGREE < 0.01


def test_only_the_mainland_moves():
    abroad = {
        "Seoul": (126.98, 37.57), "Hanoi": (105.85, 21.03), "Ulaanbaatar": (106.9, 47.92),
        "Delhi": (77.21, 28.61), "Vladivostok": (131.89, 43.12), "Taipei": (121.56, 25.04),
        "Hong Kong": (114.17, 22.3), "Macao": (113.543, 22.194), "Paris": (2.35, 48.85),
    }  # fmt: skip
    edges = {
        "Luohu": (114.113, 22.533), "Gongbei": (113.548, 22.22), "Xiamen": (118.1, 24.46),
        "Dandong": (124.39, 40.12), "Heihe": (127.5, 50.245), "Sanya": (109.51, 18.25),
        "Zhoushan": (122.2, 29.99), "Kashgar": (75.99, 39.47), "Lingang": (121.93, 30.9),
    }  # fmt: skip
    places = np.array([*abroad.values(), *edges.values()])
    for datum in ("gcj02", "bd09"):
        moved = (datums.convert(places, datum, "wgs84") != places).any(axis=1)
        assert list(itertools.compress([*abroad, *edges], moved)) == list(edges)
