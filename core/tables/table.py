"""A table of any size: a sample to recognise its columns by, and its rows in batches."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.parallel import in_parallel
from ufa.core.progress import Progress
from ufa.core.tables.names import squeezed

T = TypeVar("T")

# Columns that no file stores: a layer's geometry as WKB, and the name of the row's file.
GEOMETRY = "$geometry"
FILE_NAME = "file_name"

BATCH_ROWS = 200_000
SAMPLE_ROWS = 40_000

# The columns to load, each with the type that would suit its reader. Any other type may arrive.
Wanted = Mapping[str, "pa.DataType | None"]


@dataclass
class Batch:
    rows: pa.Table
    # Lines of text that could not be split into the table's columns.
    broken: int = 0


@dataclass
class Piece:
    """A batch that is yet to be loaded, and how much of the table is read with it (0 to 1)."""

    load: Callable[[], Batch]
    done: float


@dataclass
class Tally:
    """Rows left out, by reason."""

    reasons: Counter[str] = field(default_factory=Counter)

    def keep(self, kept: np.ndarray, *tests: tuple[np.ndarray, str]) -> np.ndarray:
        """Narrow the mask `kept` by each test in turn, and count what each one removes."""
        for passes, reason in tests:
            self.count(np.count_nonzero(kept & ~passes), reason)
            kept = kept & passes
        return kept

    def count(self, number: int | np.integer, reason: str) -> None:
        self.reasons[reason] += int(number)

    @classmethod
    def of(cls, tallies: Iterable[Tally]) -> Tally:
        return cls(sum((tally.reasons for tally in tallies), Counter()))

    def log(self, progress: Progress) -> None:
        for reason, count in self.reasons.items():
            progress.dropped(count, reason)


class Table(ABC):
    name: str
    # The CRS of the geometry column, where the source declares one.
    crs: str = ""
    # Whether the source has only text, so that numbers must be told from it.
    untyped: bool = False

    @property
    @abstractmethod
    def sample(self) -> pa.Table:
        """Some thousands of rows, in their order, with every column."""

    @abstractmethod
    def pieces(self, wanted: Wanted) -> Iterator[Piece]: ...

    @property
    def columns(self) -> list[str]:
        return self.sample.column_names

    @cached_property
    def probe(self) -> pa.Table:
        """A few hundred rows from all over the sample, for tests that try every column."""
        return self.sample.take(np.arange(0, len(self.sample), len(self.sample) // 400 + 1))

    def column(self, name: str, parameter: str) -> str:
        """The column that the user means by `name`, in whatever case or spacing."""
        if name in self.columns:
            return name
        for column in self.columns:
            if squeezed(column) == squeezed(name):
                return column
        raise UfaError(
            tr(
                "{parameter} names “{name}”, but {table} has no such column. It has: {columns}.",
                parameter=parameter,
                name=name,
                table=self.name,
                columns=listed(self.columns),
            )
        )

    def map(
        self, wanted: Wanted, convert: Callable[[pa.Table], T], progress: Progress
    ) -> Iterator[T]:
        """Load and convert the batches on all cores, a few at a time, and yield them in order."""

        def work(piece: Piece) -> tuple[T, int, int, float]:
            batch = piece.load()
            return convert(batch.rows), len(batch.rows), batch.broken, piece.done

        rows = broken = 0
        for result, good, bad, done in in_parallel(work, self.pieces(wanted)):
            progress.update(done)
            rows, broken = rows + good, broken + bad
            yield result
        if broken > max(3, 0.05 * rows):
            raise UfaError(
                tr(
                    "{count:,} lines of {table} do not have its {width} columns. Look for a "
                    "separator or a quote inside values, or for tables pasted together.",
                    count=broken,
                    table=self.name,
                    width=len(set(self.columns) - {FILE_NAME}),
                )
            )
        progress.dropped(broken, tr("lines with the wrong number of columns"))


class MemoryTable(Table):
    def __init__(self, name: str, rows: pa.Table, crs: str = "") -> None:
        self.name, self.rows, self.crs = name, rows, crs

    @property
    def sample(self) -> pa.Table:
        return self.rows.slice(0, SAMPLE_ROWS)

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        rows = self.rows.select(list(wanted))
        for start in range(0, len(rows), BATCH_ROWS):
            yield loaded(rows.slice(start, BATCH_ROWS), min(1, (start + BATCH_ROWS) / len(rows)))


def loaded(rows: pa.Table, done: float) -> Piece:
    return Piece(lambda: Batch(rows), done)


def stacked(tables: list[pa.Table]) -> pa.Table:
    """One table of several. A column whose type differs between files becomes text."""
    try:
        return pa.concat_tables(tables, promote_options="permissive")
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        schema = pa.schema((name, pa.string()) for name in tables[0].column_names)
        return pa.concat_tables([table.cast(schema) for table in tables])


def listed(names: list[str], most: int = 30) -> str:
    shown = ", ".join(f"“{name[:60]}”" for name in names[:most])
    return shown + ", …" if len(names) > most else shown
