"""A run's outputs. Files are written aside, and moved into place only when all have succeeded."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsDataSourceUri,
    QgsField,
    QgsFields,
    QgsMemoryProviderUtils,
    QgsProcessingContext,
    QgsProcessingUtils,
    QgsProviderRegistry,
    QgsVectorFileWriter,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QMetaType
from qgis.PyQt.QtXml import QDomDocument

from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.algorithms.support.layers.layer import Layer
from ufa.algorithms.support.layers.styles import Style
from ufa.algorithms.support.layers.writing import copy_to_sink, write_geopackage
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress
from ufa.core.tables.paths import table_paths

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job

# A larger temporary layer is kept in a GeoPackage, which is many times faster to fill and read.
MOST_ROWS_IN_MEMORY = 20_000


@dataclass
class Destination:
    """Where an output goes. `staged` is where a file is written first."""

    uri: str
    staged: Path | None
    load_details: QgsProcessingContext.LayerDetails | None
    layer: Layer | None = None
    style: Style | None = None

    def decorate(self, layer: QgsVectorLayer) -> None:
        if self.layer is not None:
            for name, alias in self.layer.aliases.items():
                layer.setFieldAlias(layer.fields().indexOf(name), alias)
        if self.style is not None:
            self.style(layer)


class Outputs:
    def __init__(self, job: Job, progress: Progress) -> None:
        self._job, self._progress = job, progress
        self._destinations: dict[str, Destination] = {}

    def wanted(self, name: str) -> bool:
        return name in self._destinations

    def suffix(self, name: str) -> str:
        return Path(self._destinations[name].uri).suffix.lower()

    def file(self, name: str) -> Path | None:
        """Where to write a file output, or None if the user has skipped it."""
        return self._destinations[name].staged if self.wanted(name) else None

    def add_layer(self, name: str, layer: Layer, style: Style | None = None) -> None:
        """Hand over a layer output. One that the user has skipped is ignored."""
        if self.wanted(name):
            self._destinations[name].layer, self._destinations[name].style = layer, style

    def reserve(self) -> None:
        """Check every destination before the work starts."""
        for parameter in self._job.algorithm.destinationParameterDefinitions():
            if self._job.given(parameter.name()):
                self._destinations[parameter.name()] = self._reserve(parameter)

    def commit(self) -> dict[str, Any]:
        layers = [each for each in self._destinations.values() if each.layer is not None]
        # Memory and databases have no staging, so they are written once the files have succeeded.
        layers.sort(key=lambda each: each.staged is None)
        for destination, step in self._progress.steps(layers):
            self._write(destination, step)
        self._progress.update(1)
        results = {}
        for name, destination in self._destinations.items():
            if destination.staged is not None and any(destination.staged.parent.iterdir()):
                path = Path(destination.uri)
                _move_into_place(destination.staged, path)
                # A Shapefile without geometry is only its table.
                if not path.exists() and path.with_suffix(".dbf").exists():
                    destination.uri = str(path.with_suffix(".dbf"))
            elif destination.layer is None:
                continue
            results[name] = destination.uri
            if destination.load_details is not None:
                self._job.context.addLayerToLoadOnCompletion(
                    destination.uri, destination.load_details
                )
        return results

    def style_layers(self, context: QgsProcessingContext) -> None:
        for destination in self._destinations.values():
            if destination.layer is None:
                continue
            # Processing opens a GeoPackage without its stored style, so that is dressed too.
            layer = QgsProcessingUtils.mapLayerFromString(destination.uri, context)
            if isinstance(layer, QgsVectorLayer):
                destination.decorate(layer)
                if "|layername=" in destination.uri and layer.storageType() == "GPKG":
                    # QGIS 3.44 deprecates the first name, and 3.40 lacks the second.
                    save = getattr(layer, "saveStyleToDatabaseV2", layer.saveStyleToDatabase)
                    save(layer.name(), "", True, "")

    def _reserve(self, parameter: Parameter) -> Destination:
        job, name = self._job, parameter.name()
        is_file = parameter.type() == "fileDestination"
        resolve = (
            job.algorithm.parameterAsFileOutput if is_file else job.algorithm.parameterAsOutputLayer
        )
        uri = resolve(job.values, name, job.context)
        # Resolving asks QGIS to load the output. That must wait until the output exists.
        to_load = job.context.layersToLoadOnCompletion()
        details = to_load.pop(uri, None)
        job.context.setLayersToLoadOnCompletion(to_load)
        # A provider's prefix is longer than a drive letter.
        provider, colon, rest = uri.partition(":")
        if colon and len(provider) > 1 and provider.isalpha():
            if provider == "ogr":
                table = QgsDataSourceUri(rest)
                self._refuse_input(name, Path(table.database()), table.table())
            return Destination(uri, None, details)
        if parameter.type() == "sink" and not QgsVectorFileWriter.driverForExtension(
            Path(uri).suffix
        ):
            uri += f".{parameter.defaultFileExtension()}"
        path = Path(uri)
        self._refuse_input(name, path, None)
        if any(other.uri == uri for other in self._destinations.values()):
            raise UfaError(tr("Two outputs go to {path}. Give each its own file.", path=path))
        try:
            if path.is_dir():
                raise IsADirectoryError(0, tr("it is a folder"))
            if path.exists():
                # On Windows this fails for a file that is open, as replacing it would.
                path.rename(path)
            path.parent.mkdir(parents=True, exist_ok=True)
            return Destination(uri, job.temporary_folder(path.parent) / path.name, details)
        except OSError as error:
            raise UfaError(
                tr(
                    "{path} cannot be written ({error}). Close it if it is open, or choose another "
                    "place for {output}.",
                    path=path,
                    error=error.strerror,
                    output=job.label(name),
                )
            ) from error

    def _refuse_input(self, output: str, path: Path, table: str | None) -> None:
        if not path.is_file():
            return
        for name, source, source_table in self._input_files():
            same_table = table is None or (source_table or source.stem).lower() == table.lower()
            if source.is_file() and source.samefile(path) and same_table:
                raise UfaError(
                    tr(
                        "{output} would overwrite {input}. Choose another file.",
                        output=self._job.label(output),
                        input=self._job.label(name),
                    )
                )

    def _input_files(self) -> list[tuple[str, Path, str | None]]:
        job, files = self._job, []
        for parameter in job.algorithm.parameterDefinitions():
            name, kind = parameter.name(), parameter.type()
            if kind in ("source", "raster") and job.given(name):
                layer = job.vector_layer(name) if kind == "source" else job[name]
                parts = QgsProviderRegistry.instance().decodeUri(
                    layer.providerType(), layer.source()
                )
                files.append((name, Path(parts.get("path") or ""), parts.get("layerName") or None))
            elif kind == "file" and job.given(name):
                files += [(name, match, None) for match in table_paths(job[name])]
        return files

    def _write(self, destination: Destination, progress: Progress) -> None:
        layer, staged, context = destination.layer, destination.staged, self._job.context
        if layer is None:
            return
        if staged is not None and staged.suffix.lower() == ".gpkg":
            write_geopackage(layer, staged, progress, qml=_qml(destination, layer))
        elif destination.uri.startswith("memory:") and len(layer) > MOST_ROWS_IN_MEMORY:
            path = QgsProcessingUtils.generateTempFilename("output.gpkg", context)
            write_geopackage(layer, Path(path), progress)
            opened = QgsVectorLayer(path, destination.uri.partition(":")[2] or "output", "ogr")
            context.temporaryLayerStore().addMapLayer(opened)
            destination.uri = opened.id()
        else:
            scratch = self._job.temporary_folder(self._job.scratch) / "layer.gpkg"
            written = copy_to_sink(
                layer, str(staged or destination.uri), scratch, context, progress
            )
            if staged is None:
                destination.uri = written


def _qml(destination: Destination, layer: Layer) -> str:
    fields = QgsFields()
    for name in layer.table.column_names:
        fields.append(QgsField(name, QMetaType.Type.QString))
    stand_in = QgsMemoryProviderUtils.createMemoryLayer("", fields, layer.wkb_type, layer.crs)
    destination.decorate(stand_in)
    document = QDomDocument("qgis")
    stand_in.exportNamedStyle(document)
    return document.toString()


def _move_into_place(staged: Path, path: Path) -> None:
    """Move a file and those that belong to it, and clear what belonged to the one it replaces."""
    try:
        for journal in ("-wal", "-shm"):
            path.with_name(path.name + journal).unlink(missing_ok=True)
        if path.suffix.lower() == ".shp" and path.exists():
            QgsVectorFileWriter.deleteShapeFile(str(path))
        for part in staged.parent.iterdir():
            part.replace(path.with_name(part.name))
    except OSError as error:
        raise UfaError(
            tr(
                "{path} cannot be replaced ({error}). Close it, or choose another file.",
                path=path,
                error=error.strerror,
            )
        ) from error
