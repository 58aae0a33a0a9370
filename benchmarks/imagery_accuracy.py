"""The bundled models in Pardubice, a city that they were not trained on."""

from __future__ import annotations

import time
from pathlib import Path

import numpy as np
import processing
from osgeo import gdal

from ufa.benchmarks.accuracy import values
from ufa.benchmarks.blocks import native
from ufa.benchmarks.detection import boxes_of
from ufa.benchmarks.measure import Measurement
from ufa.core.imagery.boxes import iou

SURE = 0.7
RESAMPLINGS: dict[str, dict[str, object]] = {
    "at 0.3 m": {"xRes": 0.3, "yRes": 0.3, "resampleAlg": "cubic"},
    "at 1 m": {"xRes": 1, "yRes": 1, "resampleAlg": "average"},
    "in Web Mercator": {"dstSRS": "EPSG:3857", "resampleAlg": "bilinear"},
}


def detections(image: Path) -> np.ndarray:
    found = processing.run("ufa:detectplaygrounds", {"IMAGERY": str(image), "OUTPUT": "memory:"})
    layer = native("reprojectlayer", found["OUTPUT"], TARGET_CRS="EPSG:32633")
    return np.column_stack([boxes_of(layer), values(layer, "ufa_conf").astype(float)])


def scene_accuracy(folder: Path, image: Path) -> str:
    inputs = {"UNITS": str(folder / "benchmark_cells.gpkg"), "IMAGERY": str(image)}
    cells = processing.run("ufa:classifyscenes", inputs | {"OUTPUT": "memory:"})["OUTPUT"]
    largest = np.argmax([values(cells, f"ufa_{name}") for name in ("house", "fact", "bare")], 0)
    found = np.array(["residential", "industrial", "farmland_or_grass"])[largest]
    return f"{np.sum(found == values(cells, 'label'))} of {len(found)} right"


def run(data: Path, scratch: Path) -> list[Measurement]:
    ortho, rows = data / "pardubice" / "ortho_50cm.tif", []

    def note(job: str, tool: str, start: float, remark: str) -> None:
        rows.append(Measurement(job, tool, time.perf_counter() - start, None, remark))

    note("cells", "classifyscenes", time.perf_counter(), scene_accuracy(ortho.parent, ortho))
    start, found = time.perf_counter(), detections(ortho)
    sure = found[found[:, 4] > SURE]
    note("at 0.5 m", "detectplaygrounds", start, f"{len(found)} found, {len(sure)} above {SURE}")
    for job, options in RESAMPLINGS.items():
        image = scratch / f"{job}.tif"
        gdal.Warp(str(image), str(ortho), creationOptions=["TILED=YES"], **options)
        start, overlaps = time.perf_counter(), iou(sure, detections(image)).max(axis=1)
        remark = f"{np.sum(overlaps >= 0.5)} found again, least IoU {overlaps.min():.2f}"
        note(job, "detectplaygrounds", start, remark)
    return rows
