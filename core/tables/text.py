"""Delimited text, plain or compressed, parsed in blocks so that every core can take one."""

from __future__ import annotations

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from csv import Error as CsvError
from csv import reader, writer
from functools import cached_property, partial
from typing import IO

import charset_normalizer
import pyarrow as pa
from pyarrow import csv

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables.layout import find_layout
from ufa.core.tables.table import Batch, Piece, Table, Wanted

# Opens the bytes, and gives with them a function that says how far they are read (0 to 1).
Opener = Callable[[], AbstractContextManager[tuple[IO[bytes], Callable[[], float]]]]

BLOCK_BYTES = 8 << 20
SAMPLE_BYTES = 2 << 20
HEAD_BYTES = 256 << 10
# What is detected. Each further candidate would make the guess on short files worse.
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "gb18030", "big5", "cp1252", "cp1251"]


class TextTable(Table):
    untyped = True

    def __init__(self, name: str, opener: Opener, encoding: str = "") -> None:
        self.name, self._open = name, opener
        # One who names the encoding accepts the loss of a damaged character.
        self._errors = "replace" if encoding else "strict"
        self.encoding = _codec(encoding or self._detected_encoding())
        head, _ = next(self._blocks(HEAD_BYTES), (b"", 1.0))
        self.layout = find_layout(self._decode(head), name)

    @property
    def columns(self) -> list[str]:
        return self.layout.names

    @cached_property
    def sample(self) -> pa.Table:
        return next(self._pieces(dict.fromkeys(self.columns), SAMPLE_BYTES)).load().rows

    def pieces(self, wanted: Wanted) -> Iterator[Piece]:
        return self._pieces(wanted, BLOCK_BYTES)

    def _detected_encoding(self) -> str:
        with self._open() as (stream, _):
            head = stream.read(HEAD_BYTES)
        # Whole lines only, in an even number of bytes for UTF-16, so that no character is cut.
        end = head.rfind(b"\n") + 1 if len(head) == HEAD_BYTES else 0
        end += head[end : end + 1] == b"\0" and end % 2
        match = charset_normalizer.from_bytes(head[: end or None], cp_isolation=ENCODINGS).best()
        return match.encoding if match else "utf-8"

    def _pieces(self, wanted: Wanted, size: int) -> Iterator[Piece]:
        above = re.compile(rb"(?:[^\r\n]*(?:\r\n|\r|\n)){%d}" % self.layout.skip)
        for index, (block, done) in enumerate(self._blocks(size)):
            if index == 0 and (found := above.match(block)):
                block = block[found.end() :]
            yield Piece(partial(self._load, block, wanted), done)

    def _blocks(self, size: int) -> Iterator[tuple[bytes, float]]:
        """Whole rows in UTF-8, about `size` bytes at a time."""
        decoder = codecs.getincrementaldecoder(self.encoding)(self._errors)
        with self._open() as (stream, done):
            rest, following = b"", stream.read(size).removeprefix(codecs.BOM_UTF8)
            while data := following:
                following = stream.read(size)
                if self.encoding != "utf-8":
                    try:
                        data = decoder.decode(data, final=not following).encode()
                    except UnicodeError as error:
                        raise self._not_text() from error
                data = rest + data
                cut = _end_of_rows(data) if following else len(data)
                if len(rest := data[cut:]) > 8 * BLOCK_BYTES:
                    raise self._not_text()
                if cut:
                    yield data[:cut], done()

    def _load(self, block: bytes, wanted: Wanted) -> Batch:
        separator = self.layout.separator.encode()
        if separator == b" ":
            if any(mark in block for mark in (b"  ", b" \r", b" \n", b"\n ")) or block[:1] == b" ":
                block = re.sub(rb"(?m)^ +| +(?=[ \r\n]|\Z)", b"", block)
        elif self.layout.padded:
            block = block.replace(separator + b' "', separator + b'"')
        if self.layout.ragged:
            block = self._filled_out(block)
        quoted = b'"' in block
        batch = self._parse(block, wanted, quoted)
        # In text that was never quoted, a value that opens with a quote swallows the next rows.
        if quoted and len(batch.rows) < block.count(b"\n"):
            unquoted = self._parse(block, wanted, quoted=False)
            if not unquoted.broken and len(unquoted.rows) > len(batch.rows):
                return unquoted
        return batch

    def _filled_out(self, block: bytes) -> bytes:
        separator, width, text = self.layout.separator, len(self.columns), io.StringIO()
        rows = reader(io.StringIO(self._decode(block), newline=""), delimiter=separator)
        try:
            filled = (row + [""] * (width - len(row)) for row in rows if row)
            writer(text, delimiter=separator).writerows(filled)
        except CsvError as error:
            raise self._not_text() from error
        return text.getvalue().encode()

    def _parse(self, block: bytes, wanted: Wanted, quoted: bool) -> Batch:
        try:
            return self._parse_typed(block, wanted, quoted)
        except (pa.ArrowInvalid, UnicodeError):
            # Some value is not of the type that was hoped for.
            return self._parse_typed(self._decode(block).encode(), dict.fromkeys(wanted), quoted)

    def _parse_typed(self, block: bytes, wanted: Wanted, quoted: bool) -> Batch:
        uneven: list[str] = []

        def set_aside(row: csv.InvalidRow) -> str:
            uneven.append(row.text)
            return "skip"

        rows = csv.read_csv(
            pa.py_buffer(block or b"\n"),
            csv.ReadOptions(
                use_threads=False, block_size=len(block) + 2, column_names=self.columns
            ),
            csv.ParseOptions(
                delimiter=self.layout.separator,
                quote_char=quoted and '"',
                newlines_in_values=quoted,
                invalid_row_handler=set_aside,
            ),
            csv.ConvertOptions(
                column_types={name: kind or pa.string() for name, kind in wanted.items()},
                include_columns=list(wanted),
                decimal_point=self.layout.decimal,
            ),
        )
        lines = [line for text in uneven for line in text.splitlines() if line.strip(" \t`\x1a")]
        return Batch(rows, len(lines))

    def _decode(self, block: bytes) -> str:
        try:
            return block.decode("utf-8", self._errors)
        except UnicodeError as error:
            raise self._not_text() from error

    def _not_text(self) -> UfaError:
        return UfaError(
            tr(
                "{table} is not a text table in {encoding}. Set ENCODING to its encoding, such as "
                "GBK, Shift_JIS or UTF-8. Damaged characters are then let through.",
                table=self.name,
                encoding=self.encoding.upper(),
            )
        )


def _codec(name: str) -> str:
    try:
        b"".decode(name)
        return codecs.lookup(name).name
    except LookupError as error:
        raise UfaError(
            tr("ENCODING “{name}” is unknown. Try UTF-8, GBK or windows-1252.", name=name)
        ) from error


def _end_of_rows(data: bytes) -> int:
    """Where the last whole row ends: at a line end, and if possible outside quotes."""
    mark = b"\n" if b"\n" in data else b"\r"
    last = cut = data.rfind(mark) + 1
    quotes = data.count(b'"', 0, cut) if b'"' in data else 0
    for _ in range(200):
        if quotes % 2 == 0:
            return cut or last
        previous = data.rfind(mark, 0, cut - 1) + 1
        quotes -= data.count(b'"', previous, cut)
        cut = previous
    return last
