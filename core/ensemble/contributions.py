"""The report's table of what each source adds."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from ufa.core.arrays import at_most
from ufa.core.ensemble.design import Matrix
from ufa.core.ensemble.learner import quick_classes
from ufa.core.evidence.measures import source_of
from ufa.core.i18n import tr
from ufa.core.learning.folds import inner_splits
from ufa.core.learning.labels import UNKNOWN, Labels
from ufa.core.learning.scores import Scores
from ufa.core.parallel import each_in_parallel
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section, Table, Text

FOLDS = 3
MOST_UNITS = 4_000


def source_section(
    matrix: Matrix,
    words: dict[str, sparse.csr_array],
    labels: Labels,
    seed: int,
    progress: Progress,
) -> Section:
    names = {
        "trips": tr("Trips"),
        "pois": tr("POIs"),
        "buildings": tr("Buildings"),
        "presence": tr("Presence points"),
        "posts": tr("Posts"),
        "imagery": tr("Imagery"),
    }
    given = frozenset(source for source in names if source in matrix.sources or source in words)
    if len(given) < 2:
        return Section("")
    rows = at_most(MOST_UNITS, np.flatnonzero(labels.known), seed)
    sample = labels.of(rows)

    def kappa(sources: frozenset[str]) -> float:
        joint = ["pois_in_buildings"] if {"pois", "buildings"} <= sources else []
        keep = np.isin(matrix.sources, ["shape", *sources, *joint])
        part = Matrix(matrix.values[rows][:, keep], matrix.sources[keep], matrix.weights[keep])
        tables = [table[rows] for name, table in words.items() if source_of(name) in sources]
        predicted = np.full(len(rows), UNKNOWN)
        for known, hidden in inner_splits(sample, FOLDS, seed):
            if known.known.sum() > 1:
                predicted[hidden] = quick_classes(part, tables, known, seed)[hidden]
        return Scores.of(sample.codes, predicted, len(labels.classes)).kappa

    # Of two sources, each alone is also all but the other.
    sets = list(
        {given, *(each for source in given for each in (given & {source}, given - {source}))}
    )
    kappas = dict(zip(sets, each_in_parallel(kappa, sets, progress), strict=True))
    together, table = kappas[given], []
    for source in (source for source in names if source in given):
        without = kappas[given - {source}]
        table.append([names[source], kappas[given & {source}], without, together - without])
    explanation = tr(
        "Kappa of a small, fast version of the learner under {folds} spatial folds. With every "
        "source it gets {kappa:.3f}. The units' outlines are always used.",
        folds=FOLDS,
        kappa=together,
    )
    header = [tr("Source"), tr("Alone"), tr("All but this"), tr("It adds")]
    return Section(tr("What each source adds"), [Text(explanation), Table(header, table)])
