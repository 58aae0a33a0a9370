"""Spreadsheets, whose cells GDAL reads for us."""

from __future__ import annotations

import csv
import io
import re
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

from osgeo import gdal, ogr

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables.layout import NoTableError
from ufa.core.tables.table import Table, listed
from ufa.core.tables.text import TextTable

SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

# A sheet is read as plain cells, so that its header is found as a text file's is.
_PLAIN_CELLS = {
    f"OGR_{driver}_{option}": value
    for driver in ("XLS", "XLSX", "ODS")
    for option, value in (("HEADERS", "DISABLE"), ("FIELD_TYPES", "STRING"))
}


def open_sheets(path: Path, chosen: str, progress: Progress) -> list[Table]:
    """The largest sheet and those that continue it, or else the `chosen` one."""
    sheets: list[tuple[int, Table]] = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        _opened(_with_hours_kept(path, Path(scratch))) as book,
    ):
        for sheet in (book.GetLayer(index) for index in range(book.GetLayerCount())):
            if chosen in ("", sheet.GetName()):
                text = _as_csv(sheet, progress)
                name = path.name if book.GetLayerCount() == 1 else f"{path.stem} {sheet.GetName()}"
                try:
                    sheets.append((len(text), TextTable(name, partial(_in_memory, text), "utf-8")))
                except NoTableError:
                    continue
    if not sheets:
        raise NoTableError(tr("{table} has no sheet with coordinates in it.", table=path.name))
    columns = max(sheets, key=lambda sheet: sheet[0])[1].columns
    if others := [table.name for _, table in sheets if table.columns != columns]:
        progress.warn(tr("Sheets with other columns were not read: {names}.", names=listed(others)))
    return [table for _, table in sheets if table.columns == columns]


@contextmanager
def _opened(path: Path) -> Iterator[gdal.Dataset]:
    with gdal.ExceptionMgr(), ogr.ExceptionMgr(), gdal.config_options(_PLAIN_CELLS):
        try:
            with gdal.OpenEx(str(path), gdal.OF_VECTOR) as source:
                yield source
        except RuntimeError as error:
            raise OSError(error) from error


def _as_csv(sheet: ogr.Layer, progress: Progress) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    columns = range(sheet.GetLayerDefn().GetFieldCount())
    for row in sheet:
        progress.check()
        writer.writerow([row.GetFieldAsString(column) for column in columns])
    return text.getvalue().encode(errors="replace")


@contextmanager
def _in_memory(text: bytes) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    stream = io.BytesIO(text)
    yield stream, lambda: stream.tell() / max(1, len(text))


def _with_hours_kept(path: Path, scratch: Path) -> Path:
    """A copy with `h:mm` styles spelled `hh:mm`: GDAL takes the former for dates with no time."""
    if path.suffix.lower() not in (".xlsx", ".xlsm"):
        return path
    copy = scratch / path.name
    with zipfile.ZipFile(path) as book, zipfile.ZipFile(copy, "w") as patched:
        for name in book.namelist():
            content = book.read(name)
            if name == "xl/styles.xml":
                content = re.sub(rb"(?i)\bh(?=\\?:m|&quot;)", b"hh", content)
            # GDAL would put such a workbook's dates four years and a day early.
            if name == "xl/workbook.xml" and re.search(rb'date1904="(1|true)"', content):
                raise UfaError(
                    tr("{table} counts dates from 1904. Save it as CSV first.", table=path.name)
                )
            patched.writestr(name, content)
    return copy
