import configparser
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from ufa.scripts import package

SCRIPT = """
import ufa
assert ufa.register() is ufa.register()
import processing
city = processing.run("ufa:createsamplecity", {"SIZE": 30, "ROADS": "roads.gpkg"})
blocks = processing.run("ufa:generateblocks", {"ROADS": city["ROADS"], "OUTPUT": "memory:"})
print(ufa.__file__, blocks["OUTPUT"].featureCount() >= 30)
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    """Building it fails on a Bandit finding, or above the repository's size limit."""
    with zipfile.ZipFile(package.build(tmp_path_factory.mktemp("dist"))) as opened:
        yield opened


def test_the_zip_holds_the_plugin_and_nothing_else(archive):
    names = archive.namelist()
    assert {"ufa/__init__.py", "ufa/metadata.txt", "ufa/LICENSE"} <= set(names)
    folders = {name.split("/")[1] for name in names if name.count("/") > 1}
    assert folders == {"algorithms", "core", "models", "resources"}
    assert not [name for name in names if name.endswith((".pyc", ".po")) or "/." in name]
    metadata = configparser.ConfigParser()
    metadata.read_string(archive.read("ufa/metadata.txt").decode())
    assert f"ufa/{metadata['general']['icon']}" in names
    version = f'version = "{metadata["general"]["version"]}"'
    assert version in (package.ROOT / "pyproject.toml").read_text(encoding="utf-8")


def test_pip_installs_the_same_files_and_a_script_runs_them(archive, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(package.ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "dist"))
    pip = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--no-compile", "--quiet", f"--target={site}", source], check=True)
    installed = {
        str(path.relative_to(site)) for path in (site / "ufa").rglob("*") if path.is_file()
    }
    beside_the_code = {"ufa/LICENSE", "ufa/README.md", "ufa/CHANGELOG.md"}
    assert installed == set(archive.namelist()) - beside_the_code

    # Neither the checkout nor QGIS's own plugins are on a script's path.
    paths = [p for p in os.environ["PYTHONPATH"].split(os.pathsep) if not p.endswith("plugins")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), *paths])}
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT], cwd=tmp_path, env=environment)
    assert printed.decode().split() == [str(site / "ufa" / "__init__.py"), "True"]
