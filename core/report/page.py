"""The report as one HTML file that needs nothing else."""

from __future__ import annotations

import base64
import math
from collections.abc import Sequence
from html import escape
from pathlib import Path
from string import Template

import numpy as np

from ufa.core.i18n import language, tr
from ufa.core.report import charts
from ufa.core.report.blocks import (
    Bars,
    Block,
    Curves,
    Figures,
    Map,
    Preformatted,
    Section,
    Table,
    Text,
)

TEMPLATE = Path(__file__).parents[2] / "resources" / "report" / "page.html"


def write_page(path: Path, title: str, subtitle: str, sections: Sequence[Section]) -> None:
    body = "\n".join(
        f"<section><h2>{escape(section.title)}</h2>{''.join(map(_html, section.blocks))}</section>"
        for section in sections
        if section.blocks
    )
    page = Template(TEMPLATE.read_text(encoding="utf-8")).substitute(
        language=escape(language().replace("_", "-")),
        title=escape(title),
        subtitle=escape(subtitle),
        body=body,
    )
    path.write_text(page, encoding="utf-8")


def _html(block: Block) -> str:
    match block:
        case Text():
            return f"<p{' class=warning' * block.warning}>{escape(block.text)}</p>"
        case Figures():
            items = "".join(
                f"<div><b>{escape(value)}</b>{escape(label)}<small>{escape(remark)}</small></div>"
                for value, label, remark in block.items
            )
            return f'<div class="figures">{items}</div>'
        case Table():
            return _table(block)
        case Curves():
            return charts.line_chart(block)
        case Bars():
            return charts.bar_chart(block)
        case Map():
            return _map(block)
        case Preformatted():
            return f"<pre>{escape(block.text)}</pre>"


def _table(table: Table) -> str:
    is_text = [
        all(isinstance(row[column], str) for row in table.rows)
        for column in range(len(table.header))
    ]
    header = "".join(
        f"<th{' class=text' * text}>{escape(name)}</th>"
        for name, text in zip(table.header, is_text, strict=True)
    )
    shades = table.shades or [[0.0] * len(row) for row in table.rows]
    rows = "".join(
        f"<tr>{''.join(map(_cell, row, tints, is_text))}</tr>"
        for row, tints in zip(table.rows, shades, strict=True)
    )
    caption = f"<caption>{escape(table.caption)}</caption>" if table.caption else ""
    return f'<div class="scroll"><table>{caption}<tr>{header}</tr>{rows}</table></div>'


def _cell(value: object, shade: float, is_text: bool) -> str:
    if value is None or (isinstance(value, float | np.floating) and math.isnan(value)):
        text = "–"
    elif isinstance(value, float | np.floating):
        text = f"{round(float(value), 3) + 0.0:,.3f}"
    else:
        text = f"{value:,}" if isinstance(value, int | np.integer) else str(value)
    tint = f' style="background:rgba(63,134,209,{0.55 * shade:.2f})"' if shade > 0 else ""
    return f"<td{' class=text' * is_text}{tint}>{escape(text)}</td>"


def _map(block: Map) -> str:
    metres = charts.round_step(block.width_metres, 6)
    length = tr("{n:g} km", n=metres / 1000) if metres >= 1000 else tr("{n:g} m", n=metres)
    return (
        f'<figure class="map"><div><img alt="{escape(tr("Map, north up"))}" '
        f'src="data:image/png;base64,{base64.b64encode(block.png.tobytes()).decode()}">'
        f'<div class="scale" style="width:{100 * metres / block.width_metres:.1f}%">{length}</div>'
        f"</div>{charts.swatches(block.legend)}</figure>"
    )
