"""Finding a category text in the shipped tables, or in the user's."""

from __future__ import annotations

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

TABLES = Path(__file__).parents[2] / "resources" / "poi_categories"
PROVIDERS = ("amap", "baidu", "osm")
WORDS = "words"
# Gives way to any other category that the same POI has.
NO_PLACE = "place_name"
LEVEL_BREAK = re.compile(r"[;>,、:]|(?<=[^\x00-\x7f])-(?=[^\x00-\x7f])")
# A spreadsheet drops a code's leading zero, and may add a decimal one.
AMAP_CODE = re.compile(r"(\d{5,6})(?:\.0)?")
# Other systems have six-digit codes too, so most numbers must fit before any counts as Amap's.
FITTING_CODES = 0.9
LONGEST_PHRASE = 3
LONGEST_CHINESE_WORD = 12


class Match(NamedTuple):
    kind: str
    table: str


def read_table(name: str) -> list[dict[str, str]]:
    with (TABLES / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def paths(text: str) -> list[list[str]]:
    """The categories that `text` lists, each as levels from the general to the particular."""
    plain = unicodedata.normalize("NFKC", text).casefold()
    listed = ([level.strip() for level in LEVEL_BREAK.split(part)] for part in plain.split("|"))
    return [_code_levels(levels) for path in listed if (levels := list(filter(None, path)))]


def match_shipped(texts: Sequence[str], uses: Sequence[int]) -> list[Match | None]:
    """What each distinct text is. Where providers differ, the one that most POIs fit decides."""
    listed = [paths(text) for text in texts]
    fit: Counter[str] = Counter()
    numbers = codes = 0
    for each, count in zip(listed, uses, strict=True):
        for path in each[:1]:
            fit.update({name: count * len(_hits(path, name)) for name in PROVIDERS})
            numbers += count * path[0].isdigit()
            codes += count * (_is_code(path) and bool(_hits(path, "amap")))
    providers = sorted(PROVIDERS, key=lambda name: -fit[name])
    has_codes = codes >= FITTING_CODES * numbers

    def match(path: list[str]) -> Match | None:
        if path[0].isdigit() and not (has_codes and _is_code(path)):
            return None
        return _by_provider(path, providers) or _by_words(path)

    matches = (filter(None, map(match, each)) for each in listed)
    return [min(each, key=lambda found: found.kind == NO_PLACE, default=None) for each in matches]


def match_own(texts: Sequence[str], table: Mapping[str, int]) -> list[int | None]:
    """Look texts up in the user's table: whole, then by ever shorter paths, then level by level."""
    keys = {tuple(path): value for text, value in table.items() for path in paths(text)[:1]}
    keys |= {("|", text.strip().casefold()): value for text, value in table.items()}

    def look_up(text: str) -> int | None:
        tries: list[tuple[str, ...]] = [("|", text.strip().casefold())]
        for path in paths(text):
            for depth in range(len(path), 0, -1):
                tries += [tuple(path[:depth]), (path[depth - 1],)]
            key, _, value = path[0].partition("=")
            tries += [(value,), (f"{key}=*",), (key,)]
        return next((keys[each] for each in tries if each in keys), None)

    return [look_up(text) for text in texts]


def _code_levels(levels: list[str]) -> list[str]:
    if code := AMAP_CODE.fullmatch(levels[0]):
        digits = code[1].zfill(6)
        return [digits[:2], digits[:4], digits]
    return levels


def _is_code(path: list[str]) -> bool:
    return path[0].isdigit() and [len(level) for level in path] == [2, 4, 6]


@cache
def _kinds(table: str) -> dict[str, str]:
    return {
        category.strip().casefold(): row["kind"]
        for row in read_table(table)
        for category in row["categories"].split("|")
    }


@cache
def _vocabulary() -> dict[str, str]:
    """Plain words, which outrank the providers' own terms, and OSM values without their keys."""
    terms = {**_kinds("baidu"), **_kinds("amap")}
    for tag, kind in _kinds("osm").items():
        terms.setdefault(tag.partition("=")[2].replace("_", " "), kind)
    terms |= _kinds(WORDS)
    return {term: kind for term, kind in terms.items() if not term.isdigit() and term != "*"}


def _hits(path: list[str], provider: str) -> list[str]:
    """The kinds of the levels that a provider's table has, the most telling last."""
    if "=" in path[0]:
        path = [path[0].partition("=")[0] + "=*", path[0]]
    elif len(path) == 1 and path[0].isascii():
        return []
    table = _kinds(provider)
    return [table[level] for level in path if level in table]


def _by_provider(path: list[str], providers: list[str]) -> Match | None:
    provider = max(providers, key=lambda name: len(_hits(path, name)))
    hits = _hits(path, provider)
    return Match(hits[-1], provider) if hits else None


def _by_words(path: list[str]) -> Match | None:
    """The last known term, at its longest: in both languages, a "park cafe" is a cafe."""
    vocabulary = _vocabulary()
    for level in reversed(path):
        value = level.rpartition("=")[2]
        if re.search("[一-鿿]", value):
            parts, joint, longest = list(value), "", LONGEST_CHINESE_WORD
        else:
            parts, joint, longest = re.findall(r"[^\W_]+", value), " ", LONGEST_PHRASE
        for end in range(len(parts), 0, -1):
            for start in range(max(end - longest, 0), end):
                term = joint.join(parts[start:end])
                singulars = (term.removesuffix("s"), term.removesuffix("es"), term[:-3] + "y")
                for form in (term, *singulars[: 3 if term.endswith("ies") else 2]):
                    if form in vocabulary:
                        return Match(vocabulary[form], WORDS)
    return None
