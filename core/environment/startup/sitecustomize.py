"""Python runs this as the worker starts, when the worker has private packages.

It hides the interpreter's own packages. Otherwise scikit-learn, say, would find QGIS's pandas,
which was built for another numpy than the private one.
"""

import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

_ours = os.environ["PYTHONPATH"].split(os.pathsep)
_theirs = [entry for entry in sys.path if entry not in _ours]

# This file hides the installer's own, which on Windows tells Python where its DLLs are.
_spec = PathFinder.find_spec("sitecustomize", _theirs)
if _spec is not None and _spec.loader is not None:
    _spec.loader.exec_module(module_from_spec(_spec))

sys.path[:] = [
    entry
    for entry in sys.path
    if entry in _ours or not ("site-packages" in entry or "dist-packages" in entry)
]
