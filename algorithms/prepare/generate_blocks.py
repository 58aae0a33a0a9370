"""Generate Blocks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import block_parameters as blocks
from ufa.algorithms.support.dialogs import parameters as p
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class GenerateBlocks(Algorithm):
    key = "generateblocks"
    title = tr("Generate Blocks")
    summary = tr("Makes street blocks from roads, water and other barriers.")
    manual = tr(
        "Each road is cut out at a width that suits its class. Lines need not be split at "
        "junctions, and small gaps are closed. Footways, service roads, tunnels and dead-end "
        "streets do not part blocks. Slivers, median strips, roundabouts and the islands of "
        "interchanges are left out.\n\n"
        "OpenStreetMap's road classes and Chinese road grades are understood. With any other class "
        "field, list the values to use and their widths under Advanced.\n\n"
        "Give the water or the shoreline if you have it: roads alone cannot tell a river between "
        "two bridges from a block. A boundary also closes the blocks at the edge of the data."
    )
    keywords = tr("street, road, network, parcel, polygonize, units, OpenStreetMap, TAZ")

    def parameters(self) -> list[p.Parameter]:
        return [
            blocks.roads(),
            blocks.road_class_field(),
            blocks.road_level(),
            blocks.water(),
            p.layer(
                "BARRIERS",
                tr("Other barriers"),
                tr(
                    "Railways, walls or areas to leave out. Of an OpenStreetMap file, its railways."
                ),
                p.LINES,
                p.POLYGONS,
                optional=True,
            ),
            blocks.boundary(),
            *blocks.block_settings(),
            p.layer_output("OUTPUT", tr("Blocks"), tr("Numbered blocks, in the CRS of the roads.")),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.sources.blocks import make_blocks

        job.outputs.add_layer("OUTPUT", make_blocks(job, job.progress), styles.plain("#e6dcc3"))
