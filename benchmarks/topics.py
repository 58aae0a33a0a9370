"""FCE Fusion, Discover Topics and POI Functions on Manhattan's blocks, and on grids over it."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import processing
from gensim.models import LdaModel

from ufa.benchmarks.blocks import native
from ufa.benchmarks.measure import Measurement, timed
from ufa.core.methods.topics_models import learn_topics
from ufa.core.progress import Progress

# Metres. Over Manhattan these give about 350, 2,500 and 25,000 cells.
CELL_SIZES = (500, 168, 50)
CRS = "EPSG:32618"


def labelled_grid(city: Path, size: int, scratch: Path) -> tuple[str, int]:
    land = native("reprojectlayer", str(city / "land.gpkg"), TARGET_CRS=CRS)
    land = native("multiparttosingleparts", native("subdivide", native("fixgeometries", land)))
    grid = native("creategrid", None, TYPE=2, EXTENT=land, HSPACING=size, VSPACING=size, CRS=CRS)
    processing.run("native:createspatialindex", {"INPUT": grid})
    cells = native("extractbylocation", grid, PREDICATE=[0], INTERSECT=land)
    values = {
        "UNITS": cells,
        "LAND_USE": str(city / "lots.gpkg"),
        "LABEL_FIELD": "function",
        "OUTPUT": str(scratch / f"grid_{size}.gpkg"),
    }
    return processing.run("ufa:labelunits", values)["OUTPUT"], cells.featureCount()


def measure(job: str, algorithm: str, values: dict[str, Any], scratch: Path) -> Measurement:
    outputs = {"OUTPUT": str(scratch / "out.gpkg"), "REPORT": str(scratch / "report.html")}
    results: dict[str, Any] = {}
    tool = f"ufa:{algorithm}"
    found = timed(job, tool, lambda: results.update(processing.run(tool, values | outputs)))
    remark = f"kappa {results['KAPPA']:.3f}" if "KAPPA" in results else ""
    return Measurement(job, tool, found.seconds, remark=remark)


def against_stock_gensim() -> list[Measurement]:
    """One start of the topic model alone, on documents drawn from planted topics."""
    generator = np.random.default_rng(0)
    rates = generator.dirichlet([0.5] * 7, 2500) @ generator.dirichlet([2] * 48, 7)
    documents = generator.poisson(200 * rates).astype(float)
    corpus = [[(word, n) for word, n in enumerate(row) if n] for row in documents.tolist()]
    job = "LDA, 2,500 synthetic documents, 7 topics, 4 passes"
    return [
        timed(job, "ufa", partial(learn_topics, documents, 7, 4, 0, Progress())),
        timed(job, "gensim", partial(LdaModel, corpus, 7, passes=4, eval_every=None)),
    ]


def run(data: Path, scratch: Path) -> list[Measurement]:
    city = data / "manhattan"
    blocks = {"UNITS": str(city / "benchmark_blocks.gpkg"), "FOLD_FIELD": "fold_spatial"}
    layers = {"2,719 blocks": blocks | {"LABEL_FIELD": "label"}}
    for size in CELL_SIZES:
        grid, count = labelled_grid(city, size, scratch)
        layers[f"{count:,} cells of {size} m"] = {"UNITS": grid, "LABEL_FIELD": "ufa_label"}
    trips, pois = {"TRIPS": str(city / "trips.parquet")}, {"POIS": str(city / "pois.gpkg")}
    sources = {"fcefusion": trips, "discovertopics": trips | pois, "poifunctions": pois}
    return [
        measure(job, algorithm, units | evidence, scratch)
        for algorithm, evidence in sources.items()
        for job, units in layers.items()
    ] + against_stock_gensim()
