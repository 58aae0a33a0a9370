"""Compute HDS."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ComputeHds(Algorithm):
    key = "computehds"
    title = tr("Compute HDS")
    summary = tr("Gives each unit its hour-day spectra: pick-ups and drop-offs through the day.")
    manual = tr(
        "There are six spectra of 24 fields each. A field's name has p for pick-ups or d for "
        "drop-offs; a for all days, r for rest days or w for workdays; and the hour. So ufa_dw08 "
        "holds the drop-offs from 08:00 to 08:59 on workdays.\n\n"
        "Rest days are weekends and public holidays; China's make-up working days are workdays. "
        "Hours and day types that the data never covers are null, not zero. So are the scaled "
        "spectra of a unit without trips."
    )
    keywords = tr("spectrum, hourly, taxi, time series, rhythm")

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            *shared.trips(),
            p.flag(
                "NORMALIZE",
                tr("Scale each spectrum from 0 to 1"),
                tr("As in the paper. Otherwise the fields hold events in a mean day."),
                True,
            ),
            *shared.catchment(),
            *shared.calendar(),
            *shared.prefix(),
            shared.units_output(tr("Spectra")),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.sources.city import City
        from ufa.core.activity.cube import total_columns
        from ufa.core.activity.spectra import spectrum_columns

        layer = UnitLayer(job)
        cube = City(job, layer).trip_cube(job["CATCHMENT"])
        columns = {**total_columns(cube), **spectrum_columns(cube, job["NORMALIZE"])}
        layer.write(columns, styles.by_quantile(layer.prefix + "pick", columns["pick"].values))
