"""Writing a run's report, with the log and the parameters at its end."""

from __future__ import annotations

from collections.abc import Sequence

from ufa.algorithms.support.job import Job
from ufa.core.i18n import tr
from ufa.core.report.blocks import Section, Table, Text
from ufa.core.report.page import write_page


def write_report(job: Job, sections: Sequence[Section]) -> None:
    if (path := job.outputs.file("REPORT")) is None:
        return
    log = Section(
        tr("What was read and dropped"), [Text(note) for note in dict.fromkeys(job.progress.notes)]
    )
    parameters = Table([tr("Parameter"), tr("Name"), tr("Value")], job.described_parameters())
    write_page(
        path,
        job.algorithm.title,
        job.algorithm.summary,
        [*sections, log, Section(tr("Parameters"), [parameters])],
    )
