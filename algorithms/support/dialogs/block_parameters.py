"""The parameters for making blocks from roads."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

# From the widest to the narrowest.
ROAD_LEVELS = ("expressway", "primary", "secondary", "tertiary", "local", "service", "path")


def roads(*, optional: bool = False) -> Parameter:
    return p.layer(
        "ROADS",
        tr("Roads"),
        tr("Road centre lines, or an OpenStreetMap file. They need not be split at junctions."),
        p.LINES,
        optional=optional,
    )


def road_class_field() -> Parameter:
    return p.field(
        "ROAD_CLASS_FIELD",
        tr("Road class"),
        tr("Empty: the field that holds OpenStreetMap's classes or Chinese road grades, if any."),
        "ROADS",
    )


def water() -> Parameter:
    return p.layer(
        "WATER",
        tr("Water"),
        tr(
            "Rivers, lakes and sea, as lines or polygons. Empty: the water in the roads' own "
            "OpenStreetMap file, if that is where they come from."
        ),
        p.LINES,
        p.POLYGONS,
        optional=True,
    )


def boundary() -> Parameter:
    return p.layer(
        "BOUNDARY",
        tr("Boundary"),
        tr("The study area or the shoreline. Without it, only ground ringed by roads is a block."),
        p.POLYGONS,
        optional=True,
    )


def road_level() -> Parameter:
    return p.choice(
        "ROAD_LEVEL",
        tr("Smallest roads to use"),
        tr(
            "Roads of this level and all larger ones bound the blocks. local: every public street. "
            "service: driveways and alleys too. path: footways too."
        ),
        ROAD_LEVELS,
        "local",
    )


def block_settings() -> list[Parameter]:
    return p.advanced(
        p.text(
            "ROAD_CLASSES",
            tr("Road classes to use"),
            tr("Values of the class field, such as: 1, 2, 3. They replace the choice by level."),
        ),
        p.text(
            "ROAD_WIDTHS",
            tr("Road widths by class (m)"),
            tr("Widths that replace the usual ones, such as: primary=30, secondary=20."),
        ),
        p.number(
            "STREET_WIDTH",
            tr("Street width (m)"),
            tr("For local streets, ramps, and roads of unknown class."),
            12,
            0,
            500,
        ),
        p.number(
            "WATER_WIDTH", tr("River width (m)"), tr("For water drawn as lines."), 20, maximum=5000
        ),
        p.number(
            "BARRIER_WIDTH",
            tr("Barrier width (m)"),
            tr("For barriers drawn as lines."),
            12,
            0,
            5000,
        ),
        p.number("MIN_AREA", tr("Smallest block (m²)"), tr("Smaller pieces are left out."), 1000),
        p.number(
            "MIN_WIDTH",
            tr("Narrowest block (m)"),
            tr("Narrower strips, and narrower parts of blocks, are left out."),
            15,
            maximum=500,
        ),
        p.number(
            "GAP",
            tr("Largest gap to close (m)"),
            tr("A road that stops this near to another that lies ahead of it is joined to it."),
            20,
            maximum=200,
        ),
    )
