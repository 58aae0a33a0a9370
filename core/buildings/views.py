"""How each of the three settings sees the buildings, and clusters a sample of them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, cast

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ufa.core.activity.cube import Cube
from ufa.core.buildings import flows, rhythm
from ufa.core.buildings.clustering import Clusterer, IterativeKMeans
from ufa.core.buildings.evidence import Activity, Footprints
from ufa.core.buildings.flows import FunctionFlows
from ufa.core.buildings.warping import WarpedMedoids
from ufa.core.learning.method import Features, Settings
from ufa.core.pois.categories import SCHEMES

NEIGHBOURS = 12
# Events, and shops' worth of POIs, that a building needs before its own count for half.
TRIP_PRIOR, PRESENCE_PRIOR, POI_PRIOR = 30, 3, 3
FLOW_WEIGHT, FLOW_SLOTS = 0.5, 4


class View(ABC):
    """`traits` are what can be said of a building before any function is known."""

    usual_count: ClassVar[int] = 6

    def __init__(self, features: Features, settings: Settings) -> None:
        self.settings = settings
        self.buildings: Footprints = features["buildings"]
        self.trips: Activity | None = features.get("trips")
        self.presence: Activity | None = features.get("presence")
        # (building, land use)
        self.pois: np.ndarray | None = features.get("pois")

    @cached_property
    def reach(self) -> sparse.csr_matrix:
        return flows.even_reach(self.buildings, self._trips.places, self.settings["RADIUS"])

    @cached_property
    def trip_cube(self) -> Cube | None:
        return self.trips and flows.reached_cube(self.trips, self.reach)

    @cached_property
    def vitality(self) -> Cube | None:
        if self.presence is None:
            return None
        radius = self.settings["VITALITY_RADIUS"]
        reach = flows.even_reach(self.buildings, self.presence.places, radius)
        return flows.reached_cube(self.presence, reach)

    @cached_property
    def seen(self) -> np.ndarray:
        """Which buildings have any of the evidence."""
        return np.any([cube.totals.any(axis=1) for cube in self._cubes], axis=0)

    @cached_property
    def traits(self) -> np.ndarray:
        return self._curves.reshape(len(self.buildings), -1)

    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """What to take from the traits, and to multiply them by, before they are compared."""
        return np.zeros(self.traits.shape[1]), np.ones(self.traits.shape[1])

    @abstractmethod
    def clusterer(self, rows: np.ndarray, values: np.ndarray, proxy: np.ndarray) -> Clusterer:
        """For the buildings `rows`, whose scaled traits are `values`.

        `proxy` is, for every building, the position in `rows` of the one that stands for it, or -1.
        """

    @property
    def _trips(self) -> Activity:
        return cast(Activity, self.trips)

    @property
    def _cubes(self) -> list[Cube]:
        return [cube for cube in (self.trip_cube, self.vitality) if cube]

    @cached_property
    def _curves(self) -> np.ndarray:
        """(building, series, hour) z-scores of the mean day; 0 at hours that are never covered."""
        parts = []
        for cube in self._cubes:
            covered = cube.days.any(axis=0)
            parts.append(np.zeros((*cube.totals.shape, 24), np.float32))
            parts[-1][..., covered] = flows.z_scores(cube.daily_means()[..., covered])
        return np.concatenate(parts, axis=1)

    def _function_flows(self, rows: np.ndarray, proxy: np.ndarray, slots: int) -> FunctionFlows:
        known = np.flatnonzero(proxy >= 0)
        members = sparse.csr_matrix(
            (np.ones(len(known), np.float32), (proxy[known], known)), (len(rows), len(proxy))
        )
        return FunctionFlows(self._trips, self.reach[rows], members @ self.reach, slots)

    def _iterative(self, describe: Callable, buildings: int) -> Clusterer:
        starts, rounds = self.settings["KMEANS_STARTS"], self.settings["MAX_ROUNDS"]
        return IterativeKMeans(describe, buildings, starts, rounds, self._tolerance)

    @property
    def _tolerance(self) -> float:
        return self.settings["TOLERANCE"] / 100


class PaperView(View):
    """Z-scored hourly flows to and from each function, and z-scored vitality."""

    @cached_property
    def trip_cube(self) -> Cube | None:
        if self.trips is None:
            return None
        weight = self.trips.weight * flows.linked(self.trips, self.reach)
        return flows.reached_cube(replace(self.trips, weight=weight), self.reach)

    def clusterer(self, rows: np.ndarray, values: np.ndarray, proxy: np.ndarray) -> Clusterer:
        if self.trips is None:
            return self._iterative(lambda functions, count: values, len(rows))
        function_flows, vitality = self._function_flows(rows, proxy, 24), values[:, 2 * 24 :]
        days = self.trips.days.sum(axis=0).astype(np.float32)
        covered = np.flatnonzero(days)

        def describe(functions: np.ndarray, count: int) -> np.ndarray:
            means = function_flows(functions, count).take(covered, axis=-1) / days[covered]
            return np.hstack([flows.z_scores(means).reshape(len(rows), -1), vitality])

        return self._iterative(describe, len(rows))


class WarpingView(View):
    """The daily curves of pick-ups, drop-offs and vitality, whatever the trips' other ends."""

    def clusterer(self, rows: np.ndarray, values: np.ndarray, proxy: np.ndarray) -> Clusterer:
        curves = values.reshape(len(rows), -1, 24)
        covered = curves.any(axis=(0, 1))
        covered[0] |= not covered.any()
        return WarpedMedoids(curves[..., covered], self.settings["MAX_ROUNDS"], self._tolerance)


class RefinedView(View):
    """Trips weighted by distance, the footprint's form, POIs and the next-door buildings."""

    usual_count = 8

    @cached_property
    def reach(self) -> sparse.csr_matrix:
        return flows.weighted_reach(self.buildings, self._trips.places, self.settings["RADIUS"])

    @cached_property
    def seen(self) -> np.ndarray:
        """Form alone names no function, so some sign of life must lie within the radius."""
        signs = [each.places for each in (self.trips, self.presence) if each]
        if self.pois is not None:
            signs.append(self.buildings.xy[self.pois.any(axis=1)])
        gap = cKDTree(np.vstack(signs)).query(self.buildings.xy)[0] - self.buildings.radius
        return (gap <= self.settings["RADIUS"]) & (self.buildings.area > 0)

    @cached_property
    def traits(self) -> np.ndarray:
        return np.hstack([values for _, values in self._groups]).astype(np.float32)

    def scaling(self) -> tuple[np.ndarray, np.ndarray]:
        """Each group's spread becomes its weight, however many columns it has."""
        means, factors = [], []
        for weight, values in self._groups:
            known = np.ma.masked_invalid(values[self.seen])
            means.append(known.mean(axis=0).filled(0))
            factors.append(np.full(values.shape[1], _factor(weight, known.var(axis=0).filled(0))))
        return np.concatenate(means), np.concatenate(factors)

    def clusterer(self, rows: np.ndarray, values: np.ndarray, proxy: np.ndarray) -> Clusterer:
        if self.trips is None:
            return self._iterative(lambda functions, count: values, len(rows))
        function_flows = self._function_flows(rows, proxy, FLOW_SLOTS)
        trips = cast(Cube, self.trip_cube).totals[rows].sum(axis=1).reshape(-1, 1, 1, 1)

        def describe(functions: np.ndarray, count: int) -> np.ndarray:
            by_function = function_flows(functions, count)
            # Each trip's far end is shared among the buildings around it, and so counted often.
            by_function *= trips / np.maximum(by_function.sum(axis=(1, 2, 3), keepdims=True), 1e-9)
            shares = rhythm.root_shares(by_function, TRIP_PRIOR)
            scaled = shares * _factor(FLOW_WEIGHT, shares.var(axis=0))
            return np.hstack([values, scaled], dtype=np.float32)

        return self._iterative(describe, len(rows))

    @cached_property
    def _groups(self) -> list[tuple[float, np.ndarray]]:
        """Weight and (building, trait) values. Trips, form and POIs weigh about the same."""
        area, height = np.log(self.buildings.area + 10), np.log(self.buildings.height + 3)
        compactness = (
            4 * np.pi * self.buildings.area / np.maximum(self.buildings.perimeter, 1e-9) ** 2
        )
        groups = [(0.6, area), (0.6, height), (0.5, compactness)]
        groups += [(0.35, self._next_door(area)), (0.35, self._next_door(height))]
        if trips := self.trip_cube:
            groups.append((1.0, rhythm.root_shares(rhythm.commuting(trips.counts), TRIP_PRIOR / 3)))
            groups.append((0.7, rhythm.root_shares(rhythm.in_three_hours(trips), TRIP_PRIOR)))
        if vitality := self.vitality:
            shares = rhythm.root_shares(rhythm.in_three_hours(vitality), PRESENCE_PRIOR)
            groups += [(0.3 if trips else 1.0, shares), (0.3, np.log1p(vitality.totals))]
        if self.pois is not None:
            shops = self.pois[:, SCHEMES["land_use"].index("commercial")]
            groups += [(1.0, poi_shares(self.pois)), (0.5, np.log1p(self._next_door(shops)))]
        return [(weight, values.reshape(len(area), -1)) for weight, values in groups]

    @cached_property
    def _neighbours(self) -> np.ndarray:
        xy = self.buildings.xy
        return cKDTree(xy).query(xy, np.arange(min(NEIGHBOURS + 1, len(xy))) + 1)[1]

    def _next_door(self, values: np.ndarray) -> np.ndarray:
        around = np.where(self.buildings.area > 0, values, np.nan)[self._neighbours]
        return np.ma.masked_invalid(around).mean(axis=1).filled(np.nan)


VIEWS: dict[str, type[View]] = {"refined": RefinedView, "paper": PaperView, "dtw": WarpingView}


def poi_shares(weights: np.ndarray) -> np.ndarray:
    """They stay near 0 for a building with one small shop, which is seldom its main use."""
    return weights / (weights.sum(axis=1, keepdims=True) + POI_PRIOR)


def _factor(weight: float, variances: np.ndarray) -> float:
    spread = float(np.sqrt(variances.sum()))
    return weight / spread if spread > 1e-3 else 0.0
