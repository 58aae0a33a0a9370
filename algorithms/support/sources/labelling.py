"""Reading labels and folds from the units' fields."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.reading import existing_field
from ufa.algorithms.support.layers.unit_layer import UnitLayer
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.folds import random_folds, spatial_folds
from ufa.core.learning.labels import UNKNOWN, Labels, encode
from ufa.core.learning.shares import as_fractions, shares_by_class

MOST_CLASSES = 100
MOST_FOLDS = 50
FEWEST_LABELS = 5


def encode_classes(job: Job, values: list, parameter: str) -> tuple[list[str], np.ndarray]:
    classes, codes = encode(values)
    if len(classes) > MOST_CLASSES:
        raise UfaError(
            tr(
                "{input} has {count:,} different values, and at most {most} classes are possible. "
                "Choose a field of classes, not of names or ids.",
                input=job.label(parameter),
                count=len(classes),
                most=MOST_CLASSES,
            )
        )
    return classes, codes


def read_labels(job: Job, layer: UnitLayer, *, fewest: int = FEWEST_LABELS) -> Labels:
    """The labels, with no classes at all when LABEL_FIELD is empty."""
    values = layer.field_of("LABEL_FIELD") if job.given(layer.name) else None
    if values is None:
        return Labels([], np.full(len(layer), UNKNOWN), layer.units.xy)
    labels = Labels(*encode_classes(job, values, "LABEL_FIELD"), layer.units.xy)
    if fewest and (labels.known.sum() < fewest or len(labels.classes) < 2):
        raise UfaError(
            tr(
                "Too few labels: {input} is filled for {count} units, in {classes} classes. Label "
                "at least {fewest} units in two classes, or leave it empty.",
                input=job.label("LABEL_FIELD"),
                count=labels.known.sum(),
                classes=len(labels.classes),
                fewest=fewest,
            )
        )
    if purity := layer.field_of("PURITY_FIELD"):
        labels = replace(labels, purity=as_fractions([purity], "PURITY_FIELD")[:, 0])
    if chosen := job["SHARE_FIELDS"]:
        fields = [existing_field(job, layer.name, "SHARE_FIELDS", field) for field in chosen]
        shares = as_fractions([layer.column(field) for field in fields], "SHARE_FIELDS")
        names = [layer.layer.aliases.get(field, field) for field in fields]
        labels = replace(labels, shares=shares_by_class(shares, names, labels))
    return labels.hidden(~labels.known)


def read_folds(job: Job, layer: UnitLayer, labels: Labels) -> tuple[np.ndarray | None, str]:
    """The folds, if any, and a sentence that describes them."""
    if not labels.classes or (job["VALIDATION"] == "none" and not job["FOLD_FIELD"]):
        return None, ""
    if values := layer.field_of("FOLD_FIELD"):
        # Labelled units without a fold make one of their own, so that all are scored.
        folds = np.where(labels.known, encode(values)[1] + 1, -1)
        how = tr("Scores are out of fold, under the folds of “{field}”.", field=job["FOLD_FIELD"])
    elif job["VALIDATION"] == "random":
        folds = random_folds(labels, job["FOLDS"], job["SEED"])
        how = tr(
            "Scores are out of fold, under random folds. Neighbours share a fit, which flatters."
        )
    else:
        folds = spatial_folds(labels, job["FOLDS"], job["SEED"])
        how = tr("Scores are out of fold, under spatial folds: whole tiles are held out together.")
    count = len(np.unique(folds[labels.known]))
    if not 2 <= count <= MOST_FOLDS:
        raise UfaError(
            tr(
                "The labelled units fall in {count:,} folds, and from 2 to {most} are needed. "
                "Label units in more places, or check FOLD_FIELD if you set it.",
                count=count,
                most=MOST_FOLDS,
            )
        )
    for code, name in enumerate(labels.classes):
        if labels.counts[code] < count or len(np.unique(folds[labels.codes == code])) < 2:
            job.progress.warn(
                tr(
                    "The class “{name}” has too few labelled units ({count}), or they lie too "
                    "close together, for its scores to mean much.",
                    name=name,
                    count=labels.counts[code],
                )
            )
    return folds, how
