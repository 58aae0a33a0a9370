"""Numbers and labels out of columns of any type."""

import unicodedata
from functools import reduce
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

Column: TypeAlias = pa.Array | pa.ChunkedArray

LABELS = pa.dictionary(pa.int32(), pa.string())
_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_PADDING = " \t\r\n'\""
_MISSING = pa.array(["", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "[]", "-"])


def flat(column: Column) -> pa.Array:
    if isinstance(column, pa.ChunkedArray):
        return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
    return column


def is_text(column: Column) -> bool:
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    return kind in (pa.string(), pa.large_string())


def is_numeric(column: Column) -> bool:
    kind = column.type
    return pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_decimal(kind)


def mask(flags: Column) -> np.ndarray:
    return flat(flags).fill_null(False).to_numpy(zero_copy_only=False)


def try_cast(column: Column, kind: pa.DataType) -> pa.Array | None:
    """The column in another type, or None unless every value fits."""
    try:
        # Arrow writes a message for each misfit, which takes long, so try a few values first.
        column.slice(0, 20).cast(kind, safe=False)
        return flat(column).cast(kind, safe=False)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def plain_text(column: Column) -> pa.Array:
    """Any column as text, with the full-width digits and signs of Chinese keyboards made plain."""
    if pa.types.is_timestamp(column.type):
        column = column.cast(pa.timestamp(column.type.unit))
    text = try_cast(column, pa.string())
    if text is None:
        return pa.nulls(len(column), pa.string())
    if mask(pc.invert(pc.string_is_ascii(text))).any():
        wide = pc.match_substring_regex(text, "[！-～\u3000\u00a0\u202f−]").fill_null(False)
        plain = [unicodedata.normalize("NFKC", value) for value in text.filter(wide).to_pylist()]
        plain = [value.replace("−", "-") for value in plain]
        text = pc.replace_with_mask(text, wide, pa.array(plain, pa.string()))
    return text


def to_text(column: Column) -> pa.Array:
    """Plain, trimmed text, with null for the usual ways to say "nothing"."""
    text = pc.ascii_trim(plain_text(column), _PADDING)
    return pc.if_else(pc.is_in(pc.ascii_lower(text), _MISSING), None, text)


def to_numbers(column: Column) -> np.ndarray:
    """Floats, with NaN for whatever is no number. A lone comma is a decimal comma."""
    if (numbers := try_cast(column, pa.float64())) is not None:
        return numbers.to_numpy(zero_copy_only=False)
    text = pc.ascii_trim(plain_text(column), _PADDING)
    if (numbers := try_cast(pc.replace_substring(text, ",", "."), pa.float64())) is not None:
        return numbers.to_numpy(zero_copy_only=False)
    if pc.any(pc.match_substring_regex(text, r"\d[., ']\d{3}[., ']\d")).as_py():
        text = _without_grouping(text)
    text = pc.replace_substring(text, ",", ".")
    text = pc.if_else(pc.match_substring_regex(text, _NUMBER), text, None)
    return text.cast(pa.float64()).to_numpy(zero_copy_only=False)


def to_counts(column: Column) -> np.ndarray:
    """Like `to_numbers`, for counts, in which `1,234` is above a thousand."""
    if not is_text(column):
        return to_numbers(column)
    grouped = r"^([1-9]\d{0,2})[, ](\d{3})$"
    return to_numbers(pc.replace_substring_regex(to_text(column), grouped, r"\1\2"))


def to_labels(column: Column) -> tuple[np.ndarray, list[str]]:
    """Each row's index into a list of labels. `7`, `7.0` and ` 7` are alike; nothing is ``""``."""
    coded = flat(column)
    if not pa.types.is_dictionary(coded.type):
        coded = coded.dictionary_encode()
    text = pc.replace_substring_regex(to_text(coded.dictionary), r"^(-?\d+)[.,]0+$", r"\1")
    labels = [*text.fill_null("").to_pylist(), ""]
    return coded.indices.cast(pa.int32()).fill_null(len(labels) - 1).to_numpy(), labels


def typed(column: Column) -> Column:
    """Text as whole numbers or floats, if every value is one and none would lose a digit."""
    if not is_text(column):
        return column
    column = pc.utf8_trim_whitespace(column.cast(pa.string()))
    column = pc.if_else(pc.equal(column, ""), None, column)
    for pattern, kind in (
        (r"^-?(0|[1-9]\d{0,17})$", pa.int64()),
        (r"^-?(0|[1-9]\d{0,14})([.,]\d+)?([eE][-+]?\d{1,2})?$", pa.float64()),
    ):
        # The first rows spare most columns of words a full pass.
        if all(
            pc.all(pc.match_substring_regex(part, pattern)).as_py() is True
            for part in (column.drop_null().slice(0, 50), column)
        ):
            if kind == pa.int64():
                return column.cast(kind)
            # 1,234 may be a thousand or so, or one and a bit, unless another value tells.
            commas = column.filter(pc.match_substring(column, ","))
            if not pc.all(pc.match_substring_regex(commas, r"^-?[1-9]\d{0,2},\d{3}$")).as_py():
                return pa.array(to_numbers(column), from_pandas=True)
    return column


def _without_grouping(text: pa.Array) -> pa.Array:
    for group, decimal in ((",", "."), (".", ","), (" ", ".,"), ("'", ".,")):
        groups = f"[{group}]\\d{{3}}"
        pattern = rf"^-?\d{{1,3}}(({groups})+[{decimal}]\d+|({groups}){{2,}})$"
        is_grouped = pc.match_substring_regex(text, pattern)
        text = pc.if_else(is_grouped, pc.replace_substring(text, group, ""), text)
    return text


def are_repeats(numbers: list[np.ndarray], others: pa.Table) -> np.ndarray:
    """Which rows equal an earlier one, in all of some 8-byte `numbers` and all `others`."""
    keys = [np.ascontiguousarray(column).view(np.uint64) for column in numbers]
    mixed = reduce(lambda mix, key: mix * np.uint64(0x9E3779B97F4A7C15) + key, keys)
    # Comparing whole rows is slow, and few rows get this far.
    rows = np.flatnonzero(pd.Series(mixed).duplicated(keep=False))
    columns = [pa.array(key[rows]) for key in keys]
    for column in others.take(rows).columns:
        if not pa.types.is_nested(column.type):
            columns.append(column.cast(pa.string()) if is_text(column) else column)
    names = [str(index) for index in range(len(columns))]
    groups = pa.table([*columns, rows], [*names, "row"]).group_by(names)
    repeats = np.zeros(len(mixed), bool)
    repeats[rows] = True
    repeats[groups.aggregate([("row", "min")])["row_min"].to_numpy()] = False
    return repeats
