"""Training images cut from the user's imagery, and the part of them that is held out."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import KDTree

from ufa.core.arrays import at_most
from ufa.core.errors import UfaError
from ufa.core.geometry import centres
from ufa.core.i18n import tr
from ufa.core.imagery.chip import Chip
from ufa.core.imagery.chipping import at_least_a_pixel, chip_windows, cut_chips
from ufa.core.imagery.windows import Pixels, Window, inside
from ufa.core.learning.labels import Labels, decode, encode
from ufa.core.progress import Progress

HELD_OUT_SHARE = 0.25
# The ground around a marked polygon that is taken to hold no other playground, in pixels.
SITE = 384
SQUARE = 8
SHORTEST_PLAYGROUND, LONGEST_PLAYGROUND = 16, 267
# These bound the memory that training takes, at about 300 MB.
MOST_SITES = 500
MOST_CHIPS = 4000


class Site(NamedTuple):
    """An RGBA image with one playground's box in it, or none."""

    image: np.ndarray
    boxes: np.ndarray
    xy: np.ndarray


def held_out(xy: np.ndarray, groups: np.ndarray, seed: int) -> np.ndarray:
    """A quarter of each group, all on one side of the map, since neighbours look alike."""
    angle = np.random.default_rng(seed).uniform(0, 2 * np.pi)
    along = xy @ [np.cos(angle), np.sin(angle)]
    is_held = np.zeros(len(xy), bool)
    for group in np.unique(groups):
        rows = np.flatnonzero(groups == group)
        count = max(round(len(rows) * HELD_OUT_SHARE), min(len(rows) - 1, 1))
        is_held[rows[np.argsort(along[rows])[:count]]] = True
    return is_held


def cut_sites(
    pixels: Pixels, playgrounds: np.ndarray, lookalikes: np.ndarray, seed: int, progress: Progress
) -> list[Site]:
    """Each polygon with the ground that is nearer to it than to any other.

    No two sites share ground, so those that are held out are truly unseen.
    """
    playgrounds, lookalikes = (_distinct_parts(shapes) for shapes in (playgrounds, lookalikes))
    shapes = np.concatenate([playgrounds, lookalikes])
    xy, corners = centres(shapes), shapely.bounds(shapes)
    longest = (corners[:, 2:] - corners[:, :2]).max(axis=1)
    fits = (longest >= SHORTEST_PLAYGROUND) & (longest <= LONGEST_PLAYGROUND)
    fits[len(playgrounds) :] = True
    progress.dropped((~fits).sum(), tr("playgrounds under 25 m or over 400 m long"))
    on_imagery = shapely.contains_xy(shapely.box(*pixels.bounds), *xy.T)
    rows = np.flatnonzero(fits & on_imagery)
    progress.dropped(max(len(rows) - MOST_SITES, 0), tr("polygons at random, as there are plenty"))
    rows = at_most(MOST_SITES, rows, seed)

    nearest, tree = KDTree(xy), shapely.STRtree(shapes)
    sites = []
    for row in progress.over(list(rows)):
        window = Window.around(np.tile(xy[row], 2)).grown(SITE // 2).within(pixels.bounds)
        image, own = pixels.read(window), inside(shapes[row], window)
        if not own.any() or (image[..., 3][own] > 0).mean() < 0.5:
            continue
        kept = _nearest_polygon(nearest, window) == row
        for other in tree.query(shapely.box(*window)):
            part = Window.around(corners[other]).within(window)
            if not part.is_empty:
                kept[part.slices_in(window)] &= ~inside(shapes[other], part)
        image[..., 3] *= kept | own
        box = corners[[row] if row < len(playgrounds) else []] - np.tile(window[:2], 2)
        sites.append(Site(image, box, xy[row]))
    off = (fits & ~on_imagery).sum() + len(rows) - len(sites)
    progress.dropped(off, tr("polygons off the imagery"))
    return sites


def _nearest_polygon(centres_tree: KDTree, window: Window) -> np.ndarray:
    """For each pixel. It is looked up once for each square, on a lattice that all sites share."""
    (columns, column), (rows, row) = (
        np.unique(np.arange(start, end) // SQUARE, return_inverse=True)
        for start, end in ((window.left, window.right), (window.top, window.bottom))
    )
    points = (np.dstack(np.meshgrid(columns, rows)) + 0.5) * SQUARE
    return centres_tree.query(points)[1][row][:, column]


def _distinct_parts(shapes: np.ndarray) -> np.ndarray:
    parts = shapely.get_parts(shapes)
    parts = parts[~shapely.is_empty(parts)]
    return parts[np.unique(centres(parts).round(1), axis=0, return_index=True)[1]]


def labelled_chips(
    pixels: Pixels, shapes: np.ndarray, labels: Labels, seed: int, progress: Progress
) -> tuple[list[Chip], Labels]:
    """Chips of the labelled polygons, and the labels of just those that have chips.

    Where there are too many chips, each class keeps an equal number at random.
    """
    shapes = at_least_a_pixel(np.where(labels.known, shapes, shapely.Polygon()))
    windows = chip_windows(shapes, pixels.bounds)
    owners = labels.codes[[unit for unit, _ in windows]]
    shuffled = np.random.default_rng(seed).permutation(len(windows))
    chosen = [
        windows[index]
        for code in range(len(labels.classes))
        for index in shuffled[owners[shuffled] == code][: MOST_CHIPS // len(labels.classes)]
    ]
    progress.dropped(len(windows) - len(chosen), tr("chips at random, as there are plenty"))
    chips = list(cut_chips(pixels, shapes, chosen, progress))
    has_chips = np.isin(np.arange(len(shapes)), [chip.unit for chip in chips])
    progress.dropped(
        (labels.known & ~has_chips).sum(), tr("labelled polygons without a chip of imagery")
    )

    classes, codes = encode(list(decode(labels.classes, labels.hidden(~has_chips).codes)))
    labels = Labels(classes, codes, labels.xy)
    if len(classes) < 2 or labels.counts.max() < 2:
        raise UfaError(
            tr(
                "Training needs two classes on the imagery, and more than one polygon of some. "
                "Label more polygons in LABEL_FIELD, or check that the imagery covers them."
            )
        )
    return chips, labels
