"""Finding a Python for the worker."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Interpreter:
    executable: Path
    environment: dict[str, str]


def choose_interpreter(named: Path | None, private_environment: Path) -> Interpreter:
    """The Python named in the settings, else the private environment's, else QGIS's own."""
    private = private_environment / "bin" / "python"
    if named or private.exists():
        own = {k: v for k, v in os.environ.items() if k not in ("PYTHONHOME", "PYTHONPATH")}
        return Interpreter(named or private, own)
    return Interpreter(Path(sys.prefix) / "bin" / "python3", dict(os.environ))
