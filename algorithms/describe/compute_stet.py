"""Compute STET."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ComputeStet(Algorithm):
    key = "computestet"
    title = tr("Compute STET")
    summary = tr("Measures how much the trips can tell about each unit.")
    manual = tr(
        "STET, the spatiotemporal entropy of trajectories, sums −p·log₂ p over the 24 hours, where "
        "p is the unit's pick-ups and drop-offs in that hour, over the whole period, per square "
        "metre. It runs from 0, with no trips, to 12.74.\n\n"
        "The formula rises with traffic only while p is at most 1/e. If any p is larger, all are "
        "scaled down by one factor, which the log gives. STET grows with the length of the period, "
        "so compare only values from one run."
    )
    keywords = tr("entropy, taxi, trajectory, hot spot, density")

    def parameters(self) -> list[Parameter]:
        return [
            shared.units(),
            *shared.trips(),
            *shared.catchment(),
            *shared.prefix(),
            shared.units_output(tr("STET")),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources.city import City
        from ufa.core.activity import stet
        from ufa.core.activity.cube import total_columns
        from ufa.core.columns import Column

        layer = UnitLayer(job)
        cube = City(job, layer).trip_cube(job["CATCHMENT"])
        density = stet.hourly_density(cube, layer.units.area)
        values = stet.stet(density, stet.scale_factor(density, job.progress))
        columns = {"stet": Column(values, tr("STET")), **total_columns(cube)}
        layer.write(columns, styles.by_quantile(layer.prefix + "stet", values))
