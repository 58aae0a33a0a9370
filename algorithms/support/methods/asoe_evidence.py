"""Gathering the features of ASOE Fusion from whichever of its four sources are given."""

from __future__ import annotations

import numpy as np

from ufa.algorithms.support.dialogs.imagery_parameters import NEEDS_FOR_SCENES
from ufa.algorithms.support.sources.buildings import building_indicators
from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.imagery import deep_features
from ufa.algorithms.support.sources.pois import poi_classes, poi_units
from ufa.algorithms.support.sources.posts import text_vectors
from ufa.core.class_names import legend_name
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.method import Features, Settings
from ufa.core.pois.mix import PoiMix


def asoe_evidence(city: City, settings: Settings) -> Features:
    """The quick sources come first, so that a fault in one shows before the long encoding."""
    job, progress = city.job, city.job.progress.part(0.05, 0.4)
    values: Features = {}
    seen, names, has_floors = {}, {}, False
    if city.has("POIS"):
        mix = _poi_counts(city)
        values["POIS"] = mix.amounts.toarray() / np.maximum(mix.totals, 1)[:, None]
        seen["POIS"] = mix.totals > 0
        names["POIS"] = [tr("POI share: {name}", name=legend_name(name)) for name in mix.classes]
    if city.has("BUILDINGS"):
        columns = building_indicators(city)
        values["BUILDINGS"] = np.column_stack([column.values for column in columns.values()])
        seen["BUILDINGS"] = columns["bcount"].values > 0
        names["BUILDINGS"] = [column.alias for column in columns.values()]
        has_floors = not np.isnan(columns["bfmean"].values).all()
    if city.has("POSTS"):
        encoder = settings["TEXT_ENCODER"], settings["TEXT_ENCODER_FOLDER"]
        values["POSTS"] = text_vectors(city, *encoder, progress)
        seen["POSTS"] = values["POSTS"].has_text
    if city.has("IMAGERY"):
        job.worker.require(NEEDS_FOR_SCENES)
        encoder = settings["IMAGE_ENCODER"], settings["IMAGE_ENCODER_FOLDER"]
        values["IMAGERY"] = deep_features(job, city.units, city.ground, progress, *encoder)
        seen["IMAGERY"] = ~np.isnan(values["IMAGERY"][:, 0])
    return {"values": values, "seen": seen, "names": names, "has_floors": has_floors}


def _poi_counts(city: City) -> PoiMix:
    pois = poi_classes(city, "fourteen")
    ones = np.ones(len(pois.codes))
    mix = PoiMix.of(pois.classes, pois.codes, poi_units(city), ones, len(city.units))
    if not mix.totals.any():
        raise UfaError(
            tr(
                "No POI in the units has a known category. Set {field} to a field of categories "
                "such as 'restaurant', or leave out the POIs.",
                field=city.job.label("CATEGORY_FIELD"),
            )
        )
    return mix
