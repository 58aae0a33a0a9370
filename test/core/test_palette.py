import pytest

from ufa.core.palette import class_colours, land_use_of


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Residential area", "residential"),
        ("居住用地", "residential"),
        ("open_space", "open_space"),
        ("industrial park", "industrial"),
        ("parking", "transport"),
        ("mixed residential", "mixed"),
        ("warehouse", "industrial"),
        ("B2", None),
    ],
)
def test_class_names_are_understood(name, kind):
    assert land_use_of(name) == kind


def test_no_two_classes_share_a_colour():
    classes = [*(f"residential {n}" for n in range(6)), "commercial", *map(str, range(60))]
    assert len(set(class_colours(classes))) == len(classes)
