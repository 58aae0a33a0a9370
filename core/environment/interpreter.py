"""Finding a Python for the worker. Inside QGIS, `sys.executable` is often QGIS itself."""

from __future__ import annotations

import hashlib
import os
import platform
import sys
from dataclasses import dataclass
from pathlib import Path

from ufa.core.errors import UfaError
from ufa.core.i18n import tr

STARTUP = Path(__file__).with_name("startup")


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    environment: dict[str, str]

    def with_packages(self, folder: Path) -> Interpreter:
        """The same Python, seeing the packages in `folder` and no others."""
        variables = {"PYTHONPATH": f"{STARTUP}{os.pathsep}{folder}", "PYTHONNOUSERSITE": "1"}
        if sys.platform == "darwin":
            # LightGBM's wheel lacks OpenMP, and scikit-learn's has it.
            variables["DYLD_FALLBACK_LIBRARY_PATH"] = str(folder / "sklearn" / ".dylibs")
        return Interpreter(self.executable, {**self.environment, **variables})


def qgis_python(prefix: Path, version: str) -> Interpreter:
    """The Python whose library QGIS runs on, given its `sys.prefix` and a version like "3.12"."""
    program = f"python{version}"
    # In a virtual environment or on Linux, Python finds its own library.
    for path in (prefix / "Scripts/python.exe", prefix / "bin" / program, prefix / "bin/python3"):
        if path.is_file():
            return Interpreter(path, dict(os.environ))
    # Windows has it in apps/Python312. The macOS bundle has it in Contents/MacOS and its library
    # in Contents/Frameworks, and still remembers the folder where it was built.
    for path in (prefix / "python.exe", prefix.parent / "MacOS" / program):
        if path.is_file():
            return Interpreter(path, {**os.environ, "PYTHONHOME": str(prefix)})
    raise UfaError(
        tr(
            "QGIS's Python was not found beside {folder}. Name a Python of version 3.10 or later "
            "under Options > Processing > Providers > Urban Functional Areas.",
            folder=prefix,
        )
    )


def base_interpreter(named: Path | None) -> Interpreter:
    """The Python named in the settings, else QGIS's own."""
    if named is None:
        return qgis_python(Path(sys.prefix), "{}.{}".format(*sys.version_info))
    foreign = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
    return Interpreter(named, foreign)


def private_folder(named: Path | None, home: Path) -> Path:
    """Where a Python's private packages go. They suit only that version of Python."""
    if named is None:
        return home / f"{sys.implementation.cache_tag}-{platform.machine().lower()}"
    return home / f"named-{hashlib.sha256(os.fsencode(named)).hexdigest()[:8]}"


def choose_interpreter(named: Path | None, home: Path) -> Interpreter:
    """The base interpreter, with its private packages if any have been installed under `home`."""
    python, folder = base_interpreter(named), private_folder(named, home)
    return python.with_packages(folder) if folder.is_dir() else python
