"""Every algorithm on the sample city at two sizes, on files, on memory layers and by qgis_process.

UFA_BENCH_ONLY, a list of ids separated by commas, picks some.
"""

from __future__ import annotations

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import processing
from qgis.core import QgsFeatureRequest, QgsVectorLayer

from ufa.benchmarks.measure import Measurement, timed, timed_command

SIZES = (200, 2000)
LOADING = (
    "import time, qgis.core; app = qgis.core.QgsApplication([], False); app.initQgis();"
    "import processing; start = time.perf_counter();"
    "import ufa; plugin = ufa.classFactory(None); plugin.initProcessing();"
    "print(time.perf_counter() - start); plugin.unload()"
)


def in_memory(path: object) -> object:
    if not str(path).partition("|")[0].endswith(".gpkg"):
        return path
    layer = QgsVectorLayer(str(path))
    return layer.materialize(QgsFeatureRequest())


def run(data: Path, scratch: Path) -> list[Measurement]:
    from ufa.test import cases

    loading = float(subprocess.check_output([sys.executable, "-c", LOADING]))
    rows = [Measurement("loading the plugin", "", loading)]
    names = [name for name in cases.CASES if name != "setup"]
    names = [name for name in names if name in os.environ.get("UFA_BENCH_ONLY", name).split(",")]
    for size in SIZES:
        files = cases.city_files(size, scratch / f"city{size}")
        for name in names:
            job, given = f"{name}, {size} blocks", cases.parameters(name, files)
            given = {key: value for key, value in given.items() if key != "FOLDS"}
            given |= {"SIZE": size} if name == "createsamplecity" else {}
            outputs = cases.all_outputs(name, scratch / name)
            on_files, call = given | outputs, partial(processing.run, f"ufa:{name}")
            layers = {key: in_memory(value) for key, value in given.items()}
            layers |= dict.fromkeys(outputs, "TEMPORARY_OUTPUT")
            command = ["qgis_process", "run", f"ufa:{name}", "--"]
            command += [f"{key}={value}" for key, value in on_files.items()]
            rows += [
                timed(job, "files", partial(call, on_files)),
                timed(job, "memory", partial(call, layers)),
                timed_command(job, "qgis_process", command)[0],
            ]
            print(job, *(f"{row.seconds:.1f}" for row in rows[-3:]), file=sys.stderr)
    return rows
