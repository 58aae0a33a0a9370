"""Colours and legends, shared by the layer styles and the report."""

from __future__ import annotations

import colorsys
import itertools
import json
import re
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from ufa.core.i18n import tr

NO_DATA = "#e3e3e3"
DISTINCT = (
    *("#4e79a7", "#f28e2b", "#59a14f", "#b07aa1", "#76b7b2"),
    *("#e15759", "#edc948", "#9c755f", "#ff9da7", "#2f4b7c"),
)
LIGHT_TO_DARK = ((255, 247, 200), (254, 196, 79), (236, 112, 20), (140, 45, 4))
GOLDEN_RATIO = 0.618033988749895


@cache
def _land_uses() -> dict[str, dict]:
    path = Path(__file__).parent.parent / "resources" / "palettes" / "land_use.json"
    return json.loads(path.read_text(encoding="utf-8"))


def land_use_of(name: str) -> str | None:
    """The kind of land use that a class name speaks of, in English or Chinese."""
    lower = name.lower()
    words = re.findall("[a-z]+", lower)
    matches = [
        (len(word), kind)
        for kind, entry in _land_uses().items()
        for word in entry["words"]
        if (any(w.startswith(word) for w in words) if word.isascii() else word in lower)
    ]
    if any(kind == "mixed" for _, kind in matches):
        return "mixed"
    return max(matches, key=lambda match: match[0])[1] if matches else None


def class_colours(classes: Sequence[str]) -> list[str]:
    """Planners' colours where the name is known; further classes of one kind get other shades."""
    kinds = [land_use_of(name) for name in classes]
    others = _distinct_colours(skip_first=any(kinds))
    return [
        _shade(_land_uses()[kind]["colour"], kinds[:position].count(kind)) if kind else next(others)
        for position, kind in enumerate(kinds)
    ]


def quantile_breaks(values: np.ndarray, levels: int = 6) -> list[float]:
    """Breaks that put about as many values in each level, rounded to three digits."""
    finite = values[np.isfinite(values)]
    if not len(finite):
        return []
    breaks = {float(f"{q:.3g}") for q in np.quantile(finite, np.arange(1, levels) / levels)}
    return sorted(value for value in breaks if value > finite.min())


def level_legend(breaks: Sequence[float]) -> dict[str, str]:
    """Label and colour of each level that `breaks` make."""
    if not len(breaks):
        return {tr("All values"): _hex(LIGHT_TO_DARK[1])}
    middle = [f"{low:g} – {high:g}" for low, high in itertools.pairwise(breaks)]
    labels = [f"< {breaks[0]:g}", *middle, f"≥ {breaks[-1]:g}"]
    stops = np.linspace(0, 1, len(LIGHT_TO_DARK))
    return {
        label: _hex([np.interp(at, stops, channel) for channel in np.transpose(LIGHT_TO_DARK)])
        for label, at in zip(labels, np.linspace(0, 1, len(labels)), strict=True)
    }


def _distinct_colours(skip_first: bool) -> Iterator[str]:
    # Beside land-use colours, the usual series would be mistaken for them.
    if not skip_first:
        yield from DISTINCT
    for step in itertools.count():
        hue, lightness = (0.47 + step * GOLDEN_RATIO) % 1, (0.38, 0.72, 0.55)[step % 3]
        yield _hex([255 * part for part in colorsys.hls_to_rgb(hue, lightness, 0.42)])


def _shade(colour: str, repeat: int) -> str:
    rgb = np.array(list(bytes.fromhex(colour[1:])), dtype=float)
    towards = 0 if repeat % 2 else 255
    return _hex(rgb + (towards - rgb) * (1 - 0.72 ** ((repeat + 1) // 2)))


def _hex(rgb: Sequence[float] | np.ndarray) -> str:
    return "#" + bytes(round(float(part)) for part in rgb).hex()
