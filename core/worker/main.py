"""The worker's entry point. It is run as a script, by a Python that need not know this package."""

from __future__ import annotations

import importlib.util
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def main() -> None:
    # Libraries print. Keep the real output for messages, and send the rest to the log.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # The script's folder is on the path, where its modules would hide others of the same name.
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != ROOT / "core" / "worker"]
    # Adding the plugins folder to the path instead would expose other plugins' packages.
    spec = importlib.util.spec_from_file_location("ufa", ROOT / "__init__.py")
    if spec is None or spec.loader is None:
        raise ImportError(ROOT)
    sys.modules["ufa"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["ufa"])

    from ufa.core.i18n import set_language

    set_language(sys.argv[1])
    from ufa.core.worker.server import serve

    serve(sys.stdin.buffer, replies)


if __name__ == "__main__":
    main()
