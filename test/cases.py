"""One row for each algorithm: its inputs from the sample city, and its other parameters."""

from qgis.core import QgsApplication

from ufa.test.helpers import run

UNITS = {"UNITS": "OUTPUT"}
LABELS = {"LABEL_FIELD": "label", "FOLDS": 2}
TRIPS = {**UNITS, "TRIPS": "TRIPS"}
IMAGERY = {**UNITS, "IMAGERY": "IMAGERY"}
PLACES = {**UNITS, "POIS": "POIS", "BUILDINGS": "BUILDINGS", "POSTS": "POSTS"}
EVERYTHING = {**TRIPS, **PLACES, "PRESENCE": "PRESENCE"}

# The first input is the one that the tests spoil.
CASES = {
    "identifyfunctions": (EVERYTHING, LABELS),
    "createsamplecity": ({}, {"SIZE": 30}),
    "setup": ({}, {}),
    "generateblocks": ({"ROADS": "ROADS", "WATER": "WATER", "BOUNDARY": "LAND_USE"}, {}),
    "extracttrips": ({"INPUT": "GPS"}, {}),
    "importtrips": ({"INPUT": "TRIPS"}, {}),
    "importpoints": ({"INPUT": "POIS"}, {}),
    "convertdatum": ({"INPUT": "OUTPUT"}, {"DATUM": "wgs84", "TARGET_DATUM": "gcj02"}),
    "labelunits": ({**UNITS, "LAND_USE": "LAND_USE"}, {"LABEL_FIELD": "function"}),
    "computestet": (TRIPS, {}),
    "computehds": (TRIPS, {}),
    "poifunctions": ({**UNITS, "POIS": "POIS"}, {}),
    "buildingmetrics": ({**UNITS, "BUILDINGS": "BUILDINGS"}, {}),
    "textfeatures": ({**UNITS, "POSTS": "POSTS"}, {}),
    "detectplaygrounds": (IMAGERY, {}),
    "classifyscenes": (IMAGERY, {}),
    "imagefeatures": (IMAGERY, {}),
    "traindetector": ({"PLAYGROUNDS": "SHEDS", "IMAGERY": "IMAGERY"}, {"STEPS": 1}),
    "trainscenes": (IMAGERY, {"LABEL_FIELD": "label", "STEPS": 1}),
    "clusterhds": (TRIPS, LABELS),
    "stetintegration": ({**TRIPS, **IMAGERY}, LABELS),
    "fcefusion": (TRIPS, LABELS),
    "discovertopics": ({**TRIPS, "POIS": "POIS"}, LABELS),
    "asoefusion": (PLACES, LABELS),
    "buildingfunctions": ({"BUILDINGS": "BUILDINGS", "TRIPS": "TRIPS"}, {}),
    "applymodel": ({**TRIPS, "MODEL": "MODEL"}, {}),
    "assessaccuracy": (UNITS, {"LABEL_FIELD": "label", "PREDICTED_FIELD": "function"}),
    "comparemethods": ({**UNITS, "POIS": "POIS"}, LABELS),
    "suggestlabels": (TRIPS, {"LABEL_FIELD": "label", "COUNT": 3}),
}


def algorithm(name):
    return QgsApplication.processingRegistry().algorithmById(f"ufa:{name}")


def all_outputs(name, folder, vector_format="gpkg"):
    return {
        each.name(): str(folder / each.name().lower())
        + f".{vector_format if each.type() == 'sink' else each.defaultFileExtension()}"
        for each in algorithm(name).destinationParameterDefinitions()
    }


def parameters(name, files):
    inputs, settings = CASES[name]
    return {**{parameter: files[output] for parameter, output in inputs.items()}, **settings}


def city_files(size, folder):
    """Every file that the table names."""
    made = run("createsamplecity", SIZE=size, **all_outputs("createsamplecity", folder))
    model = folder / "model.ufamodel"
    run("clusterhds", **parameters("clusterhds", made), MODEL_OUTPUT=model)
    sheds = f"{made['BUILDINGS']}|subset=function = 'industrial' AND fid % 5 = 0"
    return {**made, "MODEL": str(model), "SHEDS": sheds}
