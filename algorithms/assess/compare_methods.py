"""Compare Methods."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import any_source
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class CompareMethods(Algorithm):
    key = "comparemethods"
    title = tr("Compare Methods")
    summary = tr("Scores every method that your layers allow, on the same folds.")
    manual = tr(
        "Each method runs with its defaults. The report and the score table rank them, and say "
        "which could not run, and why.\n\n"
        "The layer has each method's class in ufa_m1, ufa_m2, …, with the method as alias, and in "
        "ufa_agree the share of the methods that give the commonest answer. For a labelled unit "
        "these are out-of-fold classes."
    )
    keywords = tr("benchmark, validation, agreement, ranking")
    numbers: ClassVar[dict[str, str]] = {
        "ACCURACY": tr("Overall accuracy of the best method"),
        "KAPPA": tr("Kappa of the best method"),
    }

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.label_field(optional=False),
            *any_source.source_parameters(),
            *shared.catchment(),
            *shared.folds(),
            *shared.prefix(),
            *shared.seed(),
            shared.units_output(tr("Agreement")),
            p.layer_output(
                "SCORES",
                tr("Scores"),
                tr("A table with a row for each method."),
                p.ANY_TABLE,
                optional=True,
            ),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.methods.comparison import compare_methods

        compare_methods(job)
