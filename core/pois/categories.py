"""From raw POI categories to the classes of a scheme."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, encode, label_text
from ufa.core.pois.matching import match_own, match_shipped, read_table
from ufa.core.progress import Progress

# In the order of the papers' tables.
SCHEMES = {
    "seven": (
        "office", "catering", "residence", "medical and health", "culture and education",
        "leisure and sports", "entertainment and shopping",
    ),
    "fourteen": (
        "public facilities", "catering", "science and education", "shopping", "companies",
        "healthcare", "accommodation", "business and residence", "life services", "scenic spots",
        "transport", "finance", "sports and leisure", "government",
    ),
    "land_use": ("residential", "commercial", "industrial", "public", "open_space"),
}  # fmt: skip
RAW = "raw"
UNMAPPED_IN_LOG = 20


@dataclass(frozen=True)
class Categorised:
    classes: list[str]
    # For each POI: its position in `classes` or UNKNOWN, and how much land it speaks for, where a
    # shop has 1. The weight is 0 for a POI without a class.
    codes: np.ndarray
    weights: np.ndarray
    # POIs by the table that knew them: "amap", "baidu", "osm", "words" or "own".
    tables: dict[str, int]
    # POIs by category, the commonest first: those that no table knows, and those that are known to
    # have no class in this scheme, such as an address.
    unmapped: dict[str, int]
    classless: dict[str, int]

    @property
    def categorised(self) -> int:
        return sum(sum(each.values()) for each in (self.tables, self.unmapped, self.classless))

    @property
    def mapped_share(self) -> float:
        return sum(self.tables.values()) / max(self.categorised, 1)


def categorise(
    categories: np.ndarray,
    scheme: str,
    own: Sequence[Sequence[object]] | None = None,
    extend: bool = False,
) -> Categorised:
    """Map texts to a scheme of SCHEMES, or to themselves with RAW.

    `own` has rows of (category, class), perhaps under a header. It replaces the scheme, unless it
    is to `extend` it.
    """
    distinct = pa.array(categories, pa.string()).fill_null("").dictionary_encode()
    texts, which = distinct.dictionary.to_pylist(), distinct.indices.to_numpy()
    uses = np.bincount(which, minlength=len(texts)).tolist()
    shipped = _by_shipped_tables(texts, uses, scheme if scheme in SCHEMES else "seven")
    weights = [known.weight if known else 1.0 for known in shipped]
    classes, entries = list(SCHEMES.get(scheme, ())), shipped
    if own is not None and not extend:
        classes, entries = [], [None] * len(texts)
    elif scheme == RAW:
        classes, codes = encode(texts)
        entries = [
            None if code == UNKNOWN else _Entry(classes[code], weight, RAW)
            for code, weight in zip(codes, weights, strict=True)
        ]
    if own is not None:
        own_classes, entries = _with_own_table(texts, own, entries, weights, classes)
        classes += own_classes
    # Someone may have edited new classes into the shipped tables.
    classes += sorted({entry.name for entry in entries if entry and entry.name} - set(classes))
    position = {name: code for code, name in enumerate(classes)}
    codes = np.array([position.get(e.name, UNKNOWN) if e else UNKNOWN for e in entries], int)
    land = np.array([e.weight if e and e.name else 0 for e in entries], float)
    tables: Counter[str] = Counter()
    unmapped: dict[str, int] = {}
    classless: dict[str, int] = {}
    for row in sorted(range(len(texts)), key=lambda row: (-uses[row], texts[row])):
        entry = entries[row]
        if entry and entry.name:
            tables[entry.table] += uses[row]
        elif texts[row].strip():
            (classless if entry else unmapped)[texts[row]] = uses[row]
    return Categorised(
        classes, codes[which], land[which], dict(tables.most_common()), unmapped, classless
    )


def log_mapping(result: Categorised, progress: Progress) -> None:
    names = {
        "amap": tr("Amap"),
        "baidu": tr("Baidu"),
        "osm": tr("OpenStreetMap"),
        "words": tr("plain words"),
        "own": tr("your table"),
        RAW: tr("raw categories"),
    }
    mapped = sum(result.tables.values())
    if mapped:
        progress.info(
            tr(
                "Mapped {mapped:,} of {total:,} categorised POIs ({share:.1%}), as: {tables}.",
                mapped=mapped,
                total=result.categorised,
                share=result.mapped_share,
                tables=_listed({names[table]: count for table, count in result.tables.items()}),
            )
        )
    progress.dropped(len(result.codes) - result.categorised, tr("POIs without a category"))
    progress.dropped(
        sum(result.classless.values()),
        tr("POIs that have no class in this scheme: {list}", list=_listed(result.classless)),
    )
    progress.dropped(
        sum(result.unmapped.values()),
        tr("POIs of unmapped categories: {list}", list=_listed(result.unmapped)),
    )


@dataclass(frozen=True)
class _Entry:
    # Empty for a kind of place that has no class.
    name: str
    weight: float
    table: str


def _by_shipped_tables(texts: list[str], uses: list[int], scheme: str) -> list[_Entry | None]:
    try:
        kinds = {
            row["kind"]: _Entry(row[scheme].strip(), float(row["weight"]), "")
            for row in read_table("kinds")
        }
        return [m and replace(kinds[m.kind], table=m.table) for m in match_shipped(texts, uses)]
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise UfaError(
            tr(
                "A table in the plugin's resources/poi_categories folder is damaged ({error}). "
                "Undo your edit, and save it as CSV in UTF-8.",
                error=error,
            )
        ) from error


def _with_own_table(
    texts: list[str],
    rows: Sequence[Sequence[object]],
    entries: list[_Entry | None],
    weights: list[float],
    classes: list[str],
) -> tuple[list[str], list[_Entry | None]]:
    """The classes that the table adds, and the entries with the table's in their place."""
    # A first row that fits no POI is taken for the header.
    if rows and not any(match_own(texts, {label_text(rows[0][0]) or "": 1})):
        rows = rows[1:]
    names, codes = encode([row[1] for row in rows])
    spelling = {name.casefold(): name for name in classes}
    names = [spelling.get(name.casefold(), name) for name in names]
    table: dict[str, int] = {}
    for row, code in zip(rows, codes, strict=True):
        if (category := label_text(row[0])) and table.setdefault(category, code) != code:
            raise UfaError(
                tr(
                    "CATEGORY_TABLE gives “{category}” two classes. Keep one of its rows.",
                    category=category,
                )
            )
    found = match_own(texts, table)
    return [name for name in names if name not in classes], [
        entry if code is None else _Entry([*names, ""][code], weight, "own")
        for code, entry, weight in zip(found, entries, weights, strict=True)
    ]


def _listed(counts: dict[str, int]) -> str:
    shown = [f"{text} ({count:,})" for text, count in list(counts.items())[:UNMAPPED_IN_LOG]]
    return ", ".join(shown + ["…"] * (len(counts) > UNMAPPED_IN_LOG))
