"""The user's labels."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ufa.core.arrays import row_shares

UNKNOWN = -1


@dataclass(frozen=True)
class Labels:
    """What is known of each unit's function, and where the unit lies, for spatial folds."""

    classes: list[str]
    # Positions in `classes`, or UNKNOWN.
    codes: np.ndarray
    xy: np.ndarray
    # The labelled class's share of the unit, and (unit, class) shares. NaN where unknown.
    purity: np.ndarray | None = None
    shares: np.ndarray | None = None

    @property
    def known(self) -> np.ndarray:
        return self.codes != UNKNOWN

    @property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.known], minlength=len(self.classes))

    def of(self, rows: np.ndarray) -> Labels:
        """The labels alone, of just some units."""
        return Labels(self.classes, self.codes[rows], self.xy[rows])

    def hidden(self, rows: np.ndarray) -> Labels:
        """Without the label, purity and shares of the units in the mask `rows`."""
        return replace(
            self,
            codes=np.where(rows, UNKNOWN, self.codes),
            purity=None if self.purity is None else np.where(rows, np.nan, self.purity),
            shares=None if self.shares is None else np.where(rows[:, None], np.nan, self.shares),
        )


def label_text(value: object) -> str | None:
    """A label as text, so that 3, 3.0 and "3 " agree. None when it is empty."""
    if isinstance(value, float):
        value = None if math.isnan(value) else int(value) if value.is_integer() else value
    return None if value is None else str(value).strip() or None


def encode(values: Sequence[object]) -> tuple[list[str], np.ndarray]:
    """The classes in natural order, and each value's code. Letter case makes no new class."""
    values = [value if isinstance(value, Hashable) else str(value) for value in values]
    texts = {value: label_text(value) for value in set(values)}
    uses: Counter[str] = Counter()
    for value, count in Counter(values).items():
        if (text := texts[value]) is not None:
            uses[text] += count
    # Later entries overwrite earlier ones, so the commonest spelling stands for the others.
    spelling = {text.casefold(): text for text in sorted(uses, key=lambda t: (uses[t], t))}
    keys = sorted(spelling, key=_natural_order)
    position = {key: code for code, key in enumerate(keys)}
    codes = {v: UNKNOWN if t is None else position[t.casefold()] for v, t in texts.items()}
    return [spelling[key] for key in keys], np.array([codes[v] for v in values], dtype=np.int64)


def decode(classes: Sequence[str], codes: np.ndarray) -> np.ndarray:
    """Class names, with None for UNKNOWN."""
    return np.array([*classes, None], dtype=object)[codes]


def most_likely(probabilities: np.ndarray) -> np.ndarray:
    """Each row's largest column, or UNKNOWN for a row of NaN."""
    known = ~np.isnan(probabilities).all(axis=1)
    return np.where(known, np.nan_to_num(probabilities, nan=-1).argmax(axis=1), UNKNOWN)


def class_shares_of_groups(groups: np.ndarray, count: int, labels: Labels) -> np.ndarray:
    """(group, class): the shares of the classes among each group's labelled units, else NaN."""
    rows = labels.known & (groups >= 0)
    table = np.zeros((count, len(labels.classes)))
    np.add.at(table, (groups[rows], labels.codes[rows]), 1)
    return row_shares(table)


def _natural_order(text: str) -> tuple[list, str]:
    parts = re.split(r"(\d{1,18})", text)
    return [int(part) if odd % 2 else part for odd, part in enumerate(parts)], text
