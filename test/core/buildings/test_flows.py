import numpy as np
import pytest
from scipy import sparse

from ufa.core.activity.calendar import Calendar
from ufa.core.activity.counting import Events
from ufa.core.buildings import flows
from ufa.core.buildings.evidence import Footprints
from ufa.core.buildings.gathering import cell_size, gathered

RADIUS, FUNCTIONS = 300, 3


class Town:
    """Random buildings and trips, and the paper's equations 1 to 3 written out in full."""

    def __init__(self, seed, buildings=30, trips=400):
        rng = np.random.default_rng(seed)
        area = rng.uniform(50, 9000, buildings)
        self.buildings = Footprints(rng.uniform(0, 1500, (buildings, 2)), area, area, area)
        self.functions = rng.integers(FUNCTIONS, size=buildings)
        self.xy = rng.uniform(-400, 1900, (2, trips, 2)).round(2)
        self.xy[1, :5] = np.nan
        seconds = np.cumsum(
            [rng.integers(7 * 86_400, size=trips), rng.integers(3600, size=trips)], 0
        )
        self.hours, self.weight = seconds // 3600 % 24, rng.integers(1, 4, trips)
        times = np.datetime64("2024-07-08T00:00:00") + seconds.astype("m8[s]")
        events = [Events(xy, time, self.weight) for xy, time in zip(self.xy, times, strict=True)]
        calendar = Calendar.of("none", None, None)
        self.trips = gathered(events, calendar, self.buildings, RADIUS, cell_size(RADIUS))
        self.reach = flows.even_reach(self.buildings, self.trips.places, RADIUS)

    def brute_force(self):
        count = len(self.buildings)
        matrix = np.zeros((2, 24, count, count))
        for trip, weight in enumerate(self.weight):
            gaps = np.linalg.norm(self.xy[:, trip, None] - self.buildings.xy, axis=2)
            origins, destinations = gaps - np.sqrt(self.buildings.area / np.pi) <= RADIUS
            for end in (0, 1):
                matrix[end, self.hours[end, trip]] += weight * np.outer(origins, destinations)
        of_function = np.eye(FUNCTIONS)[self.functions]
        outflows = np.einsum("tij,jk->ikt", matrix[0], of_function)
        inflows = np.einsum("tij,ik->jkt", matrix[1], of_function)
        return np.stack([outflows, inflows], axis=1)

    def flows(self):
        return flows.FunctionFlows(self.trips, self.reach, self.reach)(self.functions, FUNCTIONS)


@pytest.mark.parametrize("seed", range(4))
def test_flows_equal_the_building_by_building_matrix(seed):
    town = Town(seed)
    expected = town.brute_force()
    assert expected.sum() > 1000
    np.testing.assert_array_equal(town.flows(), expected)
    deviation = expected.std(axis=-1, ddof=1, keepdims=True)
    z = (expected - expected.mean(axis=-1, keepdims=True)) / np.where(deviation > 0, deviation, 1)
    np.testing.assert_allclose(flows.z_scores(town.flows()), z, atol=1e-5)


def test_a_sample_still_trades_with_every_building():
    town = Town(0)
    rows = np.unique(town.functions, return_index=True)[1]
    members = sparse.csr_matrix(np.eye(FUNCTIONS)[town.functions].T)
    sampled = flows.FunctionFlows(town.trips, town.reach[rows], members @ town.reach)
    np.testing.assert_array_equal(
        sampled(np.arange(FUNCTIONS), FUNCTIONS), town.brute_force()[rows]
    )


def test_many_trips_are_gathered_in_cells_at_little_cost():
    town = Town(0, trips=12_000)
    assert len(town.trips.places) < 2_500
    expected = town.brute_force()
    assert np.abs(town.flows() - expected).sum() < 0.1 * expected.sum()


def test_a_flat_series_becomes_zeros():
    assert not flows.z_scores(np.array([[0] * 24, [0.1] * 24, [1e7 / 3] * 24], np.float32)).any()


def test_weighting_by_distance_tells_neighbours_apart():
    area = np.array([100.0, 100, 100, 100, 0])
    xy = np.array([[0.0, 0], [80, 0], [0, 250], [0, 900], [0, 0]])
    buildings, kerbs = Footprints(xy, area, area, area), np.array([[0.0, -5], [80, -5]])
    weights = flows.weighted_reach(buildings, kerbs, RADIUS).toarray()
    assert weights[:3].max(axis=1) == pytest.approx(1)
    assert weights[0, 1] == weights[1, 0] < 0.1
    assert not weights[3:].any()
    assert flows.even_reach(buildings, kerbs, RADIUS).toarray().sum(axis=1).tolist() == [
        2,
        2,
        2,
        0,
        0,
    ]
