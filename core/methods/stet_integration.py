"""Equation 1 of Qian and others (2020): trips decide where STET ≥ ε, and imagery elsewhere."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from ufa.core.activity import stet
from ufa.core.activity.cube import Cube
from ufa.core.arrays import at_most
from ufa.core.columns import Column
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.imagery.columns import playground_columns, scene_columns
from ufa.core.learning.folds import inner_splits
from ufa.core.learning.labels import UNKNOWN, Labels, most_likely
from ufa.core.learning.method import Features, Method, State
from ufa.core.learning.trees import Trees, tree_arrays, trees_proba
from ufa.core.methods.cluster_hds import ClusterHds
from ufa.core.methods.stet_integration_report import threshold_section, tree_section
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

DECILES = np.arange(11) / 10
DEPTHS = (2, 3, 4, 5, 6, 8)
PAPER_DEPTH = 5
TUNING_FOLDS = 10
# The threshold and the depth are chosen on a sample of this size, so that time grows linearly.
MOST_TUNING_UNITS = 2000


@dataclass(frozen=True)
class Evidence:
    """`table` is the paper's table 4: STET, and then what the imagery says."""

    trips: Cube
    table: np.ndarray

    @property
    def stet(self) -> np.ndarray:
        return self.table[:, 0]

    @property
    def has_imagery(self) -> np.ndarray:
        return ~np.isnan(self.table).any(axis=1)

    def of(self, rows: np.ndarray) -> Evidence:
        return Evidence(replace(self.trips, counts=self.trips.counts[rows]), self.table[rows])


def fit_tree(table: np.ndarray, labels: Labels, depth: int, seed: int) -> Trees | None:
    rows = labels.known & ~np.isnan(table).any(axis=1)
    if not rows.any():
        return None
    tree = DecisionTreeClassifier(criterion="entropy", max_depth=depth, random_state=seed)
    tree.fit(table[rows], labels.codes[rows])
    return tree_arrays([tree], tree.classes_, len(labels.classes))


def threshold_at(values: np.ndarray, quantile: float) -> float:
    """The ends leave every unit to one side, in this city and in any other."""
    if quantile in (0, 1):
        return np.inf if quantile else 0.0
    return float(np.nanquantile(values, quantile))


class StetIntegration(Method):
    stored = ("days", "factor", "scenes", "quantile", "tree")
    fits_side_by_side = True

    # How many days of each hour the training data covers, and what its densities were scaled by.
    days: np.ndarray
    factor: float
    scenes: list[str]
    quantile: float
    threshold: float
    # Either side is None when no labelled unit has its evidence.
    trajectory: ClusterHds | None
    tree: Trees | None
    # For the report: the sample on which settings were chosen, and its classes at each decile.
    _tuning: tuple[Evidence, Labels]
    curve: np.ndarray | None

    def prepare(self, features: Features, progress: Progress) -> None:
        cube = features["trips"]
        self.days, self.scenes = cube.days.sum(axis=0), list(features["scenes"])
        self.factor = stet.scale_factor(stet.hourly_density(cube, features["area"]), progress)

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        evidence = self._evidence(features)
        self.thresholds = [threshold_at(evidence.stet, decile) for decile in DECILES]
        sample = at_most(MOST_TUNING_UNITS, np.flatnonzero(labels.known), self.seed)
        tuning = evidence.of(sample), labels.of(sample)
        self.depth = self.settings["TREE_DEPTH"] or self._best_depth(*tuning, progress.part(0, 0.2))
        self._tuning, self.curve = tuning, None
        self.quantile = self.settings["THRESHOLD_QUANTILE"]
        if self.quantile is None:
            self.curve = self._cross_validated(*tuning, progress.part(0.2, 0.9))
            right = (self.curve == tuning[1].codes).sum(axis=1)
            # Of equally good thresholds, the one nearest the paper's starting point, the median.
            self.quantile = float(DECILES[np.lexsort((np.abs(DECILES - 0.5), -right))[0]])
        self.threshold = threshold_at(evidence.stet, self.quantile)
        self.trajectory, self.tree = self._fit_sides(
            evidence, labels, self.threshold, progress.part(0.9, 1)
        )
        if self.trajectory is None and self.tree is None:
            raise UfaError(tr("Too few labelled units have trips or imagery. Label more units."))
        progress.info(
            tr(
                "Trips decide from a STET of {threshold:.4g}, the {quantile:.0%} quantile. The "
                "tree may be {depth} deep.",
                threshold=self.threshold,
                quantile=self.quantile,
                depth=self.depth,
            )
        )

    def predict_proba(self, features: Features) -> np.ndarray:
        evidence = self._evidence(features)
        sides = self._predict_sides(evidence, self.trajectory, self.tree)
        self.by_trips, probabilities = self._integrate(evidence, *sides, self.threshold)
        self.decided = ~np.isnan(probabilities[:, 0])
        return probabilities

    def columns(self, features: Features) -> dict[str, Column]:
        side = np.array(["imagery", "trips"], object)[self.by_trips.astype(int)]
        return {
            "side": Column(np.where(self.decided, side, np.array(None)), tr("Decided by")),
            **self._table_columns(features),
        }

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        if self.curve is None:
            self.curve = self._cross_validated(*self._tuning, progress)
        names = [column.alias for column in self._table_columns(features).values()]
        return [
            threshold_section(self._tuning[1], self.curve, self.thresholds, self.quantile),
            *([] if self.tree is None else [tree_section(self.tree, names, self.classes)]),
        ]

    def descriptors(self, features: Features) -> np.ndarray:
        return self._evidence(features).table

    def state(self) -> State:
        return {
            **super().state(),
            # JSON has no infinity.
            "threshold": np.array([self.threshold]),
            "trajectory": self.trajectory and self.trajectory.state(),
        }

    def restore(self, state: State) -> None:
        super().restore(state)
        self.threshold, self.trajectory = float(state["threshold"][0]), None
        if state["trajectory"]:
            self.trajectory = self._new_trajectory()
            self.trajectory.restore(state["trajectory"])

    def _table_columns(self, features: Features) -> dict[str, Column]:
        if list(features["scenes"]) != self.scenes:
            raise UfaError(tr("The scene classifier has changed since this model was saved."))
        cube = features["trips"]
        # STET grows with the period, so other data is brought to the training data's length.
        lengthening = self.days / np.maximum(cube.days.sum(axis=0), 1e-9)
        lengthening[self.days == cube.days.sum(axis=0)] = 1
        density = stet.hourly_density(cube, features["area"]) * lengthening
        return {
            "stet": Column(stet.stet(density, self.factor), tr("STET")),
            **scene_columns(features["scenes"]),
            **playground_columns(features["playgrounds"]),
        }

    def _evidence(self, features: Features) -> Evidence:
        columns = self._table_columns(features).values()
        return Evidence(features["trips"], np.column_stack([column.values for column in columns]))

    def _new_trajectory(self, **changes: int) -> ClusterHds:
        trajectory = ClusterHds(self.settings | changes)
        trajectory.classes = self.classes
        return trajectory

    def _fit_sides(
        self,
        evidence: Evidence,
        labels: Labels,
        threshold: float,
        progress: Progress,
        **changes: int,
    ) -> tuple[ClusterHds | None, Trees | None]:
        for_trips = for_imagery = labels
        if self.settings["TRAIN_ON"] == "own_side":
            busy = evidence.stet >= threshold
            for_trips, for_imagery = labels.hidden(~busy), labels.hidden(busy)
        trajectory = None
        if evidence.trips.totals[for_trips.known].any():
            trajectory = self._new_trajectory(**changes)
            trajectory.fit({"trips": evidence.trips}, for_trips, progress.part(1, 1))
        return trajectory, fit_tree(evidence.table, for_imagery, self.depth, self.seed)

    def _predict_sides(
        self, evidence: Evidence, trajectory: ClusterHds | None, tree: Trees | None
    ) -> tuple[np.ndarray, np.ndarray]:
        from_trips = from_imagery = np.full((len(evidence.table), len(self.classes)), np.nan)
        if trajectory is not None:
            from_trips = trajectory.predict_proba({"trips": evidence.trips})
        if tree is not None:
            leaves = trees_proba(tree, evidence.table)
            from_imagery = np.where(evidence.has_imagery[:, None], leaves, np.nan)
        return from_trips, from_imagery

    def _integrate(
        self, evidence: Evidence, from_trips: np.ndarray, from_imagery: np.ndarray, threshold: float
    ) -> tuple[np.ndarray, np.ndarray]:
        """Whether trips decide each unit, and its probabilities."""
        by_trips = evidence.stet >= threshold
        # A unit unknown to its own side goes to the other, unless just one side was asked for.
        if self.settings["THRESHOLD_QUANTILE"] not in (0, 1):
            by_trips = (by_trips | np.isnan(from_imagery[:, 0])) & ~np.isnan(from_trips[:, 0])
        return by_trips, np.where(by_trips[:, None], from_trips, from_imagery)

    def _best_depth(self, evidence: Evidence, labels: Labels, progress: Progress) -> int:
        """The depth that is right most often out of fold; the shallower of equals."""
        right = np.zeros(len(DEPTHS))
        for training, rows in progress.over(list(inner_splits(labels, TUNING_FOLDS, self.seed))):
            rows = rows & evidence.has_imagery
            for index, depth in enumerate(DEPTHS):
                if rows.any() and (tree := fit_tree(evidence.table, training, depth, self.seed)):
                    predicted = trees_proba(tree, evidence.table[rows]).argmax(axis=1)
                    right[index] += (predicted == labels.codes[rows]).sum()
        return DEPTHS[right.argmax()] if right.any() else PAPER_DEPTH

    def _cross_validated(
        self, evidence: Evidence, labels: Labels, progress: Progress
    ) -> np.ndarray:
        """(decile, unit): each unit's class out of fold, with the threshold at that decile."""
        predicted = np.full((len(DECILES), len(labels.codes)), UNKNOWN)
        for (training, rows), step in progress.steps(
            list(inner_splits(labels, TUNING_FOLDS, self.seed))
        ):
            unseen = evidence.of(rows)
            for index, threshold in enumerate(self.thresholds):
                if index == 0 or self.settings["TRAIN_ON"] == "own_side":
                    # One clustering is enough to rank thresholds, and there are dozens to fit.
                    fitted = self._fit_sides(evidence, training, threshold, step, RESTARTS=1)
                    sides = self._predict_sides(unseen, *fitted)
                predicted[index, rows] = most_likely(self._integrate(unseen, *sides, threshold)[1])
        return predicted
