"""Build the zip for QGIS's "Install from ZIP", check it, and print its path.

`python3 scripts/dev.py package [FOLDER]`; the default folder is dist/.
"""

from __future__ import annotations

import configparser
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import tomllib
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po

ROOT = Path(__file__).resolve().parent.parent
# The plugin repository's limit.
MOST_BYTES = 25_000_000


def shipped_files() -> list[Path]:
    """What the wheel holds, with the licence and the README."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    setuptools = project["tool"]["setuptools"]
    patterns = ["*.py", "LICENSE", "README.md", "CHANGELOG.md", *setuptools["package-data"]["ufa"]]
    excluded = [".*", *setuptools["exclude-package-data"]["ufa"]]
    found = {path for pattern in patterns for path in ROOT.glob(pattern) if path.is_file()}
    return sorted(path for path in found if not any(map(path.match, excluded)))


def stage(plugin: Path) -> None:
    for path in shipped_files():
        target = plugin / path.relative_to(ROOT)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    for path in ROOT.glob("resources/**/*.po"):
        target = (plugin / path.relative_to(ROOT)).with_suffix(".mo")
        target.parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as source, target.open("wb") as compiled:
            write_mo(compiled, read_po(source))


def write_zip(plugin: Path, path: Path) -> None:
    """With fixed dates and modes, so that the same files give the same bytes."""
    with zipfile.ZipFile(path, "w") as archive:
        for file in sorted(filter(Path.is_file, plugin.rglob("*"))):
            entry = zipfile.ZipInfo(file.relative_to(plugin.parent).as_posix())
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


def build(folder: Path) -> Path:
    metadata = configparser.ConfigParser()
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    with tempfile.TemporaryDirectory() as scratch:
        plugin, staged = Path(scratch) / "ufa", Path(scratch) / "ufa.zip"
        stage(plugin)
        bandit = [sys.executable, "-m", "bandit", "--quiet", "--recursive", str(plugin)]
        scan = subprocess.run(bandit, capture_output=True, text=True, check=False)
        if scan.returncode:
            raise RuntimeError(
                f"{scan.stdout}{scan.stderr}The plugin repository would refuse these findings."
            )
        write_zip(plugin, staged)
        if (size := staged.stat().st_size) >= MOST_BYTES:
            raise RuntimeError(f"The zip has {size:,} bytes, and the limit is {MOST_BYTES:,}.")
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.move(staged, folder / f"ufa-{metadata['general']['version']}.zip"))


if __name__ == "__main__":
    try:
        print(build(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist").resolve())
    except RuntimeError as refusal:
        sys.exit(str(refusal))
