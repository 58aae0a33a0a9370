"""How a setting sees the buildings and clusters a sample of them; and the paper's two settings."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import ClassVar, cast

import numpy as np
from scipy import sparse

from ufa.core.activity.cube import Cube
from ufa.core.buildings import flows
from ufa.core.buildings.clustering import Clusterer, IterativeKMeans
from ufa.core.buildings.evidence import NOWHERE, Activity, Footprints
from ufa.core.buildings.flows import FunctionFlows
from ufa.core.buildings.warping import WarpedMedoids
from ufa.core.learning.method import Features, Settings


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
        return flows.reached_cube(self.trips, self.reach) if self.trips else None

    @cached_property
    def vitality(self) -> Cube | None:
        return flows.reached_cube(self.presence, self._presence_reach) if self.presence else None

    def distinct_events(self, members: np.ndarray) -> float:
        """How many independent events lie behind the curves of the buildings in the mask.

        They are trip ends, or without trips presence points. Neighbours share theirs.
        """
        activity = self.trips or cast(Activity, self.presence)
        reach = self.reach if self.trips else self._presence_reach
        placed = activity.place != NOWHERE
        weights = np.broadcast_to(activity.weight, placed.shape)[placed]
        events = np.bincount(activity.place[placed], weights, len(activity.places))
        counted = (members.astype(np.float32) @ reach).astype(float)
        return float((counted @ events) ** 2 / max(counted**2 @ events, 1e-9))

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

    @cached_property
    def _presence_reach(self) -> sparse.csr_matrix:
        places = cast(Activity, self.presence).places
        return flows.even_reach(self.buildings, places, self.settings["VITALITY_RADIUS"])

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
        covered = np.asarray(curves.any(axis=(0, 1)))
        covered[0] |= not covered.any()
        return WarpedMedoids(curves[..., covered], self.settings["MAX_ROUNDS"], self._tolerance)
