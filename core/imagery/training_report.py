"""What the reports of the two training algorithms share."""

from __future__ import annotations

import numpy as np

from ufa.core.i18n import tr
from ufa.core.report.blocks import Block, Curves, Section, Table, Text

MOST_POINTS = 40
FEWEST_TO_TRUST = 10


def loss_section(losses: list[float]) -> Section:
    """Each step sees other images, so the curve shows means over runs of steps."""
    runs = np.array_split(np.arange(len(losses)), min(len(losses), MOST_POINTS))
    means = np.array([np.take(losses, steps).mean() for steps in runs])
    ends = np.array([steps[-1] + 1 for steps in runs])
    return Section(
        tr("Training"),
        [
            Text(tr("If the loss is still falling at the end, more steps may help.")),
            Curves(tr("Loss"), ends, {tr("Training images"): means}, tr("Step")),
        ],
    )


def detector_section(before: dict[str, float], after: dict[str, float], count: int) -> Section:
    names = {
        "average_precision": tr("Average precision at IoU 0.5"),
        "precision": tr("Precision, at the default threshold"),
        "recall": tr("Recall, at the default threshold"),
    }
    rows = [[name, before[key], after[key]] for key, name in names.items()]
    how = tr("Playgrounds held out, with the ground around them: {count:,}.", count=count)
    blocks: list[Block] = [
        Text(how),
        Table(["", tr("Before training"), tr("After training")], rows),
    ]
    if count < FEWEST_TO_TRUST:
        blocks.append(Text(tr("So few playgrounds give only a rough score."), warning=True))
    return Section(tr("Held-out scores"), blocks)
