"""The one runner: folds, the final fit and saving, for every method. It runs in the worker."""

from __future__ import annotations

import copy
import pkgutil
from dataclasses import replace
from pathlib import Path

import numpy as np

from ufa.core.columns import Column, whole_numbers
from ufa.core.i18n import tr
from ufa.core.learning import novelty
from ufa.core.learning.class_groups import grouped_prediction
from ufa.core.learning.folds import held_out
from ufa.core.learning.labels import UNKNOWN, Labels
from ufa.core.learning.method import Features, Method, Settings
from ufa.core.learning.outcome import Outcome, Prediction
from ufa.core.learning.saved_model import SavedModel
from ufa.core.parallel import each_in_parallel
from ufa.core.progress import Progress


def run(
    method_name: str,
    settings: Settings,
    features: Features,
    labels: Labels,
    folds: np.ndarray | None,
    progress: Progress,
    report: bool = False,
    save: dict | None = None,
) -> Outcome:
    """Cross-validate and fit. `save` has a `path`, and what the file says of the run."""
    method: Method = pkgutil.resolve_name(method_name)(settings)
    method.classes = labels.classes
    method.prepare(features, progress.part(0, 0.2))
    out_of_fold = fit_and_validate(method, features, labels, folds, progress.part(0.2, 0.9))
    classes, fitted = _decided(method, method.predict_proba(features))
    columns = method.columns(features)
    if save:
        descriptors = method.descriptors(features)
        seen = labels.known if labels.known.any() else fitted.codes != UNKNOWN
        SavedModel(
            algorithm=save["algorithm"],
            sources=save["sources"],
            settings=save["settings"],
            classes=method.classes,
            state=method.state(),
            familiar=None if descriptors is None else novelty.remember(descriptors[seen]),
        ).write(Path(save["path"]))
    method.folds = folds
    sections = method.sections(features, labels, progress.part(0.9, 1)) if report else []
    return Outcome(classes, fitted, out_of_fold, columns, sections)


def fit_and_validate(
    method: Method, features: Features, labels: Labels, folds: np.ndarray | None, progress: Progress
) -> Prediction | None:
    """Fit on all labels. Returns each labelled unit's prediction by a fit without its fold."""
    if folds is None:
        method.fit(features, labels, progress)
        return None
    masks = held_out(folds)

    def fit(own: Method, rows: np.ndarray | None, step: Progress) -> Prediction | None:
        if rows is None:
            own.fit(features, labels, step)
            return None
        own.fit(features, labels.hidden(rows), step.quiet())
        return _decided(own, own.predict_held_out(features, rows))[1]

    if method.fits_side_by_side:
        still = replace(progress, show=lambda fraction: None)
        jobs = [*((copy.copy(method), rows) for rows in masks), (method, None)]
        results = each_in_parallel(lambda job: fit(job[0], job[1], still), jobs, progress)
    else:
        results = [fit(method, rows, step) for rows, step in progress.steps([*masks, None])]
    parts = list(filter(None, results))
    codes = np.full(len(folds), UNKNOWN)
    probabilities = np.full(parts[0].probabilities.shape, np.nan)
    for rows, part in zip(masks, parts, strict=True):
        codes[rows], probabilities[rows] = part.codes[rows], part.probabilities[rows]
    return Prediction(codes, probabilities)


def apply(method_name: str, path: str, settings: Settings, features: Features) -> Outcome:
    """Predict with a saved model."""
    model = SavedModel.read(Path(path))
    method: Method = pkgutil.resolve_name(method_name)(settings)
    method.classes = model.classes
    with SavedModel.blamed_for_errors(Path(path)):
        method.restore(model.state)
    classes, prediction = _decided(method, method.predict_proba(features))
    columns = method.columns(features)
    descriptors = method.descriptors(features)
    if model.familiar is not None and descriptors is not None:
        unfamiliar = novelty.is_unfamiliar(descriptors, model.familiar)
        columns["novel"] = Column(
            whole_numbers(unfamiliar, prediction.codes != UNKNOWN), tr("Unlike the training data")
        )
    return Outcome(classes, prediction, None, columns)


def _decided(method: Method, probabilities: np.ndarray) -> tuple[list[str], Prediction]:
    prediction = Prediction(method.decide(probabilities), probabilities)
    return grouped_prediction(method.classes, prediction, method.settings.get("CLASS_GROUPS"))
