"""Finding the column that says whether a vehicle carries a passenger, and which values say so."""

from __future__ import annotations

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables import names
from ufa.core.tables.options import Options
from ufa.core.tables.table import Table, listed
from ufa.core.tables.values import Column, to_labels
from ufa.core.typed_lists import items_of

EMPTY, OCCUPIED, UNKNOWN = 0, 1, -1

_YES, _NO = {"1", "true", "t", "yes", "y", "是", "on"}, {"0", "false", "f", "no", "n", "否", "off"}
_OCCUPIED_WORDS = re.compile(
    r"occupied|hired|busy|loaded|full|heavy|engaged|pob|(with )?passengers?|on ?trip|carrying"
    r"|重车?|重車|重载|载客中?|載客|有客|载人|实车|実車|zai ?ke|zhong ?che"
)
_EMPTY_WORDS = re.compile(
    r"empty|vacant|free|idle|available|for ?hire|(un|not )(occupied|loaded|hired)|no passengers?"
    r"|cruising|parked|off ?(line|duty)|on ?call|break"
    r"|空车?|空車|空载|空載|空驶|空闲|轻车|无客|未载客|待客|驻车|停运|停车|电召|kong ?che"
)


@dataclass(frozen=True)
class StatusReader:
    column: str
    # Values as `_plain` gives them. With no `empty`, every other value is that.
    occupied: frozenset[str]
    empty: frozenset[str] | None
    # Whether the meaning of the values is a convention, which the vehicles' movement must bear out.
    assumed: bool = False

    def read(self, column: Column) -> np.ndarray:
        codes, labels = to_labels(column)
        return np.array([self.state(label) for label in labels], np.int8)[codes]

    def state(self, label: str) -> int:
        value = _plain(label)
        if value in self.occupied:
            return OCCUPIED
        return EMPTY if value and (self.empty is None or value in self.empty) else UNKNOWN


def find_status(
    table: Table, options: Options, taken: set[str], progress: Progress
) -> StatusReader:
    if options.status_field:
        column = table.column(options.status_field, "STATUS_FIELD")
    else:
        column = _find_column(table, taken)
    if options.occupied_value.strip():
        values = items_of(options.occupied_value)
        occupied = frozenset(map(_plain, to_labels(pa.array(values, pa.string()))[1])) - {""}
        reader = StatusReader(column, occupied, None)
    else:
        reader = _interpret(column, _shares(table.sample[column]))
    seen = sorted(reader.occupied.intersection(_shares(table.sample[column])) or reader.occupied)
    progress.info(
        tr("Status: “{name}”, where {values} is occupied.", name=column, values=listed(seen))
    )
    return reader


def _plain(label: str) -> str:
    """A value in lower case, with every spelling of yes and no as 1 and 0."""
    value = label.lower().replace("_", " ")
    return "1" if value in _YES else "0" if value in _NO else value


def _shares(column: Column) -> dict[str, float]:
    codes, labels = to_labels(column)
    shares: dict[str, float] = {}
    for label, count in zip(labels, np.bincount(codes, minlength=len(labels)), strict=True):
        if label and count:
            shares[_plain(label)] = shares.get(_plain(label), 0) + count / len(codes)
    return shares


def _find_column(table: Table, taken: set[str]) -> str:
    ranks: dict[str, float] = {}
    for name in table.columns:
        if name in taken or not 0 < len(shares := _shares(table.probe[name])) <= 12:
            continue
        if len(shares) == 1:
            shares = _shares(table.sample[name])
        worded = sum(share for value, share in shares.items() if _worded(value) != UNKNOWN)
        is_flag = set(shares) == {"0", "1"}
        if worded > 0.5:
            ranks[name] = 4
        elif names.matches(names.OTHER_STATUS, name) and not names.matches(names.EMPTY, name):
            ranks[name] = 1 if is_flag else 0
        elif names.matches(names.OCCUPIED, name) or names.matches(names.EMPTY, name):
            ranks[name] = 3.5 if is_flag else 3 if len(shares) > 1 else 2.2
        elif names.matches(names.STATUS, name):
            ranks[name] = 2.5 if len(shares) > 1 else 2
        elif is_flag:
            ranks[name] = 1
    top = max(ranks.values(), default=0)
    best = [name for name, rank in ranks.items() if rank == top > 0]
    if len(best) > 1 and top > 3:
        # Such as a code and its label, or an "empty" flag beside an "occupied" one.
        first, *others = (to_labels(table.sample[name])[0] for name in best)
        if all(np.array_equal(np.diff(first) != 0, np.diff(other) != 0) for other in others):
            best = best[:1]
    # A lone flag is the status only if no name says that it is something else.
    if len(best) == 1 and (top > 1 or names.is_generated(best[0])):
        return best[0]
    raise UfaError(
        tr(
            "It is unclear which column says whether a vehicle has a passenger. Set STATUS_FIELD "
            "to one of {columns}. Without such a column, fixes give no trips.",
            columns=listed(
                best or [name for name in table.columns if name not in taken] or table.columns
            ),
        )
    )


def _worded(value: str) -> int:
    if _OCCUPIED_WORDS.fullmatch(value):
        return OCCUPIED
    return EMPTY if _EMPTY_WORDS.fullmatch(value) else UNKNOWN


def _interpret(column: str, shares: dict[str, float]) -> StatusReader:
    """What the values mean, provided that this accounts for nearly all rows."""

    def covers(values: set[str]) -> bool:
        return sum(shares.get(value, 0) for value in values) > 0.98 * sum(shares.values())

    if covers({value for value in shares if _worded(value) != UNKNOWN}):
        return WordedStatus(column, frozenset(v for v in shares if _worded(v) == OCCUPIED), None)
    if covers({"0", "1"}):
        inverted = names.matches(names.EMPTY, column) and not names.matches(names.OCCUPIED, column)
        occupied, empty = ("0", "1") if inverted else ("1", "0")
        return StatusReader(column, frozenset(occupied), frozenset(empty), assumed=True)
    if re.search(r"passengers|passenger (count|num)|\bpax\b|人数|乘客数", names.words(column)):
        return StatusReader(column, frozenset(map(str, range(1, 10))), frozenset("0"))
    commonest = sorted(shares, key=shares.__getitem__, reverse=True)[:12]
    raise UfaError(
        tr(
            "The status “{name}” has the values {values}. Set OCCUPIED_VALUE to the one that means "
            "a passenger is aboard, or to several, with commas between.",
            name=column,
            values=", ".join(f"{value[:30]} ({shares[value]:.0%})" for value in commonest),
        )
    )


class WordedStatus(StatusReader):
    """Words speak for themselves, including those that the sample lacked."""

    def state(self, label: str) -> int:
        return _worded(_plain(label))
