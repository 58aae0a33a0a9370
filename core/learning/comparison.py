"""Several methods' results on the same folds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ufa.core.arrays import ratio
from ufa.core.columns import Column
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels, decode
from ufa.core.learning.outcome import Outcome
from ufa.core.learning.scores import Scores, intervals

AGREEMENT_BREAKS = (0.5, 0.7, 1.0)


@dataclass(frozen=True)
class Comparison:
    labels: Labels
    # By method: out-of-fold codes for the labelled units, and fitted ones for the rest.
    answers: dict[str, np.ndarray]

    @classmethod
    def of(cls, labels: Labels, outcomes: Mapping[str, Outcome]) -> Comparison:
        answers = {
            name: np.where(labels.known, outcome.out_of_fold.codes, outcome.fitted.codes)
            for name, outcome in outcomes.items()
            if outcome.out_of_fold is not None
        }
        return cls(labels, answers)

    def score_rows(self) -> list[dict[str, Any]]:
        """The best kappa first."""
        truth, classes, rows = self.labels.codes, len(self.labels.classes), []
        for name, codes in self.answers.items():
            scores = Scores.of(truth, codes, classes)
            low, high = intervals(truth, codes, classes, self.labels.xy)[1]
            rows.append(
                {
                    "method": name,
                    "accuracy": scores.accuracy,
                    "kappa": scores.kappa,
                    "kappa_low": float(low),
                    "kappa_high": float(high),
                    "macro_f1": scores.macro_f1,
                    "coverage": scores.coverage,
                }
            )
        return sorted(rows, key=lambda row: -row["kappa"])

    def columns(self) -> dict[str, Column]:
        classes, answers = self.labels.classes, np.array(list(self.answers.values()))
        votes = np.array([(answers == code).sum(axis=0) for code in range(len(classes))])
        voters = votes.sum(axis=0)
        commonest = np.where(voters > 0, votes.argmax(axis=0), UNKNOWN)
        return {
            "agree": Column(ratio(votes.max(axis=0), voters), tr("Agreement")),
            "vote": Column(decode(classes, commonest), tr("Commonest answer")),
            **{
                f"m{number}": Column(decode(classes, codes), name)
                for number, (name, codes) in enumerate(self.answers.items(), 1)
            },
        }
