"""Imports the modules named as arguments and prints how each fared. Needs only Python itself."""

import importlib
import importlib.util
import json
import sys

MARK = "ufa-probe "

if __name__ == "__main__":
    for name in sys.argv[1:]:
        version = error = None
        try:
            if importlib.util.find_spec(name) is not None:
                version = str(getattr(importlib.import_module(name), "__version__", "?"))
        except Exception as failure:
            error = f"{type(failure).__name__}: {failure}"
        print(f"\n{MARK}{json.dumps([name, version, error])}", flush=True)
