"""What the sample city looks like from above, as coloured outlines at true size."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ufa.core.sample_city.buildings import SQUARE, Footprints, lay_out_buildings
from ufa.core.sample_city.plan import (
    COMMERCIAL,
    INDUSTRIAL,
    OPEN_SPACE,
    PUBLIC,
    RESIDENTIAL,
    STREET_WIDTH,
    Plan,
)

# Outlines (n, corners, 2) and their colours (n, 3). Later coats cover earlier ones.
Coat = tuple[np.ndarray, np.ndarray]
Colour = tuple[int, int, int]

COUNTRYSIDE = (112, 126, 84)
ASPHALT = (104, 104, 106)
RIVER = (58, 84, 92)
GRASS = (92, 124, 72)
SHADOW = (42, 48, 52)
WHITE = (226, 226, 220)
TRACK = (172, 88, 74)
TURF = (74, 124, 70)
TREES = [(52, 80, 48), (64, 92, 52), (44, 68, 46)]
CROPS = [(124, 142, 84), (166, 150, 112), (98, 128, 74), (148, 126, 98), (178, 170, 118)]
CARS = [(225, 225, 225), (40, 44, 52), (150, 50, 46), (170, 174, 180), (60, 84, 130)]
# One entry for each function, in the order of FUNCTIONS.
GROUND = np.array([(96, 116, 78), (128, 126, 124), (156, 152, 144), (132, 138, 116), GRASS])
ROOFS = [
    [(170, 96, 74), (146, 84, 68), (112, 106, 104), (184, 122, 94), (150, 146, 142)],
    [(176, 174, 170), (140, 144, 150), (198, 192, 180), (112, 118, 126)],
    [(208, 212, 216), (92, 132, 184), (180, 186, 192), (228, 228, 224)],
    [(186, 178, 164), (160, 108, 90), (168, 168, 166)],
    [(140, 120, 100)],
]
TREES_PER_BLOCK = np.array([70, 8, 3, 24, 40])
CARS_PER_BLOCK = np.array([0, 90, 30, 0, 0])

# A standard 400 m track.
STRAIGHT, INNER_RADIUS, LANES_WIDTH = 84.4, 36.5, 9.8


def scenery(plan: Plan) -> list[Coat]:
    rng = plan.random("scenery")
    return [
        *_ground(plan, rng),
        *_fields(plan, rng),
        *_cars_and_trees(plan, rng),
        *_tracks(plan),
        *_roofs(plan, lay_out_buildings(plan), rng),
    ]


def _plain(outlines: np.ndarray, colour: Colour) -> Coat:
    return outlines, np.tile(colour, (len(outlines), 1))


def _varied(palette: Sequence[Colour], count: int, rng: np.random.Generator) -> np.ndarray:
    return rng.choice(np.array(palette), count) * rng.uniform(0.92, 1.08, (count, 1))


def _ground(plan: Plan, rng: np.random.Generator) -> Iterator[Coat]:
    grid = plan.junctions
    cells = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]], axis=2)
    yield _plain(cells.reshape(-1, 4, 2) + SQUARE * STREET_WIDTH, ASPHALT)
    river = cells[:, plan.river_row] - SQUARE * [0, STREET_WIDTH + 4]
    yield _plain(river, RIVER)
    banks = grid[::3, plan.river_row : plan.river_row + 2]
    yield _plain(banks[:, [0, 0, 1, 1]] + SQUARE * STREET_WIDTH, ASPHALT)
    yield _plain(plan.corners + SQUARE * 4, (158, 156, 150))
    yield plan.corners, GROUND[plan.function] * rng.uniform(0.94, 1.06, (len(plan), 1))
    park = np.flatnonzero(plan.built_share < 1)
    yield _plain(plan.strips(park, plan.built_share[park], np.ones(len(park))), GRASS)


def _fields(plan: Plan, rng: np.random.Generator) -> Iterator[Coat]:
    """Three furrowed fields on each open block."""
    furrows = 42
    farms = np.flatnonzero(plan.function == OPEN_SPACE)
    furrow = np.tile(np.arange(furrows), len(farms))
    crops = np.repeat(_varied(CROPS, 3 * len(farms), rng), furrows // 3, axis=0)
    outlines = plan.strips(np.repeat(farms, furrows), furrow / furrows, (furrow + 1) / furrows)
    yield outlines, crops * (1 - 0.05 * (furrow % 2) + rng.normal(0, 0.01, len(furrow)))[:, None]


def _cars_and_trees(plan: Plan, rng: np.random.Generator) -> Iterator[Coat]:
    block = np.repeat(np.arange(len(plan)), CARS_PER_BLOCK[plan.function])
    east = rng.uniform(0.03, 0.97, len(block)) * plan.built_share[block]
    centre = plan.at(block, east, rng.choice([0.03, 0.47, 0.53, 0.97], len(block)))
    yield plan.place(block, centre, SQUARE * [1.8, 4.4]), _varied(CARS, len(block), rng)

    block = np.repeat(np.arange(len(plan)), TREES_PER_BLOCK[plan.function])
    east, north = rng.uniform(0.02, 0.98, (2, len(block)))
    # Around fields, trees stand in hedges.
    north = np.where(plan.function[block] == OPEN_SPACE, 0.03 + 0.94 * north.round(), north)
    angle = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    radius = rng.uniform(2.5, 5, (len(block), 1, 1)) * rng.uniform(0.8, 1.2, (len(block), 8, 1))
    crowns = plan.at(block, east, north)[:, None] + radius * np.c_[np.cos(angle), np.sin(angle)]
    yield _plain(crowns + np.array([-1.5, 2.0]), SHADOW)
    yield crowns, _varied(TREES, len(block), rng)


def _oval(radius: float, straight: float = STRAIGHT) -> np.ndarray:
    angle = np.linspace(-np.pi / 2, np.pi / 2, 20)
    bend = np.c_[straight / 2 + radius * np.cos(angle), radius * np.sin(angle)]
    return np.concatenate([bend, -bend])


def _tracks(plan: Plan) -> Iterator[Coat]:
    """Running tracks around marked football pitches."""
    block = np.flatnonzero(plan.has_track)
    centre = plan.at(block, np.full(len(block), 0.5), np.full(len(block), 0.395))
    outer = INNER_RADIUS + LANES_WIDTH
    for outline, colour in [
        (_oval(outer + 0.8), (190, 184, 176)),
        (_oval(outer), TRACK),
        (_oval(INNER_RADIUS + 0.5), WHITE),
        (_oval(INNER_RADIUS), TURF),
        (SQUARE * [101, 65], WHITE),
        (SQUARE * [100, 64], TURF),
        (_oval(9.4, straight=0), WHITE),
        (_oval(8.9, straight=0), TURF),
        (SQUARE * [0.3, 64], WHITE),
    ]:
        yield _plain(plan.place(block, centre, outline), colour)


def _roofs(plan: Plan, built: Footprints, rng: np.random.Generator) -> Iterator[Coat]:
    function = plan.function[built.block]

    def part(which: np.ndarray, outline: np.ndarray) -> np.ndarray:
        """`outline` is in fractions of the footprint."""
        return plan.place(
            built.block[which], built.centre[which], outline * built.size[which, None]
        )

    roofs = part(np.arange(len(function)), SQUARE)
    shadows = roofs + np.minimum(built.height, 36)[:, None, None] * [-0.22, 0.3]
    hull = [roofs[:, :3], shadows[:, 2:], shadows[:, :1]]
    yield _plain(np.concatenate(hull, axis=1), SHADOW)

    colour = np.empty((len(function), 3))
    for code, palette in enumerate(ROOFS):
        colour[function == code] = _varied(palette, int(np.sum(function == code)), rng)
    yield roofs, colour

    pitched = np.isin(function, [RESIDENTIAL, PUBLIC])
    north_slope = np.array([[-0.5, 0.5], [-0.25, 0], [0.25, 0], [0.5, 0.5]])
    yield part(pitched, north_slope), colour[pitched] * 0.72
    sheds = function == INDUSTRIAL
    for rib in np.linspace(-0.4, 0.4, 7):
        yield part(sheds, SQUARE * [0.025, 0.94] + [rib, 0]), colour[sheds] * 0.84
    towers = function == COMMERCIAL
    yield part(towers, SQUARE * 0.88), colour[towers] * 0.88
    for shade in (0.55, 1.15, 0.7, 1.2):
        plant = SQUARE * 0.18 + rng.uniform(-0.3, 0.3, (towers.sum(), 1, 2))
        yield part(towers, plant), colour[towers] * shade
