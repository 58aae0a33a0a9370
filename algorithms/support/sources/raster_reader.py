"""Reading windows of a raster layer as natural-colour bytes."""

from __future__ import annotations

import numpy as np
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
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.imagery.colours import Stretch, collar
from ufa.core.imagery.windows import Window

Colour = Qgis.RasterColorInterpretation
PACKED_TYPES = (Qgis.DataType.ARGB32, Qgis.DataType.ARGB32_Premultiplied)
# Servers refuse large requests, and a file read in pieces can be cancelled between them.
PIECE = 640
# GDAL keeps what it has decoded, up to a twentieth of the computer's memory, until told to let go.
CACHED_SOURCE_PIXELS = 20_000_000


class RasterReader:
    """Windows lie on a grid from `origin`, with `step` units of the layer's CRS in a pixel."""

    def __init__(
        self,
        job: Job,
        layer: QgsRasterLayer,
        provider: QgsRasterDataProvider,
        origin: np.ndarray,
        step: np.ndarray,
        native_step: np.ndarray,
        bounds: Window,
    ) -> None:
        self.job, self.label = job, job.label("IMAGERY")
        self.origin, self.step, self._native_step, self.bounds = origin, step, native_step, bounds
        self.provider = provider
        self.is_packed = self.provider.dataType(1) in PACKED_TYPES
        self.bands = [] if self.is_packed else self._colour_bands(layer)
        self._stretch: Stretch | None = None
        self._source_pixels_read = 0.0
        methods = QgsRasterDataProvider.ResamplingMethod
        self.provider.setZoomedOutResamplingMethod(methods.Average)
        self.provider.setZoomedInResamplingMethod(methods.Cubic)
        # Overviews are read only where they are as fine as what is asked for.
        self.provider.setMaxOversampling(1e6)

    def read(self, window: Window) -> np.ndarray:
        image = np.empty((window.height, window.width, 4), np.uint8)
        for piece in window.split(PIECE):
            read = self._read_packed if self.is_packed else self._read_bands
            image[piece.slices_in(window)] = read(piece)
        image[..., 3] *= ~collar([image[..., band] for band in range(3)])
        return image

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
        bounds = self.bounds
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
