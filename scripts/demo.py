"""`dev.py demo [FOLDER]`: the main job on the sample city, as a project, a picture and a report."""

from __future__ import annotations

import sys
import tempfile
from pathlib import Path

from qgis.core import QgsProject, QgsReferencedRectangle, QgsVectorLayer

from ufa.scripts.headless import start_qgis
from ufa.scripts.map_picture import save_map


def main(folder: Path) -> None:
    start_qgis()
    import processing

    def run(algorithm: str, *outputs: str, **parameters: object) -> dict:
        print(f"Running ufa:{algorithm}", file=sys.stderr)
        return processing.run(f"ufa:{algorithm}", {**{n: path(n) for n in outputs}, **parameters})

    def path(name: str) -> str:
        return str(folder / f"{name.lower()}.gpkg")

    layers = ("ROADS", "WATER", "LAND_USE", "GPS", "POIS", "BUILDINGS")
    city = run("createsamplecity", *layers)
    run("generateblocks", ROADS=city["ROADS"], WATER=city["WATER"], OUTPUT=path("blocks"))
    run("extracttrips", INPUT=city["GPS"], OUTPUT=path("trips"))
    run(
        "labelunits",
        UNITS=path("blocks"),
        LAND_USE=city["LAND_USE"],
        LABEL_FIELD="function",
        OUTPUT=path("labelled"),
    )
    result = run(
        "identifyfunctions",
        UNITS=path("labelled"),
        LABEL_FIELD="ufa_label",
        TRIPS=path("trips"),
        POIS=city["POIS"],
        BUILDINGS=city["BUILDINGS"],
        OUTPUT=path("functions"),
        REPORT=str(folder / "report.html"),
    )

    functions = QgsVectorLayer(result["OUTPUT"], "Functions (synthetic sample city)")
    context = [QgsVectorLayer(city[name], name.title()) for name in ("ROADS", "WATER")]
    project = QgsProject.instance()
    project.setCrs(functions.crs())
    project.addMapLayers([functions, *context])
    project.viewSettings().setDefaultViewExtent(
        QgsReferencedRectangle(functions.extent(), functions.crs())
    )
    project.write(str(folder / "demo.qgz"))
    save_map([functions, *context], folder / "map.png")
    project.clear()
    print(f"QGIS project: {folder / 'demo.qgz'}")
    print(f"Map picture:  {folder / 'map.png'}")
    print(f"Report:       {result['REPORT']}")
    print("The city is synthetic, so its scores say nothing of real accuracy.")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else tempfile.mkdtemp(prefix="ufa-demo-")).resolve())
