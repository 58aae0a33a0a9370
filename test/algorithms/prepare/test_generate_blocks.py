import numpy as np
import pytest
import shapely
from qgis.core import QgsProcessingException

from ufa.test.helpers import (
    EAST,
    NORTH,
    Log,
    box,
    column,
    line,
    make_layer,
    opened,
    reprojected,
    run,
)

# Four faces of 200 m. Streets are 12 m wide, so each block is 188 m square.
GRID = [line((0, n), (400, n)) for n in (0, 200, 400)] + [
    line((n, 0), (n, 400)) for n in (0, 200, 400)
]
BLOCK = 188**2


def roads(*extra, **columns):
    """The grid of streets, and further (line, class) pairs."""
    classes = ["residential"] * len(GRID) + [kind for _, kind in extra]
    columns = {name: [None] * len(GRID) + values for name, values in columns.items()}
    return make_layer("LineString", GRID + [wkt for wkt, _ in extra], highway=classes, **columns)


def shapes(layer):
    return shapely.from_wkb([bytes(f.geometry().asWkb()) for f in opened(layer).getFeatures()])


def areas(layer, **parameters):
    return sorted(column(run("generateblocks", ROADS=layer, **parameters)["OUTPUT"], "area_m2"))


def about(*expected):
    return pytest.approx(sorted(expected), rel=2e-3)


def ring(x, y, radius):
    angles = np.linspace(0, 2 * np.pi, 33)[:-1]
    places = list(zip(x + radius * np.cos(angles), y + radius * np.sin(angles), strict=True))
    return line(*places, places[0])


def test_lines_that_are_not_split_at_junctions():
    output = run("generateblocks", ROADS=roads())["OUTPUT"]
    assert column(output, "unit_id") == [1, 2, 3, 4]
    corners = shapely.bounds(shapes(output)) - [EAST, NORTH, EAST, NORTH]
    assert min(corners.round(1).tolist()) == [6, 6, 194, 194]
    assert column(output, "area_m2") == about(*[BLOCK] * 4)


@pytest.mark.parametrize(
    ("kind", "width"),
    [("motorway", 26), ("primary", 22), ("tertiary", 14), ("primary_link", 12), ("主干道", 22)],
)
def test_each_class_is_cut_at_its_width(kind, width):
    half = 188 * (100 - 6 - width / 2)
    assert areas(roads((line((100, 0), (100, 200)), kind))) == about(half, half, *[BLOCK] * 3)


@pytest.mark.parametrize("kind", ["footway", "service", "construction", "pedestrian", None])
def test_what_is_no_street_parts_no_block(kind):
    assert areas(roads((line((100, 0), (100, 200)), kind))) == about(*[BLOCK] * 4)


def test_a_named_pedestrian_street_does():
    assert len(areas(roads((line((100, 0), (100, 200)), "pedestrian"), name=["Old Lane"]))) == 5


def test_levels():
    layer = roads((line((100, 0), (100, 200)), "service"), (line((300, 0), (300, 200)), "path"))
    assert [len(areas(layer, ROAD_LEVEL=each)) for each in ("local", "service", "path")] == [
        4,
        5,
        6,
    ]
    with pytest.raises(QgsProcessingException, match=r"ROAD_LEVEL.*residential"):
        areas(layer, ROAD_LEVEL="primary")


def test_any_class_field_by_its_values():
    layer = make_layer("LineString", GRID, code=[1.0, 5.0, 1.0, 2.0, 5.0, 2.0])
    chosen = {"ROAD_CLASS_FIELD": "code", "ROAD_CLASSES": "1， 2", "ROAD_WIDTHS": "1=30; 2=20 m"}
    assert areas(layer, **chosen) == about(370 * 380)
    assert areas(layer, ROAD_CLASS_FIELD="code") == about(*[BLOCK] * 4)
    with pytest.raises(QgsProcessingException, match="ROAD_CLASSES"):
        areas(layer, ROAD_CLASS_FIELD="code", ROAD_LEVEL="secondary")
    with pytest.raises(QgsProcessingException, match="ROAD_WIDTHS"):
        areas(layer, ROAD_CLASS_FIELD="code", ROAD_WIDTHS="1=wide")


@pytest.mark.parametrize(
    ("pieces", "count"),
    [
        ([line((100, 0.3), (100, 185))], 5),
        ([line((100, 0), (100, 95)), line((101, 105), (101, 200))], 5),
        ([line((100, 0), (100, 190))] * 2, 5),
        ([line((100, 0), (100, 150))], 4),
        ([line((0, 15), (120, 15))], 4),
    ],
    ids=["undershoot", "break", "duplicate", "dead end", "dead end beside a street"],
)
def test_gaps_close_and_dead_ends_do_not(pieces, count):
    found = areas(roads(*[(piece, "residential") for piece in pieces]))
    assert len(found) == count
    assert count == 5 or found == about(*[BLOCK] * 4)


@pytest.mark.parametrize(
    "columns",
    [{"tunnel": ["T"]}, {"name": ["Harbour Tunnel"]}, {"other_tags": ['"tunnel"=>"yes"']}],
)
def test_tunnels(columns):
    layer = roads((line((100, -50), (100, 450)), "motorway"), **columns)
    assert areas(layer) == about(*[BLOCK] * 4)


@pytest.mark.parametrize("apart", [20, 55])
def test_the_median_of_a_dual_carriageway(apart):
    layer = roads(
        *[(line((100 + side, 0), (100 + side, 200)), "primary") for side in (-apart / 2, apart / 2)]
    )
    side = 188 * (100 - apart / 2 - 11 - 6)
    assert areas(layer) == about(side, side, *[BLOCK] * 3)


def test_the_islands_of_a_roundabout_and_an_interchange():
    loop = line((250, 250), (350, 250), (350, 350), (250, 350), (250, 250))
    output = run(
        "generateblocks", ROADS=roads((ring(100, 100, 45), "residential"), (loop, "trunk_link"))
    )
    found = shapes(output["OUTPUT"])
    assert len(found) == 4
    for middle in (100, 300):
        assert not shapely.intersects_xy(found, EAST + middle, NORTH + middle).any()


def test_water_and_barriers():
    river = make_layer("LineString", [line((-50, 100), (450, 100))])
    assert areas(roads(), WATER=river) == about(*[188 * 84] * 4, BLOCK, BLOCK)
    assert areas(roads(), BARRIERS=river) == about(*[188 * 88] * 4, BLOCK, BLOCK)
    # The pond is smaller than a block. Blocks stand 6 m back from the bank.
    lake = make_layer("Polygon", [box(-50, -50, 500, 150), box(90, 290, 20)])
    assert areas(roads(), WATER=lake) == about(188 * 88, 188 * 88, BLOCK, BLOCK)


def test_a_boundary_clips_and_closes():
    boundary = make_layer("Polygon", [box(100, 0, 200, 200), box(300, 0, 200, 200)])
    assert areas(roads(), BOUNDARY=boundary) == about(94 * 188, BLOCK, 94 * 200)
    with pytest.raises(QgsProcessingException, match="BOUNDARY"):
        areas(roads(), BOUNDARY=make_layer("Polygon", [box(5000, 0, 100)]))


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:3857"])
def test_widths_are_ground_metres_in_any_crs(crs):
    output = run("generateblocks", ROADS=reprojected(roads(), crs))["OUTPUT"]
    assert output.crs().authid() == crs
    assert column(output, "area_m2") == about(*[BLOCK] * 4)


def test_null_geometry_is_counted_and_open_roads_are_explained():
    log = Log()
    assert len(areas(roads((None, "primary"), (line((5, 5), (5, 5)), "primary")), log=log)) == 4
    assert "Dropped 2 roads with no usable line" in log.text
    with pytest.raises(QgsProcessingException, match="enclose no block"):
        areas(make_layer("LineString", GRID[:3]))


def test_an_openstreetmap_file_brings_its_own_water(tmp_path):
    step = 0.003
    nodes = [
        (x * step, y * step)
        for x, y in [(0, 0), (1, 0), (1, 1), (0, 1), (-1, 0.5), (2, 0.5), (0.5, -1), (0.5, 2)]
    ]
    ways = [((1, 2, 3, 4), "highway", "residential"), ((4, 1), "highway", "primary"),
            ((5, 6), "waterway", "river"), ((7, 8), "railway", "rail")]  # fmt: skip
    path = tmp_path / "town.osm"
    path.write_text(
        '<?xml version="1.0"?><osm version="0.6">'
        + "".join(
            f'<node id="{n}" lon="{15 + x}" lat="{50 + y}"/>' for n, (x, y) in enumerate(nodes, 1)
        )
        + "".join(
            f'<way id="{n}">'
            + "".join(f'<nd ref="{ref}"/>' for ref in refs)
            + f'<tag k="{key}" v="{value}"/></way>'
            for n, (refs, key, value) in enumerate(ways, 1)
        )
        + "</osm>"
    )
    assert len(areas(path)) == 2
    assert len(areas(path, BARRIERS=path, ROAD_CLASS_FIELD="highway")) == 4


@pytest.mark.parametrize("seed", range(4))
def test_random_networks_give_valid_separate_blocks_in_any_row_order(seed):
    rng = np.random.default_rng(seed)
    walks = rng.uniform(0, 1200, (50, 1, 2)) + rng.normal(0, 200, (50, 5, 2)).cumsum(axis=1)
    wkts = np.array([line(*walk) for walk in walks], object)
    kinds = rng.choice(np.array(["primary", "tertiary", "residential"], object), len(wkts))

    def blocks(order):
        layer = make_layer("LineString", wkts[order], highway=kinds[order])
        return shapes(run("generateblocks", ROADS=layer)["OUTPUT"])

    found = blocks(np.arange(len(wkts)))
    assert shapely.is_valid(found).all()
    assert shapely.area(found).min() >= 999
    assert shapely.union_all(found).area == pytest.approx(shapely.area(found).sum())
    assert not shapely.is_empty(shapely.buffer(found, -7)).any()
    assert shapely.equals_exact(found, blocks(rng.permutation(len(wkts)))).all()


def matched_share(truth, found):
    one, other = shapely.STRtree(found).query(truth, "intersects")
    shared = shapely.area(shapely.intersection(truth[one], found[other]))
    iou = shared / (shapely.area(truth[one]) + shapely.area(found[other]) - shared)
    return len(set(one[iou >= 0.7])) / len(truth)


def test_the_sample_city(city):
    found = shapes(run("generateblocks", ROADS=city["ROADS"], WATER=city["WATER"])["OUTPUT"])
    planted = shapes(city["OUTPUT"])
    assert (len(found), matched_share(planted, found)) == (len(planted), 1)


def test_manhattan(data):
    folder = data / "manhattan"
    output = run("generateblocks", ROADS=folder / "roads.gpkg", BOUNDARY=folder / "land.gpkg")
    assert shapely.is_valid(shapes(output["OUTPUT"])).all()
    found = shapes(reprojected(output["OUTPUT"], "EPSG:32618"))
    assert 2600 < len(found) < 3000
    assert matched_share(shapes(folder / "benchmark_blocks.gpkg"), found) >= 0.9
