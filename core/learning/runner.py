"""The one runner: folds, the final fit and saving, for every method. It runs in the worker."""

from __future__ import annotations

import pkgutil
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
    out_of_fold = None
    if folds is not None:
        out_of_fold = cross_validate(method, features, labels, folds, progress.part(0.2, 0.8))
    method.fit(features, labels, progress.part(0.8, 0.9))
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


def cross_validate(
    method: Method, features: Features, labels: Labels, folds: np.ndarray, progress: Progress
) -> Prediction:
    """Each labelled unit's prediction by a fit that never saw its fold's labels."""
    masks = held_out(folds)
    parts = []
    for rows, step in progress.steps(masks):
        method.fit(features, labels.hidden(rows), step.quiet())
        parts.append(_decided(method, method.predict_held_out(features, rows))[1])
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
