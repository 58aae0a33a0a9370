"""Why a unit has its class, in plain words."""

from __future__ import annotations

import numpy as np

from ufa.core.ensemble.design import QUANTILES, normal_score
from ufa.core.evidence.measures import Measures, varies
from ufa.core.i18n import tr

MOST_REASONS = 3
FEWEST_REASONS = 2
# The normal score from which a unit stands out in a trait.
STANDS_OUT = 0.4
FEW_UNITS = 5


def _traits() -> dict[str, tuple[str, str]]:
    """What to say of a high and of a low value. Some have nothing to say when low."""
    return {
        "trips.dropoffs": (tr("many taxi trips"), tr("few taxi trips")),
        "trips.workplace": (
            tr("people arrive in the morning and leave in the evening"),
            tr("people leave in the morning and return in the evening"),
        ),
        "trips.dropoffs_work_06": (
            tr("many drop-offs on workday mornings"),
            tr("few drop-offs on workday mornings"),
        ),
        "trips.pickups_work_06": (tr("many pick-ups on workday mornings"), ""),
        "trips.dropoffs_work_12": (tr("many drop-offs at midday on workdays"), ""),
        "trips.pickups_work_15": (tr("many pick-ups on workday afternoons"), ""),
        "trips.dropoffs_work_21": (
            tr("many drop-offs late in the evening"),
            tr("few drop-offs late in the evening"),
        ),
        "trips.dropoffs_rest": (tr("busy on rest days"), tr("quiet on rest days")),
        "presence.people": (tr("many people seen here"), tr("few people seen here")),
        "presence.people_work_09": (tr("people present in working hours"), ""),
        "presence.people_work_21": (tr("people present late in the evening"), ""),
        "pois.density": (tr("many POIs"), tr("few POIs")),
        "pois.claim_residential": (tr("housing among its POIs"), ""),
        "pois.claim_commercial": (tr("many shops and businesses"), tr("few shops or businesses")),
        "pois.claim_industrial": (tr("works, warehouses or utilities among its POIs"), ""),
        "pois.claim_public": (tr("schools, hospitals or public bodies among its POIs"), ""),
        "pois.claim_open_space": (tr("parks or sports grounds among its POIs"), ""),
        "buildings.coverage": (tr("densely built"), tr("few or no buildings")),
        "buildings.mean_height": (tr("tall buildings"), tr("low buildings")),
        "buildings.mean_footprint": (tr("large footprints"), tr("small footprints")),
        "buildings.density": (tr("many separate buildings"), ""),
        "buildings.mean_party_walls": (tr("buildings in rows"), tr("free-standing buildings")),
        "buildings.mean_concavity": (
            tr("buildings with wings or courts"),
            tr("box-shaped buildings"),
        ),
        "imagery.house": (tr("looks like housing from above"), ""),
        "imagery.factory": (tr("looks like factories from above"), ""),
        "imagery.commercial": (tr("looks like a commercial area from above"), ""),
        "imagery.bare": (tr("looks like fields or bare land from above"), ""),
        "imagery.green": (tr("looks like woods or a park from above"), ""),
        "imagery.water": (tr("looks like water from above"), ""),
        "shape.area": (tr("a large area"), tr("a small area")),
    }


def reasons(measures: Measures, codes: np.ndarray) -> np.ndarray:
    """The traits in which a unit stands out in the way that its mapped class does.

    They describe the evidence; they are not a trace through the model.
    """
    traits = {
        name: words
        for name, words in _traits().items()
        if name in measures and varies(measures[name])
    }
    otherwise = tr("like its neighbours and other units of this class")
    if not traits:
        return np.where(codes >= 0, np.array(otherwise, dtype=object), np.array(None))
    scores = np.stack(
        [normal_score(measures[n], np.nanquantile(measures[n], QUANTILES)) for n in traits], axis=1
    )
    typical = np.zeros_like(scores)
    for code in np.unique(codes[codes >= 0]):
        inside, outside = scores[codes == code], scores[(codes != code) & (codes >= 0)]
        contrast = inside.sum(axis=0) / (len(inside) + FEW_UNITS)
        typical[codes == code] = contrast - outside.sum(axis=0) / (len(outside) + FEW_UNITS)
    high, low = np.array(list(traits.values()), dtype=object).T
    phrases = np.where(scores > 0, high, low)
    support = np.where(phrases == "", 0, scores * typical)
    best = np.argsort(-support, axis=1, kind="stable")[:, :MOST_REASONS]
    stands_out = np.abs(np.take_along_axis(scores, best, axis=1)) >= STANDS_OUT
    stands_out[:, :FEWEST_REASONS] = True
    said = stands_out & (np.take_along_axis(support, best, axis=1) > 0)
    texts = [
        "; ".join(row[chosen]) or otherwise
        for row, chosen in zip(np.take_along_axis(phrases, best, axis=1), said, strict=True)
    ]
    return np.where(codes >= 0, np.array(texts, dtype=object), np.array(None))
