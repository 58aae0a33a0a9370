"""Import Trips."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.tables import algorithm as tables
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ImportTrips(tables.TableAlgorithm):
    key = "importtrips"
    title = tr("Import Trips")
    summary = tr("Turns an origin-destination table, or a table of polylines, into trips.")
    manual = tr(
        "Each row becomes a line from its origin to its destination, with start_time and end_time "
        "on the local clock, and with the table's other columns. The end time may come from a "
        "duration, or from the number of points in a polyline.\n\n"
        "The columns are recognised from their names and values, and the log shows the choice. "
        "When the data could mean two things, the run stops and names the parameter to set."
    )
    keywords = tr("taxi, bike share, ride hailing, origin, destination, OD, flow, polyline, CSV")
    numbers: ClassVar[dict[str, str]] = {"TRIP_COUNT": tr("Trips")}

    def parameters(self) -> list[Parameter]:
        return [
            *tables.source(tr("Table of trips")),
            *tables.what_files_omit(),
            p.flag(
                "CLEAN",
                tr("Clean the trips"),
                tr("Drops exact repeats, and trips that last no time or end before they start."),
                True,
            ),
            *p.advanced(
                *tables.place_and_time_columns(),
                tables.column(
                    "END_X_FIELD",
                    tr("Destination's longitude or x column"),
                    tr("Or one column with both coordinates."),
                ),
                tables.column(
                    "END_Y_FIELD", tr("Destination's latitude or y column"), tr("Its other half.")
                ),
                tables.column("END_TIME_FIELD", tr("End time column"), tr("When the trip ends.")),
                tables.column("VEHICLE_FIELD", tr("Vehicle column"), tr("A trip needs none.")),
                p.number(
                    "POINT_INTERVAL",
                    tr("Seconds between a polyline's points"),
                    tr("Gives the end time when the table has neither that nor a duration."),
                    15,
                    minimum=0.01,
                ),
                *tables.spellings(),
            ),
            p.layer_output(
                "OUTPUT", tr("Trips"), tr("Lines with start_time and end_time."), p.LINES
            ),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.tables import importing as layers
        from ufa.core.trips.importing import import_trips

        trips = layers.layer_of(*import_trips(*layers.open_input(job), job.progress))
        job.results["TRIP_COUNT"] = len(trips)
        job.outputs.add_layer("OUTPUT", trips, layers.trip_style(len(trips)))
