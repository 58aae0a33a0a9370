"""Building Metrics."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class BuildingMetrics(Algorithm):
    key = "buildingmetrics"
    title = tr("Building Metrics")
    summary = tr("Describes each unit by the size, shape and height of its buildings.")
    manual = tr(
        "The 14 indicators of Wang, Bai and Feng (2024): the sum, mean and standard deviation of "
        "the buildings' area, perimeter, floors and perimeter/area; their count; and their "
        "density, which is their area over the unit's.\n\n"
        "A building counts once and whole, in the unit that holds most of it. Without a number of "
        "floors it has one for every 3 m of its height; without either, it is left out of the "
        "figures for floors. Of several values, such as '3;4', the highest counts."
    )
    keywords = tr("footprint, morphology, floors, height, density, ASOE")

    def parameters(self) -> list[Parameter]:
        return [
            shared.units(),
            *shared.buildings(),
            *shared.prefix(),
            shared.units_output(tr("Building metrics")),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources.buildings import building_indicators
        from ufa.algorithms.support.sources.city import City

        layer = UnitLayer(job)
        columns = building_indicators(City(job, layer))
        layer.write(columns, styles.by_quantile(layer.prefix + "bdens", columns["bdens"].values))
