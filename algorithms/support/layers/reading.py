"""Reading a source into arrays, as the user sees it: selection, filter, edits and joins."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pyarrow as pa
from qgis.core import (
    Qgis,
    QgsFeatureRequest,
    QgsField,
    QgsProcessingFeatureSource,
    QgsVariantUtils,
)
from qgis.PyQt.QtCore import QDateTime, QMetaType, Qt

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers import bulk_reading
from ufa.algorithms.support.layers.bulk_reading import GEOMETRY
from ufa.algorithms.support.layers.layer import Layer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr

FEATURES_PER_BATCH = 20_000

_Type = QMetaType.Type
_ARROW_TYPES: dict[Any, tuple[pa.DataType, Callable[[Any], Any] | None]] = {
    _Type.Bool: (pa.bool_(), None),
    _Type.Int: (pa.int32(), None),
    _Type.UInt: (pa.int64(), None),
    _Type.LongLong: (pa.int64(), None),
    _Type.ULongLong: (pa.int64(), None),
    _Type.Double: (pa.float64(), None),
    _Type.QString: (pa.string(), str),
    _Type.QDate: (pa.date32(), lambda value: value.toPyDate()),
    _Type.QTime: (pa.time32("ms"), lambda value: value.toPyTime()),
    _Type.QDateTime: (pa.timestamp("ms"), lambda value: value.toPyDateTime()),
    _Type.QByteArray: (pa.binary(), bytes),
}
_INSTANTS = (pa.timestamp("ms", "UTC"), lambda value: value.toMSecsSinceEpoch())
_AS_JSON = (pa.string(), lambda value: json.dumps(value, ensure_ascii=False, default=str))


def open_source(job: Job, name: str) -> QgsProcessingFeatureSource:
    source = job.algorithm.parameterAsSource(job.values, name, job.context)
    if source is None:
        raise UfaError(tr("{input} could not be opened.", input=job.label(name)))
    return source


def field_names(job: Job, name: str) -> list[str]:
    return open_source(job, name).fields().names()


def named_field(job: Job, layer: str, parameter: str, usual: Sequence[str] = ()) -> str | None:
    """The field that `parameter` names, else the first of the `usual` names that the layer has."""
    names = field_names(job, layer)
    if chosen := job[parameter]:
        return existing_field(job, layer, parameter, chosen)
    by_lower_case = {name.strip().lower(): name for name in names}
    found = next((by_lower_case[name] for name in usual if name in by_lower_case), None)
    if found:
        job.progress.info(tr("{input}: using “{field}”.", input=job.label(parameter), field=found))
    return found


def existing_field(job: Job, layer: str, parameter: str, chosen: str) -> str:
    fields = open_source(job, layer).fields()
    if (index := fields.lookupField(chosen)) < 0:
        raise UfaError(
            tr(
                "{layer} has no field “{field}”. Set {input} to one of: {fields}.",
                layer=job.label(layer),
                field=chosen,
                input=job.label(parameter),
                fields=", ".join(fields.names()),
            )
        )
    return fields.at(index).name()


def read_layer(
    job: Job, name: str, columns: Sequence[str] | None = None, *, allow_empty: bool = False
) -> Layer:
    """The features of a source, with all its fields or only `columns`."""
    source = open_source(job, name)
    batches = list(read_batches(job, name, columns))
    table = pa.concat_tables(batches, promote_options="default")
    if not table.num_rows and not allow_empty:
        raise UfaError(
            tr("{input} has no features. Check its filter and selection.", input=job.label(name))
        )
    spatial = source.wkbType() != Qgis.WkbType.NoGeometry
    return Layer(
        table.drop_columns(GEOMETRY),
        table[GEOMETRY] if spatial else None,
        source.wkbType(),
        source.sourceCrs(),
        {field.name(): field.alias() for field in source.fields() if field.alias()},
    )


def read_batches(job: Job, name: str, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
    """At least one table of `columns`, with WKB under `GEOMETRY`.

    Times with a zone arrive as UTC timestamps; clock times have no zone.
    """
    source = open_source(job, name)
    wanted = list(dict.fromkeys(source.fields().names() if columns is None else columns))
    batches = bulk_reading.plain_file_batches(job.vector_layer(name), job.values[name], wanted)
    for batch in _feature_batches(source, wanted) if batches is None else batches:
        job.progress.check()
        yield batch


def _feature_batches(source: QgsProcessingFeatureSource, names: list[str]) -> Iterator[pa.Table]:
    fields = source.fields()
    indices = [fields.indexOf(name) for name in names]
    features = source.getFeatures(
        QgsFeatureRequest().setSubsetOfAttributes(indices),
        Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks,
    )
    while True:
        rows, wkb = [], []
        for feature in itertools.islice(features, FEATURES_PER_BATCH):
            rows.append(feature.attributes())
            wkb.append(feature.geometry().asWkb().data() or None)
        columns = [_column(fields.at(index), [row[index] for row in rows]) for index in indices]
        yield pa.table([*columns, pa.array(wkb, pa.binary())], [*names, GEOMETRY])
        if len(rows) < FEATURES_PER_BATCH:
            return


def _column(field: QgsField, values: list[Any]) -> pa.Array:
    arrow_type, convert = _ARROW_TYPES.get(field.type(), _AS_JSON)
    plain = (bool, int, float, str)
    values = [v if isinstance(v, plain) or not QgsVariantUtils.isNull(v) else None for v in values]
    if field.type() == _Type.QDateTime:
        first = next((value for value in values if isinstance(value, QDateTime)), None)
        if first is None:
            # Other batches decide whether these are instants or clock times.
            return pa.nulls(len(values))
        if first.timeSpec() != Qt.TimeSpec.LocalTime:
            arrow_type, convert = _INSTANTS
    if convert is None:
        # An unsaved feature's key is text such as "Autogenerate".
        return pa.array([None if isinstance(v, str) else v for v in values]).cast(arrow_type)
    return pa.array([None if value is None else convert(value) for value in values], arrow_type)
