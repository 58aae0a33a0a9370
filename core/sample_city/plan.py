"""The sample city's streets, river, blocks and planted functions."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np
import shapely

FUNCTIONS = np.array(["residential", "commercial", "industrial", "public", "open_space"], object)
RESIDENTIAL, COMMERCIAL, INDUSTRIAL, PUBLIC, OPEN_SPACE = range(5)

# Open sea in the North Atlantic, so that nobody takes the city for a real one.
EPSG = 32625
ORIGIN = np.array([500_000.0, 4_400_000.0])

FIRST_DAY = np.datetime64("2024-07-08", "s")  # a Monday
DAYS = 14

STREET_WIDTH = 12.0
RIVER_WIDTH = 70.0
LABELLED_SHARE = 0.6

Columns = dict[str, np.ndarray]
Features = tuple[np.ndarray, Columns]


@dataclass(frozen=True)
class Plan:
    """A grid of streets that bends with its river. Arrays of blocks have one row for each.

    A large city is a mosaic of towns of about 200 blocks. Each town holds every function, in
    districts about 600 m wide, and its trips stay inside it.
    """

    seed: int
    junctions: np.ndarray  # (columns + 1, rows + 2, 2); the river takes one more row
    river_row: int
    column: np.ndarray
    row: np.ndarray
    corners: np.ndarray  # (blocks, 4, 2), anticlockwise from the south-west
    function: np.ndarray
    town: np.ndarray
    ring: np.ndarray  # blocks between this one and the city's edge
    built_share: np.ndarray  # of the block's width, from the west; the rest is a pocket park
    has_track: np.ndarray

    def __len__(self) -> int:
        return len(self.function)

    @property
    def outskirts(self) -> np.ndarray:
        return self.ring == 0

    @property
    def size(self) -> np.ndarray:
        """Each block's width and depth in metres."""
        return np.linalg.norm(self.corners[:, [1, 3]] - self.corners[:, :1], axis=2)

    def random(self, subject: str) -> np.random.Generator:
        """A stream for one subject, so that skipping an output does not change the others."""
        return np.random.default_rng([self.seed, zlib.crc32(subject.encode())])

    def at(self, block: np.ndarray, east: np.ndarray, north: np.ndarray) -> np.ndarray:
        """The points at fractions `east` and `north` across their blocks."""
        origin = self.corners[block, 0]
        along, up = self.corners[block, 1] - origin, self.corners[block, 3] - origin
        return origin + along * east[:, None] + up * north[:, None]

    def place(self, block: np.ndarray, centre: np.ndarray, outline: np.ndarray) -> np.ndarray:
        """Outlines (n, corners, 2) in metres, turned to face their blocks' streets."""
        along = self.corners[block, 1] - self.corners[block, 0]
        along /= np.linalg.norm(along, axis=1, keepdims=True)
        up = along[:, ::-1] * [-1, 1]
        return centre[:, None] + outline[..., :1] * along[:, None] + outline[..., 1:] * up[:, None]

    def strips(self, block: np.ndarray, west: np.ndarray, east: np.ndarray) -> np.ndarray:
        """Corners of the parts of blocks between two fractions of their width."""
        south, north = np.zeros(len(block)), np.ones(len(block))
        corners = [(west, south), (east, south), (east, north), (west, north)]
        return np.stack([self.at(block, *corner) for corner in corners], axis=1)


def plan_city(size: int, seed: int) -> Plan:
    """A city of about `size` blocks."""
    rng = np.random.default_rng(seed)
    columns = max(4, round((size * 0.75) ** 0.5))
    rows = max(4, round(size / columns))
    river_row = rows // 2

    # Even the narrowest block holds a 400 m running track.
    x = np.r_[0, np.cumsum(rng.uniform(200, 220, columns))]
    depths = np.insert(rng.uniform(135, 150, rows), river_row, RIVER_WIDTH)
    y = np.r_[0, np.cumsum(depths)]
    bend = 30 * np.sin(x / 420 + rng.uniform(0, 2 * np.pi))
    junctions = ORIGIN + np.stack(np.broadcast_arrays(x[:, None], y + bend[:, None]), axis=2)

    row, column = np.divmod(np.arange(rows * columns), columns)
    function, town = _districts(column, row, rng)
    street = row + (row >= river_row)
    cell = junctions[column[:, None] + [0, 1, 1, 0], street[:, None] + [0, 0, 1, 1]]
    along = cell[:, 1] - cell[:, 0]
    along *= STREET_WIDTH / 2 / along[:, :1]
    up = np.array([0, STREET_WIDTH / 2])
    corners = cell + np.stack([up + along, up - along, -up - along, along - up], axis=1)

    has_track = (function == PUBLIC) & (rng.random(len(function)) < 0.6)
    has_park = (function != OPEN_SPACE) & ~has_track & (rng.random(len(function)) < 0.3)
    return Plan(
        seed=seed,
        junctions=junctions,
        river_row=river_row,
        column=column,
        row=row,
        corners=corners,
        function=function,
        town=town,
        ring=np.min([column, columns - 1 - column, row, rows - 1 - row], axis=0),
        built_share=np.where(has_park, rng.uniform(0.7, 0.85, len(function)), 1.0),
        has_track=has_track,
    )


def _districts(
    column: np.ndarray, row: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each block's function and town."""
    columns, rows = column.max() + 1, row.max() + 1
    towns = max(1, round(columns / 12))
    side = 4 if columns >= 9 else 3
    town_x, x = np.divmod(column * towns * side // columns, side)
    town_y, y = np.divmod(row * towns * side // rows, side)
    town = town_y * towns + town_x
    # Stepping by two functions a row puts every function both in the centre and on the edge.
    order = rng.permuted(np.tile(np.arange(len(FUNCTIONS)), (towns**2, 1)), axis=1)
    return order[town, (x + 2 * y) % len(FUNCTIONS)], town


def blocks(plan: Plan) -> Features:
    """`label` is the planted function on a share of each function's blocks, else null."""
    rng = plan.random("labels")
    label = np.full(len(plan), None, object)
    for code, name in enumerate(FUNCTIONS):
        members = rng.permutation(np.flatnonzero(plan.function == code))
        label[members[: int(np.ceil(LABELLED_SHARE * len(members)))]] = name
    number = np.arange(1, len(plan) + 1)
    return shapely.polygons(plan.corners), {
        "block_id": number,
        "name": np.array([f"Synthetic block {n}" for n in number], object),
        "function": FUNCTIONS[plan.function],
        "label": label,
    }


def land_use(plan: Plan) -> Features:
    """One lot for the built part of each block, and one for its pocket park."""
    block = np.arange(len(plan))
    park = np.flatnonzero(plan.built_share < 1)
    corners = [
        plan.strips(block, np.zeros(len(plan)), plan.built_share),
        plan.strips(park, plan.built_share[park], np.ones(len(park))),
    ]
    function = np.r_[plan.function, np.full(len(park), OPEN_SPACE)]
    return shapely.polygons(np.concatenate(corners)), {"function": FUNCTIONS[function]}


def roads(plan: Plan) -> Features:
    """Streets that are not split at junctions, bridges on the main ones, and park footways."""
    lines: list[np.ndarray] = []
    classes: list[str] = []
    last_column, last_row = np.array(plan.junctions.shape[:2]) - 1
    for column, street in enumerate(plan.junctions):
        if column % 3 == 0 or column == last_column:
            lines.append(street)
            classes.append("secondary")
        else:
            lines += np.split(street, [plan.river_row + 1])
            classes += ["residential"] * 2
    for row, street in enumerate(plan.junctions.swapaxes(0, 1)):
        is_main = row in (0, plan.river_row, plan.river_row + 1, last_row)
        lines.append(street)
        classes.append("secondary" if is_main else "residential")
    footways = plan.corners[(plan.function == OPEN_SPACE) & ~plan.outskirts][:, [0, 2]]
    lines += list(footways)
    classes += ["footway"] * len(footways)
    shapes = np.array([shapely.linestrings(line) for line in lines])
    return shapes, {"highway": np.array(classes, object)}


def water(plan: Plan) -> Features:
    quay = [0, STREET_WIDTH / 2 + 2]
    south = plan.junctions[:, plan.river_row] + quay
    north = plan.junctions[::-1, plan.river_row + 1] - quay
    river = shapely.polygons([np.concatenate([south, north])])
    return river, {"name": np.array(["Synthetic River"], object)}
