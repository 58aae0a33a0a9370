"""Heights and floors, from fields as people fill them."""

from __future__ import annotations

import re
import unicodedata

import numpy as np
import pyarrow as pa

from ufa.core.tables.names import words
from ufa.core.tables.values import flat, is_numeric, to_numbers

HEIGHT_NAMES = (
    *("height", "height_m", "building_height", "bldg_height", "bldgheight", "measuredheight"),
    *("height_ft", "hgt", "高度", "建筑高度", "楼高"),
)
FLOORS_NAMES = (
    *("floors", "floor", "building:levels", "building_levels", "levels", "num_floors", "numfloors"),
    *("storeys", "stories", "层数", "楼层", "楼层数", "地上层数", "建筑层数"),
)

METRES_PER_FLOOR = 3.0
METRES_PER_FOOT = 0.3048
# No building has more. Larger values, such as 9999, stand for "unknown".
MOST_METRES, MOST_FLOORS = 900, 200

# A minus sign that follows a digit is the dash of a range.
_AMOUNT = re.compile(
    r"(?P<number>(?:(?<![\d ])-)?\d+(?:[.,]\d+)?(?:e[-+]?\d+)?)\s*(?P<feet>ft|feet|foot|['′]|英尺)?"
    r"(?(feet)\s*(?P<inches>\d+(?!\d|\s*(?:ft|feet|['′])))?)",
    re.IGNORECASE,
)


def read_heights(column: pa.Array | pa.ChunkedArray, field: str) -> np.ndarray:
    """Metres, NaN where unknown. Values are in feet where they, or the field's name, say so."""
    in_feet = bool({"ft", "feet"} & set(words(field).split()))
    return _amounts(column, METRES_PER_FOOT if in_feet else 1, MOST_METRES)


def read_floors(column: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return _amounts(column, 1, MOST_FLOORS)


def completed(height: np.ndarray, floors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Height and floors, each estimated from the other where it is missing."""
    from_height = np.maximum(np.floor(height / METRES_PER_FLOOR + 0.5), 1)
    return (
        np.where(np.isnan(height), floors * METRES_PER_FLOOR, height),
        np.where(np.isnan(floors), from_height, floors),
    )


def _amounts(column: pa.Array | pa.ChunkedArray, scale: float, most: float) -> np.ndarray:
    if is_numeric(column):
        values = to_numbers(column) * scale
    else:
        coded = flat(column).cast(pa.string()).dictionary_encode()
        distinct = [*(_largest(text, scale) for text in coded.dictionary.to_pylist()), np.nan]
        values = np.array(distinct)[coded.indices.fill_null(-1).to_numpy()]
    return np.where((values > 0) & (values <= most), values, np.nan)


def _largest(text: str, scale: float) -> float:
    """Of "3;4" or "3-4", the building's highest part."""
    amounts = []
    for hit in _AMOUNT.finditer(unicodedata.normalize("NFKC", text).strip()):
        number = float(hit["number"].replace(",", ".")) + float(hit["inches"] or 0) / 12
        amounts.append(number * (METRES_PER_FOOT if hit["feet"] else scale))
    return max(amounts, default=np.nan)
