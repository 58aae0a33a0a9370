"""Parameter builders. Each takes a name, a label and a help text, so none goes without help."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

from qgis.core import (
    Qgis,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterCrs,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSink,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterField,
    QgsProcessingParameterFile,
    QgsProcessingParameterFileDestination,
    QgsProcessingParameterMatrix,
    QgsProcessingParameterNumber,
    QgsProcessingParameterRasterDestination,
    QgsProcessingParameterRasterLayer,
    QgsProcessingParameterString,
)

from ufa.core.i18n import tr

Parameter: TypeAlias = QgsProcessingParameterDefinition

POINTS = Qgis.ProcessingSourceType.VectorPoint
LINES = Qgis.ProcessingSourceType.VectorLine
POLYGONS = Qgis.ProcessingSourceType.VectorPolygon
ANY_GEOMETRY = Qgis.ProcessingSourceType.VectorAnyGeometry
ANY_TABLE = Qgis.ProcessingSourceType.Vector


def _explained(parameter: Parameter, help_text: str, optional: bool = False) -> Parameter:
    parameter.setHelp(help_text)
    if optional:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Optional)
    return parameter


def advanced(*parameters: Parameter) -> list[Parameter]:
    """Move parameters under the dialog's Advanced heading."""
    for parameter in parameters:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return list(parameters)


def layer(
    name: str, label: str, help_text: str, *types: Qgis.ProcessingSourceType, optional: bool = False
) -> Parameter:
    return _explained(
        QgsProcessingParameterFeatureSource(name, label, list(types)), help_text, optional
    )


def raster(name: str, label: str, help_text: str, *, optional: bool = False) -> Parameter:
    return _explained(QgsProcessingParameterRasterLayer(name, label), help_text, optional)


def field(
    name: str,
    label: str,
    help_text: str,
    parent: str,
    *,
    optional: bool = True,
    multiple: bool = False,
) -> Parameter:
    """A field of the layer `parent`."""
    parameter = QgsProcessingParameterField(
        name, label, parentLayerParameterName=parent, allowMultiple=multiple
    )
    return _explained(parameter, help_text, optional)


def number(
    name: str,
    label: str,
    help_text: str,
    default: float | None,
    minimum: float = 0,
    maximum: float = 1e9,
    *,
    whole: bool = False,
) -> Parameter:
    """A number; optional when `default` is None."""
    kinds = Qgis.ProcessingNumberParameterType
    parameter = QgsProcessingParameterNumber(
        name,
        label,
        kinds.Integer if whole else kinds.Double,
        default,
        minValue=minimum,
        maxValue=maximum,
    )
    if not whole:
        parameter.setMetadata({"widget_wrapper": {"decimals": 2}})
    return _explained(parameter, help_text, default is None)


def flag(name: str, label: str, help_text: str, default: bool) -> Parameter:
    return _explained(QgsProcessingParameterBoolean(name, label, default), help_text)


def choice(
    name: str, label: str, help_text: str, options: Sequence[str], default: str | list[str]
) -> Parameter:
    """One of the static strings `options`, or several when `default` is a list."""
    parameter = QgsProcessingParameterEnum(
        name,
        label,
        list(options),
        allowMultiple=isinstance(default, list),
        defaultValue=default,
        usesStaticStrings=True,
    )
    return _explained(parameter, help_text)


def text(name: str, label: str, help_text: str, default: str | None = None) -> Parameter:
    """Text; optional when `default` is None."""
    return _explained(
        QgsProcessingParameterString(name, label, default), help_text, default is None
    )


def date(name: str, label: str, help_text: str) -> Parameter:
    kind = Qgis.ProcessingDateTimeParameterDataType.Date
    return _explained(QgsProcessingParameterDateTime(name, label, kind), help_text, True)


def crs(name: str, label: str, help_text: str) -> Parameter:
    return _explained(QgsProcessingParameterCrs(name, label), help_text, True)


def extent(name: str, label: str, help_text: str) -> Parameter:
    return _explained(QgsProcessingParameterExtent(name, label), help_text, True)


def matrix(name: str, label: str, help_text: str, headers: Sequence[str]) -> Parameter:
    """An optional table that the user types. Its value is a list of rows."""
    parameter = QgsProcessingParameterMatrix(name, label, numberRows=1, headers=list(headers))
    return _explained(parameter, help_text, True)


def path(
    name: str,
    label: str,
    help_text: str,
    file_filter: str = "",
    *,
    folder: bool = False,
    optional: bool = True,
) -> Parameter:
    behaviours = Qgis.ProcessingFileParameterBehavior
    parameter = QgsProcessingParameterFile(
        name, label, behaviours.Folder if folder else behaviours.File, fileFilter=file_filter
    )
    return _explained(parameter, help_text, optional)


def _output(parameter: Parameter, help_text: str, optional: bool, by_default: bool) -> Parameter:
    parameter.setCreateByDefault(by_default)
    return _explained(parameter, help_text, optional)


def layer_output(
    name: str,
    label: str,
    help_text: str,
    kind: Qgis.ProcessingSourceType = POLYGONS,
    *,
    optional: bool = False,
    by_default: bool = True,
) -> Parameter:
    parameter = QgsProcessingParameterFeatureSink(name, label, kind)
    return _output(parameter, help_text, optional, by_default)


def raster_output(name: str, label: str, help_text: str, *, by_default: bool = True) -> Parameter:
    return _output(
        QgsProcessingParameterRasterDestination(name, label), help_text, True, by_default
    )


def file_output(
    name: str,
    label: str,
    help_text: str,
    file_filter: str,
    *,
    optional: bool = True,
    by_default: bool = True,
) -> Parameter:
    parameter = QgsProcessingParameterFileDestination(name, label, file_filter)
    return _output(parameter, help_text, optional, by_default)


def allowed_values(parameter: Parameter) -> str:
    match parameter.type():
        case "enum":
            return tr("(one of: {options})", options=", ".join(parameter.options()))
        case "number":
            limits = {"low": parameter.minimum(), "high": parameter.maximum()}
            return tr("(a number from {low:g} to {high:g})", **limits)
        case "datetime":
            return tr("(a date as text, such as 2024-05-01)")
    return ""
