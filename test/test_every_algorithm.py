"""What must hold for every algorithm. `cases.py` has the table."""

import json
import subprocess
import sys
import threading

import pytest
from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsFeatureRequest,
    QgsProcessingException,
)

from ufa.algorithms.workflows import WORKFLOWS
from ufa.core.worker.client import Worker
from ufa.test import cases
from ufa.test.cases import CASES
from ufa.test.helpers import Log, opened, run

WITH_INPUTS = [name for name, (inputs, _) in CASES.items() if inputs]
WITH_OUTPUTS = [name for name in CASES if name != "setup"]
WITH_TWO_INPUTS = [name for name, (inputs, _) in CASES.items() if len(inputs) > 1]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return cases.city_files(30, tmp_path_factory.mktemp("输入 'small' city"))


def spoiled(name, files, spoil):
    parameters = cases.parameters(name, files)
    first = next(iter(parameters))
    source = opened(parameters[first])
    layer = source.materialize(QgsFeatureRequest().setLimit(600))
    spoil(layer)
    return {**parameters, first: layer}


def refused(name, parameters, folder, message, log=None):
    """The run must end in `message`, with no traceback and no file."""
    with pytest.raises(QgsProcessingException, match=message) as raised:
        run(name, log, **{**cases.all_outputs(name, folder), **parameters})
    assert "Traceback" not in str(raised.value)
    assert not list(folder.iterdir())


def test_the_table_has_every_algorithm():
    provider = QgsApplication.processingRegistry().providerById("ufa")
    assert {each.name() for each in provider.algorithms()} == {*CASES, *WORKFLOWS}


@pytest.mark.parametrize("name", CASES)
def test_has_help(name):
    algorithm = cases.algorithm(name)
    assert algorithm.shortDescription().endswith(".")
    assert len(algorithm.shortHelpString()) > 150
    assert len(algorithm.tags()) > 2
    assert not algorithm.icon().isNull()
    for parameter in algorithm.parameterDefinitions():
        assert parameter.description() and parameter.help(), parameter.name()
        assert parameter.type() != "enum" or parameter.usesStaticStrings()
    plain = [
        parameter
        for parameter in algorithm.parameterDefinitions()
        if not parameter.flags() & Qgis.ProcessingParameterFlag.Advanced
        and not parameter.isDestination()
    ]
    assert len(plain) <= 10


@pytest.mark.parametrize("part", range(2))
def test_awkward_input_works_and_nothing_heavy_enters_qgis(part, files, tmp_path):
    command = [sys.executable, "-m", "ufa.test.awkward_run", json.dumps(files), str(tmp_path)]
    done = subprocess.run([*command, *list(CASES)[part::2]], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_an_empty_layer(name, files, tmp_path):
    parameters = spoiled(name, files, lambda layer: layer.dataProvider().truncate())
    if name == "convertdatum":
        assert run(name, **parameters)["OUTPUT"].featureCount() == 0
    else:
        refused(name, parameters, tmp_path, "no features|no rows")


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_a_missing_crs(name, files, tmp_path):
    parameters = spoiled(name, files, lambda layer: layer.setCrs(QgsCoordinateReferenceSystem()))
    refused(name, parameters, tmp_path, "CRS")


@pytest.mark.parametrize("name", WITH_TWO_INPUTS)
def test_no_overlap(name, files, tmp_path):
    def move(layer):
        moved = {feature.id(): feature.geometry() for feature in layer.getFeatures()}
        for geometry in moved.values():
            geometry.translate(30_000, 0)
        layer.dataProvider().changeGeometryValues(moved)

    refused(name, spoiled(name, files, move), tmp_path, "CRS|on the imagery")


@pytest.mark.parametrize("name", WITH_OUTPUTS)
def test_an_unwritable_output(name, files, tmp_path):
    (blocker := tmp_path / "a file").write_text("")
    output, path = list(cases.all_outputs(name, blocker).items())[-1]
    (folder := tmp_path / "other outputs").mkdir()
    refused(name, {**cases.parameters(name, files), output: path}, folder, "cannot be written")


@pytest.mark.parametrize("name", WITH_OUTPUTS)
def test_cancel(name, files, tmp_path):
    log = Log()
    log.progressChanged.connect(log.cancel)
    before = set(threading.enumerate())
    refused(name, cases.parameters(name, files), tmp_path, "Cancelled", log)
    # Cancel does not wait for a batch that has begun.
    for thread in set(threading.enumerate()) - before:
        thread.join(2)
        assert not thread.is_alive()


@pytest.mark.parametrize("name", WITH_INPUTS)
def test_a_killed_worker(name, files, tmp_path, monkeypatch):
    if not cases.algorithm(name).needs and name not in ("applymodel", "comparemethods"):
        monkeypatch.delattr(Worker, "__init__")
        assert run(name, **cases.parameters(name, files))["OUTPUT"].featureCount()
        return
    submit = Worker.submit

    def submit_and_die(worker, function, *arguments, **keywords):
        submit(worker, function, *arguments, **keywords)
        if not function.endswith(":require"):
            worker._process.kill()

    monkeypatch.setattr(Worker, "submit", submit_and_die)
    refused(name, cases.parameters(name, files), tmp_path, "worker process stopped unexpectedly")
