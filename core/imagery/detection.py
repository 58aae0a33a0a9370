"""A detector run over imagery of any size, and what its boxes say about each unit."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from ufa.core.imagery.boxes import areas
from ufa.core.imagery.windows import LEAST_COVER, Network, Pixels, Window
from ufa.core.progress import Progress

# The detector looks at cells of this many pixels. Tiles start on that lattice, so what is found
# does not depend on where they are cut.
CELL = 16
TILE = 1600
# A tile answers for the boxes centred in it, so it needs half a playground of margin, not a whole.
MARGIN = 80
# A box that lies this much inside a surer one is the same playground, or a part of it.
SAME_OBJECT = 0.6
# An upright box around a slanted track reaches over the street. Less overlap than this, of the
# smaller of box and unit, is such a corner.
LEAST_OVERLAP = 0.1


@dataclass(frozen=True)
class Detections:
    """`boxes` are in pixels, surest first. `seen` are polygons of the ground that had imagery."""

    boxes: np.ndarray
    seen: np.ndarray

    @property
    def shapes(self) -> np.ndarray:
        return shapely.box(*self.boxes[:, :4].T)

    @property
    def confidence(self) -> np.ndarray:
        return self.boxes[:, 4]


def on_lattice(window: Window) -> Window:
    return window._replace(left=window.left // CELL * CELL, top=window.top // CELL * CELL)


def tiles_over(area: Window) -> list[Window]:
    return [] if area.is_empty else on_lattice(area).split(TILE, CELL)


def tiles_around(shapes: np.ndarray, bounds: Window) -> list[Window]:
    """Tiles that hold the centre of every playground that could touch one of `shapes`."""
    reach = shapely.bounds(shapes[shapely.intersects(shapes, shapely.box(*bounds))])
    if not len(reach):
        return []
    reach += [-MARGIN, -MARGIN, MARGIN, MARGIN]
    tree = shapely.STRtree(shapely.box(*reach.T))

    def needed(window: Window) -> list[Window]:
        touched = reach[tree.query(shapely.box(*window))]
        if not len(touched):
            return []
        around = Window.around([*touched[:, :2].min(axis=0), *touched[:, 2:].max(axis=0)])
        window = on_lattice(around).within(window)
        longest = max(window.width, window.height)
        if longest <= 4 * TILE:
            parts = window.split(TILE, CELL)
            if len(parts) <= 1:
                return parts
        else:
            parts = window.split(longest // 2 + 1, CELL)
        return [tile for part in parts for tile in needed(part)]

    return needed(bounds)


def ground_seen(opaque: np.ndarray, tile: Window) -> shapely.Geometry:
    """The part of `tile` that has imagery, to within a few pixels."""
    if opaque.all():
        return shapely.box(*tile)
    step = 4
    changes = np.diff(opaque[::step, ::step].astype(np.int8), axis=1, prepend=0, append=0)
    (rows, starts), (_, ends) = np.nonzero(changes > 0), np.nonzero(changes < 0)
    runs = np.column_stack([starts, rows, ends, rows + 1]) * step + np.tile(tile[:2], 2)
    return shapely.union_all(shapely.box(*np.minimum(runs, np.tile(tile[2:], 2)).T))


def without_repeats(boxes: np.ndarray) -> np.ndarray:
    boxes = boxes[np.argsort(-boxes[:, 4], kind="stable")]
    shapes, sizes = shapely.box(*boxes[:, :4].T), areas(boxes)
    surer, other = shapely.STRtree(shapes).query(shapes)
    shared = shapely.area(shapely.intersection(shapes[surer], shapes[other]))
    same = (surer < other) & (shared > SAME_OBJECT * np.minimum(sizes[surer], sizes[other]))
    kept = np.ones(len(boxes), bool)
    for first, second in sorted(zip(surer[same], other[same], strict=True)):
        kept[second] &= not kept[first]
    return boxes[kept]


def detect(
    pixels: Pixels,
    tiles: Sequence[Window],
    detector: Network,
    progress: Progress,
) -> Detections:
    found, seen = [np.empty((0, 5))], []

    def images() -> Iterator[tuple[tuple[Window, Window], np.ndarray]]:
        for tile in progress.over(tiles):
            window = tile.grown(MARGIN).within(pixels.bounds)
            image = pixels.read(window)
            opaque = image[tile.slices_in(window)][..., 3] > 0
            if opaque.any():
                seen.append(ground_seen(opaque, tile))
                yield (tile, window), image

    for (tile, window), boxes in detector(images()):
        boxes = boxes + np.array([*window[:2], *window[:2], 0])
        # Two tiles can disagree a little on a centre. Both keep it, rather than neither.
        claim = tile.grown(CELL // 2)
        centres = (boxes[:, :2] + boxes[:, 2:4]) / 2
        found.append(boxes[((centres >= claim[:2]) & (centres <= claim[2:])).all(axis=1)])
    boxes = np.vstack(found)
    boxes[:, :4] = boxes[:, :4].clip(np.tile(pixels.bounds[:2], 2), np.tile(pixels.bounds[2:], 2))
    return Detections(without_repeats(boxes), np.array(seen, object))


def playgrounds_by_unit(shapes: np.ndarray, detections: Detections) -> np.ndarray:
    """(units, 2): the best confidence, and the share under boxes. NaN off the imagery."""
    size = shapely.area(shapes)
    values = np.zeros((len(shapes), 2))
    boxes = detections.shapes
    unit, box = shapely.STRtree(boxes).query(shapes, "intersects")
    pieces = shapely.intersection(shapes[unit], boxes[box])
    counts = shapely.area(pieces) > LEAST_OVERLAP * np.minimum(size[unit], shapely.area(boxes[box]))
    unit, box, pieces = unit[counts], box[counts], pieces[counts]
    np.maximum.at(values[:, 0], unit, detections.confidence[box])
    for index in np.unique(unit):
        values[index, 1] = min(shapely.union_all(pieces[unit == index]).area / size[index], 1)

    unit, tile = shapely.STRtree(detections.seen).query(shapes, "intersects")
    seen = shapely.area(shapely.intersection(shapes[unit], detections.seen[tile]))
    values[np.bincount(unit, seen, len(shapes)) <= LEAST_COVER * size] = np.nan
    return values
