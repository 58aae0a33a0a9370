"""The columns that an imported table keeps."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import pyarrow as pa

from ufa.core.progress import Progress
from ufa.core.tables import names
from ufa.core.tables.table import GEOMETRY, Table
from ufa.core.tables.values import typed


def attribute_columns(table: Table, leave: Collection[str] = ()) -> list[str]:
    return [name for name in table.columns if name != GEOMETRY and name not in leave]


def with_attributes(
    own: Mapping[str, object], attributes: pa.Table, untyped: bool, progress: Progress
) -> dict[str, object]:
    """The new columns `own`, then the table's. One whose name is taken gains `source_`."""
    columns = {name: values for name, values in own.items() if values is not None}
    for name in progress.over(attributes.column_names):
        values = typed(attributes[name]) if untyped else attributes[name]
        # A separator at the end of each line makes a column with neither name nor values.
        if names.is_generated(name) and values.null_count == len(values):
            continue
        while name.lower() in columns:
            name = f"source_{name}"
        columns[name] = values
    return columns
