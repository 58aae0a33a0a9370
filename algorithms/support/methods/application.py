"""The run of Apply Saved Model."""

from __future__ import annotations

from pathlib import Path

from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.reading import field_names
from ufa.algorithms.support.methods.identification import (
    identify_algorithms,
    map_section,
    rhythm_sections,
    source_fields,
    write_classes,
)
from ufa.algorithms.support.report import write_report
from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.made_units import units_or_made
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.outcome import Outcome
from ufa.core.learning.saved_model import SavedModel
from ufa.core.report.blocks import Section, Table, Text


def apply_saved_model(job: Job) -> None:
    path = Path(job["MODEL"]).absolute()
    model = SavedModel.read(path)
    with SavedModel.blamed_for_errors(path):
        algorithm = identify_algorithms()[model.algorithm]
        missing = [job.label(source) for source in model.sources if not job.given(source)]
    if missing:
        raise UfaError(
            tr("The model was fitted with {inputs}. Give that too.", inputs=", ".join(missing))
        )
    used = (*model.sources, algorithm.subject)
    ignored = [source for source in any_source.SOURCES if job.given(source) and source not in used]
    for source in ignored:
        job.progress.warn(tr("The model does not use {input}.", input=job.label(source)))
    _reuse_fields(job, model)
    job.worker.require(algorithm.needs)
    job.worker.preload(algorithm.method)
    if algorithm.subject == "UNITS":
        layer = units_or_made(job)
    elif job.given(algorithm.subject):
        layer = algorithm.subject_layer(job)
    else:
        raise UfaError(
            tr("This model classifies {input}. Give them.", input=job.label(algorithm.subject))
        )
    city = City(job, layer, ignored)
    # The networks' files come from this job, and settings that a later release adds default.
    settings = job.settings(algorithm.method_parameters()) | model.settings
    for name in (each.name() for each in algorithm.method_parameters() if each.type() == "file"):
        settings[name] = settings[name] if name in model.sources else None
    outcome: Outcome = job.worker.call(
        "ufa.core.learning.runner:apply",
        algorithm.method,
        path,
        settings,
        algorithm.features(city, settings),
    )
    if "novel" in outcome.columns:
        job.progress.info(
            tr(
                "{count:,} of {total:,} units are unlike the model's training data.",
                count=(outcome.columns["novel"].values == 1).sum(),
                total=len(layer),
            )
        )
    write_classes(city, outcome)
    if job.outputs.wanted("REPORT"):
        about = Section(
            tr("The model"),
            [
                Text(tr("This map is unvalidated: the model was fitted elsewhere."), warning=True),
                Text(
                    tr(
                        "It was saved by {algorithm}, with these settings.",
                        algorithm=algorithm.title,
                    )
                ),
                Table([tr("Name"), tr("Value")], [[k, str(v)] for k, v in model.settings.items()]),
            ],
        )
        write_report(job, [map_section(city, outcome), about, *rhythm_sections(city, outcome)])


def _reuse_fields(job: Job, model: SavedModel) -> None:
    """Read the fields that the model was fitted on, unless the user names others."""
    for parameter in source_fields(job.algorithm):
        name, source = parameter.name(), parameter.parentLayerParameterName()
        field = model.settings.get(name)
        if not field or job.given(name) or not job.given(source):
            continue
        if field in field_names(job, source):
            job.values = {**job.values, name: field}
        else:
            job.progress.warn(
                tr(
                    "The model was fitted with “{field}” as {input}, and this layer has no such "
                    "field. Set it if the layer has one of another name.",
                    field=field,
                    input=job.label(name),
                )
            )
