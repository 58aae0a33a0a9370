"""Detect Playgrounds against SAHI, with the same weights at the same ground resolution."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from osgeo import gdal
from qgis.core import QgsVectorLayer

from ufa.benchmarks.measure import Measurement, best_of_three, timed_command
from ufa.core.imagery.boxes import iou
from ufa.scripts.dev import HOME

# SAHI's usual slice of 512 pixels at the model's 1.5 m, in the orthophoto's pixels of 0.5 m.
SLICE = 1536
SAHI = "sahi==0.12.8"


def doubled(source: Path, scratch: Path) -> Path:
    """Four copies of the raster in one file, two by two."""
    with gdal.Open(str(source)) as original:
        west, step, _, north, _, _ = original.GetGeoTransform()
        side = original.RasterXSize * step
    copies = [
        gdal.Translate("", str(source), format="VRT", outputBounds=[x, y, x + side, y - side])
        for x in (west, west + side)
        for y in (north, north - side)
    ]
    path = scratch / "fourfold.tif"
    options = ["TILED=YES", "COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=90"]
    gdal.Translate(str(path), gdal.BuildVRT("", copies), creationOptions=options)
    return path


def boxes_of(layer: QgsVectorLayer) -> np.ndarray:
    boxes = [f.geometry().boundingBox().toRectF().getCoords() for f in layer.getFeatures()]
    return np.reshape(boxes, (-1, 4))


def with_plugin(job: str, image: Path, output: Path) -> tuple[Measurement, np.ndarray]:
    command = ["qgis_process", "run", "ufa:detectplaygrounds", "--"]
    measured, _ = timed_command(job, "ufa", [*command, f"IMAGERY={image}", f"OUTPUT={output}"])
    boxes = boxes_of(QgsVectorLayer(str(output)))
    return replace(measured, remark=f"{len(boxes)} found"), boxes


def sahi_folder() -> Path:
    """SAHI is installed on first use, apart from the environment but using its PyTorch."""
    folder = HOME / SAHI.replace("==", "-")
    if not folder.exists():
        install = ["-m", "pip", "install", "--quiet", "--no-deps", f"--target={folder}"]
        subprocess.run([sys.executable, *install, SAHI, "fire", "termcolor"], check=True)
    return folder


def with_sahi(job: str, image: Path, ours: np.ndarray) -> Measurement:
    paths = os.pathsep.join([os.environ.get("PYTHONPATH", ""), str(sahi_folder())])
    command = [sys.executable, "-m", "ufa.benchmarks.detection_with_sahi", image, SLICE]
    measured, text = timed_command(job, "SAHI", command, {**os.environ, "PYTHONPATH": paths})
    with gdal.Open(str(image)) as raster:
        west, step, _, north, _, _ = raster.GetGeoTransform()
    found = np.reshape(json.loads(text.splitlines()[-1]), (-1, 5))
    theirs = found[:, [0, 3, 2, 1]] * step * [1, -1, 1, -1] + [west, north, west, north]
    is_ours = (iou(theirs, ours) >= 0.5).any(axis=1)
    remark = f"{len(theirs)} found, {is_ours.sum()} of them also by ufa"
    if not is_ours.all():
        remark += f"; the others' confidence is at most {found[~is_ours, 4].max():.2f}"
    return replace(measured, remark=remark)


def run(data: Path, scratch: Path) -> list[Measurement]:
    ortho = data / "pardubice" / "ortho_50cm.tif"

    def both(job: str, image: Path) -> list[Measurement]:
        measured, boxes = with_plugin(job, image, scratch / f"{image.stem}.gpkg")
        return [measured, with_sahi(job, image, boxes)]

    small = best_of_three(lambda: both("22.5 km² at 0.5 m", ortho))
    return small + both("90 km² at 0.5 m", doubled(ortho, scratch))
