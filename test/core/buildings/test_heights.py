import math

import numpy as np
import pyarrow as pa
import pytest

from ufa.core.buildings.heights import completed, read_floors, read_heights

NAN = math.nan


@pytest.mark.parametrize(
    ("text", "metres"),
    [
        *[("12", 12), ("12 m", 12), ("12.5m", 12.5), ("12,5", 12.5), ("１２米", 12), ("9;15", 15)],
        *[("10-12", 12), ("10 - 12", 12), ("100 ft", 30.48), ("12'6\"", 3.81), ("1.2e1", 12)],
        *[
            ("", NAN),
            ("tall", NAN),
            ("0", NAN),
            ("-3", NAN),
            (" -3", NAN),
            ("9999", NAN),
            (None, NAN),
        ],
    ],
)
def test_heights_as_people_write_them(text, metres):
    read = read_heights(pa.array([text], pa.string()), "height")
    assert read == pytest.approx([metres], nan_ok=True)


def test_a_field_name_can_say_feet():
    assert read_heights(pa.array([100, None]), "Height_FT") == pytest.approx(
        [30.48, NAN], nan_ok=True
    )


def test_floors_as_people_write_them():
    floors = read_floors(pa.array(["3;4", "6层", "7F", "-1;5", "地上18层,地下2层", "999"]))
    assert floors == pytest.approx([4, 6, 7, 5, 18, NAN], nan_ok=True)


def test_height_and_floors_fill_each_other():
    height, floors = completed(np.array([1.0, 10, NAN, 50, NAN]), np.array([NAN, NAN, 2, 5, NAN]))
    assert height == pytest.approx([1, 10, 6, 50, NAN], nan_ok=True)
    assert floors == pytest.approx([1, 3, 2, 5, NAN], nan_ok=True)
