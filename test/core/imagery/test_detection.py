import numpy as np
import pytest
import shapely
from scipy import ndimage

from ufa.core.imagery import detection
from ufa.core.imagery.boxes import detection_scores
from ufa.core.imagery.windows import Pixels, Window
from ufa.core.progress import Progress


@pytest.fixture(autouse=True)
def small_tiles(monkeypatch):
    monkeypatch.setattr(detection, "TILE", 816)


def pixels_of(image):
    bounds = Window(0, 0, image.shape[1], image.shape[0])
    return Pixels(bounds, lambda window: image[window.slices_in(bounds)].copy())


def red_blobs(pairs):
    """A perfect detector of red rectangles, which is as sure of a cut one as of a whole one."""
    for tag, image in pairs:
        blobs = ndimage.find_objects(ndimage.label(image[..., 0])[0])
        boxes = [[x.start, y.start, x.stop, y.stop, 0.9] for y, x in blobs]
        yield tag, np.array(boxes, float).reshape(-1, 5)


def planted(seed):
    rng = np.random.default_rng(seed)
    image = np.zeros((1500, 2400, 4), np.uint8)
    image[..., 3] = 255
    corners = np.mgrid[0:2200:190, 0:1300:190].reshape(2, -1).T + rng.integers(0, 40, 2)
    boxes = np.hstack([corners, corners + rng.integers(30, 140, corners.shape)])
    for left, top, right, bottom in boxes:
        image[top:bottom, left:right, 0] = 255
    return pixels_of(image), boxes


@pytest.mark.parametrize("seed", range(4))
def test_an_object_on_a_tile_edge_is_one_whole_detection(seed):
    pixels, boxes = planted(seed)
    tiles = detection.tiles_over(pixels.bounds)
    found = detection.detect(pixels, tiles, red_blobs, Progress())
    assert len(tiles) == 6
    assert sorted(found.boxes[:, :4].tolist()) == sorted(boxes.tolist())


@pytest.mark.parametrize("seed", range(3))
def test_searching_around_units_gives_them_what_a_whole_search_would(seed):
    pixels, _ = planted(seed)
    corners = np.random.default_rng(seed).uniform(-100, [2400, 1500], (6, 2))
    units = shapely.box(*corners.T, *(corners + 150).T)
    whole, near = (
        detection.playgrounds_by_unit(units, detection.detect(pixels, t, red_blobs, Progress()))
        for t in (detection.tiles_over(pixels.bounds), detection.tiles_around(units, pixels.bounds))
    )
    np.testing.assert_allclose(near, whole)


def test_distant_units_on_a_world_layer_need_few_tiles():
    units = shapely.box([5e6, 2e7], 5e6, [5e6 + 100, 2e7 + 100], 5e6 + 100)
    assert len(detection.tiles_around(units, Window(0, 0, 26_000_000, 26_000_000))) == 2


def test_units_get_the_best_confidence_and_the_covered_share():
    boxes = np.array([[10, 10, 50, 30, 0.9], [40, 10, 102, 30, 0.6]])
    opaque = np.ones((100, 400), bool)
    opaque[:, 208:] = False
    seen = np.array([detection.ground_seen(opaque, Window(0, 0, 400, 100))])
    units = np.array([*shapely.box([0, 100, 200], 0, [100, 200, 300], 100), shapely.Polygon()])
    values = detection.playgrounds_by_unit(units, detection.Detections(boxes, seen))
    # The second unit has only a corner of a box; the third, 8% of imagery.
    np.testing.assert_allclose(values, [[0.9, 0.18], [0, 0], [np.nan] * 2, [np.nan] * 2])


def test_average_precision_by_hand():
    truth = np.array([[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]])
    found = np.array([[0, 0, 10, 10, 0.9], [1, 0, 11, 10, 0.8], [20, 0, 30, 12, 0.4]])
    assert detection_scores([found], [truth], 0.5) == pytest.approx(
        {"average_precision": (1 + 2 / 3) / 3, "precision": 1 / 2, "recall": 1 / 3}
    )
