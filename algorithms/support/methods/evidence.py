"""Gathering what every given source says about the units, for the plugin's own method."""

from __future__ import annotations

import numpy as np
import shapely

from ufa.algorithms.support.sources import imagery
from ufa.algorithms.support.sources.buildings import building_homes, read_buildings
from ufa.algorithms.support.sources.city import City
from ufa.algorithms.support.sources.pois import poi_classes, poi_units, read_pois
from ufa.algorithms.support.sources.posts import post_units, read_posts
from ufa.core.assignment import nearest_unit
from ufa.core.evidence import activity, form, places
from ufa.core.evidence.measures import Measures, named
from ufa.core.evidence.words import Words, count_words
from ufa.core.i18n import tr
from ufa.core.learning.method import Features
from ufa.core.pois.categories import categorise
from ufa.core.sources import Units

# Metres. A POI at the door belongs to the building.
DOORSTEP = 10.0


def gather_evidence(city: City, catchment: float) -> Features:
    """The features of `core.methods.urban_functions`."""
    return city.once(("evidence", catchment), lambda: _gather(city, catchment))


def _gather(city: City, catchment: float) -> Features:
    units, progress = city.units, city.job.progress
    measures: Measures = form.shape_measures(units)
    words: dict[str, list[Words]] = {}
    seen = np.zeros(len(units), bool)
    if city.has("TRIPS"):
        cube = city.trip_cube(catchment)
        measures |= activity.trip_measures(units, cube)
        measures |= activity.journey_measures(city.trips, city.placed("TRIPS", catchment), measures)
        seen |= cube.totals.any(axis=1)
    if city.has("PRESENCE"):
        cube = city.presence_cube(catchment)
        measures |= activity.presence_measures(units, cube)
        seen |= cube.totals.any(axis=1)
    if city.has("BUILDINGS"):
        measures |= form.building_measures(
            units, read_buildings(city), building_homes(city), progress.part(0.3, 0.35)
        )
        seen |= measures["buildings.count"] > 0
    if city.has("POIS"):
        measures |= _pois(city)
        pois, unit = read_pois(city), poi_units(city)
        words["pois"] = [
            count_words(unit, pois.category, "category", whole=True),
            count_words(unit, pois.name, "name"),
        ]
        seen |= measures["pois.density"] > 0
    if city.has("POSTS"):
        unit = post_units(city)
        words["posts"] = [count_words(unit, read_posts(city).text, "post")]
        seen[unit[unit >= 0]] = True
    if city.has("IMAGERY"):
        measures |= _imagery(city)
        seen |= ~np.isnan(measures["imagery.house"])
    return {"measures": measures, "words": words, "xy": units.xy, "seen": seen & (units.area > 0)}


def _pois(city: City) -> Measures:
    land_use = poi_classes(city, "land_use")
    if (land_use.codes < 0).all():
        advice = tr(
            "No POI has a known category. Check {input}.", input=city.job.label("CATEGORY_FIELD")
        )
        city.job.progress.warn(advice)
    measures = places.poi_measures(
        city.units,
        read_pois(city).xy,
        poi_units(city),
        land_use,
        categorise(read_pois(city).category, "fourteen"),
    )
    if city.has("BUILDINGS"):
        footprints, progress = read_buildings(city).shapes, city.job.progress.part(0.35, 0.4)
        host = nearest_unit(Units(footprints), read_pois(city).xy, DOORSTEP, progress)
        measures |= places.occupancy_measures(
            city.units, land_use, host, shapely.area(footprints), building_homes(city)
        )
    return measures


def _imagery(city: City) -> Measures:
    job, arguments = city.job, (city.job, city.units, city.ground)
    scenes = imagery.scene_confidences(*arguments, job.progress.part(0.3, 0.4))
    return named("imagery", scenes)
