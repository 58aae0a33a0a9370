"""The default setting, which tells neighbouring buildings apart."""

from __future__ import annotations

from functools import cached_property
from typing import cast

import numpy as np
from scipy import sparse
from scipy.spatial import cKDTree

from ufa.core.activity.cube import Cube
from ufa.core.buildings import flows, rhythm
from ufa.core.buildings.clustering import Clusterer
from ufa.core.buildings.views import View
from ufa.core.pois.categories import SCHEMES

NEIGHBOURS = 12
# Events, and shops' worth of POIs, that a building needs before its own count for half.
TRIP_PRIOR, PRESENCE_PRIOR, POI_PRIOR = 30, 3, 3
FLOW_WEIGHT, FLOW_SLOTS = 0.5, 4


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


def poi_shares(weights: np.ndarray) -> np.ndarray:
    """They stay near 0 for a building with one small shop, which is seldom its main use."""
    return weights / (weights.sum(axis=1, keepdims=True) + POI_PRIOR)


def _factor(weight: float, variances: np.ndarray) -> float:
    spread = float(np.sqrt(variances.sum()))
    return weight / spread if spread > 1e-3 else 0.0
