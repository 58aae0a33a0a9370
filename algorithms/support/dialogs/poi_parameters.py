"""The parameters that say what POI categories mean."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import parameters as p
from ufa.core.i18n import tr


def scheme() -> p.Parameter:
    return p.choice(
        "SCHEME",
        tr("POI classes"),
        tr(
            "seven: the functions of the H-LDA paper. fourteen: the categories of the ASOE paper. "
            "land_use: residential, commercial, industrial, public and open space. raw: each "
            "category as it is."
        ),
        ["seven", "fourteen", "land_use", "raw"],
        "seven",
    )


def category_table() -> list[p.Parameter]:
    return p.advanced(
        p.layer(
            "CATEGORY_TABLE",
            tr("Your table of POI categories"),
            tr(
                "Categories in its first column, and their classes in the second. A row for "
                "'美食' also covers '美食;中餐厅', and one for 'shop' covers 'shop=books'."
            ),
            p.ANY_TABLE,
            optional=True,
        ),
        p.flag(
            "EXTEND_SCHEME",
            tr("Use the built-in tables for categories that yours lacks"),
            tr("Otherwise your table alone gives the classes."),
            False,
        ),
    )


def mix_output() -> p.Parameter:
    return p.layer_output(
        "MIX_OUTPUT",
        tr("Mixed use"),
        tr("The units again, styled by their mix in six levels of 0.5 bits."),
        optional=True,
    )
