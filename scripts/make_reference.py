"""Write docs/reference.md from the algorithms' own help."""

from __future__ import annotations

import html
import itertools
from collections.abc import Iterator
from pathlib import Path

from qgis.core import Qgis, QgsProcessingAlgorithm, QgsProcessingParameterDefinition

from ufa.scripts.headless import start_qgis

PAGE = Path(__file__).resolve().parent.parent / "docs" / "reference.md"
KINDS = {"source": "layer", "sink": "new layer", "boolean": "true or false", "string": "text"}
KINDS |= {"fileDestination": "new file", "rasterDestination": "new raster", "datetime": "date"}


def parameter_row(parameter: QgsProcessingParameterDefinition) -> str:
    kind, default = KINDS.get(parameter.type(), parameter.type()), parameter.defaultValue()
    if kind == "enum":
        kind = ", ".join(f"`{option}`" for option in parameter.options())
    if isinstance(default, list):
        default = ", ".join(default)
    optional = parameter.flags() & Qgis.ProcessingParameterFlag.Optional
    shown = f"`{default}`" if default not in (None, "") else "" if optional else "required"
    meaning = f"**{parameter.description()}.** {parameter.help()}".strip().replace("|", "\\|")
    return f"| `{parameter.name()}` | {kind} | {shown} | {meaning} |"


def section(algorithm: QgsProcessingAlgorithm) -> Iterator[str]:
    yield f"### {algorithm.displayName()}"
    yield f"`{algorithm.id()}`"
    yield from html.unescape(algorithm.shortHelpString()).split("\n")
    rows = map(parameter_row, algorithm.parameterDefinitions())
    yield "\n".join(["| parameter | type | default | meaning |", "| --- " * 4 + "|", *rows])
    values = [each for each in algorithm.outputDefinitions() if not each.autoCreated()]
    if values:
        listed = "; ".join(f"`{each.name()}`: {each.description()}" for each in values)
        yield f"It also returns {listed}."


def reference() -> str:
    algorithms = start_qgis().processingRegistry().providerById("ufa").algorithms()
    parts = ["# Algorithm reference", "`scripts/make_reference.py` writes this page from the help."]
    ordered = sorted(algorithms, key=lambda each: (each.group(), each.displayName()))
    for group, members in itertools.groupby(ordered, lambda each: each.group()):
        parts += [f"## {group}", *itertools.chain.from_iterable(map(section, members))]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
