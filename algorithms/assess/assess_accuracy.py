"""Assess Accuracy."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job


class AssessAccuracy(Algorithm):
    key = "assessaccuracy"
    title = tr("Assess Accuracy")
    summary = tr("Scores a map against known functions, by count and by area.")
    manual = tr(
        "The report has overall accuracy, kappa, macro F1, producer's and user's accuracy and the "
        "confusion matrix, beside the scores of always answering with the commonest class. Every "
        "labelled unit counts; one without a mapped class counts as wrong.\n\n"
        "It scores the out-of-fold field, ufa_cv, unless you name another. The fitted field, "
        "ufa_class, has seen the labels, and its scores flatter. It is used only for units "
        "that have no ufa_cv because the fit had no label for them."
    )
    keywords = tr("validation, kappa, confusion matrix, F1, score")
    numbers: ClassVar[dict[str, str]] = {
        "ACCURACY": tr("Overall accuracy"),
        "KAPPA": tr("Kappa"),
        "MACRO_F1": tr("Macro F1"),
        "MAJORITY_ACCURACY": tr("Overall accuracy of the commonest class"),
        "AREA_ACCURACY": tr("Overall accuracy by area"),
        "AREA_KAPPA": tr("Kappa by area"),
    }

    def parameters(self) -> list[p.Parameter]:
        return [
            shared.units(),
            shared.label_field(optional=False),
            p.field(
                "PREDICTED_FIELD",
                tr("Mapped function"),
                tr("Empty: the out-of-fold field that the Identify algorithms write."),
                "UNITS",
            ),
            *shared.prefix(),
            p.layer_output(
                "OUTPUT",
                tr("Right and wrong"),
                tr("The units, with ufa_check saying where the map agrees with the label."),
                optional=True,
                by_default=False,
            ),
            shared.report(),
        ]

    def execute(self, job: Job) -> None:
        import numpy as np

        from ufa.algorithms.support.layers import styles
        from ufa.algorithms.support.layers.reading import named_field
        from ufa.algorithms.support.layers.unit_layer import UnitLayer
        from ufa.algorithms.support.report import write_report
        from ufa.algorithms.support.sources.labelling import encode_classes
        from ufa.core.columns import Column
        from ufa.core.errors import UfaError
        from ufa.core.learning.labels import UNKNOWN, Labels, decode
        from ufa.core.learning.scores import Scores
        from ufa.core.report.blocks import Text
        from ufa.core.report.sections import accuracy_section

        layer = UnitLayer(job)
        out_of_fold, fitted = (f"{layer.prefix}{name}".lower() for name in ("cv", "class"))
        field = named_field(job, "UNITS", "PREDICTED_FIELD", [out_of_fold, fitted])
        if field is None:
            raise UfaError(
                tr(
                    "The units have no field {field}. Set {input} to the field to score.",
                    field=out_of_fold,
                    input=job.label("PREDICTED_FIELD"),
                )
            )
        mapped = layer.column(field)
        if field.lower() == out_of_fold and (everywhere := layer.field_named(fitted)):
            # A unit has no out-of-fold class when the fit had no label for it, so none leaks.
            pairs = zip(mapped, layer.column(everywhere), strict=True)
            mapped = [other if own is None else own for own, other in pairs]
        values = [*(layer.field_of("LABEL_FIELD") or []), *mapped]
        classes, codes = encode_classes(job, values, "LABEL_FIELD")
        truth, predicted = np.split(codes, 2)
        labels = Labels(classes, truth, layer.units.xy)
        if not labels.known.any():
            raise UfaError(
                tr("{input} is empty for every feature.", input=job.label("LABEL_FIELD"))
            )
        if not np.isin(truth[labels.known], predicted).any():
            job.progress.warn(tr("The labels and “{field}” have no class in common.", field=field))
        how = Text(tr("The scores are of the field “{field}”.", field=field))
        if field.lower() == fitted:
            caution = tr(
                "“{field}” is the fitted class. If the method saw these labels, it flatters.",
                field=field,
            )
            how = Text(caution, warning=True)
            job.feedback.pushWarning(caution)
        by_count = Scores.of(truth, predicted, len(classes))
        by_area = Scores.of(truth, predicted, len(classes), layer.units.area)
        job.results.update(
            ACCURACY=by_count.accuracy,
            KAPPA=by_count.kappa,
            MACRO_F1=by_count.macro_f1,
            MAJORITY_ACCURACY=by_count.majority.accuracy,
            AREA_ACCURACY=by_area.accuracy,
            AREA_KAPPA=by_area.kappa,
        )
        check = decode(["wrong", "right"], np.where(labels.known, truth == predicted, UNKNOWN))
        layer.write(
            {"check": Column(check, tr("Map against label"))},
            styles.by_value(layer.prefix + "check", {"right": "#8fc7e8", "wrong": "#d6452e"}),
        )
        write_report(job, [accuracy_section(labels, predicted, layer.units.area, how)])
