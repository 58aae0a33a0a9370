"""The layer that an algorithm describes and returns with new fields."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import shapely

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground, require_crs
from ufa.algorithms.support.layers.layer import Layer, as_column
from ufa.algorithms.support.layers.reading import existing_field, read_layer
from ufa.algorithms.support.layers.styles import Style
from ufa.core.columns import Column
from ufa.core.errors import UfaError
from ufa.core.geometry import centres, spatial_order, valid_polygons
from ufa.core.i18n import tr
from ufa.core.sources import Units

SHAPEFILE_NAME_LENGTH = 10


def ground_polygons(job: Job, name: str, layer: Layer, ground: Ground) -> np.ndarray:
    """Valid polygons in ground metres, empty where a feature has none."""
    require_crs(job, name, layer.crs)
    shapes, repaired = valid_polygons(ground.shapes(layer.shapes, layer.crs))
    label = job.label(name)
    if repaired:
        job.progress.info(
            tr("Repaired {count:,} invalid geometries of {input}.", count=repaired, input=label)
        )
    empty = int(shapely.is_empty(shapes).sum())
    if empty == len(shapes):
        raise UfaError(tr("{input} has no polygons. Choose a polygon layer.", input=label))
    if empty:
        job.progress.info(
            tr("{count:,} features of {input} have no usable polygon.", count=empty, input=label)
        )
    return shapes


class UnitLayer:
    """Arrays in and out are in spatial order; the output is in the input's order again."""

    def __init__(
        self, job: Job, name: str = "UNITS", layer: Layer | None = None, *, made: bool = False
    ) -> None:
        """`layer` holds the features of the input `name`, or polygons `made` from that input."""
        self._job, self.name, self.made = job, name, made
        self.layer = read_layer(job, name) if layer is None else layer
        self.ground = Ground.around(self.layer, job, name)
        shapes = ground_polygons(job, name, self.layer, self.ground)
        self.order = spatial_order(centres(shapes))
        self.units = Units(shapes[self.order])
        self.prefix = job["PREFIX"] or "ufa_"

    def __len__(self) -> int:
        return len(self.order)

    def column(self, field: str) -> list:
        return self.layer.table[field].take(self.order).to_pylist()

    def row_names(self) -> tuple[str, list]:
        """For reports: the first field that tells the units apart, and its values."""
        for name in self.layer.table.column_names:
            column = self.layer.table[name]
            is_id = pa.types.is_integer(column.type) or pa.types.is_string(column.type)
            if is_id and pc.count_distinct(column).as_py() == len(self):
                return name, self.column(name)
        return tr("Row"), (self.order + 1).tolist()

    def field_named(self, name: str) -> str | None:
        """A field's own spelling, if the layer has it in any letter case."""
        return next((n for n in self.layer.table.column_names if n.lower() == name.lower()), None)

    def field_of(self, parameter: str) -> list | None:
        """The values of the field that `parameter` names, if it names one."""
        if not (chosen := self._job[parameter]):
            return None
        return self.column(existing_field(self._job, self.name, parameter, chosen))

    def write(
        self,
        columns: Mapping[str, Column],
        style: Style,
        *,
        owns: str = "",
        output: str = "OUTPUT",
        rows: np.ndarray | None = None,
    ) -> None:
        """Add `columns`, each under the prefix, in place of fields of the same names.

        The pattern `owns` matches further names that an earlier run may have left, such as the
        probability of a class that is now gone. Those are removed. The mask `rows` picks features.
        """
        if not self._job.outputs.wanted(output):
            return
        names = [self.prefix + suffix for suffix in columns]
        longest = max(names, key=len)
        if len(longest) > SHAPEFILE_NAME_LENGTH and self._job.outputs.suffix(output) == ".shp":
            raise UfaError(
                tr(
                    "A Shapefile cannot hold the field name “{name}”. Shorten PREFIX, or write a "
                    "GeoPackage.",
                    name=longest,
                )
            )
        suffixes = "|".join([*map(re.escape, columns), *filter(None, [owns])])
        stale = re.compile(f"{re.escape(self.prefix)}({suffixes})", re.IGNORECASE)
        table = self.layer.table
        table = table.drop_columns([name for name in table.column_names if stale.fullmatch(name)])
        aliases = {k: v for k, v in self.layer.aliases.items() if k in table.column_names}
        to_input_order = np.argsort(self.order)
        for name, column in zip(names, columns.values(), strict=True):
            table = table.append_column(name, as_column(column.values).take(to_input_order))
            aliases[name] = column.alias
        result = replace(self.layer, table=table, aliases=aliases)
        self._job.outputs.add_layer(
            output, result if rows is None else result.filter(rows[to_input_order]), style
        )
