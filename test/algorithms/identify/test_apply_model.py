import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from qgis.core import QgsProcessingException

from ufa.test import cases
from ufa.test.helpers import column, run

STORED = Path(__file__).parents[2] / "stored"
SUPERVISED = ["identifyfunctions", "clusterhds", "fcefusion", "discovertopics", "asoefusion"]


def sources(name, city):
    return {parameter: city[output] for parameter, output in cases.CASES[name][0].items()}


@pytest.fixture(scope="module")
def model(city, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "模型.ufamodel"
    inputs = {"UNITS": city["OUTPUT"], "BUILDINGS": city["BUILDINGS"]}
    run("identifyfunctions", **inputs, LABEL_FIELD="function", VALIDATION="none", MODEL_OUTPUT=path)
    return path


@pytest.mark.parametrize("name", SUPERVISED)
def test_the_same_data_gives_the_same_map(name, city, tmp_path):
    path, inputs = tmp_path / "model.ufamodel", sources(name, city)
    fitted = run(name, **inputs, LABEL_FIELD="label", VALIDATION="none", MODEL_OUTPUT=path)[
        "OUTPUT"
    ]
    applied = run("applymodel", **inputs, MODEL=path)["OUTPUT"]
    assert column(applied, "ufa_class") == column(fitted, "ufa_class")
    assert column(applied, "ufa_conf") == pytest.approx(column(fitted, "ufa_conf"), abs=1e-4)
    with zipfile.ZipFile(path) as archive:
        assert {Path(entry).suffix for entry in archive.namelist()} <= {".json", ".npy"}
        assert json.loads(archive.read("contents.json"))["format_version"] == 1


def test_maps_another_city_and_flags_strange_units(model, tmp_path):
    other = run("createsamplecity", SEED=5, BUILDINGS="memory:")
    inputs = {"BUILDINGS": other["BUILDINGS"], "MODEL": model}
    blocks = run("applymodel", UNITS=other["OUTPUT"], **inputs)["OUTPUT"]
    assert np.mean(np.array(column(blocks, "ufa_class")) == column(blocks, "function")) > 0.8
    cells = run("applymodel", CELL_SIZE=40, **inputs)["OUTPUT"]
    flagged = [np.nanmean(np.array(column(each, "ufa_novel"), float)) for each in (blocks, cells)]
    assert flagged[0] < 0.15
    assert flagged[1] > 0.5


def test_a_missing_source_is_named(model, city):
    with pytest.raises(QgsProcessingException, match=r"fitted with .*BUILDINGS"):
        run("applymodel", MODEL=model, UNITS=city["OUTPUT"], POIS=city["POIS"])


def rewritten(model, path, **changes):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(json.loads(data) | changes) if "json" in name else data)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda model, path: path.write_bytes(model.read_bytes()[:5000]), "is damaged"),
        (lambda model, path: path.write_text("hello"), "is damaged"),
        (lambda model, path: rewritten(model, path, state={}), "is damaged"),
        (lambda model, path: rewritten(model, path, algorithm="os:system"), "is damaged"),
        (lambda model, path: rewritten(model, path, format_version=99), "newer release"),
        (lambda model, path: None, "could not be read"),
    ],
)
def test_a_bad_file_gets_a_message(model, city, tmp_path, damage, message):
    damage(model, path := tmp_path / "bad.ufamodel")
    with pytest.raises(QgsProcessingException, match=message):
        run("applymodel", MODEL=path, UNITS=city["OUTPUT"], BUILDINGS=city["BUILDINGS"])


@pytest.mark.parametrize("path", sorted(STORED.glob("*.ufamodel")), ids=lambda path: path.stem)
def test_models_of_earlier_releases_still_map_the_sample_city(path, city):
    """Each was fitted on the sample city of SIZE 60. Never make these files again; add new ones."""
    name = path.stem.rpartition("-")[0]
    output = run("applymodel", MODEL=path, **sources(name, city))["OUTPUT"]
    assert np.mean(np.array(column(output, "ufa_class")) == column(output, "function")) > 0.5


def test_the_fields_that_it_was_fitted_on_are_used_again(city, tmp_path):
    inputs, path = {"UNITS": city["OUTPUT"], "POIS": city["POIS"]}, tmp_path / "model.ufamodel"
    fitted = run("identifyfunctions", **inputs, CATEGORY_FIELD="name", MODEL_OUTPUT=path)["OUTPUT"]
    applied = run("applymodel", **inputs, MODEL=path)["OUTPUT"]
    assert column(applied, "ufa_conf") == column(fitted, "ufa_conf")
