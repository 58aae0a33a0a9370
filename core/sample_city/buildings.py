"""The sample city's buildings: houses, towers, sheds, halls and pavilions."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ufa.core.sample_city.plan import FUNCTIONS, Features, Plan

# For each function: the plot's width and depth, the footprint's, the range of floors, and the
# height of a floor. Lengths are metres.
PLOT = np.array([[26, 30], [45, 60], [62, 41], [37, 41], [60, 60]])
FOOTPRINT = np.array([[18, 13], [30, 36], [52, 32], [29, 17], [7, 5]])
FLOORS = np.array([[2, 4], [6, 25], [1, 2], [3, 5], [1, 1]])
FLOOR_HEIGHT = np.array([3.0, 3.6, 6.0, 3.8, 3.0])

SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


@dataclass(frozen=True)
class Footprints:
    block: np.ndarray
    centre: np.ndarray
    size: np.ndarray
    floors: np.ndarray
    height: np.ndarray


def lay_out_buildings(plan: Plan) -> Footprints:
    """One building on each plot. A running track leaves room for a row along the north side."""
    rng = plan.random("buildings")
    room = plan.size
    room[:, 0] *= plan.built_share
    plots = np.maximum(room // PLOT[plan.function], 1).astype(int)
    plots[plan.has_track, 1] = 1
    per_block = plots.prod(axis=1)
    block = np.repeat(np.arange(len(plan)), per_block)
    number = np.arange(len(block)) - (np.cumsum(per_block) - per_block)[block]
    row, column = np.divmod(number, plots[block, 0])
    east = (column + 0.5) / plots[block, 0] * plan.built_share[block]
    north = np.where(plan.has_track[block], 0.89, (row + 0.5) / plots[block, 1])

    function = plan.function[block]
    floors = rng.integers(FLOORS[function, 0], FLOORS[function, 1], endpoint=True)
    return Footprints(
        block=block,
        centre=plan.at(block, east, north) + rng.uniform(-1.5, 1.5, (len(block), 2)),
        size=FOOTPRINT[function] * rng.uniform(0.8, 1.1, (len(block), 2)),
        floors=floors,
        height=np.round(floors * FLOOR_HEIGHT[function] + rng.uniform(0, 1.5, len(block)), 1),
    )


def buildings(plan: Plan) -> Features:
    built = lay_out_buildings(plan)
    outlines = plan.place(built.block, built.centre, SQUARE * built.size[:, None])
    return shapely.polygons(outlines), {
        "height": built.height,
        "floors": built.floors,
        "function": FUNCTIONS[plan.function[built.block]],
    }
