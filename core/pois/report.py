"""Tables on the mix of functions, and on what became of the POIs' categories."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ufa.core.i18n import tr
from ufa.core.palette import level_legend
from ufa.core.pois.categories import Categorised
from ufa.core.pois.mix import MIX_BREAKS, level_counts
from ufa.core.report.blocks import Section, Table, Text

MOST_UNMAPPED_LISTED = 1000


def level_table(entropies: Mapping[str, np.ndarray]) -> Table:
    return Table(
        [tr("Bits"), *level_legend(MIX_BREAKS), tr("No data")],
        [[name, *level_counts(values)] for name, values in entropies.items()],
        tr("Units at each level of mix"),
    )


def unmapped_section(result: Categorised) -> Section:
    rows = [[text, count, tr("in no table")] for text, count in result.unmapped.items()]
    rows += [[text, n, tr("no class in this scheme")] for text, n in result.classless.items()]
    table = Table(
        [tr("Category"), tr("POIs"), tr("Reason")],
        rows[:MOST_UNMAPPED_LISTED],
        tr("{count:,} categories were left out. CATEGORY_TABLE can map them.", count=len(rows)),
    )
    return Section(tr("Unmapped categories"), [table if rows else Text(tr("There are none."))])
