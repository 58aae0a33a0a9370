#!/usr/bin/env python3
"""Build the development environment and run things in it. Needs only Python 3.

demo             run the main job on the sample city
test [ARGS]      ruff, mypy and pytest; with ARGS, pytest alone
bench [ARGS]     the benchmarks
package          build the plugin zip and print its path
exec COMMAND...  any command, with the plugin enabled in a private QGIS profile

UFA_HOME is where environments are kept (default ~/.cache/ufa). UFA_QGIS picks another QGIS
release, such as 3.40.
"""

from __future__ import annotations

import hashlib
import json
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HOME = Path(os.environ.get("UFA_HOME", Path.home() / ".cache" / "ufa")).resolve()

PROFILE_SETTINGS = """\
[PythonPlugins]
ufa=true
processing=true
[fonts]
downloadMissingFonts=false
[qgis]
checkVersion=false
[core]
NewsFeed\\httpsfeedqgisorg\\disabled=true
[app]
news-feed\\items\\httpsfeedqgisorg\\disabled=true
[plugins]
automatically-check-for-updates=false
"""


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def conda_prefix(definition: Path, *overrides: str) -> Path:
    """The environment that `definition` lists, built on first use."""
    prefix = HOME / f"env-{digest(definition.read_text(encoding='utf-8') + str(overrides))}"
    if not (prefix / "activate.sh").exists():
        print(f"Building {prefix}. The first time takes a few minutes.", file=sys.stderr)
        installer = HOME / "installer"
        venv.create(installer, with_pip=True)
        python = installer / "bin" / "python"
        for step in (
            ["-m", "pip", "install", "--quiet", "py-rattler>=0.30,<0.31", "pyyaml"],
            [str(ROOT / "scripts" / "conda_env.py"), str(definition), str(prefix), *overrides],
        ):
            subprocess.run([python, *step], check=True, stdout=sys.stderr)
    return prefix


def activated(prefix: Path) -> dict[str, str]:
    """The process environment after activating `prefix`."""
    dump = "import json, os; print(json.dumps(dict(os.environ)))"
    script = 'source "$0/activate.sh" >&2 && "$0/bin/python" -c "$1"'
    environment = json.loads(subprocess.check_output(["bash", "-c", script, prefix, dump]))
    return {**environment, "PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}


def private_profile() -> tuple[Path, Path]:
    """A QGIS configuration folder for this checkout, and its plugins folder, which links to it."""
    config = HOME / f"profile-{digest(str(ROOT))}"
    profile = config / "profiles" / "default"
    plugins = profile / "python" / "plugins"
    if not (plugins / "ufa").exists():
        plugins.mkdir(parents=True, exist_ok=True)
        # The settings folder is named after the organisation, which differs on macOS.
        for organisation in ("QGIS", "qgis.org"):
            (profile / organisation).mkdir(exist_ok=True)
            (profile / organisation / "QGIS3.ini").write_text(PROFILE_SETTINGS, encoding="utf-8")
        (plugins / "ufa").symlink_to(ROOT)
    return config, plugins


def qgis_environment() -> dict[str, str]:
    release = os.environ.get("UFA_QGIS")
    # An older QGIS was built for other releases of Python and PyTorch.
    overrides = [f"qgis {release}.*", "python", "pytorch * cpu*", "torchvision * cpu*"]
    prefix = conda_prefix(ROOT / "environment.yml", *(overrides if release else []))
    config, plugins = private_profile()
    environment = activated(prefix)
    environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    environment["PYTHONPATH"] = os.pathsep.join(
        filter(None, [str(plugins), *environment.get("PYTHONPATH", "").split(os.pathsep)])
    )
    # The packages arrive uncompiled, so without cached bytecode every import takes seconds.
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return {
        **environment,
        "QGIS_CUSTOM_CONFIG_PATH": str(config),
        "PROJ_NETWORK": "OFF",
        "MYPYPATH": str(plugins),
    }


def main(arguments: list[str]) -> int:
    task, rest = (arguments[0], arguments[1:]) if arguments else ("", [])
    if task == "exec" and rest:
        os.execvpe(rest[0], rest, qgis_environment())
    checks = [
        ["ruff", "check", "."],
        ["ruff", "format", "--check", "."],
        ["mypy", "-p", "ufa"],
        ["pytest", "-n", "2"],
    ]
    tasks = {
        "demo": [["python", "-m", "ufa.scripts.demo", *rest]],
        "test": [["pytest", *rest]] if rest else checks,
        "bench": [["python", "-m", "ufa.benchmarks", *rest]],
        "package": [["python", "-m", "ufa.scripts.package", *rest]],
    }
    if task not in tasks:
        print(__doc__, file=sys.stderr)
        return 2
    environment = qgis_environment()
    for command in tasks[task]:
        if status := subprocess.run(command, cwd=ROOT, env=environment, check=False).returncode:
            return status
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
