"""Gathering the features of Identify Building Functions, whose units are the buildings."""

from __future__ import annotations

import numpy as np

from ufa.algorithms.support.methods.evidence import gather_evidence
from ufa.algorithms.support.sources.buildings import read_buildings
from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.pois import poi_classes, poi_units
from ufa.core.activity.counting import presence_events, trip_events
from ufa.core.buildings import gathering
from ufa.core.buildings.evidence import NOWHERE
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.learning.method import Features, Settings
from ufa.core.pois.mix import PoiMix

# Metres from a building within which the learner counts events as its own.
CATCHMENT = 30.0
FEWEST_HOURS = 3


def building_evidence(city: City, settings: Settings) -> Features:
    is_refined = settings["METHOD"] == "refined"
    if is_refined and settings["LABEL_FIELD"]:
        return gather_evidence(city, CATCHMENT)
    sources = _sources(city, settings)
    buildings = gathering.footprints(city.units, read_buildings(city).height)
    features: Features = {"buildings": buildings}
    if "TRIPS" in sources:
        radius = settings["RADIUS"]
        cell = gathering.SMALLEST_CELL if is_refined else gathering.cell_size(radius)
        trips = gathering.gathered(trip_events(city.trips), city.calendar, buildings, radius, cell)
        city.require_overlap("TRIPS", len(trips.places))
        placed = trips.place != NOWHERE
        if settings["METHOD"] == "paper" and not placed.all(axis=0).any():
            raise UfaError(
                tr(
                    "No trip of {input} has both ends among the buildings, and the paper's flows "
                    "need both. Give whole trips, not events, or set METHOD to 'refined'.",
                    input=city.job.label("TRIPS"),
                )
            )
        city.job.progress.dropped(
            (~placed.any(axis=0)).sum(), tr("trips with no end in the area of the buildings")
        )
        features["trips"] = trips
    if "PRESENCE" in sources:
        radius, events = settings["VITALITY_RADIUS"], presence_events(city.presence)
        cell = radius / gathering.CELLS_PER_RADIUS
        presence = gathering.gathered(events, city.calendar, buildings, radius, cell)
        city.require_overlap("PRESENCE", len(presence.places))
        if len(np.unique(presence.time_bin % 24)) < FEWEST_HOURS:
            raise UfaError(
                tr(
                    "{input} covers fewer than {hours} hours of the day, so it gives no daily "
                    "curve. Give points from all through the day, or leave it out.",
                    input=city.job.label("PRESENCE"),
                    hours=FEWEST_HOURS,
                )
            )
        features["presence"] = presence
    if city.has("POIS"):
        pois = poi_classes(city, "land_use")
        mix = PoiMix.of(pois.classes, pois.codes, poi_units(city), pois.weights, len(buildings))
        features["pois"] = mix.amounts.toarray()
    return features


def _sources(city: City, settings: Settings) -> list[str]:
    """The sources of activity that are both chosen and given."""
    chosen = {"both": ["TRIPS", "PRESENCE"], "flows": ["TRIPS"], "vitality": ["PRESENCE"]}
    wanted = chosen[settings["FEATURES"]]
    if settings["METHOD"] == "refined" and settings["FEATURES"] == "both":
        wanted = [*wanted, "POIS"]
    if not (given := [source for source in wanted if city.has(source)]):
        raise UfaError(
            tr(
                "With these settings, clustering needs at least one of these: {inputs}.",
                inputs=", ".join(map(city.job.label, wanted)),
            )
        )
    return given
