import numpy as np
import shapely

from ufa.core.imagery import samples
from ufa.core.imagery.chipping import CHIP, unit_means
from ufa.core.imagery.windows import Pixels, Window
from ufa.core.progress import Progress

IMAGE = np.random.default_rng(0).integers(1, 256, (900, 1000, 4), np.uint8)
BOUNDS = Window(0, 0, 1000, 900)
PIXELS = Pixels(BOUNDS, lambda window: IMAGE[window.slices_in(BOUNDS)].copy())


def mean_red(pairs):
    for tag, chips in pairs:
        assert max(chips.shape[1:3]) <= CHIP
        yield tag, (chips[..., 0].sum(axis=(1, 2)) / (chips[..., 3] > 0).sum(axis=(1, 2)))[:, None]


def test_chips_hold_each_pixel_of_a_unit_once_and_no_other():
    rng = np.random.default_rng(1)
    discs = shapely.buffer(shapely.points(rng.uniform(50, 850, (12, 2))), rng.uniform(3, 300, 12))
    units = np.append(discs, discs[0].buffer(200).difference(discs[0]))
    rows, columns = np.mgrid[:900, :1000] + 0.5
    expected = [IMAGE[shapely.contains_xy(unit, columns, rows), 0].mean() for unit in units]
    np.testing.assert_allclose(unit_means(PIXELS, units, mean_red, 1, Progress())[:, 0], expected)


def test_specks_get_their_pixel_and_units_off_the_imagery_nothing():
    units = np.array(
        [
            shapely.box(5.1, 7.1, 5.2, 7.2),
            shapely.box(990, 0, 1200, 50),
            shapely.box(2000, 0, 2100, 50),
            shapely.Polygon(),
        ]
    )
    values = unit_means(PIXELS, units, mean_red, 1, Progress())[:, 0]
    np.testing.assert_array_equal(values, [IMAGE[7, 5, 0], np.nan, np.nan, np.nan])


def test_training_sites_share_no_ground():
    playgrounds = shapely.box([300, 400, 5000], 300, [360, 460, 5060], 400)
    lookalike = shapely.box([350], 480, 410, 540)
    sites = samples.cut_sites(PIXELS, playgrounds, lookalike, 0, Progress())
    assert [len(site.boxes) for site in sites] == [1, 1, 0]
    uses = np.zeros((900, 1000))
    for site in sites:
        left, top = site.xy.astype(int) - samples.SITE // 2
        uses[top : top + samples.SITE, left : left + samples.SITE] += site.image[..., 3] > 0
    assert uses.max() == 1
    assert sites[0].boxes.tolist() == [[162, 142, 222, 242]]


def test_a_quarter_of_each_group_is_held_out_but_never_all():
    groups = np.repeat([0, 1, 2], [20, 2, 1])
    held = samples.held_out(np.random.default_rng(0).random((23, 2)), groups, 0)
    assert np.bincount(groups, held).tolist() == [5, 1, 0]
