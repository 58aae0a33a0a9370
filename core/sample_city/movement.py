"""Two weeks of taxi trips, their GPS fixes, and where people are."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ufa.core.sample_city.plan import (
    COMMERCIAL,
    DAYS,
    FIRST_DAY,
    FUNCTIONS,
    INDUSTRIAL,
    OPEN_SPACE,
    PUBLIC,
    RESIDENTIAL,
    Features,
    Plan,
)

HOUR, DAY = 3600, 86_400
TRIPS_PER_BLOCK = 150
SIGHTINGS_PER_BLOCK = 60
OUTSKIRTS_ACTIVITY = 0.005
RANDOM_TRIPS = 0.05
KERB_DISTANCE = 2.0

# Origin, destination, peak hour and weight.
WORKDAY_FLOWS = [
    (RESIDENTIAL, INDUSTRIAL, 5.5, 3),
    (RESIDENTIAL, PUBLIC, 7.5, 3),
    (RESIDENTIAL, COMMERCIAL, 9.5, 2),
    (INDUSTRIAL, INDUSTRIAL, 2.5, 2),
    (INDUSTRIAL, COMMERCIAL, 11.5, 1),
    (INDUSTRIAL, RESIDENTIAL, 17.5, 3),
    (PUBLIC, PUBLIC, 10.5, 2),
    (PUBLIC, OPEN_SPACE, 15.5, 3),
    (PUBLIC, RESIDENTIAL, 15.5, 1),
    (COMMERCIAL, COMMERCIAL, 13.0, 3),
    (COMMERCIAL, RESIDENTIAL, 22.5, 3),
    (OPEN_SPACE, OPEN_SPACE, 17.5, 1),
    (OPEN_SPACE, COMMERCIAL, 19.5, 2),
    (OPEN_SPACE, RESIDENTIAL, 19.5, 1),
]
REST_DAY_FLOWS = [
    (RESIDENTIAL, OPEN_SPACE, 9.5, 4),
    (RESIDENTIAL, INDUSTRIAL, 5.5, 2),
    (RESIDENTIAL, PUBLIC, 7.5, 2),
    (INDUSTRIAL, INDUSTRIAL, 2.5, 1),
    (INDUSTRIAL, RESIDENTIAL, 17.5, 2),
    (PUBLIC, PUBLIC, 10.5, 1),
    (PUBLIC, OPEN_SPACE, 15.5, 2),
    (COMMERCIAL, COMMERCIAL, 13.0, 3),
    (COMMERCIAL, RESIDENTIAL, 22.5, 4),
    (OPEN_SPACE, OPEN_SPACE, 17.5, 2),
    (OPEN_SPACE, COMMERCIAL, 19.5, 3),
]
# The two hours at which each function is fullest.
BUSY_HOURS = np.array([[22.5, 6.0], [13.0, 20.0], [3.0, 8.0], [9.0, 11.5], [16.0, 18.0]])


@dataclass(frozen=True)
class Rides:
    """Trips in time order within each town. Times are seconds since the first midnight."""

    start_xy: np.ndarray
    end_xy: np.ndarray
    start: np.ndarray
    end: np.ndarray
    vehicle: np.ndarray


def simulate_rides(plan: Plan) -> Rides:
    rng = plan.random("trips")
    activity = _activity(plan)
    count = TRIPS_PER_BLOCK * len(plan)
    town = plan.town[rng.choice(len(plan), count, p=activity / activity.sum())]
    day = rng.integers(DAYS, size=count)

    flow = np.empty((count, 4))
    for flows, days in ((WORKDAY_FLOWS, day % 7 < 5), (REST_DAY_FLOWS, day % 7 >= 5)):
        table = np.array(flows)
        flow[days] = rng.choice(table, days.sum(), p=table[:, 3] / table[:, 3].sum())
    stray = rng.random(count) < RANDOM_TRIPS
    flow[stray, :3] = rng.random((stray.sum(), 3)) * [len(FUNCTIONS), len(FUNCTIONS), 24]

    start_xy, end_xy = (
        _kerb_points(plan, _pick_blocks(plan, town, function.astype(int), rng), rng)
        for function in flow.T[:2]
    )
    start = _seconds(day, flow[:, 2], rng)
    distance = np.abs(end_xy - start_xy).sum(axis=1)
    end = start + (120 + distance / rng.uniform(7, 10, count)).astype(int)

    # Leave out what is too short to be a fare, and what crosses the ends of the two weeks.
    kept = np.flatnonzero((distance > 300) & (start >= 60) & (end < DAYS * DAY))
    kept = kept[np.lexsort((start[kept], town[kept]))]
    vehicle = _dispatch(town[kept], start[kept], end[kept])
    return Rides(start_xy[kept], end_xy[kept], start[kept], end[kept], vehicle)


def trips(rides: Rides) -> Features:
    return shapely.linestrings(np.stack([rides.start_xy, rides.end_xy], axis=1)), {
        "start_time": FIRST_DAY + rides.start,
        "end_time": FIRST_DAY + rides.end,
        "vehicle": rides.vehicle,
    }


def gps_fixes(rides: Rides) -> Features:
    """Five fixes a trip: waiting, pick-up, one turn, arriving, drop-off."""
    turn_xy = np.column_stack([rides.end_xy[:, 0], rides.start_xy[:, 1]])
    legs = np.abs(rides.end_xy - rides.start_xy)
    driving = (rides.end - rides.start - 90) * legs[:, 0] / legs.sum(axis=1)
    turn = rides.start + 30 + driving.astype(int)
    xy = np.stack([rides.start_xy, rides.start_xy, turn_xy, rides.end_xy, rides.end_xy], axis=1)
    time = np.column_stack([rides.start - 30, rides.start, turn, rides.end - 30, rides.end])
    order = np.argsort(time, axis=None, kind="stable")
    return shapely.points(xy.reshape(-1, 2)[order]), {
        "vehicle": rides.vehicle[order // 5],
        "time": FIRST_DAY + time.ravel()[order],
        "occupied": np.array([0, 1, 1, 1, 0])[order % 5],
    }


def presence(plan: Plan) -> Features:
    rng = plan.random("presence")
    sightings = rng.poisson(SIGHTINGS_PER_BLOCK * np.where(plan.outskirts, 0.3, 1))
    block = np.repeat(np.arange(len(plan)), sightings)
    count = len(block)
    peak = BUSY_HOURS[plan.function[block], rng.integers(2, size=count)]
    peak = np.where(rng.random(count) < 0.15, rng.uniform(0, 24, count), peak)
    return shapely.points(plan.at(block, *rng.uniform(0.05, 0.95, (2, count)))), {
        "time": FIRST_DAY + _seconds(rng.integers(DAYS, size=count), peak, rng),
        "count": 1 + rng.poisson(2, count),
    }


def _activity(plan: Plan) -> np.ndarray:
    busyness = plan.random("activity").uniform(0.7, 1.3, len(plan))
    return busyness * np.where(plan.outskirts, OUTSKIRTS_ACTIVITY, 1)


def _seconds(day: np.ndarray, peak_hour: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return day * DAY + (rng.normal(peak_hour, 1.0) * HOUR).astype(int) % DAY


def _pick_blocks(
    plan: Plan, town: np.ndarray, function: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """A block of each town and function, in proportion to its activity."""
    group = plan.town * len(FUNCTIONS) + plan.function
    order = np.argsort(group, kind="stable")
    activity = _activity(plan)
    # Each group's shares add up to one, so group g owns the stretch from g to g + 1.
    ladder = np.cumsum((activity / np.bincount(group, activity)[group])[order])
    wanted = town * len(FUNCTIONS) + function + rng.uniform(1e-6, 1 - 1e-6, len(town))
    return order[np.searchsorted(ladder, wanted)]


def _kerb_points(plan: Plan, block: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Stops in the street beside each block, but never across the street from the outskirts."""
    on_west_or_east = rng.random(len(block)) < 0.4
    far_side = rng.random(len(block)) < 0.5
    position = np.where(on_west_or_east, plan.column[block], plan.row[block])
    last = np.where(on_west_or_east, plan.column.max(), plan.row.max())
    far_side = (far_side | (position == 1)) & (position != last - 1)
    gap = KERB_DISTANCE / plan.size[block, np.where(on_west_or_east, 0, 1)]
    across = np.where(far_side, 1 + gap, -gap)
    along = rng.uniform(0.12, 0.88, len(block))
    return plan.at(block, *np.where(on_west_or_east, [across, along], [along, across]))


def _dispatch(town: np.ndarray, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Hand each town's trips to its cabs in turn, with cabs enough to reach every next fare."""
    offset = town * 2 * DAYS * DAY
    number = np.arange(len(town))
    fleet = (np.searchsorted(offset + start, offset + end + 600) - number).max()
    return town * fleet + number % fleet + 1
