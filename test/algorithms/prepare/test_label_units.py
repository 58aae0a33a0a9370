import pytest

from ufa.test.helpers import box, column, legend, make_layer, point, reprojected, run

UNITS = [box(0, 0, 100), box(200, 0, 100), box(400, 0, 100)]


def label(land_use, units=None, **parameters):
    units = units or make_layer("Polygon", UNITS)
    return run("labelunits", UNITS=units, LAND_USE=land_use, LABEL_FIELD="use", **parameters)[
        "OUTPUT"
    ]


def test_polygons_count_by_the_area_inside():
    parcels = make_layer(
        "Polygon",
        [box(-900, 0, 920, 100), box(20, 0, 30, 100), box(50, 0, 30, 100), box(80, 0, 200, 100)],
        use=["商业", "Homes", "homes ", None],
    )
    output = label(reprojected(parcels, "EPSG:4326"))
    assert column(output, "ufa_label") == ["homes", None, None]
    assert column(output, "ufa_purity")[0] == pytest.approx(0.75, abs=1e-3)
    assert column(output, "ufa_s2")[0] == pytest.approx(0.25, abs=1e-3)
    assert column(output, "ufa_cover") == pytest.approx([0.8, 0, 0], abs=1e-3)
    assert output.fields().field("ufa_s2").alias() == "商业"
    assert legend(output) == ["homes", "商业", "No data"]


def test_points_count_for_the_unit_they_are_in_or_beside():
    places = [point(5, 5), point(6, 6), point(-10, 50), point(195, 50), point(350, 50)]
    output = label(make_layer("Point", places, use=[10, 2, 10, 2, 2]))
    assert column(output, "ufa_label") == ["10", "2", None]
    assert column(output, "ufa_purity") == pytest.approx([2 / 3, 1, None])


def test_a_sliver_gives_no_label():
    parcels = make_layer("Polygon", [box(0, 0, 100), box(150, 0, 51, 100)], use=["a", "b"])
    assert column(label(parcels), "ufa_label") == ["a", None, None]


def test_a_rerun_replaces_its_own_fields_and_no_others():
    units = make_layer("Polygon", UNITS, ufa_stet=[1.0, 2.0, 3.0], ufa_size=[1, 2, 3])
    first = label(make_layer("Polygon", UNITS, use=["a", "b", "c"]), units)
    second = label(make_layer("Polygon", UNITS, use=["x", "x", "x"]), first)
    both = label(make_layer("Polygon", UNITS, use=["y", "y", "y"]), second, PREFIX="b_")
    assert second.fields().names() == [
        *("ufa_stet", "ufa_size", "ufa_label", "ufa_purity", "ufa_s1", "ufa_cover")
    ]
    assert (column(both, "ufa_label")[0], column(both, "b_label")[0]) == ("x", "y")


def test_stacked_parcels_count_once():
    shapes = [*[box(0, 0, 30, 100)] * 3, box(5, 5, 10), box(30, 0, 40, 100)]
    output = label(make_layer("Polygon", shapes, use=["flats"] * 4 + ["shops"]))
    assert column(output, "ufa_label")[0] == "shops"
    assert column(output, "ufa_cover")[0] == pytest.approx(0.7, abs=1e-3)


def test_each_part_of_a_multipoint_counts_where_it_lies():
    both = f"MULTIPOINT ({point(50, 50)[6:]}, {point(450, 50)[6:]})"
    assert column(label(make_layer("MultiPoint", [both], use=["a"])), "ufa_label") == [
        "a",
        None,
        "a",
    ]
