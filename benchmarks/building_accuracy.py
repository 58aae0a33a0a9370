"""Scores of Identify Building Functions on Manhattan's buildings."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np
import pandas as pd
import processing
from qgis.core import QgsVectorLayer

from ufa.benchmarks.accuracy import FILES, summary, values
from ufa.benchmarks.blocks import native
from ufa.benchmarks.measure import Measurement

# The number of each building's 1 km tile, by column and then row.
TILE = (
    "with_variable('at', centroid(transform($geometry, @layer_crs, 'EPSG:32618')), "
    "floor(x(@at) / 1000) * 10000 + floor(y(@at) / 1000))"
)
SETTINGS: dict[str, dict[str, object]] = {
    "labels, tiles dealt in turn": {"LABEL_FIELD": "function", "FOLD_FIELD": "fold"},
    "no labels": {},
    "no labels, CHOOSE_CLUSTERS": {"CHOOSE_CLUSTERS": True},
    "no labels, POIs and form": {"TRIPS": None, "PRESENCE": None},
    "no labels, no POIs": {"POIS": None},
    "no labels, paper": {"METHOD": "paper"},
    "no labels, dtw": {"METHOD": "dtw"},
}


def with_folds(path: str, scratch: Path) -> str:
    tiled = native("fieldcalculator", path, FIELD_NAME="fold", FIELD_TYPE=1, FORMULA=TILE)
    folds = np.unique(values(tiled, "fold"), return_inverse=True)[1] % 5
    index = tiled.fields().indexOf("fold")
    rows = zip(tiled.getFeatures(), folds.tolist(), strict=True)
    tiled.dataProvider().changeAttributeValues({f.id(): {index: fold} for f, fold in rows})
    return native("savefeatures", tiled, str(scratch / "buildings.gpkg"))


def majority_labels(truth: np.ndarray, clusters: np.ndarray) -> np.ndarray:
    names = pd.crosstab(clusters, truth).idxmax(axis=1).to_dict()
    return np.array([names.get(cluster) for cluster in clusters], object)


def run(data: Path, scratch: Path) -> list[Measurement]:
    inputs = {name: str(data / "manhattan" / file) for name, file in FILES.items()}
    inputs["BUILDINGS"] = with_folds(inputs["BUILDINGS"], scratch)
    rows = []
    for number, (job, settings) in enumerate(SETTINGS.items()):
        start, path = time.perf_counter(), str(scratch / f"{number}.gpkg")
        processing.run("ufa:buildingfunctions", inputs | settings | {"OUTPUT": path})
        seconds, output = time.perf_counter() - start, QgsVectorLayer(path)
        truth = values(output, "function")
        if "LABEL_FIELD" in settings:
            predicted = values(output, "ufa_cv")
        else:
            predicted = majority_labels(truth, values(output, "ufa_clust"))
        rows.append(Measurement(job, "buildingfunctions", seconds, None, summary(truth, predicted)))
    return rows
