"""The fields in which units receive what the imagery says of them."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ufa.core.columns import Column
from ufa.core.i18n import tr

PAPER_SCENES = ("house", "factory", "bare")
SCENE_FIELDS = r"scene|house|fact|bare|comm|green|water|sc\d+"


def scene_columns(confidences: Mapping[str, np.ndarray]) -> dict[str, Column]:
    """The bundled classes have their own fields. Others are numbered, with the class as alias."""
    known = {
        "house": ("house", tr("House confidence")),
        "factory": ("fact", tr("Factory confidence")),
        "bare": ("bare", tr("Bare land or farmland confidence")),
        "commercial": ("comm", tr("Commercial confidence")),
        "green": ("green", tr("Woods or park confidence")),
        "water": ("water", tr("Water confidence")),
    }
    columns = {}
    for number, (name, values) in enumerate(confidences.items(), 1):
        suffix, alias = known.get(name, (f"sc{number}", name))
        columns[suffix] = Column(values, alias)
    return columns


def playground_columns(evidence: np.ndarray) -> dict[str, Column]:
    return {
        "pgconf": Column(evidence[:, 0], tr("Playground confidence")),
        "pgrate": Column(evidence[:, 1], tr("Playground area rate")),
    }
