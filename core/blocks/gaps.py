"""Closing the small gaps that hand-drawn networks have at their junctions."""

from __future__ import annotations

import numpy as np
import shapely

# A line runs this far past its target, in metres, so that rounding cannot leave it short.
OVERSHOOT = 0.05
# Nearer than this, an end joins a line on any side. Further off, only a line ahead of it.
TOUCHING = 2.0
AHEAD = np.cos(np.radians(60))


def gap_links(lines: np.ndarray, banks: np.ndarray, reach: float) -> np.ndarray:
    """Short lines from each loose end of `lines` to the nearest line or bank within `reach`."""
    owner, tip, heading = _loose_ends(lines)
    targets, source = segments(np.concatenate([lines, banks]))
    points = shapely.points(tip)
    boxes = shapely.box(*(tip - max(reach, TOUCHING)).T, *(tip + max(reach, TOUCHING)).T)
    end, target = shapely.STRtree(targets).query(boxes)
    step = shapely.get_coordinates(shapely.shortest_line(points[end], targets[target]))
    step = step[1::2] - step[::2]
    distance = np.hypot(*step.T)
    is_ahead = ((step * heading[end]).sum(axis=1) > AHEAD * distance) & (distance <= reach)
    # An end may meet its own line, as a ring road's does, but only ahead of it.
    is_own = source[target] == owner[end]
    usable = np.flatnonzero(
        np.where(is_own, is_ahead & (distance > 0), is_ahead | (distance < TOUCHING))
    )
    usable = usable[np.lexsort((distance[usable], end[usable]))]
    nearest = usable[np.unique(end[usable], return_index=True)[1]]

    end, step, distance = end[nearest], step[nearest], distance[nearest, None]
    direction = np.where(distance > 1e-6, step / np.maximum(distance, 1e-6), heading[end])
    far = tip[end] + step
    # Overshooting would miss a target that is itself the tip of a line, so land on its vertex.
    near_target = shapely.get_coordinates(targets[target[nearest]]).reshape(-1, 2, 2)
    at_vertex = np.linalg.norm(near_target - far[:, None], axis=2) < 1e-6
    far = np.where(at_vertex[:, :1], near_target[:, 0], far + direction * OVERSHOOT)
    far = np.where(at_vertex[:, 1:], near_target[:, 1], far)
    return shapely.linestrings(np.stack([tip[end], far], axis=1))


def lengthened(lines: np.ndarray) -> np.ndarray:
    """Lines that run a little past their ends, so that their outlines overlap where they met."""
    xy, owner = shapely.get_coordinates(lines, return_index=True)
    tip, heading = _ends(xy, owner)
    is_open = ~shapely.is_closed(lines)[owner[tip]]
    xy[tip[is_open]] += heading[is_open] * OVERSHOOT
    return shapely.set_coordinates(lines.copy(), xy)


def _loose_ends(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The line, place and outward direction of each end that shares no vertex with a line."""
    xy, owner = shapely.get_coordinates(lines, return_index=True)
    tip, heading = _ends(xy, owner)
    _, vertex, uses = np.unique(xy.view(complex).ravel(), return_inverse=True, return_counts=True)
    loose = uses[vertex[tip]] == 1
    return owner[tip[loose]], xy[tip[loose]], heading[loose]


def _ends(xy: np.ndarray, owner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which vertices end a line, and the outward direction at each."""
    first = np.flatnonzero(np.diff(owner, prepend=-1))
    last = np.flatnonzero(np.diff(owner, append=-1))
    tip = np.r_[first, last]
    heading = xy[tip] - xy[np.r_[first + 1, last - 1]]
    return tip, heading / np.linalg.norm(heading, axis=1, keepdims=True)


def segments(lines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The straight pieces of single lines, and the row that each came from."""
    xy, owner = shapely.get_coordinates(lines, return_index=True)
    start = np.flatnonzero(owner[1:] == owner[:-1])
    return shapely.linestrings(np.stack([xy[start], xy[start + 1]], axis=1)), owner[start]
