"""H-LDA: units as documents of trips, topics as functions, and their entropy as mixed use."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from ufa.core.arrays import at_most, row_shares
from ufa.core.class_names import legend_name
from ufa.core.columns import Column, whole_numbers
from ufa.core.errors import NoLabelledTripsError, UfaError
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels, class_shares_of_groups, most_likely
from ufa.core.learning.method import Features, Method
from ufa.core.learning.scores import Scores
from ufa.core.methods import topics_models as models
from ufa.core.methods import topics_report as report
from ufa.core.methods import topics_words as words
from ufa.core.methods.topics_naming import function_table, match_functions
from ufa.core.pois.mix import entropy
from ufa.core.progress import Progress
from ufa.core.report.blocks import Section

# Past this many, topics are learnt from a sample of the units, so that time grows linearly.
MOST_EXAMPLES = 4_000

# What one start has learnt: "topics", a row for each, and for Word2vec "vectors".
Start = dict[str, np.ndarray]


class Topics(Method):
    stored = ("covered", "breaks", "start", "shares", "by_labels")

    # The hours that the training data covered, and its volume levels.
    covered: np.ndarray
    breaks: np.ndarray
    start: Start
    # (topic, class): a topic is named by its largest.
    shares: np.ndarray
    by_labels: bool
    # The features that were last asked about, and their (unit, topic) probabilities.
    _latest: tuple[Features, np.ndarray] | None = None

    def prepare(self, features: Features, progress: Progress) -> None:
        counts, days = words.hourly_counts(features["trips"], self.settings["GROUPS"])
        self.covered = days > 0
        rows = np.flatnonzero(counts[:, self.covered].any(axis=1))
        if not len(rows):
            raise UfaError(
                tr("The units have no trips of the kinds in GROUPS. Choose other groups.")
            )
        self.breaks = words.level_breaks(counts[:, self.covered] / days[self.covered])
        rows = at_most(MOST_EXAMPLES, rows, self.seed)
        self._starts, self._mixes = [], []
        for n, step in progress.steps(range(self.settings["STARTS"])):
            start = self._learn(counts[rows], days, self.seed + n, step)
            mix = self._infer(features, start)
            largest_first = np.argsort(-np.nansum(mix, axis=0).round(6), kind="stable")
            self._starts.append({**start, "topics": start["topics"][largest_first]})
            self._mixes.append(mix[:, largest_first])

    def fit(self, features: Features, labels: Labels, progress: Progress) -> None:
        self.by_labels = bool(labels.classes)
        if self.by_labels:
            named = [_label_shares(mix, labels) for mix in self._mixes]
            kappas = [
                Scores.of(labels.codes, _names(most_likely(mix), shares), len(self.classes)).kappa
                for mix, shares in zip(self._mixes, named, strict=True)
            ]
            self._chosen = int(np.argmax(kappas))
            self.shares = named[self._chosen]
        else:
            self._chosen = int(report.agreement(self._mixes).sum(axis=1).round(9).argmax())
            self.classes, self.shares = _unlabelled_names(self._mixes[self._chosen], features)
        self.start, self._latest = self._starts[self._chosen], (features, self._mixes[self._chosen])
        if (found := len(self.shares)) < self.settings["TOPICS"]:
            progress.warn(tr("The units differ enough for only {count} topics.", count=found))

    def predict_proba(self, features: Features) -> np.ndarray:
        mix = self._mix(features)
        self._dominant = most_likely(mix)
        if not self.by_labels:
            return mix @ self.shares
        return np.where(self._dominant[:, None] == UNKNOWN, np.nan, self.shares[self._dominant])

    def decide(self, probabilities: np.ndarray) -> np.ndarray:
        """The name of the dominant topic, though lesser topics of one name may outweigh it."""
        return _names(self._dominant, self.shares)

    def columns(self, features: Features) -> dict[str, Column]:
        mix = self._mix(features)
        topic = most_likely(mix)
        columns = {
            "topic": Column(whole_numbers(topic + 1, topic >= 0), tr("Dominant topic")),
            "tie": Column(self._tie(mix), tr("Mix of topics (TIE)")),
        }
        if "fie" in features:
            columns["fie"] = Column(features["fie"], tr("Mix of POIs (FIE)"))
        for n, title in enumerate(self._titles()):
            columns[f"t{n + 1}"] = Column(mix[:, n], title)
        return columns

    def sections(self, features: Features, labels: Labels, progress: Progress) -> list[Section]:
        mix, titles = self._mix(features), self._titles()
        topic = most_likely(mix)
        if self._is_lda and self.settings["WORDS"] == "hours":
            totals = self.start["topics"]
        else:
            counts = words.hourly_counts(features["trips"], self.settings["GROUPS"])[0]
            totals = np.nan_to_num(mix).T @ counts
        groups = words.group_titles(self.settings["GROUPS"])
        return [
            report.curves_section(titles, np.where(self.covered, totals, np.nan), groups),
            report.functions_section(titles, topic, labels, features),
            report.mix_section(self._tie(mix), features.get("fie")),
            report.stability_section(self._mixes, self._chosen, self.seed, self.by_labels),
        ]

    def descriptors(self, features: Features) -> np.ndarray:
        counts, days = words.hourly_counts(features["trips"], self.settings["GROUPS"])
        return np.where(days > 0, np.sqrt(row_shares(counts)), np.nan)

    @property
    def _is_lda(self) -> bool:
        return bool(self.settings["METHOD"] == "hlda")

    def _learn(self, counts: np.ndarray, days: np.ndarray, seed: int, progress: Progress) -> Start:
        count, start = self.settings["TOPICS"], {}
        if self.settings["METHOD"] == "word2vec":
            vocabulary = len(days) * (len(self.breaks) + 1)
            start["vectors"] = models.word_vectors(self._sentences(counts, days), vocabulary, seed)
        documents = self._documents(counts, days, start)
        if not self._is_lda:
            return {**start, "topics": models.k_means(documents, count, seed)[0]}
        passes = self.settings["PASSES"]
        return {"topics": models.learn_topics(documents, count, passes, seed, progress)}

    def _infer(self, features: Features, start: Start) -> np.ndarray:
        counts, days = words.hourly_counts(features["trips"], self.settings["GROUPS"])
        # A saved model reads the hours that both sets of data cover.
        days = days * self.covered
        rows, topics = counts[:, days > 0].any(axis=1), start["topics"]
        if not rows.any():
            raise UfaError(tr("TRIPS has nothing in the days and hours that the model knows."))
        mix = np.full((len(counts), len(topics)), np.nan)
        documents = self._documents(counts[rows], days, start)
        if not self._is_lda:
            mix[rows] = np.eye(len(topics))[cdist(documents, topics).argmin(axis=1)]
        elif self.settings["WORDS"] == "hours":
            mix[rows] = models.topic_probabilities(documents[:, days > 0], topics[:, days > 0])
        else:
            mix[rows] = models.topic_probabilities(documents, topics)
        return mix

    def _documents(self, counts: np.ndarray, days: np.ndarray, start: Start) -> np.ndarray:
        """A row for each unit, of whatever the chosen method reads."""
        if self.settings["METHOD"] == "kmeans":
            volumes = counts / np.where(days > 0, days, np.inf)
            return volumes.reshape(len(counts), -1, 24).sum(axis=2)
        if self.settings["METHOD"] == "word2vec":
            sentences = self._sentences(counts, days)
            return sum(start["vectors"][column] for column in sentences.T) / sentences.shape[1]
        if self.settings["WORDS"] == "levels":
            return words.level_words(self._levels(counts, days), len(self.breaks) + 1)
        return words.hour_words(counts * (days > 0), self.settings["MOST_WORDS"])

    def _levels(self, counts: np.ndarray, days: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.breaks, counts[:, days > 0] / days[days > 0])

    def _sentences(self, counts: np.ndarray, days: np.ndarray) -> np.ndarray:
        """A word for each hour, which stands for that hour at its level."""
        return np.flatnonzero(days) * (len(self.breaks) + 1) + self._levels(counts, days)

    def _mix(self, features: Features) -> np.ndarray:
        if self._latest is None or self._latest[0] is not features:
            self._latest = features, self._infer(features, self.start)
        return self._latest[1]

    def _tie(self, mix: np.ndarray) -> np.ndarray:
        """A comparator puts a unit in one cluster, which says nothing of its mix."""
        return entropy(mix) if self._is_lda else np.full(len(mix), np.nan)

    def _titles(self) -> list[str]:
        names = [self.classes[code] for code in self.shares.argmax(axis=1)]
        numbered = _numbered(len(names))
        pairs = zip(map(legend_name, numbered), map(legend_name, names), strict=True)
        return [a if a == b else f"{a}: {b}" for a, b in pairs]


def _numbered(count: int) -> list[str]:
    return [f"Topic {n + 1}" for n in range(count)]


def _names(topic: np.ndarray, shares: np.ndarray) -> np.ndarray:
    return np.where(topic == UNKNOWN, UNKNOWN, shares.argmax(axis=1)[topic])


def _label_shares(mix: np.ndarray, labels: Labels) -> np.ndarray:
    """(topic, class). A topic that dominates no labelled unit goes by its part in all of them."""
    topic = most_likely(mix)
    rows = labels.known & (topic != UNKNOWN)
    if not rows.any():
        raise NoLabelledTripsError
    shares = class_shares_of_groups(topic, mix.shape[1], labels)
    parts = (mix[rows] + 1e-9).T @ np.eye(len(labels.classes))[labels.codes[rows]]
    return np.where(np.isnan(shares), parts / parts.sum(axis=1, keepdims=True), shares)


def _unlabelled_names(mix: np.ndarray, features: Features) -> tuple[list[str], np.ndarray]:
    count = mix.shape[1]
    if "functions" not in features:
        return _numbered(count), np.eye(count)
    functions = features["functions"]
    table = function_table(most_likely(mix), count, features["function"], len(functions))[:, :-1]
    if not table.any():
        raise UfaError(tr("No unit has both trips and POIS, so the topics cannot be named."))
    used, names = np.unique(match_functions(table), return_inverse=True)
    return [functions[code] for code in used], np.eye(len(used))[names]
