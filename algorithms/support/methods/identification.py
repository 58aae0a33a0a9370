"""The run of an Identify algorithm: read, call the runner, write the map and the report."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ufa.algorithms.provider import algorithm_classes
from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers import styles
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.algorithms.support.report import write_report
from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.labelling import read_folds, read_labels
from ufa.core.class_names import legend_name
from ufa.core.columns import Column
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.class_groups import grouped_labels
from ufa.core.learning.labels import Labels, decode
from ufa.core.learning.method import Settings
from ufa.core.learning.outcome import Outcome
from ufa.core.learning.scores import Scores
from ufa.core.report.blocks import Section, Text
from ufa.core.report.maps import class_map
from ufa.core.report.sections import accuracy_section, class_table, rhythm_section

# Fields that an earlier Identify run may have left, and that would not describe this one.
RESULT_FIELDS = r"class|conf|cv|clust|novel|second|mix|why|side|topic|p\d+|f\d+|t\d+"


@dataclass(frozen=True)
class Task:
    """What every method is given alike."""

    city: City
    labels: Labels
    folds: np.ndarray | None
    how_scored: str


def identify_algorithms() -> dict[str, IdentifyAlgorithm]:
    return {each.key: each() for each in algorithm_classes() if issubclass(each, IdentifyAlgorithm)}


def require_a_source(job: Job, sources: Sequence[str]) -> None:
    if not any(map(job.given, sources)):
        choices = ", ".join(map(job.label, sources))
        raise UfaError(tr("Give at least one of these: {inputs}.", inputs=choices))


def read_task(job: Job, city: City) -> Task:
    labels = read_labels(job, city.layer)
    return Task(city, labels, *read_folds(job, city.layer, labels))


def run_method(algorithm: IdentifyAlgorithm, job: Job, task: Task) -> Outcome:
    """Cross-validate and fit. The job may be another algorithm's, and its settings then default."""
    is_own = job.algorithm is algorithm
    settings = job.settings([*algorithm.method_parameters(), *shared.seed()])
    return job.worker.call(
        "ufa.core.learning.runner:run",
        algorithm.method,
        settings,
        algorithm.features(task.city, settings),
        task.labels,
        task.folds,
        report=is_own and job.outputs.wanted("REPORT"),
        save=_saving(algorithm, job, settings),
        progress=job.progress.part(0.4, 0.95),
    )


def source_fields(algorithm: Algorithm) -> list[Parameter]:
    """The parameters that say which field of a source holds what."""
    return [
        each
        for each in algorithm.parameterDefinitions()
        if each.type() == "field"
        and each.parentLayerParameterName() in any_source.SOURCES
        and each.name() not in ("LABEL_FIELD", "FOLD_FIELD")
    ]


def _saving(algorithm: IdentifyAlgorithm, job: Job, settings: Settings) -> dict | None:
    """A network's file counts as a source: its path means nothing on another computer."""
    if (path := job.outputs.file("MODEL_OUTPUT")) is None:
        return None
    files = [each.name() for each in algorithm.method_parameters() if each.type() == "file"]
    fields = job.settings(source_fields(job.algorithm))
    return {
        "path": path,
        "algorithm": algorithm.key,
        "sources": [source for source in (*algorithm.sources, *files) if job.given(source)],
        "settings": {
            name: value for name, value in (fields | settings).items() if name not in files
        },
    }


def identify(algorithm: IdentifyAlgorithm, job: Job) -> None:
    require_a_source(job, algorithm.sources)
    job.worker.preload(algorithm.method)
    city = City(job, algorithm.subject_layer(job))
    task = read_task(job, city)
    outcome = run_method(algorithm, job, task)
    labels = grouped_labels(task.labels, job["CLASS_GROUPS"])
    if outcome.out_of_fold is not None:
        scores = Scores.of(labels.codes, outcome.out_of_fold.codes, len(labels.classes))
        job.results.update(ACCURACY=scores.accuracy, KAPPA=scores.kappa)
        job.feedback.pushInfo(
            tr(
                "Out of fold: accuracy {accuracy:.3f}, kappa {kappa:.3f}, macro F1 {f1:.3f}.",
                accuracy=scores.accuracy,
                kappa=scores.kappa,
                f1=scores.macro_f1,
            )
        )
    write_classes(city, outcome)
    algorithm.write_more(city, outcome)
    if job.outputs.wanted("REPORT"):
        write_report(
            job,
            [
                map_section(city, outcome),
                _accuracy(city, labels, outcome, task.how_scored),
                *rhythm_sections(city, outcome),
                *outcome.sections,
                *algorithm.sections(city, labels, outcome),
            ],
        )


def write_classes(city: City, outcome: Outcome) -> None:
    fitted, classes = outcome.fitted, outcome.classes
    columns = {
        "class": Column(decode(classes, fitted.codes), tr("Function")),
        "conf": Column(fitted.confidence, tr("Confidence")),
    }
    if outcome.out_of_fold is not None:
        columns["cv"] = Column(
            decode(classes, outcome.out_of_fold.codes), tr("Function, out of fold")
        )
    columns.update(outcome.columns)
    for code, name in enumerate(classes):
        columns[f"p{code + 1}"] = Column(fitted.probabilities[:, code], legend_name(name))
    style = styles.by_class(city.layer.prefix + "class", classes)
    city.layer.write(columns, style, owns=RESULT_FIELDS)


def map_section(city: City, outcome: Outcome) -> Section:
    codes, classes = outcome.fitted.codes, outcome.classes
    return Section(
        tr("Map"),
        [
            class_map(city.units.shapes, codes, classes),
            class_table(codes, classes, city.units.area),
        ],
    )


def rhythm_sections(city: City, outcome: Outcome) -> list[Section]:
    cube = city.counted_trips
    return [] if cube is None else [rhythm_section(cube, outcome.fitted.codes, outcome.classes)]


def _accuracy(city: City, labels: Labels, outcome: Outcome, how: str) -> Section:
    if outcome.out_of_fold is not None:
        return accuracy_section(labels, outcome.out_of_fold.codes, city.units.area, Text(how))
    reason = (
        tr("This map is unvalidated: cross-validation was turned off.")
        if labels.classes
        else tr("This map is unvalidated: there are no labels to check it against.")
    )
    return Section(tr("Accuracy"), [Text(reason, warning=True)])
