"""Trips, presence and other points as inputs of any algorithm, from layers or from plain tables."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np
import pyarrow as pa
from qgis.core import QgsCoordinateReferenceSystem

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground
from ufa.algorithms.support.tables.opening import open_layer_table, table_options
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.sources import Presence, Trips
from ufa.core.tables import names, points
from ufa.core.tables.attributes import attribute_columns
from ufa.core.tables.options import Options
from ufa.core.tables.table import Table
from ufa.core.tables.values import flat, to_counts
from ufa.core.trips.listed import find_trip_columns, read_trip_rows
from ufa.core.trips.sources import usable_trips


def read_trips(job: Job, ground: Ground) -> Trips:
    """`TRIPS`, with `WEIGHT_FIELD`, `START_DATE` and `END_DATE`."""
    days = job["START_DATE"], job["END_DATE"]
    if all(days) and days[0] > days[1]:
        raise UfaError(tr("START_DATE is after END_DATE. Swap them."))
    with _table(job, "TRIPS", ground, tr("Import Trips")) as (table, options, progress):
        weight = [table.column(job["WEIGHT_FIELD"], "WEIGHT_FIELD")] if job["WEIGHT_FIELD"] else []
        if not weight and (count := points.count_column(table)):
            progress.warn(
                tr(
                    "Each row counts as one trip. If “{name}” counts trips, set WEIGHT_FIELD.",
                    name=count,
                )
            )
        rows = read_trip_rows(table, find_trip_columns(table, options, progress), weight, progress)
    crs = QgsCoordinateReferenceSystem(rows.crs)
    return usable_trips(rows, lambda xy: ground.xy(xy, crs), *days, progress)


def read_presence(job: Job, ground: Ground) -> Presence:
    with _table(job, "PRESENCE", ground, tr("Import Points")) as (table, options, progress):
        time = points.required_time(table, options, progress)
        count = points.count_column(table)
        if count:
            progress.info(tr("People at each point: “{name}”.", name=count))
        # Heat maps are scraped in overlapping tiles, which repeats their points.
        columns = attribute_columns(table) if count else []
        found = points.read_points(table, replace(options, clean=True), columns, time, progress)
    xy = ground.xy(found.xy, QgsCoordinateReferenceSystem(found.crs))
    counts = to_counts(found.attributes[count]) if count else np.ones(len(xy))
    times = np.asarray(found.time)
    kept = np.isfinite(xy[:, 0]) & ~np.isnat(times) & np.isfinite(counts) & (counts >= 0)
    progress.dropped(int((~kept).sum()), tr("presence points with no usable place, time or count"))
    return Presence(xy[kept], times[kept], counts[kept])


def read_points(
    job: Job, name: str, ground: Ground, fields: Mapping[str, Sequence[str]]
) -> tuple[np.ndarray, dict[str, pa.Array]]:
    """The places of a source in ground metres, and its columns by field parameter.

    `fields` gives each field parameter its usual column names, which serve when it is empty. A
    parameter with no column is left out of the result.
    """
    with _table(job, name, ground, tr("Import Points")) as (table, options, progress):
        chosen = {key: _field(job, table, key, usual) for key, usual in fields.items()}
        columns = {key: column for key, column in chosen.items() if column}
        found = points.read_points(table, options, list({*columns.values()}), None, progress)
    xy = ground.xy(found.xy, QgsCoordinateReferenceSystem(found.crs))
    kept = np.isfinite(xy[:, 0])
    progress.dropped(int((~kept).sum()), tr("rows with no possible position"))
    return xy[kept], {key: flat(found.attributes[c].filter(kept)) for key, c in columns.items()}


def _field(job: Job, table: Table, parameter: str, usual: Sequence[str]) -> str | None:
    if job[parameter]:
        return table.column(job[parameter], parameter)
    by_words = {names.squeezed(column): column for column in reversed(table.columns)}
    found = next((by_words[key] for key in map(names.squeezed, usual) if key in by_words), None)
    if found:
        job.progress.info(tr("{input}: using “{field}”.", input=parameter, field=found))
    return found


@contextmanager
def _table(
    job: Job, name: str, ground: Ground, importer: str
) -> Iterator[tuple[Table, Options, Progress]]:
    """A source's table. Questions about it are answered in `importer`, which has the parameters."""
    options = table_options(job, near=(ground.longitude, ground.latitude), clean=False)
    table, options = open_layer_table(job, name, options)
    try:
        yield table, options, replace(job.progress, show=lambda fraction: None, subject=name)
    except UfaError as error:
        raise UfaError(
            tr(
                "{input}: {reason} (For settings that this algorithm lacks, run {importer} first.)",
                input=job.label(name),
                reason=error,
                importer=importer,
            )
        ) from error
