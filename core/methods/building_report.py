"""The report of Identify Building Functions."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ufa.core.arrays import ratio
from ufa.core.buildings.clustering import Run, best_count
from ufa.core.buildings.naming import cluster_means, median_heights
from ufa.core.buildings.views import View
from ufa.core.class_names import legend_name
from ufa.core.i18n import tr
from ufa.core.report.blocks import Block, Curves, Section, Table, Text

RUNS_DRAWN = 5


def cluster_section(view: View, cluster: np.ndarray, names: list[str], bases: list[str]) -> Section:
    count, names = len(names), [legend_name(name) for name in names]
    heights = median_heights(view, cluster, count)
    rows = [
        [
            *(str(n + 1), names[n], bases[n], int((cluster == n).sum())),
            round(np.median(view.buildings.area[cluster == n])),
            None if np.isnan(heights[n]) else round(heights[n]),
        ]
        for n in range(count)
    ]
    header = [tr("Cluster"), tr("Name"), tr("Named from"), tr("Buildings")]
    header += [tr("Median footprint (m²)"), tr("Median height (m)")]
    blocks: list[Block] = [
        Table(header, rows),
        Text(
            tr(
                "Names from POIs or rhythm are guesses. To change them, run again with the same "
                "settings and fill “Rename clusters” (CLUSTER_NAMES)."
            )
        ),
    ]
    series: dict[str, np.ndarray] = {}
    for cube, lines in (
        (view.trip_cube, [tr("Outflow"), tr("Inflow")]),
        (view.vitality, [tr("Vitality")]),
    ):
        if cube:
            means = cluster_means(cube.daily_means(), cluster, count)
            totals = np.nansum(means, axis=2, keepdims=True)
            percentages = 100 * ratio(means, totals)
            series.update(zip(lines, percentages.swapaxes(0, 1), strict=True))
    if series:
        blocks.append(Text(tr("Each hour's share of the cluster's mean day, in per cent.")))
        for n, name in enumerate(names):
            curves = {line: values[n] for line, values in series.items()}
            scale = [0.0, float(np.nan_to_num(list(curves.values())).max()) or 1.0]
            blocks.append(
                Curves(f"{n + 1}: {name}", np.arange(24), curves, tr("Hour"), y_range=scale)
            )
    return Section(tr("Clusters"), blocks)


def convergence_summary(runs: Sequence[Run]) -> str:
    return tr(
        "{converged} of {count} restarts converged. They ran for {fewest} to {most} rounds.",
        converged=sum(run.converged for run in runs),
        count=len(runs),
        fewest=min(len(run.changes) for run in runs),
        most=max(len(run.changes) for run in runs),
    )


def convergence_section(runs: Sequence[Run], trials: dict[int, Run]) -> Section:
    """`trials` are the runs, by number of clusters, among which that number was chosen."""
    drawn = {tr("Restart {n}", n=n): run for n, run in enumerate(runs[:RUNS_DRAWN], 1)}
    blocks: list[Block] = [
        Text(convergence_summary(runs)),
        _changes(tr("Buildings that changed cluster (%)"), drawn),
    ]
    if trials:
        indices = np.array([run.davies_bouldin for run in trials.values()])
        title, label = tr("Davies-Bouldin index"), tr("Clusters")
        blocks += [
            _changes(tr("The same, by number of clusters"), {str(k): r for k, r in trials.items()}),
            Curves(title, np.array(list(trials)), {title: indices}, label, best_count(trials)),
            Table(
                [label, title, tr("Rounds"), tr("Converged")],
                [
                    [
                        k,
                        run.davies_bouldin,
                        len(run.changes),
                        tr("yes") if run.converged else tr("no"),
                    ]
                    for k, run in trials.items()
                ],
                tr("The lowest index among those that converged is chosen"),
            ),
        ]
    return Section(tr("Convergence"), blocks)


def _changes(title: str, runs: dict[str, Run]) -> Curves:
    rounds = max(len(run.changes) for run in runs.values())
    lines = {
        name: 100 * np.pad(run.changes, (0, rounds - len(run.changes)), constant_values=np.nan)
        for name, run in runs.items()
    }
    return Curves(title, np.arange(rounds) + 1, lines, tr("Round"), y_range=[0, 100])
