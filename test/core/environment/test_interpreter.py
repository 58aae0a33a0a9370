import sys
from pathlib import Path

import pytest

from ufa.core.environment import commands
from ufa.core.environment.interpreter import (
    base_interpreter,
    choose_interpreter,
    private_folder,
    qgis_python,
)
from ufa.core.errors import UfaError
from ufa.core.progress import Progress

# sys.prefix inside QGIS, the Python to find, whether it needs PYTHONHOME, and the files around it.
LAYOUTS = {
    "Windows installer and OSGeo4W": (
        "Program Files/QGIS 3.44.7/apps/Python312",
        "Program Files/QGIS 3.44.7/apps/Python312/python.exe",
        True,
        ["Program Files/QGIS 3.44.7/bin/qgis-bin.exe", "Program Files/QGIS 3.44.7/bin/python.exe"],
    ),
    "conda on Windows": ("qgis", "qgis/python.exe", True, ["qgis/Library/bin/qgis.exe"]),
    "virtual environment on Windows": ("venv", "venv/Scripts/python.exe", False, []),
    "macOS bundle": (
        "QGIS.app/Contents/Frameworks",
        "QGIS.app/Contents/MacOS/python3.12",
        True,
        ["QGIS.app/Contents/MacOS/QGIS", "QGIS.app/Contents/MacOS/python"],
    ),
    "older macOS bundle": (
        "QGIS-LTR.app/Contents/MacOS",
        "QGIS-LTR.app/Contents/MacOS/bin/python3",
        False,
        ["QGIS-LTR.app/Contents/MacOS/QGIS"],
    ),
    "Linux with two Pythons": ("usr", "usr/bin/python3.12", False, ["usr/bin/python3"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_installer_layouts(layout, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONHOME", raising=False)
    prefix, expected, needs_home, others = LAYOUTS[layout]
    for name in [expected, *others]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    python = qgis_python(tmp_path / prefix, "3.12")
    assert python.executable == tmp_path / expected
    assert python.environment.get("PYTHONHOME") == (str(tmp_path / prefix) if needs_home else None)


def test_qgis_itself_is_never_taken_for_python(tmp_path):
    (tmp_path / "qgis-bin.exe").touch()
    with pytest.raises(UfaError, match="Options > Processing"):
        qgis_python(tmp_path, "3.12")


def test_a_named_python_is_free_of_qgis_and_has_its_own_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONHOME", "qgis")
    private_folder(None, tmp_path).mkdir()
    python = choose_interpreter(Path("other"), tmp_path)
    assert python.executable == Path("other")
    assert not {"PYTHONHOME", "PYTHONPATH"} & set(python.environment)
    with pytest.raises(UfaError, match="does not start"):
        commands.run(python, ["-V"], {}, Progress())


def test_private_packages_hide_the_others_but_not_the_installers_start_up(tmp_path):
    venv = tmp_path / "venv"
    commands.run(base_interpreter(None), ["-m", "venv", "--without-pip", venv], {}, Progress())
    site = venv / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"
    (site / "sitecustomize.py").write_text("print('DLLs found')")
    (site / "theirs.py").touch()
    named = venv / "bin" / "python"
    private_folder(named, tmp_path).mkdir()
    (private_folder(named, tmp_path) / "ours.py").touch()
    code = "from importlib.util import find_spec as f; print(bool(f('ours')), bool(f('theirs')))"
    result = commands.run(choose_interpreter(named, tmp_path), ["-c", code], {}, Progress())
    assert result == (0, ["DLLs found", "True False"])
