"""Write the pictures in docs/images/ from Manhattan: the map, two dialogs and part of the report.

The report's picture needs Chromium.
"""

from __future__ import annotations

import os
import re
import subprocess
import tempfile
from pathlib import Path

from qgis.core import QgsProject, QgsVectorLayer

from ufa.benchmarks.__main__ import DATA
from ufa.scripts.headless import start_qgis
from ufa.scripts.map_picture import save_map

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
# Degrees. It lays Manhattan's avenues along the page.
ROTATION = 61


def save_dialog(algorithm: str, parameters: dict, height: int) -> None:
    from processing.gui.AlgorithmDialog import AlgorithmDialog

    dialog = AlgorithmDialog(
        start_qgis().processingRegistry().createAlgorithmById(f"ufa:{algorithm}")
    )
    dialog.setParameters(parameters)
    dialog.setStyleSheet("font-size: 9pt")
    dialog.show()
    dialog.resize(900, height)
    start_qgis().processEvents()
    dialog.grab().save(str(IMAGES / f"{algorithm}.png"))
    dialog.close()


def save_accuracy_section(report: Path) -> None:
    page = re.sub("<section><h2>Map.*?</section>", "", report.read_text(encoding="utf-8"), count=1)
    report.write_text(page, encoding="utf-8")
    options = [
        "--headless",
        "--disable-gpu",
        "--disable-background-networking",
        "--hide-scrollbars",
    ]
    options += ["--no-sandbox"] if os.geteuid() == 0 else []
    options += [f"--user-data-dir={report.parent / 'browser'}", "--window-size=900,1150"]
    screenshot = f"--screenshot={IMAGES / 'report.png'}"
    subprocess.run(
        ["chromium", *options, screenshot, report.as_uri()], check=True, capture_output=True
    )


def main(scratch: Path) -> None:
    start_qgis()
    import processing

    def layer(path: Path) -> QgsVectorLayer:
        name = path.name.partition(".")[0]
        return QgsProject.instance().addMapLayer(QgsVectorLayer(str(path), name))

    def run(algorithm: str, name: str, parameters: dict) -> QgsVectorLayer:
        output = scratch / f"{name}.gpkg"
        processing.run(f"ufa:{algorithm}", {**parameters, "OUTPUT": str(output)})
        return layer(output)

    city = {path.name.partition(".")[0]: layer(path) for path in (DATA / "manhattan").iterdir()}
    roads = {"ROADS": city["roads"], "BOUNDARY": city["land"]}
    land_use = {"LAND_USE": city["lots"], "LABEL_FIELD": "function"}
    blocks = run("generateblocks", "blocks", roads)
    sources = {
        "UNITS": run("labelunits", "labelled", {"UNITS": blocks, **land_use}),
        "LABEL_FIELD": "ufa_label",
        **{name: city[name.lower()] for name in ("TRIPS", "POIS", "BUILDINGS")},
    }
    report = scratch / "report.html"
    functions = run("identifyfunctions", "Manhattan", {**sources, "REPORT": str(report)})
    save_map([functions], IMAGES / "manhattan.png", (1200, 350), ROTATION)
    save_dialog("generateblocks", roads, 640)
    save_dialog("identifyfunctions", sources, 900)
    save_accuracy_section(report)
    QgsProject.instance().clear()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
