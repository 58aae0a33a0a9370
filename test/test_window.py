import json
import os
import shutil
import subprocess
from pathlib import Path

CLASSES = ["commercial", "industrial", "open_space", "public", "residential", "No data"]


def test_dialogs_run_twice_in_the_real_window_and_qgis_exits_cleanly(tmp_path):
    profiles = tmp_path / "configuration"
    shutil.copytree(os.environ["QGIS_CUSTOM_CONFIG_PATH"], profiles, symlinks=True)
    environment = {
        **os.environ,
        "QGIS_CUSTOM_CONFIG_PATH": str(profiles),
        "UFA_TEST_FOLDER": str(tmp_path),
    }
    script = Path(__file__).with_name("in_window.py")
    command = ["qgis", "--nologo", "--noversioncheck", "--code", str(script)]
    # Without Xvfb the same window is drawn off screen.
    if shutil.which("xvfb-run"):
        command = ["xvfb-run", "--auto-servernum", "-s", "-screen 0 1600x1000x24", *command]
        environment["QT_QPA_PLATFORM"] = "xcb"
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=420)
    assert done.returncode == 0, done.stderr[-2000:]
    seen = json.loads((tmp_path / "seen.json").read_text(encoding="utf-8"))
    assert "error" not in seen, seen["error"]
    assert seen["classes"] == [CLASSES, CLASSES]
    assert seen["workflow"] == [CLASSES]
    assert len(seen["blocks"]) == 2
    assert seen["trips"] >= 2
    assert [labels[-1] for labels in seen["batch"]] == ["No data", "No data"]
    assert all(seen["modeler"])
    assert seen["algorithms"][0] == seen["algorithms"][1]
    assert (tmp_path / "window.png").stat().st_size > 50_000
