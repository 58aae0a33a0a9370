"""Rules about the source as a whole."""

import ast
import importlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


def sources(*folders):
    return [path for folder in folders for path in sorted((ROOT / folder).rglob("*.py"))]


def nodes(path):
    return list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))


def imports(path):
    for node in nodes(path):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def offending(paths, pattern):
    return [(p.name, name) for p in paths for name in imports(p) if re.match(pattern, name)]


def test_imports_point_one_way():
    assert not offending(sources("core", "models"), r"qgis|processing\b|PyQt|ufa\.algorithms")
    assert not offending(sources("core", "models", "algorithms"), r"ufa\.(test|scripts|benchmarks)")


def test_nothing_imports_pickle_or_qt_directly():
    assert not offending(sources("core", "models", "algorithms"), r"pickle|joblib|PyQt|sip\b")


def test_loading_imports_nothing_slow():
    script = (
        "import sys, qgis.core; app = qgis.core.QgsApplication([], False); app.initQgis();"
        "import processing; before = set(sys.modules);"
        "import ufa; plugin = ufa.classFactory(None); plugin.initProcessing();"
        "assert plugin.provider.algorithms(); print(*set(sys.modules) - before); plugin.unload()"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {name.partition(".")[0] for name in loaded} - sys.stdlib_module_names == {"ufa"}


REMOVED_IN_QT6 = (
    r"\bexec_\(|\bQRegExp\b|\bQVariant\.[A-Z]|\bQDesktopWidget\b|\bQTextCodec\b|\bQMatrix\b"
    r"|\.toTime_t\(|\.fromTime_t\(|\.setMargin\(|\bpyrcc|\.setCodec\("
)


@pytest.mark.parametrize("folder", ["algorithms", "scripts"])
def test_nothing_that_qt6_removed(folder):
    """Qt 6 also has no unscoped enum members, such as `Qt.LocalTime`."""
    for path in [*sources(folder), *ROOT.glob("*.py")]:
        assert not re.findall(REMOVED_IN_QT6, path.read_text(encoding="utf-8")), path
        classes = {
            alias.asname or alias.name: getattr(importlib.import_module(node.module), alias.name)
            for node in nodes(path)
            if isinstance(node, ast.ImportFrom) and node.module.startswith("qgis.")
            for alias in node.names
        }
        for node in nodes(path):
            if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) in classes:
                member = getattr(classes[node.value.id], node.attr, None)
                is_enum_member = isinstance(member, int) or hasattr(member, "_value_")
                assert not is_enum_member or node.attr.isupper(), f"{path}:{node.lineno}"
