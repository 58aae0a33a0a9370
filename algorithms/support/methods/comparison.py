"""The run of Compare Methods."""

from __future__ import annotations

from dataclasses import replace

import pyarrow as pa
from qgis.core import Qgis, QgsCoordinateReferenceSystem

from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers import styles
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.unit_layer import UnitLayer
from ufa.algorithms.support.methods.algorithm import IdentifyAlgorithm
from ufa.algorithms.support.methods.identification import (
    Task,
    identify_algorithms,
    read_task,
    require_a_source,
    run_method,
)
from ufa.algorithms.support.report import write_report
from ufa.algorithms.support.sources.city import City
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.comparison import AGREEMENT_BREAKS, Comparison
from ufa.core.learning.outcome import Outcome
from ufa.core.report.blocks import Bars, Block, Section, Table, Text
from ufa.core.report.maps import level_map


def compare_methods(job: Job) -> None:
    require_a_source(job, any_source.SOURCES)
    task = read_task(job, City(job, UnitLayer(job)))
    if task.folds is None:
        raise UfaError(tr("A comparison needs folds. Set VALIDATION to spatial or random."))
    outcomes, left_out = _run_all(job, task)
    comparison = Comparison.of(task.labels, outcomes)
    rows = comparison.score_rows()
    job.results.update(ACCURACY=rows[0]["accuracy"], KAPPA=rows[0]["kappa"])
    for row in rows:
        job.feedback.pushInfo(tr("{method}: kappa {kappa:.3f}.", **row))

    layer, columns = task.city.layer, comparison.columns()
    layer.write(columns, styles.by_level(layer.prefix + "agree", AGREEMENT_BREAKS), owns=r"m\d+")
    names = [
        *(tr("Method"), tr("Overall accuracy"), tr("Kappa"), tr("Kappa, at least")),
        *(tr("Kappa, at most"), tr("Macro F1"), tr("Coverage")),
    ]
    scores = Layer(
        pa.Table.from_pylist(rows), None, Qgis.WkbType.NoGeometry, QgsCoordinateReferenceSystem()
    )
    job.outputs.add_layer("SCORES", replace(scores, aliases=dict(zip(rows[0], names, strict=True))))
    if not job.outputs.wanted("REPORT"):
        return
    ranking: list[Block] = [
        Table(names, [list(row.values()) for row in rows], tr("The bounds are a 95% interval.")),
        Text(task.how_scored),
        Bars(tr("Kappa"), {row["method"]: row["kappa"] for row in rows}),
        *map(Text, left_out),
    ]
    agreement: list[Block] = [
        Text(tr("The share of the methods that give the commonest answer.")),
        level_map(layer.units.shapes, columns["agree"].values, AGREEMENT_BREAKS),
    ]
    write_report(job, [Section(tr("Scores"), ranking), Section(tr("Agreement"), agreement)])


def _run_all(job: Job, task: Task) -> tuple[dict[str, Outcome], list[str]]:
    """The outcomes by title, and a sentence for each method that did not run."""
    algorithms = [each for each in identify_algorithms().values() if each.subject == "UNITS"]
    outcomes, left_out = {}, []
    for algorithm, step in job.progress.steps(algorithms):
        job.progress = step
        job.feedback.setProgressText(algorithm.title)
        try:
            _require_sources(job, algorithm)
            job.worker.require(algorithm.needs)
            outcomes[algorithm.title] = run_method(algorithm, job, task)
        except UfaError as error:
            left_out.append(tr("{method} did not run. {why}", method=algorithm.title, why=error))
            job.feedback.pushWarning(left_out[-1])
            # If the worker has died, no other method can run either.
            job.worker.require([])
    if not outcomes:
        raise UfaError(" ".join(left_out))
    return outcomes, left_out


def _require_sources(job: Job, algorithm: IdentifyAlgorithm) -> None:
    if missing := [job.label(source) for source in algorithm.requires if not job.given(source)]:
        raise UfaError(tr("It needs {inputs}.", inputs=", ".join(missing)))
    require_a_source(job, algorithm.sources)
