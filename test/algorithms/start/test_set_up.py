import os
import re

import pytest
from qgis.core import QgsProcessingException

from ufa.algorithms.provider import algorithm_classes
from ufa.algorithms.support import interpreter
from ufa.core.environment import packages
from ufa.test.helpers import Log, run
from ufa.test.wheels import forget_pip_settings, write_wheel


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """Keep these installs out of the profile, which the other tests use."""
    monkeypatch.setattr(interpreter, "packages_home", lambda: tmp_path / "home")
    forget_pip_settings(monkeypatch, os.environ)


def test_install_from_wheels_then_report(tmp_path):
    for package in packages.LEARNING:
        lowest = re.match(r">=([\d.]+)", package.versions or ">=1")[1]
        write_wheel(tmp_path / "wheels", package.name, lowest, module=package.module)
    installed = run("setup", INSTALL="learning", WHEELS=tmp_path / "wheels")
    log = Log()
    assert run("setup", log) == installed == {"MISSING_COUNT": len(packages.IMAGERY_AND_TEXT)}
    assert "scikit-fuzzy: 0.5" in log.text
    assert "torch: not installed" in log.text
    assert re.search("Detect Playgrounds lacks .*ultralytics", log.text)
    assert "Cluster HDS lacks" not in log.text


@pytest.mark.parametrize("name", ["MIRROR", "WHEELS"])
def test_a_bad_source_is_named(name, tmp_path):
    with pytest.raises(QgsProcessingException, match=name):
        run("setup", INSTALL="learning", **{name: tmp_path})
    assert not (tmp_path / "home").exists()


def test_whatever_an_algorithm_needs_can_be_installed():
    needed = {module for algorithm in algorithm_classes() for module in algorithm.needs}
    assert needed <= set(packages.PACKAGE_NAMES)
