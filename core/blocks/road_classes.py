"""Which roads bound blocks, and how wide each is."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.osm import tag_values
from ufa.core.progress import Progress
from ufa.core.typed_lists import items_of

EXPRESSWAY, PRIMARY, SECONDARY, TERTIARY, LOCAL, SERVICE, PATH, NOT_A_ROAD = range(8)
# Metres for each level, pavements included. Each half of a dual carriageway takes this much.
WIDTHS = np.array([26.0, 22.0, 18.0, 14.0, 12.0, 6.0, 4.0, 4.0])

# OpenStreetMap's and Overture's values, common English terms, and Chinese road grades.
CLASS_NAMES = {
    EXPRESSWAY: "motorway trunk freeway expressway interstate"
    " 高速 高速路 高速公路 快速路 城市快速路",
    PRIMARY: "primary arterial 主干道 主干路 城市主干道 城市主干路 城市一级道路 国道",
    SECONDARY: "secondary 次干道 次干路 城市次干道 城市次干路 城市二级道路 省道",
    TERTIARY: "tertiary collector 城市三级道路 县道",
    LOCAL: "residential unclassified living_street road busway local ramp 匝道"
    " 支路 城市支路 城市四级道路 乡道",
    SERVICE: "service alley driveway parking_aisle 内部道路",
    PATH: "footway path pedestrian cycleway steps bridleway track sidewalk crosswalk trail"
    " track_grade1 track_grade2 track_grade3 track_grade4 track_grade5"
    " 人行道 人行道路 步行道 自行车道",
    NOT_A_ROAD: "construction proposed planned abandoned disused razed no platform bus_stop"
    " corridor elevator raceway escape services rest_area runway taxiway taxilane ferry",
}
LEVEL_OF = {name: level for level, names in CLASS_NAMES.items() for name in names.split()}
LEVEL_OF |= {f"{name}_link": level for name, level in LEVEL_OF.items() if level <= TERTIARY}
RAMPS = ("_link", "ramp", "匝道")

# A shorter tunnel is an underpass or an archway, and the street still parts the blocks beside it.
UNDERPASS_LENGTH = 60.0
NOT_FLAGGED = ["", "no", "f", "false", "0", "n"]


@dataclass(frozen=True)
class RoadChoice:
    """`classes`, if any, are the values to keep, in place of `level`. `widths` are by value."""

    level: int = LOCAL
    classes: tuple[str, ...] = ()
    widths: Mapping[str, float] = field(default_factory=dict)
    street_width: float = float(WIDTHS[LOCAL])


@dataclass(frozen=True)
class Roads:
    lines: np.ndarray
    width: np.ndarray
    level: np.ndarray
    is_ramp: np.ndarray


def parse_classes(text: str) -> tuple[str, ...]:
    """The values in "1, 2, 3"."""
    return tuple(map(_as_text, items_of(text)))


def parse_widths(text: str) -> dict[str, float]:
    """The widths in "motorway=40, primary=30"."""
    widths = {}
    for entry in parse_classes(text):
        match = re.fullmatch(r"(.+?)\s*[=:：]\s*(\d+(?:\.\d+)?)\s*m?", entry)
        if not match or not 0 < float(match[2]) <= 500:
            raise UfaError(
                tr(
                    'ROAD_WIDTHS holds "{entry}". Write each class with its width, up to 500 m, '
                    "as in: primary=30, secondary=20.",
                    entry=entry,
                )
            )
        widths[match[1]] = float(match[2])
    return widths


def find_class_field(table: pa.Table) -> str | None:
    """OpenStreetMap's `highway`, or else the field that is most full of known road classes."""
    streets = pa.array([name for name, level in LEVEL_OF.items() if level < NOT_A_ROAD])
    counts = {
        field.name: pc.sum(pc.is_in(pc.utf8_lower(table[field.name]), streets)).as_py() or 0
        for field in table.schema
        if pa.types.is_string(field.type)
    }
    likely = [name for name, count in counts.items() if count > 0.3 * len(table)]
    highway = (name for name in counts if name.lower() == "highway" and counts[name])
    return next(highway, max(likely, key=counts.__getitem__, default=None))


def is_tunnel(lines: np.ndarray, table: pa.Table) -> np.ndarray:
    """By the `tunnel` field or tag or, where there is none, by a name such as "Holland Tunnel"."""
    if any(name.lower() in ("tunnel", "other_tags") for name in table.column_names):
        flagged = _each(_attribute(table, "tunnel"), lambda value: value not in NOT_FLAGGED, bool)
    else:
        flagged = _each(_attribute(table, "name"), lambda n: n.endswith(("tunnel", "隧道")), bool)
    return flagged & (shapely.length(lines) > UNDERPASS_LENGTH)


def choose_roads(
    lines: np.ndarray,
    table: pa.Table,
    class_field: str | None,
    choice: RoadChoice,
    progress: Progress,
) -> Roads:
    """The roads that bound blocks. `table` holds the attributes of `lines`."""
    is_line = (shapely.get_dimensions(lines) == 1) & (shapely.length(lines) > 0)
    if not is_line.any():
        raise UfaError(tr("ROADS has no lines. Choose a layer of road centre lines."))
    progress.dropped((~is_line).sum(), tr("roads with no usable line"))
    class_field = class_field or find_class_field(table)
    if class_field:
        progress.info(tr("Road classes are read from the field “{field}”.", field=class_field))
    elif choice.classes or choice.widths:
        raise UfaError(tr("Set ROAD_CLASS_FIELD to the field that holds the listed road classes."))
    else:
        progress.info(tr("No field of road classes was recognised, so every line is a street."))
    values = table[class_field] if class_field else pa.nulls(len(lines))

    # OpenStreetMap's line layer also holds rivers, railways and borders, with no `highway`.
    is_mixed = (class_field or "").lower() == "highway"
    levels = LEVEL_OF | {"": NOT_A_ROAD} if is_mixed else LEVEL_OF
    level = _each(values, lambda value: levels.get(value, LOCAL), int)
    is_ramp = _each(values, lambda value: value.endswith(RAMPS), bool)
    width = np.where(is_ramp | (level == LOCAL), choice.street_width, WIDTHS[level])
    # A pedestrian way with a name is an old town's street, unless it is the outline of a square.
    is_street = _each(values, "pedestrian".__eq__, bool) & ~shapely.is_closed(lines)
    is_street &= _each(_attribute(table, "name"), bool, bool)
    level[is_street], width[is_street] = LOCAL, choice.street_width
    given_width = _each(values, lambda value: choice.widths.get(value, np.nan), float)
    width = np.where(np.isnan(given_width), width, given_width)

    kept = is_line & _is_chosen(values, level, choice, progress)
    progress.dropped((is_line & ~kept).sum(), tr("lines that are not of the chosen road classes"))
    underground = kept & is_tunnel(lines, table)
    progress.dropped(underground.sum(), tr("roads in tunnels"))
    kept &= ~underground
    if not kept.any():
        raise UfaError(
            tr(
                "No road above ground is of the chosen classes. Change ROAD_LEVEL or "
                "ROAD_CLASSES. The classes in ROADS are: {classes}.",
                classes=", ".join(sorted(_distinct(values))[:30]),
            )
        )
    return Roads(lines[kept], width[kept], level[kept], is_ramp[kept])


def _is_chosen(
    values: pa.ChunkedArray, level: np.ndarray, choice: RoadChoice, progress: Progress
) -> np.ndarray:
    present = _distinct(values)
    if absent := sorted({*choice.classes, *choice.widths} - present):
        progress.warn(tr("No road has the class {classes}.", classes=", ".join(absent)))
    if choice.classes:
        return _each(values, choice.classes.__contains__, bool)
    if choice.level < LOCAL and present.isdisjoint(LEVEL_OF):
        raise UfaError(
            tr(
                "ROAD_LEVEL cannot rank these roads, as their classes are not OpenStreetMap's. "
                "Set ROAD_CLASS_FIELD, and list the values to use in ROAD_CLASSES."
            )
        )
    return level <= choice.level


def _attribute(table: pa.Table, key: str) -> pa.Array:
    return tag_values(table, next((n for n in table.column_names if n.lower() == key), key))


def _as_text(value: object) -> str:
    """Values as they are compared: in lower case, with "" for null and "1" for 1.0."""
    return "" if value is None else str(value).strip().lower().removesuffix(".0")


def _distinct(values: pa.ChunkedArray) -> set[str]:
    return set(map(_as_text, pc.unique(values).to_pylist())) - {""}


def _each(values: pa.ChunkedArray, rule: Callable[[str], object], dtype: type) -> np.ndarray:
    """`rule` of each row's text, worked out once for each distinct value."""
    values = values.cast(pa.string())
    distinct = pc.unique(values)
    answers = [rule(_as_text(value)) for value in distinct.to_pylist()]
    return np.array(answers, dtype)[pc.index_in(values, distinct).to_numpy()]
