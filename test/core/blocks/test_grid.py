import pytest
import shapely

from ufa.core.blocks.grid import square_grid
from ufa.core.errors import UfaError


def test_cells_cover_the_area_and_no_more():
    corner = shapely.box(0, 0, 300, 300) - shapely.box(100, 0, 300, 200)
    cells = square_grid(corner, 100)
    assert shapely.bounds(cells)[:, :2].tolist() == [
        [0, 200],
        [100, 200],
        [200, 200],
        [0, 100],
        [0, 0],
    ]
    assert shapely.area(square_grid(shapely.box(0, 0, 250, 90), 100)).tolist() == [10_000] * 3


def test_points_get_the_cells_that_hold_them():
    assert len(square_grid(shapely.MultiPoint([(0, 0), (950, 950)]), 100)) == 2
    assert len(square_grid(shapely.Point(0, 0), 100)) == 1


def test_too_many_cells_are_refused():
    with pytest.raises(UfaError, match="CELL_SIZE"):
        square_grid(shapely.box(0, 0, 50_000, 50_000), 1)
