"""Discover Topics' part of the report."""

from __future__ import annotations

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.stats import pearsonr
from sklearn.metrics import adjusted_rand_score

from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.learning.labels import UNKNOWN, Labels, most_likely
from ufa.core.learning.method import Features
from ufa.core.methods.topics_naming import function_table
from ufa.core.pois.report import level_table
from ufa.core.report.blocks import Block, Curves, Figures, Section, Table, Text

MOST_FUNCTIONS_SHOWN = 20


def curves_section(titles: list[str], totals: np.ndarray, groups: list[str]) -> Section:
    """`totals` is (topic, hour), with the groups end to end."""
    shares = totals / np.maximum(np.nansum(totals, axis=1, keepdims=True), 1e-12)
    charts = [
        Curves(
            title, np.arange(24), dict(zip(groups, row.reshape(-1, 24), strict=True)), tr("Hour")
        )
        for title, row in zip(titles, shares, strict=True)
    ]
    return Section(tr("Topics"), [Text(tr("Each hour's share of a topic's trip ends.")), *charts])


def functions_section(
    titles: list[str], topic: np.ndarray, labels: Labels, features: Features
) -> Section:
    blocks: list[Block] = []
    if labels.classes:
        caption = tr("Shares of each topic's labelled units, by label")
        shares = function_table(
            np.where(labels.known, topic, UNKNOWN), len(titles), labels.codes, len(labels.classes)
        )
        blocks.append(_table(titles, topic, shares[:, :-1], labels.classes, caption))
    if "functions" in features:
        names = [*features["functions"], tr("No POIs")]
        shares = function_table(topic, len(titles), features["function"], len(names) - 1)
        caption = tr("Shares of each topic's units, by the function of their POIs")
        blocks.append(_table(titles, topic, shares, names, caption))
    if not blocks:
        caption = tr("Give labels or POIs to name the topics.")
        blocks.append(_table(titles, topic, np.empty((len(titles), 0)), [], caption))
    return Section(tr("Topics by function"), blocks)


def mix_section(tie: np.ndarray, fie: np.ndarray | None) -> Section:
    entropies = {} if np.isnan(tie).all() else {tr("TIE"): tie}
    blocks: list[Block] = []
    if not entropies:
        blocks.append(Text(tr("K-means and Word2vec give each unit one cluster, and so no TIE.")))
    if fie is not None:
        blocks += [_correlation(tie, fie)] if entropies else []
        entropies[tr("FIE")] = fie
    return Section(tr("Mixed use"), blocks + ([level_table(entropies)] if entropies else []))


def agreement(mixes: list[np.ndarray]) -> np.ndarray:
    """(start, start): the share of units with the same dominant topic, once topics are paired."""
    topics = [most_likely(mix) for mix in mixes]
    shares = np.ones((len(mixes), len(mixes)))
    for a, b in zip(*np.triu_indices(len(mixes), 1), strict=True):
        rows = topics[a] != UNKNOWN
        table = np.zeros((mixes[a].shape[1], mixes[b].shape[1]))
        np.add.at(table, (topics[a][rows], topics[b][rows]), 1)
        paired = table[linear_sum_assignment(table, maximize=True)]
        shares[a, b] = shares[b, a] = paired.sum() / rows.sum()
    return shares


def stability_section(mixes: list[np.ndarray], chosen: int, seed: int, by_labels: bool) -> Section:
    title = tr("Stability across seeds")
    if len(mixes) == 1:
        return Section(title, [Text(tr("Set STARTS above 1 to see this."))])
    topics = [most_likely(mix) for mix in mixes]
    known, same = topics[chosen] != UNKNOWN, agreement(mixes)[chosen]
    rows = [
        [str(seed + n), same[n], adjusted_rand_score(topics[chosen][known], topic[known])]
        for n, topic in enumerate(topics)
        if n != chosen
    ]
    why = (
        tr("The map is from seed {seed}, whose topics fit the labels best.", seed=seed + chosen)
        if by_labels
        else tr("The map is from seed {seed}, which agrees most with the rest.", seed=seed + chosen)
    )
    header = [tr("Seed"), tr("Units with the same topic"), tr("Adjusted Rand index")]
    return Section(title, [Text(why), Table(header, rows, tr("The other seeds against it"))])


def _table(
    titles: list[str], topic: np.ndarray, shares: np.ndarray, names: list[str], caption: str
) -> Table:
    shown = np.sort(np.argsort(-shares.sum(axis=0), kind="stable")[:MOST_FUNCTIONS_SHOWN])
    sizes = np.bincount(topic[topic != UNKNOWN], minlength=len(titles)).tolist()
    cells = shares[:, shown].tolist()
    return Table(
        [tr("Topic"), tr("Units"), *(legend_name(names[column]) for column in shown)],
        [[title, size, *row] for title, size, row in zip(titles, sizes, cells, strict=True)],
        caption,
        [[0.0, 0.0, *row] for row in cells],
    )


def _correlation(tie: np.ndarray, fie: np.ndarray) -> Block:
    both = ~np.isnan(tie + fie)
    if both.sum() < 3 or min(np.ptp(tie[both]), np.ptp(fie[both])) < 1e-9:
        return Text(tr("Too few units differ in both TIE and FIE for a correlation."))
    r, p = pearsonr(tie[both], fie[both])
    return Figures(
        [
            [
                f"{r:.3f}",
                tr("Pearson correlation of TIE and FIE"),
                tr("over the {count:,} units that have both", count=both.sum()),
            ],
            [
                "< 0.001" if p < 0.001 else f"{p:.3f}",
                tr("Significance (p)"),
                tr("too hopeful where neighbours are alike"),
            ],
        ]
    )
