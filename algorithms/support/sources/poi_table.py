"""Reading the user's table of POI categories. It has only words, and so no telling header."""

from __future__ import annotations

import csv
import io
from pathlib import Path

import charset_normalizer
from qgis.core import QgsProviderRegistry

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.bulk_reading import shows_whole_file
from ufa.algorithms.support.layers.reading import read_layer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import label_text
from ufa.core.tables.names import is_generated
from ufa.core.tables.text import ENCODINGS

NAME = "CATEGORY_TABLE"
ID_COLUMNS = ("fid", "ogc_fid", "objectid", "id", "序号")


def read_category_table(job: Job) -> list[tuple[str | None, str | None]]:
    """Rows of (category, class). The first may be the header."""
    rows = [[label_text(cell) for cell in row] for row in _cells(job)]
    rows = [row for row in rows if any(row)]
    header = rows[0] if rows else []
    columns = [n for n, name in enumerate(header) if (name or "").lower() not in ID_COLUMNS]
    if len(columns) < 2:
        raise UfaError(
            tr(
                "{input} needs two columns: the categories, and then their classes.",
                input=job.label(NAME),
            )
        )
    padded = (row + [None] * len(header) for row in rows)
    return [(row[columns[0]], row[columns[1]]) for row in padded]


def _cells(job: Job) -> list[list]:
    layer = job.vector_layer(NAME)
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    path, names = Path(parts.get("path") or ""), layer.fields().names()
    is_csv = path.suffix.lower() == ".csv" and path.is_file()
    if is_csv and shows_whole_file(layer, job.values[NAME], names):
        # QGIS would take Excel's GBK for UTF-8.
        text = str(charset_normalizer.from_path(path, cp_isolation=ENCODINGS).best() or "")
        separator = max(",;\t", key=text.partition("\n")[0].count)
        return list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    table = read_layer(job, NAME).table
    rows = [list(row.values()) for row in table.to_pylist()]
    return rows if all(map(is_generated, names)) else [table.column_names, *rows]
