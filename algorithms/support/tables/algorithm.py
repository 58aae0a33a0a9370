"""What the algorithms that read a table share: their parameters, and how they take a file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from qgis.core import QgsProcessingContext, QgsProcessingFeedback

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

TEXT_SUFFIXES = {"", ".csv", ".tsv", ".txt", ".dat", ".log", ".gz", ".bz2", ".xz"}


class TableAlgorithm(Algorithm):
    """A text file's path given as `INPUT` is read as `FILES`. QGIS cannot open many such files."""

    def checkParameterValues(
        self, parameters: dict[str, Any], context: QgsProcessingContext
    ) -> tuple[bool, str]:
        return super().checkParameterValues(_as_files(parameters), context)

    def processAlgorithm(
        self,
        parameters: dict[str, Any],
        context: QgsProcessingContext,
        feedback: QgsProcessingFeedback | None,
    ) -> dict[str, Any]:
        return super().processAlgorithm(_as_files(parameters), context, feedback)


def _as_files(parameters: dict[str, Any]) -> dict[str, Any]:
    given = parameters.get("INPUT")
    if not isinstance(given, str) or not given or parameters.get("FILES"):
        return parameters
    try:
        is_text = Path(given).suffix.lower() in TEXT_SUFFIXES and Path(given).exists()
    except OSError:  # A database's address is no path.
        is_text = False
    return {**parameters, "INPUT": None, "FILES": given} if is_text else parameters


def source(label: str) -> list[Parameter]:
    return [
        p.layer(
            "INPUT", label, tr("Any layer or table. Or set FILES."), p.ANY_TABLE, optional=True
        ),
        p.path(
            "FILES",
            tr("Or a file, folder or pattern"),
            tr(
                "Text (also compressed), Parquet or Excel, read without loading it into QGIS. For "
                "many files, type a folder or a pattern such as D:/gps/*.txt. If set, it is read "
                "in place of INPUT."
            ),
            tr("All files (*)"),
        ),
    ]


def what_files_omit() -> list[Parameter]:
    """The things that a table often cannot tell."""
    return [
        p.text(
            "TIME_ZONE",
            tr("Time zone"),
            tr(
                "The city's zone, such as Asia/Shanghai or UTC+8. Needed for Unix seconds and "
                "other UTC times. Times without a zone are taken as local already."
            ),
        ),
        p.crs("CRS", tr("CRS of the coordinates"), tr("Needed when they are not degrees.")),
        p.choice(
            "DATUM",
            tr("Datum, in mainland China"),
            tr(
                "gcj02: Amap, Tencent, DiDi. bd09: Baidu. wgs84: raw GPS, OpenStreetMap. auto: "
                "what fits ROADS, or what the columns' names or the layer state; else it asks."
            ),
            ["auto", "wgs84", "gcj02", "bd09"],
            "auto",
        ),
        p.layer(
            "ROADS",
            tr("Roads, to find the datum"),
            tr("Roads in their true place, such as OpenStreetMap's."),
            p.ANY_GEOMETRY,
            optional=True,
        ),
    ]


def column(name: str, label: str, help_text: str) -> Parameter:
    """A column's name. It is typed, because a file that is not loaded has no fields to list."""
    return p.text(name, label, tr("{help} Empty: recognised from the data.", help=help_text))


def place_and_time_columns() -> list[Parameter]:
    return [
        column(
            "X_FIELD",
            tr("Longitude or x column"),
            tr("Or one column with both coordinates. With no header: field_1, field_2, …"),
        ),
        column("Y_FIELD", tr("Latitude or y column"), tr("Its other half.")),
        column("TIME_FIELD", tr("Time column"), tr("A date with a time, or a time of day.")),
        column("DATE_FIELD", tr("Date column"), tr("For a time column with no date.")),
    ]


def spellings() -> list[Parameter]:
    return [
        p.choice(
            "DATE_ORDER",
            tr("Order of day, month and year"),
            tr("For dates such as 01/02/2024, when no date in the table settles it."),
            ["auto", "dmy", "mdy", "ymd"],
            "auto",
        ),
        p.choice(
            "AXIS_ORDER",
            tr("Order of the coordinates"),
            tr("xy: longitude or easting first. yx: latitude or northing first."),
            ["auto", "xy", "yx"],
            "auto",
        ),
        p.text(
            "ENCODING",
            tr("Text encoding"),
            tr("Such as GBK or Shift_JIS. Empty: detected among the commonest."),
        ),
    ]
