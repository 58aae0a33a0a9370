import json
import subprocess

import processing
import pytest

from ufa.algorithms.workflows import WORKFLOWS
from ufa.scripts import make_workflows as making
from ufa.test import cases
from ufa.test.helpers import column, legend


@pytest.fixture(scope="module")
def small_city(tmp_path_factory):
    return cases.city_files(30, tmp_path_factory.mktemp("small"))


@pytest.mark.parametrize("key", WORKFLOWS)
def test_runs_from_raw_layers_to_a_styled_map_and_a_report(key, small_city, tmp_path):
    workflow = cases.algorithm(key)
    assert workflow.validate() == (True, [])
    wanted = {parameter.name() for parameter in workflow.parameterDefinitions()}
    given = {**small_city, "LABEL_FIELD": "function", "mixed_use": "TEMPORARY_OUTPUT"}
    parameters = {name: value for name, value in given.items() if name in wanted}
    report = tmp_path / "report.html"
    result = processing.run(
        f"ufa:{key}", {**parameters, "output": "memory:", "report": str(report)}
    )
    assert len(set(column(result["output"], "ufa_class"))) > 1
    assert legend(result["output"])[-1] == "No data"
    assert "<img" in report.read_text(encoding="utf-8")


def test_manhattan_as_a_model_through_qgis_process(data, tmp_path):
    links = {"UNITS": "labelunits"}
    cluster = making.Step("clusterhds", ["TRIPS"], links, making.LABEL, making.RESULTS)
    model = making.build("Manhattan", "", [making.BLOCKS, making.LABELS, cluster])
    model.toFile(str(tmp_path / "job.model3"))
    folder = data / "manhattan"
    parameters = {
        "ROADS": folder / "roads.gpkg",
        "BOUNDARY": folder / "land.gpkg",
        "LAND_USE": folder / "lots.gpkg",
        "LABEL_FIELD": "function",
        "TRIPS": folder / "trips.parquet",
        "output": tmp_path / "functions.gpkg",
        "report": tmp_path / "report.html",
    }
    command = ["qgis_process", "--json", "run", str(tmp_path / "job.model3"), "--"]
    printed = subprocess.check_output([*command, *(f"{k}={v}" for k, v in parameters.items())])
    output = json.loads(printed)["results"]["output"]
    assert len(column(output, "ufa_class")) > 2500
    assert legend(output) == [
        *("commercial", "industrial", "open_space", "public", "residential", "No data")
    ]


def test_san_francisco_from_raw_fixes(data):
    folder = data / "san_francisco"
    trips = processing.run(
        "ufa:extracttrips",
        {
            "FILES": str(folder / "fixes.parquet"),
            "TIME_ZONE": "America/Los_Angeles",
            "CLEAN": False,
            "OUTPUT": "memory:",
        },
    )
    assert [trips[n] for n in ("PICKUPS", "DROPOFFS", "TRIP_COUNT")] == [131_851, 131_875, 131_757]
    step = processing.run(
        "ufa:generateblocks", {"ROADS": str(folder / "streets.gpkg"), "OUTPUT": "memory:"}
    )
    for name in ("computestet", "clusterhds"):
        inputs = {"UNITS": step["OUTPUT"], "TRIPS": trips["OUTPUT"], "OUTPUT": "memory:"}
        step = processing.run(f"ufa:{name}", inputs)
    assert legend(step["OUTPUT"]) == [*(f"Cluster {n}" for n in range(1, 9)), "No data"]
    assert max(column(step["OUTPUT"], "ufa_stet")) > 1
