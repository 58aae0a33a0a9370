"""Starts real QGIS with the plugin loaded, whatever the checkout's folder is called."""

import importlib.util
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("UFA_DATA", ROOT.parent / "shared" / "data"))

spec = importlib.util.spec_from_file_location("ufa", ROOT / "__init__.py")
sys.modules["ufa"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["ufa"])
pytest.register_assert_rewrite("ufa.test.helpers")


@pytest.fixture(scope="session", autouse=True)
def qgis():
    from ufa.scripts.headless import start_qgis

    return start_qgis()


@pytest.fixture(scope="session")
def data():
    """The folder of real data. Tests that need it skip where it is absent."""
    if not DATA.is_dir():
        pytest.skip("the real data is absent; set UFA_DATA to its folder")
    return DATA


@pytest.fixture(scope="session")
def city(qgis, tmp_path_factory):
    """The sample city's files, by the name of the output that made each."""
    from ufa.test.cases import all_outputs
    from ufa.test.helpers import run

    folder = tmp_path_factory.mktemp("city")
    return run("createsamplecity", **all_outputs("createsamplecity", folder))
