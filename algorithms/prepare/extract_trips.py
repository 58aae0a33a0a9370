"""Extract Trips from GPS."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.tables import algorithm as tables
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class ExtractTrips(tables.TableAlgorithm):
    key = "extracttrips"
    title = tr("Extract Trips from GPS")
    summary = tr("Turns taxi GPS fixes into trips, from pick-up to drop-off.")
    manual = tr(
        "A pick-up is a vehicle's first occupied fix after an empty one, and a drop-off its first "
        "empty fix after an occupied one. A trip joins a pick-up to the same vehicle's next "
        "drop-off. The rows may come in any order, and the table may be larger than memory.\n\n"
        "The columns are recognised from their names and values, and the log shows the choice. "
        "When the data could mean two things, the run stops and names the parameter to set.\n\n"
        "Tracks that are cut into short pieces hold many pick-ups and drop-offs with no other "
        "half. Write the events too: algorithms that only count take them as their trips."
    )
    keywords = tr("taxi, GPS, trajectory, origin, destination, OD, pick-up, drop-off, CSV")
    numbers: ClassVar[dict[str, str]] = {
        "PICKUPS": tr("Pick-ups"),
        "DROPOFFS": tr("Drop-offs"),
        "TRIP_COUNT": tr("Trips"),
    }

    def parameters(self) -> list[Parameter]:
        return [
            *tables.source(tr("GPS fixes")),
            *tables.what_files_omit(),
            p.flag(
                "CLEAN",
                tr("Clean the tracks"),
                tr(
                    "Drops repeated fixes, impossible jumps, rides under a minute or 100 m, pauses "
                    "under 20 s, and whatever falls in a gap. The log counts each."
                ),
                True,
            ),
            *p.advanced(
                tables.column(
                    "VEHICLE_FIELD", tr("Vehicle column"), tr("With a file for each: file_name.")
                ),
                *tables.place_and_time_columns(),
                tables.column(
                    "STATUS_FIELD", tr("Status column"), tr("Whether a passenger is aboard.")
                ),
                tables.column(
                    "OCCUPIED_VALUE",
                    tr("Status when occupied"),
                    tr("One value, or several with commas between. Any other means empty."),
                ),
                p.number(
                    "MAX_GAP",
                    tr("Longest gap (minutes)"),
                    tr("After a longer silence, cleaning trusts no change of status and no trip."),
                    15,
                    minimum=0.1,
                ),
                *tables.spellings(),
            ),
            p.layer_output(
                "OUTPUT", tr("Trips"), tr("Lines with start_time, end_time and vehicle."), p.LINES
            ),
            p.layer_output(
                "EVENTS",
                tr("Pick-ups and drop-offs"),
                tr("Each as a point with event, time and vehicle, whether paired or not."),
                p.POINTS,
                optional=True,
                by_default=False,
            ),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.tables import importing as layers
        from ufa.core.trips.extraction import extract_events

        table, options = layers.open_input(job)
        events = extract_events(table, options, 60 * job["MAX_GAP"], job.scratch, job.progress)
        job.results.update(
            PICKUPS=events.pickups, DROPOFFS=events.dropoffs, TRIP_COUNT=len(events.trip_starts)
        )
        trips = layers.layer_of(events.crs, *events.as_trips())
        job.outputs.add_layer("OUTPUT", trips, layers.trip_style(len(trips)))
        if job.outputs.wanted("EVENTS"):
            points = layers.layer_of(events.crs, *events.as_points())
            job.outputs.add_layer("EVENTS", points, layers.event_style())
