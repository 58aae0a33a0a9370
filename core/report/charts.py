"""Charts as inline SVG. The browser sets their text, so any script shows without a bundled font."""

from __future__ import annotations

import itertools
from html import escape

import numpy as np

from ufa.core.palette import DISTINCT
from ufa.core.report.blocks import Bars, Curves

WIDTH, HEIGHT = 300, 160
LEFT, RIGHT, TOP, BOTTOM = 40, 10, 8, 34


def swatches(legend: dict[str, str]) -> str:
    items = "".join(
        f'<li><i style="background:{escape(colour)}"></i>{escape(label)}</li>'
        for label, colour in legend.items()
    )
    return f'<ul class="legend">{items}</ul>'


def round_step(span: float, most_steps: int) -> float:
    """The smallest 1, 2 or 5 times a power of ten that cuts `span` into few enough steps."""
    power = 10 ** np.floor(np.log10(span / most_steps))
    return float(next(m * power for m in (1, 2, 5, 10) if span / (m * power) <= most_steps))


def line_chart(chart: Curves) -> str:
    x = np.asarray(chart.x, dtype=float)
    lines = {name: np.asarray(y, dtype=float) for name, y in chart.lines.items()}
    x_range = _range(x)
    y_range = chart.y_range or _range(np.concatenate([*lines.values(), []]))

    def across(value: float) -> float:
        return round(float(np.interp(value, x_range, [LEFT, WIDTH - RIGHT])), 1)

    def up(value: float) -> float:
        return round(float(np.interp(value, y_range, [HEIGHT - BOTTOM, TOP])), 1)

    parts = []
    for tick in _ticks(y_range, 4):
        parts.append(f'<path class="grid" d="M{LEFT} {up(tick)}H{WIDTH - RIGHT}"/>')
        parts.append(_label(LEFT - 4, up(tick) + 3, f"{tick:.4g}", "end"))
    for tick in _ticks(x_range, 6):
        parts.append(_label(across(tick), HEIGHT - BOTTOM + 13, f"{tick:.4g}", "middle"))
    parts.append(_label((LEFT + WIDTH - RIGHT) / 2, HEIGHT - 5, chart.x_label, "middle"))
    if chart.mark is not None:
        parts.append(f'<path class="mark" d="M{across(chart.mark)} {TOP}V{HEIGHT - BOTTOM}"/>')
    colours = dict(zip(lines, itertools.cycle(DISTINCT)))
    for name, y in lines.items():
        drawn = np.isfinite(x) & np.isfinite(y)
        # "h0" gives a lone point a dot.
        path = "".join(
            f"{'L' if i and drawn[i - 1] else 'M'}{across(x[i])} {up(y[i])}h0"
            for i in np.flatnonzero(drawn)
        )
        parts.append(f'<path class="line" stroke="{colours[name]}" d="{path}"/>')
    return (
        f'<figure class="chart"><figcaption>{escape(chart.title)}</figcaption>'
        f'<svg viewBox="0 0 {WIDTH} {HEIGHT}" role="img">{"".join(parts)}</svg>'
        f"{swatches(colours)}</figure>"
    )


def bar_chart(chart: Bars) -> str:
    largest = max(np.nan_to_num(np.abs(list(chart.values.values()))), default=0) or 1
    rows = "".join(
        f'<span>{escape(name)}</span><span><i style="width:'
        f'{80 * np.nan_to_num(max(value, 0)) / largest:.1f}%"></i> {value:.3g}</span>'
        for name, value in chart.values.items()
    )
    return (
        f"<figure><figcaption>{escape(chart.title)}</figcaption>"
        f'<div class="bars">{rows}</div></figure>'
    )


def _range(values: np.ndarray) -> list[float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if len(finite) else (0.0, 1.0)
    return [low, high] if high - low > 1e-9 else [low - 0.5, high + 0.5]


def _ticks(limits: list[float], most: int) -> np.ndarray:
    step = round_step(limits[1] - limits[0], most)
    return np.arange(np.ceil(limits[0] / step), np.floor(limits[1] / step + 1e-9) + 1) * step + 0.0


def _label(x: float, y: float, text: str, anchor: str) -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(text)}</text>'
