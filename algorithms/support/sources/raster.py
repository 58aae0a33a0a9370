"""Any raster layer as natural-colour pixels of a given size on the ground.

Pixels are resampled but never reprojected: the grid follows the raster's own axes, with steps
chosen so that each is the same distance on the ground. Polygons are brought to the grid instead.
"""

from __future__ import annotations

import numpy as np
import shapely
from qgis.core import (
    QgsRasterDataProvider,
    QgsRectangle,
)

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground, require_crs, transform_xy, wgs84
from ufa.algorithms.support.sources.raster_reader import RasterReader
from ufa.core.errors import UfaError
from ufa.core.geometry import valid_polygons
from ufa.core.i18n import tr
from ufa.core.imagery.windows import Pixels, Window
from ufa.models.card import Card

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
        provider = layer.dataProvider().clone()
        self.is_web = provider.xSize() == 0
        provider.enableProviderResampling(not self.is_web)
        self._chosen = self._chosen_extent()
        self.ground = ground or self._ground_at_centre()

        metres = self._metres_per_unit()
        self.resolution = card.resolution
        # Rounded, so that the grid does not move with the area of interest.
        self.step = np.array([float(f"{card.resolution / each:.3g}") for each in metres])
        self.origin = np.array([self.extent.xMinimum(), self.extent.yMaximum()])
        size = np.array([self.extent.width(), self.extent.height()]) / self.step
        bounds = Window(0, 0, *(max(int(n + 1e-6), 1) for n in size))
        native_step = self._finest_step(provider)
        reader = RasterReader(job, layer, provider, self.origin, self.step, native_step, bounds)
        self.pixels = Pixels(bounds, reader.read)
        self._require_detail(float((native_step * metres).max()), card)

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

    def _finest_step(self, provider: QgsRasterDataProvider) -> np.ndarray:
        """The raster's own pixel, in its units. Zero for a server that does not say."""
        if self.is_web:
            return np.full(2, min(provider.nativeResolutions(), default=0.0))
        return np.array(
            [
                self.extent.width() / provider.xSize(),
                self.extent.height() / provider.ySize(),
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
