import numpy as np
import pytest
import shapely

from ufa.core.assignment import Catchments, nearest_unit, tile_the_ground
from ufa.core.progress import Progress
from ufa.core.sources import Units


def scattered(seed):
    generator = np.random.default_rng(seed)
    spots = shapely.points(generator.uniform(0, 2000, (30, 2)))
    shapes = shapely.buffer(spots, generator.uniform(3, 90, 30), quad_segs=2)
    shapes[0] = shapely.Polygon()
    xy = generator.uniform(-50, 2050, (3000, 2))
    distance = shapely.distance(shapely.points(xy)[:, None], shapes)
    return Units(shapes), xy, np.nan_to_num(distance, nan=np.inf)


@pytest.mark.parametrize("seed", range(5))
def test_catchments_agree_with_distances(seed):
    units, xy, distance = scattered(seed)
    found = np.zeros(distance.shape, bool)
    found[Catchments(units, 20, Progress()).pairs(xy, Progress())] = True
    clear = np.abs(distance - 20) > 0.25
    assert np.array_equal(found[clear], (distance < 20)[clear])


@pytest.mark.parametrize("seed", range(5))
def test_the_nearest_unit_is_the_nearest(seed):
    units, xy, distance = scattered(seed)
    unit = nearest_unit(units, xy, 20, Progress())
    assert np.array_equal(unit >= 0, distance.min(axis=1) <= 20)
    assert np.array_equal(distance[unit >= 0, unit[unit >= 0]], distance.min(axis=1)[unit >= 0])


@pytest.mark.parametrize(
    ("width", "height", "tiles"), [(100, 100, True), (90, 90, False), (100, 70, False)]
)
def test_grids_tile_the_ground_and_blocks_and_terraces_do_not(width, height, tiles):
    x, y = np.mgrid[0:800:100, 0:800:100].reshape(2, -1)
    assert tile_the_ground(Units(shapely.box(x, y, x + width, y + height))) == tiles
