"""The parameters that algorithms share. A source's first parameter is its layer."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr


def units(*, optional: bool = False) -> Parameter:
    return p.layer(
        "UNITS",
        tr("Units"),
        tr("Blocks, grid cells, parcels or any other polygons."),
        p.POLYGONS,
        optional=optional,
    )


def label_field(parent: str = "UNITS", *, optional: bool = True) -> Parameter:
    return p.field(
        "LABEL_FIELD",
        tr("Known function"),
        tr("The known function, as any text or number. Leave it empty where it is unknown."),
        parent,
        optional=optional,
    )


def trips(*, optional: bool = False) -> list[Parameter]:
    """Trips, and what picks among them."""
    return [
        p.layer(
            "TRIPS",
            tr("Trips"),
            tr(
                "Trips or events from Extract Trips from GPS or Import Trips, or an "
                "origin-destination table in local time."
            ),
            p.ANY_TABLE,
            optional=optional,
        ),
        *p.advanced(
            p.field(
                "WEIGHT_FIELD",
                tr("Trips per row"),
                tr("For aggregated flows: how many trips each row stands for."),
                "TRIPS",
            ),
            p.date("START_DATE", tr("First day"), tr("Earlier trips are left out.")),
            p.date("END_DATE", tr("Last day"), tr("Later trips are left out.")),
        ),
    ]


def catchment() -> list[Parameter]:
    return p.advanced(
        p.number(
            "CATCHMENT",
            tr("Catchment (m)"),
            tr(
                "Taxis stop on the street, so an event counts for every unit within this "
                "distance. In units that tile the ground, such as a grid, it counts once."
            ),
            20,
            maximum=500,
        )
    )


def reach() -> Parameter:
    return p.number(
        "CATCHMENT",
        tr("Reach of points (m)"),
        tr("A point outside every unit belongs to the nearest within this distance."),
        20,
        maximum=500,
    )


def calendar() -> list[Parameter]:
    """What tells rest days from workdays."""
    return p.advanced(
        p.text(
            "COUNTRY",
            tr("Country, for public holidays"),
            tr(
                "A two-letter code such as CN or US. 'auto' takes the country that the units lie "
                "in; 'none' rests on Saturdays and Sundays alone."
            ),
            "auto",
        ),
        p.text(
            "HOLIDAYS",
            tr("Further rest days"),
            tr("Dates such as 2024-05-01, separated by commas."),
        ),
        p.text(
            "WORKDAYS",
            tr("Further workdays"),
            tr("Weekend days or holidays that were worked, such as 2024-05-11."),
        ),
    )


def pois(*, optional: bool = False) -> list[Parameter]:
    return [
        p.layer(
            "POIS",
            tr("Points of interest"),
            tr("Shops, offices, schools and other places, each with a category or a name."),
            p.ANY_TABLE,
            optional=optional,
        ),
        *p.advanced(
            p.field(
                "CATEGORY_FIELD",
                tr("POI category"),
                tr("Empty: a field with a usual name, such as category, type or tag."),
                "POIS",
            ),
            p.field(
                "NAME_FIELD",
                tr("POI name"),
                tr("Empty: a field with a usual name, such as name."),
                "POIS",
            ),
        ),
    ]


def buildings(*, optional: bool = False) -> list[Parameter]:
    return [
        p.layer(
            "BUILDINGS",
            tr("Buildings"),
            tr("Footprints, with a height or a number of floors if you have them."),
            p.POLYGONS,
            optional=optional,
        ),
        *p.advanced(
            p.field(
                "HEIGHT_FIELD",
                tr("Building height (m)"),
                tr("Empty: a field with a usual name, such as height. '12 m' is understood."),
                "BUILDINGS",
            ),
            p.field(
                "FLOORS_FIELD",
                tr("Building floors"),
                tr("Empty: a field with a usual name, such as floors. '3;4' is understood."),
                "BUILDINGS",
            ),
        ),
    ]


def posts(*, optional: bool = False) -> list[Parameter]:
    return [
        p.layer(
            "POSTS",
            tr("Posts"),
            tr("Points with text, such as social media posts or reviews."),
            p.ANY_TABLE,
            optional=optional,
        ),
        *p.advanced(
            p.field(
                "TEXT_FIELD",
                tr("Post text"),
                tr("Empty: a field with a usual name, such as text or content."),
                "POSTS",
            )
        ),
    ]


def presence() -> Parameter:
    return p.layer(
        "PRESENCE",
        tr("Presence points"),
        tr("Check-ins or heat points, with a time and perhaps a count."),
        p.ANY_TABLE,
        optional=True,
    )


def imagery(*, optional: bool = False) -> Parameter:
    return p.raster(
        "IMAGERY",
        tr("Imagery"),
        tr("Aerial or satellite imagery in natural colour: a file or a web layer, in any CRS."),
        optional=optional,
    )


def prefix() -> list[Parameter]:
    return p.advanced(
        p.text(
            "PREFIX",
            tr("Prefix of the new fields"),
            tr("A rerun replaces its own fields. Another prefix lets two results share a layer."),
            "ufa_",
        )
    )


def seed() -> list[Parameter]:
    return p.advanced(
        p.number(
            "SEED",
            tr("Random seed"),
            tr("The same inputs and seed give the same result."),
            0,
            whole=True,
        )
    )


def folds(parent: str = "UNITS") -> list[Parameter]:
    return p.advanced(
        p.choice(
            "VALIDATION",
            tr("Cross-validation"),
            tr(
                "spatial: folds of 1 km tiles, since neighbours resemble each other. random: the "
                "papers' stratified split, which flatters. none: faster, with no scores."
            ),
            ["spatial", "random", "none"],
            "spatial",
        ),
        p.number("FOLDS", tr("Folds"), tr("How many folds to make."), 5, 2, maximum=20, whole=True),
        p.field(
            "FOLD_FIELD",
            tr("Fold field"),
            tr("Your own folds. They replace the two settings above."),
            parent,
        ),
    )


def units_output(label: str) -> Parameter:
    return p.layer_output("OUTPUT", label, tr("The input's features, with new fields added."))


def report() -> Parameter:
    return p.file_output(
        "REPORT",
        tr("Report"),
        tr("One HTML file that needs nothing else to open."),
        tr("HTML files (*.html)"),
    )


def model_output() -> Parameter:
    return p.file_output(
        "MODEL_OUTPUT",
        tr("Saved model"),
        tr("The fitted model, for Apply Saved Model."),
        tr("Saved models (*.ufamodel)"),
        by_default=False,
    )
