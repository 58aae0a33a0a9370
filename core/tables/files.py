"""Opening a file, a folder or a pattern of files as one table."""

from __future__ import annotations

import bz2
import gzip
import json
import lzma
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables import sheets
from ufa.core.tables.layout import NoTableError
from ufa.core.tables.paths import LAYERS, may_be_table, table_paths
from ufa.core.tables.table import (
    BATCH_ROWS,
    FILE_NAME,
    GEOMETRY,
    SAMPLE_ROWS,
    Batch,
    Piece,
    Table,
    Wanted,
    loaded,
)
from ufa.core.tables.text import TextTable

UNPACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
PARQUET = (".parquet", ".pq", ".geoparquet")
_UNREADABLE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowInvalid)


def open_files(
    pattern: str,
    encoding: str,
    progress: Progress,
    open_layer: Callable[[Path], Table],
    sheet: str = "",
) -> Table:
    """The table in a file, or in all the files of a folder, a zip archive or a pattern.

    GIS formats are left to `open_layer`.
    """
    tables: list[Table] = []
    empty: list[NoTableError] = []

    def add(opener: Callable[..., Table | list[Table]], *arguments: object) -> None:
        try:
            opened = opener(*arguments)
            tables.extend(opened if isinstance(opened, list) else [opened])
        except NoTableError as error:
            empty.append(error)

    for path in progress.over(table_paths(pattern)):
        suffix = path.suffix.lower()
        with _reading(path.name):
            if suffix in PARQUET:
                add(ParquetTable, path)
            elif suffix in sheets.SUFFIXES:
                add(sheets.open_sheets, path, sheet, progress)
            elif suffix in LAYERS:
                add(open_layer, path)
            elif suffix == ".zip":
                for member in _members(path):
                    add(TextTable, Path(member).name, partial(_open_member, path, member), encoding)
            else:
                add(TextTable, path.name, partial(_open_text, path), encoding)
    if not tables:
        raise empty[0] if empty else UfaError(tr("FILES: no table is at {path}.", path=pattern))
    for reason in empty[:10]:
        progress.info(tr("Skipped a file: {reason}", reason=reason))
    progress.dropped(len(empty), tr("files with no data"))
    for used in sorted({t.encoding for t in tables if isinstance(t, TextTable)} - {"utf-8"}):
        progress.info(tr("Text is read as {encoding} (ENCODING).", encoding=used.upper()))
    if len(tables) == 1 and Path(pattern).is_file():
        return tables[0]
    progress.info(tr("Reading {count:,} files.", count=len(tables)))
    return FileSet(Path(pattern).name, tables)


def _members(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as archive:
        files = [item.filename for item in archive.infolist() if not item.is_dir()]
    return sorted(name for name in files if may_be_table(Path(name).name))


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        message = tr("{table} cannot be read: {reason}", table=name, reason=error)
        raise UfaError(message) from error


@contextmanager
def _open_text(path: Path) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    with _reading(path.name), path.open("rb") as raw:
        size = max(1, path.stat().st_size)
        unpack = UNPACKERS.get(path.suffix.lower())
        yield unpack(raw) if unpack else raw, lambda: raw.tell() / size


@contextmanager
def _open_member(path: Path, member: str) -> Iterator[tuple[IO[bytes], Callable[[], float]]]:
    with _reading(path.name), zipfile.ZipFile(path) as archive:
        size = max(1, archive.getinfo(member).file_size)
        try:
            stream = archive.open(member)
        except RuntimeError as error:  # A password, or a kind of compression that Python lacks.
            raise OSError(error) from error
        with stream:
            yield stream, lambda: stream.tell() / size


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        from pyarrow import parquet

        self.name, self._open = path.name, partial(parquet.ParquetFile, path)
        with self._open() as file:
            schema, rows = file.schema_arrow, file.metadata.num_rows
        if not rows:
            raise NoTableError(tr("{table} has no rows.", table=self.name))
        self._stored = {name: name for name in schema.names}
        if geo := json.loads((schema.metadata or {}).get(b"geo", b"{}")):
            self._stored[GEOMETRY] = self._stored.pop(geo["primary_column"])
            crs = geo["columns"][geo["primary_column"]].get("crs", "EPSG:4326")
            self.crs = json.dumps(crs) if isinstance(crs, dict) else crs or ""

    @cached_property
    def sample(self) -> pa.Table:
        return next(self._pieces(list(self._stored), SAMPLE_ROWS)).load().rows

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        return self._pieces(list(wanted), BATCH_ROWS)

    def _pieces(self, names: list[str], size: int) -> Iterator[Piece]:
        stored, done = [self._stored[name] for name in names], 0
        with _reading(self.name), self._open() as file:
            for batch in file.iter_batches(size, columns=stored):
                done += len(batch)
                rows = pa.table([batch[name] for name in stored], names=names)
                yield loaded(rows, done / file.metadata.num_rows)


class FileSet(Table):
    """Tables with the same columns, one after another, with each row's file name added."""

    def __init__(self, name: str, tables: list[Table]) -> None:
        self.name, self._tables = name, tables
        self.crs, self.untyped = tables[0].crs, tables[0].untyped
        self._adds_name = FILE_NAME not in tables[0].columns
        for table in tables:
            if table.crs != self.crs:
                raise self._mismatch(table, tr("another CRS"))

    @cached_property
    def sample(self) -> pa.Table:
        some = self._tables[:: len(self._tables) // 8 + 1]
        first = some[0].sample
        parts = []
        for table in some:
            # Other columns are looked at only if they are asked for.
            if [name.lower() for name in table.columns] == [n.lower() for n in first.column_names]:
                rows = table.sample.slice(0, SAMPLE_ROWS // 2).rename_columns(first.column_names)
                if rows.schema.types == first.schema.types:
                    parts.append(self._named(rows, table) if self._adds_name else rows)
        return pa.concat_tables(parts)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        names = [name for name in wanted if name != FILE_NAME or not self._adds_name]
        for index, table in enumerate(self._tables):
            own = {name.lower(): name for name in table.columns}
            if missing := [name for name in names if name.lower() not in own]:
                raise self._mismatch(table, tr("no column “{name}”", name=missing[0]))
            for piece in table.pieces({own[name.lower()]: wanted[name] for name in names}):
                load = partial(self._load, piece, table, names, len(names) < len(wanted))
                yield Piece(load, (index + piece.done) / len(self._tables))

    def _load(self, piece: Piece, table: Table, names: list[str], with_name: bool) -> Batch:
        batch = piece.load()
        rows = batch.rows.rename_columns(names)
        return Batch(self._named(rows, table) if with_name else rows, batch.broken)

    def _named(self, rows: pa.Table, table: Table) -> pa.Table:
        name = Path(table.name)
        stem = (name.with_suffix("") if name.suffix.lower() in UNPACKERS else name).stem
        column = pa.DictionaryArray.from_arrays(np.zeros(len(rows), np.int32), [stem])
        return rows.append_column(FILE_NAME, column)

    def _mismatch(self, table: Table, difference: str) -> UfaError:
        return UfaError(
            tr(
                "{table} has {difference}, unlike {first}. Set FILES to a pattern, such as "
                "*.csv, that takes files of one kind.",
                table=table.name,
                difference=difference,
                first=self._tables[0].name,
            )
        )
