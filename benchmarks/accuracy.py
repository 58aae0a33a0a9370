"""Scores of Identify Urban Functions and the papers' methods on Manhattan's blocks."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np
import processing
from qgis.core import QgsFeatureRequest, QgsVariantUtils, QgsVectorLayer

from ufa.benchmarks.measure import Measurement
from ufa.core.learning.labels import Labels, encode
from ufa.core.learning.outcome import Prediction
from ufa.core.learning.scores import Scores
from ufa.core.report.confidence import calibration_error

FILES = {
    "TRIPS": "trips.parquet",
    "POIS": "pois.gpkg",
    "BUILDINGS": "buildings.gpkg",
    "PRESENCE": "checkins.csv.gz",
}
SCORED = {"LABEL_FIELD": "label", "FOLD_FIELD": "fold_spatial"}


def values(layer: QgsVectorLayer, field: str) -> np.ndarray:
    found = [feature[field] for feature in layer.getFeatures()]
    return np.array([None if QgsVariantUtils.isNull(v) else v for v in found], dtype=object)


class Manhattan:
    def __init__(self, data: Path) -> None:
        self.sources = {name: str(data / "manhattan" / file) for name, file in FILES.items()}
        self.blocks = QgsVectorLayer(str(data / "manhattan" / "benchmark_blocks.gpkg"))
        self.truth = values(self.blocks, "label")

    def labelled(self, labels: np.ndarray) -> QgsVectorLayer:
        layer = self.blocks.materialize(QgsFeatureRequest())
        index = layer.fields().indexOf("label")
        rows = zip(layer.getFeatures(), labels, strict=True)
        layer.dataProvider().changeAttributeValues({f.id(): {index: v} for f, v in rows})
        return layer

    def run(self, algorithm: str, *sources: str, **parameters: object) -> QgsVectorLayer:
        inputs = {name: self.sources[name] for name in sources or FILES}
        inputs |= {"UNITS": self.blocks, "OUTPUT": "memory:"}
        return processing.run(f"ufa:{algorithm}", inputs | parameters)["OUTPUT"]

    def classes_from(self, known: np.ndarray) -> np.ndarray:
        """The map when only the units in the mask `known` have their label."""
        units = self.labelled(np.where(known, self.truth, np.array(None)))
        output = self.run("identifyfunctions", UNITS=units, LABEL_FIELD="label", VALIDATION="none")
        return values(output, "ufa_class")


def scores(truth: np.ndarray, predicted: np.ndarray) -> Scores:
    classes, codes = encode([*truth, *predicted])
    return Scores.of(codes[: len(truth)], codes[len(truth) :], len(classes))


def summary(truth: np.ndarray, predicted: np.ndarray) -> str:
    s = scores(truth, predicted)
    return f"OA {s.accuracy:.3f}, kappa {s.kappa:.3f}, macro F1 {s.macro_f1:.3f}"


def run(data: Path, scratch: Path) -> list[Measurement]:
    city, rows = Manhattan(data), []

    def score(job: str, algorithm: str, *sources: str, **parameters: object) -> None:
        start = time.perf_counter()
        output = city.run(algorithm, *sources, **parameters)
        seconds, labelled = time.perf_counter() - start, "LABEL_FIELD" in parameters
        predicted = values(output, "ufa_cv" if labelled else "ufa_class")
        rows.append(
            Measurement(job, algorithm, seconds, None, summary(values(output, "label"), predicted))
        )

    report = str(scratch / "report.html")
    score("all sources, with the report", "identifyfunctions", **SCORED, REPORT=report)
    for source in ("TRIPS", "POIS", "BUILDINGS"):
        score(f"{source} alone", "identifyfunctions", source, **SCORED)
    score("no labels", "identifyfunctions")
    shuffled = city.labelled(np.random.default_rng(0).permutation(city.truth))
    score("shuffled labels", "identifyfunctions", **SCORED, UNITS=shuffled)
    score("trips", "clusterhds", "TRIPS", **SCORED)
    paper = {"CLUSTERS": 45, "SMOOTHING": 0, "RESTARTS": 1}
    score("trips, the paper's settings", "clusterhds", "TRIPS", **SCORED, **paper)
    return [*rows, hidden_by_hand(city)]


def hidden_by_hand(city: Manhattan) -> Measurement:
    """The reported score is honest if hiding each fold's labels from outside gives the same."""
    start, folds = time.perf_counter(), values(city.blocks, "fold_spatial")
    classes, codes = encode(list(city.truth))
    predicted, probabilities = (
        np.full(len(folds), None),
        np.full((len(folds), len(classes)), np.nan),
    )
    for fold in set(folds):
        rows = folds == fold
        units = city.labelled(np.where(rows, np.array(None), city.truth))
        output = city.run("identifyfunctions", UNITS=units, LABEL_FIELD="label", VALIDATION="none")
        predicted[rows] = values(output, "ufa_class")[rows]
        for code in range(len(classes)):
            probabilities[rows, code] = values(output, f"ufa_p{code + 1}").astype(float)[rows]
    chosen = np.array([-1 if name is None else classes.index(name) for name in predicted])
    error = calibration_error(
        Labels(classes, codes, np.empty(0)), Prediction(chosen, probabilities)
    )
    remark = f"{summary(city.truth, predicted)}, calibration error {error:.3f}"
    seconds = time.perf_counter() - start
    return Measurement(
        "each fold's labels hidden from outside", "identifyfunctions", seconds, None, remark
    )
