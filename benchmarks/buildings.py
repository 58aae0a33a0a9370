"""Identify Building Functions on Manhattan and on ten copies of it; ASOE; Building Metrics."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import processing
from osgeo import gdal

from ufa.benchmarks.accuracy import FILES
from ufa.benchmarks.blocks import native
from ufa.benchmarks.measure import Measurement, side_by_side, timed_command

COPIES = 10
# Degrees of longitude between the copies.
STEP = -0.2
SETTINGS = {
    "without labels": {},
    "with labels": {"LABEL_FIELD": "function"},
    "as in the paper": {"METHOD": "paper"},
}


def copied(folder: Path, scratch: Path) -> Path:
    """Ten Manhattans side by side, which share out the trips and check-ins of the one."""
    for name, fields in (("buildings", "height_m, function"), ("pois", "name, category")):
        degrees = str(scratch / f"{name}_degrees.gpkg")
        with gdal.ExceptionMgr():
            options = {"layerName": name, "dstSRS": "EPSG:4326"}
            gdal.VectorTranslate(degrees, str(folder / f"{name}.gpkg"), **options)
            copies = " UNION ALL ".join(
                f"SELECT ST_Translate(geom, {STEP * n}, 0, 0) AS geom, {fields} FROM {name}"  # nosec
                for n in range(COPIES)
            )
            target = str(scratch / f"{name}.gpkg")
            gdal.VectorTranslate(target, degrees, SQLStatement=copies, layerName=name)

    def spread(table: pd.DataFrame) -> pd.DataFrame:
        for column in table.filter(like="longitude"):
            table[column] += STEP * (np.arange(len(table)) % COPIES)
        return table

    spread(pd.read_parquet(folder / FILES["TRIPS"])).to_parquet(scratch / FILES["TRIPS"])
    spread(pd.read_csv(folder / FILES["PRESENCE"])).to_csv(scratch / FILES["PRESENCE"], index=False)
    return scratch


def from_the_shell(job: str, algorithm: str, scratch: Path, **values: object) -> Measurement:
    values |= {"OUTPUT": scratch / "output.gpkg", "REPORT": scratch / "report.html"}
    arguments = [f"--{name}={value}" for name, value in values.items()]
    command = ["qgis_process", "run", f"ufa:{algorithm}", *arguments]
    measurement, log = timed_command(job, f"ufa:{algorithm}", command)
    kappa = re.search(r"kappa -?\d\.\d+", log)
    return replace(measurement, remark=kappa[0] if kappa else "")


def building_functions(folder: Path, city: str, setting: str, scratch: Path) -> Measurement:
    inputs = {source: folder / name for source, name in FILES.items()}
    job = f"Building functions of {city}, {setting}"
    return from_the_shell(job, "buildingfunctions", scratch, **inputs, **SETTINGS[setting])


def stock_metrics(blocks: str, buildings: str, output: str) -> None:
    """The same figures but density, with a building in the block that holds its centroid."""
    layer = native("reprojectlayer", buildings, TARGET_CRS="EPSG:32618")
    formulas = {
        "a": "area($geometry)",
        "p": "perimeter($geometry)",
        "f": "max(round(height_m / 3), 1)",
        "r": "perimeter($geometry) / area($geometry)",
    }
    fields = [{"name": name, "type": 6, "expression": text} for name, text in formulas.items()]
    layer = native("centroids", native("refactorfields", layer, FIELDS_MAPPING=fields))
    processing.run("native:createspatialindex", {"INPUT": layer})
    count_sum_mean_deviation = [0, 5, 6, 8]
    native("joinbylocationsummary", blocks, output, JOIN=layer, SUMMARIES=count_sum_mean_deviation)


def building_metrics(folder: Path, scratch: Path) -> list[Measurement]:
    job = "Building indicators of Manhattan's blocks"
    blocks, buildings = str(folder / "benchmark_blocks.gpkg"), str(folder / "buildings.gpkg")
    values = {"UNITS": blocks, "BUILDINGS": buildings, "OUTPUT": str(scratch / "metrics.gpkg")}
    ours = partial(processing.run, "ufa:buildingmetrics", values)
    stock = partial(stock_metrics, blocks, buildings, str(scratch / "stock.gpkg"))
    return side_by_side(job, {"Building Metrics": ours, "stock QGIS tools": stock})


def run(data: Path, scratch: Path) -> list[Measurement]:
    manhattan = data / "manhattan"
    asoe = {
        "UNITS": manhattan / "benchmark_blocks.gpkg",
        "LABEL_FIELD": "label",
        "PURITY_FIELD": "purity",
        "FOLD_FIELD": "fold_spatial",
        "BUILDINGS": manhattan / "buildings.gpkg",
        "POIS": manhattan / "pois.gpkg",
        "POSTS": manhattan / "pois.gpkg",
    }
    cities = {"Manhattan": manhattan, "ten Manhattans": copied(manhattan, scratch)}
    return [
        *building_metrics(manhattan, scratch),
        from_the_shell(
            "ASOE on Manhattan's blocks, with its report", "asoefusion", scratch, **asoe
        ),
        *(
            building_functions(folder, city, setting, scratch)
            for city, folder in cities.items()
            for setting in SETTINGS
        ),
    ]
