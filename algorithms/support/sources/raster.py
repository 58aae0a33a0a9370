"""Any raster layer as natural-colour pixels of a given size on the ground.

Pixels are resampled but never reprojected: the grid follows the raster's own axes, with steps
chosen so that each is the same distance on the ground. Polygons are brought to the grid instead.
"""

from __future__ import annotations

import numpy as np
import shapely
from PIL import Image
from qgis.core import (
    Qgis,
    QgsMultiBandColorRenderer,
    QgsRasterBlock,
    QgsRasterBlockFeedback,
    QgsRasterDataProvider,
    QgsRasterLayer,
    QgsRectangle,
)
from qgis.PyQt.QtCore import Qt

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground, require_crs, transform_xy, wgs84
from ufa.core.errors import UfaError
from ufa.core.geometry import valid_polygons
from ufa.core.i18n import tr
from ufa.core.imagery.colours import Stretch, collar
from ufa.core.imagery.windows import Pixels, Window
from ufa.models.card import Card

Colour = Qgis.RasterColorInterpretation
PACKED_TYPES = (Qgis.DataType.ARGB32, Qgis.DataType.ARGB32_Premultiplied)
# Servers refuse large requests, and a file read in pieces can be cancelled between them.
PIECE = 640
# GDAL keeps what it has decoded, up to a twentieth of the computer's memory, until told to let go.
CACHED_SOURCE_PIXELS = 20_000_000
MOST_WEB_KM2 = 2_500


class Raster:
    """The layer of the parameter IMAGERY, at the resolution of `card`, true around `ground`."""

    def __init__(self, job: Job, card: Card, ground: Ground | None) -> None:
        self.job, self.label = job, job.label("IMAGERY")
        layer = job["IMAGERY"]
        if layer is None or not layer.isValid():
            raise UfaError(tr("{input} could not be opened.", input=self.label))
        self.crs, self.extent = layer.crs(), layer.extent()
        require_crs(job, "IMAGERY", self.crs)
        # A layer's own provider belongs to the main thread, and its settings to the user.
        self.provider = layer.dataProvider().clone()
        self.is_web = self.provider.xSize() == 0
        self.is_packed = self.provider.dataType(1) in PACKED_TYPES
        self.bands = [] if self.is_packed else self._colour_bands(layer)
        self._chosen = self._chosen_extent()
        self.ground = ground or self._ground_at_centre()

        metres = self._metres_per_unit()
        self.resolution = card.resolution
        # Rounded, so that the grid does not move with the area of interest.
        self.step = np.array([float(f"{card.resolution / each:.3g}") for each in metres])
        self.origin = np.array([self.extent.xMinimum(), self.extent.yMaximum()])
        size = np.array([self.extent.width(), self.extent.height()]) / self.step
        self.pixels = Pixels(Window(0, 0, *(max(int(n + 1e-6), 1) for n in size)), self._read)
        self._native_step = self._finest_step()
        self._require_detail(float((self._native_step * metres).max()), card)

        self._stretch: Stretch | None = None
        self._source_pixels_read = 0.0
        methods = QgsRasterDataProvider.ResamplingMethod
        self.provider.enableProviderResampling(not self.is_web)
        self.provider.setZoomedOutResamplingMethod(methods.Average)
        self.provider.setZoomedInResamplingMethod(methods.Cubic)
        # Overviews are read only where they are as fine as what is asked for.
        self.provider.setMaxOversampling(1e6)

    def to_pixels(self, shapes: np.ndarray) -> np.ndarray:
        """From ground metres. A shape that the raster's CRS cannot hold becomes empty."""
        moved = self.ground.back(shapes, self.crs)
        on_grid = shapely.transform(moved, lambda xy: (xy - self.origin) / self.step * [1, -1])
        return valid_polygons(on_grid)[0]

    def to_map(self, shapes: np.ndarray) -> np.ndarray:
        """From pixels to the raster's CRS."""
        return shapely.transform(shapes, lambda xy: self.origin + xy * self.step * [1, -1])

    def chosen_window(self) -> Window:
        """The pixels in the parameter EXTENT, or all of them."""
        west, south, east, north = self._chosen.toRectF().getCoords()
        corners = (np.array([[west, north], [east, south]]) - self.origin) / self.step * [1, -1]
        return Window.around(corners.ravel()).within(self.pixels.bounds)

    def limit_download(self, pixel_count: float, remedy: str) -> None:
        area = pixel_count * self.resolution**2 / 1e6
        if self.is_web and area > MOST_WEB_KM2:
            raise UfaError(
                tr(
                    "This would download {area:,.0f} km² of {input}; the limit for a web layer "
                    "is {limit:,} km². {remedy}",
                    area=area,
                    input=self.label,
                    limit=MOST_WEB_KM2,
                    remedy=remedy,
                )
            )

    def _colour_bands(self, layer: QgsRasterLayer) -> list[int]:
        """The bands that the file calls red, green and blue, unless the layer shows others."""
        if self.provider.bandCount() < 3:
            raise UfaError(
                tr(
                    "{input} has fewer than three bands, and the models need red, green and blue. "
                    "If it has a colour table, convert it with PCT to RGB.",
                    input=self.label,
                )
            )
        declared = [self._band_of(c) for c in (Colour.RedBand, Colour.GreenBand, Colour.BlueBand)]
        bands = declared if all(declared) else [1, 2, 3]
        renderer = layer.renderer()
        if isinstance(renderer, QgsMultiBandColorRenderer):
            shown = [renderer.redBand(), renderer.greenBand(), renderer.blueBand()]
            is_false_colour = all(declared) and set(shown) != set(declared)
            if shown != [1, 2, 3] and min(shown) > 0 and not is_false_colour:
                bands = shown
        if bands != [1, 2, 3] or not all(declared):
            self.job.progress.info(
                tr(
                    "Reading bands {bands} of the imagery as red, green and blue. To change that, "
                    "choose the bands in the layer's symbology.",
                    bands=", ".join(map(str, bands)),
                )
            )
        return bands

    def _band_of(self, colour: Qgis.RasterColorInterpretation) -> int:
        numbers = range(1, self.provider.bandCount() + 1)
        return next((n for n in numbers if self.provider.colorInterpretation(n) == colour), 0)

    def _chosen_extent(self) -> QgsRectangle:
        job = self.job
        if not job.given("EXTENT"):
            return self.extent
        chosen = job.algorithm.parameterAsExtent(job.values, "EXTENT", job.context, self.crs)
        if not chosen.isFinite() or not chosen.intersects(self.extent):
            raise UfaError(
                tr("{extent} lies outside {input}.", extent=job.label("EXTENT"), input=self.label)
            )
        return chosen.intersect(self.extent)

    def _ground_at_centre(self) -> Ground:
        centre = np.array([[self._chosen.center().x(), self._chosen.center().y()]])
        degrees = transform_xy(centre, self.crs, wgs84(), self.job.context.transformContext())[0]
        if np.isnan(degrees).any():
            raise self._misplaced()
        return Ground.at(degrees[0], degrees[1], self.job)

    def _metres_per_unit(self) -> np.ndarray:
        """Ground metres in one unit of each of the raster's axes."""
        ground = self.ground
        place = np.array([[ground.longitude, ground.latitude]])
        centre = transform_xy(place, wgs84(), self.crs, ground.context)[0]
        # A file is measured where it lies, even if the units reach far beyond it.
        low = [self.extent.xMinimum(), self.extent.yMinimum()]
        centre = centre.clip(low, [self.extent.xMaximum(), self.extent.yMaximum()])
        nudge = 1e-4 if self.crs.isGeographic() else 10.0
        corner, *ends = ground.xy(centre + nudge * np.array([[0, 0], [1, 0], [0, 1]]), self.crs)
        metres = np.linalg.norm(np.array(ends) - corner, axis=1) / nudge
        if not (metres > 0).all():
            raise self._misplaced()
        return metres

    def _misplaced(self) -> UfaError:
        return UfaError(
            tr(
                "{input} cannot be placed on the ground in its CRS, {crs}. Set the right CRS in "
                "the layer's properties.",
                input=self.label,
                crs=self.crs.userFriendlyIdentifier(),
            )
        )

    def _finest_step(self) -> np.ndarray:
        """The raster's own pixel, in its units. Zero for a server that does not say."""
        if self.is_web:
            return np.full(2, min(self.provider.nativeResolutions(), default=0.0))
        return np.array(
            [
                self.extent.width() / self.provider.xSize(),
                self.extent.height() / self.provider.ySize(),
            ]
        )

    def _require_detail(self, metres: float, card: Card) -> None:
        if metres > card.coarsest * 1.01:
            raise UfaError(
                tr(
                    "{input} is too coarse: a pixel covers {metres:.3g} m, and the model needs "
                    "{coarsest:g} m or finer to make out what it looks for.",
                    input=self.label,
                    metres=metres,
                    coarsest=card.coarsest,
                )
            )

    def _read(self, window: Window) -> np.ndarray:
        image = np.empty((window.height, window.width, 4), np.uint8)
        for piece in window.split(PIECE):
            read = self._read_packed if self.is_packed else self._read_bands
            image[piece.slices_in(window)] = read(piece)
        image[..., 3] *= ~collar([image[..., band] for band in range(3)])
        return image

    def _read_packed(self, window: Window) -> np.ndarray:
        # A tile server's nearest level can be coarser than what is asked for, so ask for more.
        size = (window.width * 2, window.height * 2)
        block = self._block(1, window, *size)
        image = Image.frombuffer("RGBA", size, block.data().data(), "raw", "BGRA", 0, 1)
        return np.asarray(image.reduce(2))

    def _read_bands(self, window: Window) -> np.ndarray:
        values, has_data = self._values(window, window.width, window.height)
        if values.dtype != np.uint8:
            if not has_data.any():
                return np.zeros((*has_data.shape, 4), np.uint8)
            self._stretch = self._stretch or self._fitted_stretch(values[has_data])
            # The darkest ground must not be taken for a black collar.
            values = self._stretch.to_bytes(values).clip(1)
        return np.dstack([values, has_data * np.uint8(255)])

    def _values(self, window: Window, width: int, height: int) -> tuple[np.ndarray, np.ndarray]:
        """(height, width, 3) values as stored, and where they are data."""
        self._source_pixels_read += width * height * np.prod(self.step / self._native_step)
        if self._source_pixels_read > CACHED_SOURCE_PIXELS:
            self._source_pixels_read = 0
            self.provider.reloadData()
        blocks = [self._block(band, window, width, height) for band in self.bands]
        bands = [_as_array(block) for block in blocks]
        missing = list(map(self._missing, self.bands, blocks, bands))
        has_data = ~(missing[0] & missing[1] & missing[2])
        if bands[0].dtype.kind == "f":
            has_data &= np.isfinite(bands[0] + bands[1] + bands[2])
        alpha = self._band_of(Colour.AlphaBand)
        if alpha and alpha not in self.bands:
            has_data &= _as_array(self._block(alpha, window, width, height)) > 0
        return np.dstack(bands), has_data

    def _missing(self, band: int, block: QgsRasterBlock, values: np.ndarray) -> np.ndarray:
        missing = values <= 0
        if block.hasNoDataValue():
            missing |= values == block.noDataValue()
        for span in self.provider.userNoDataValues(band):
            missing |= (values >= span.min()) & (values <= span.max())
        return missing

    def _fitted_stretch(self, first_seen: np.ndarray) -> Stretch:
        """Fitted on small windows all over the raster, which is quick whatever its size.

        In a mosaic so sparse that they miss the data, `first_seen` stands in.
        """
        bounds = self.pixels.bounds
        for per_side in (8, 32):
            parts = bounds.split(max(max(bounds.width, bounds.height) // per_side, 48) + 1)
            spots = [Window(*p[:2], p.left + 48, p.top + 48).within(p) for p in parts]
            samples = [self._values(spot, spot.width, spot.height) for spot in spots]
            sample = np.vstack([values[has_data] for values, has_data in samples])
            if len(sample) >= 20_000:
                return Stretch.fit(sample)
        return Stretch.fit(np.vstack([sample, first_seen]))

    def _block(self, band: int, window: Window, width: int, height: int) -> QgsRasterBlock:
        self.job.progress.check()
        left, top = self.origin + np.multiply(window[:2], self.step) * [1, -1]
        right, bottom = self.origin + np.multiply(window[2:], self.step) * [1, -1]
        feedback = QgsRasterBlockFeedback()
        cancel = self.job.feedback.canceled.connect(
            feedback.cancel, Qt.ConnectionType.DirectConnection
        )
        block = self.provider.block(
            band, QgsRectangle(left, bottom, right, top), width, height, feedback
        )
        self.job.feedback.canceled.disconnect(cancel)
        self.job.progress.check()
        if not block.isValid() or feedback.errors():
            raise UfaError(
                tr(
                    "{input} could not be read. {error}",
                    input=self.label,
                    error=next(iter(feedback.errors()), ""),
                )
            )
        return block


def _as_array(block: QgsRasterBlock) -> np.ndarray:
    kind = "uint8" if block.dataType() == Qgis.DataType.Byte else block.dataType().name.lower()
    return np.frombuffer(block.data().data(), kind).reshape(block.height(), block.width())
