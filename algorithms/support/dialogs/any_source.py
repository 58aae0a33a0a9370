"""The parameters of the algorithms that take whatever sources the user has."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import block_parameters as blocks
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

SOURCES = ("TRIPS", "POIS", "BUILDINGS", "POSTS", "PRESENCE", "IMAGERY")


def source_parameters() -> list[p.Parameter]:
    return [
        *shared.trips(optional=True),
        *shared.pois(optional=True),
        *shared.buildings(optional=True),
        *shared.posts(optional=True),
        shared.presence(),
        shared.imagery(optional=True),
        *shared.calendar(),
    ]


def unit_making_parameters() -> list[p.Parameter]:
    roads = blocks.roads(optional=True)
    roads.setDescription(tr("Without units: roads to make blocks from"))
    return [
        roads,
        p.number(
            "CELL_SIZE",
            tr("Without units: size of grid cells (m)"),
            tr("Makes square cells of this size, and not blocks from the roads."),
            None,
            10,
            10_000,
        ),
        *p.advanced(blocks.road_class_field(), blocks.water(), blocks.boundary()),
    ]
