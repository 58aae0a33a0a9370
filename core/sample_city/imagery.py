"""The sample city's aerial picture, painted tile by tile so that memory stays small."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from osgeo import gdal
from PIL import Image, ImageChops, ImageDraw

from ufa.core.progress import Progress
from ufa.core.sample_city.plan import EPSG, Plan
from ufa.core.sample_city.scenery import COUNTRYSIDE, Coat, scenery

TILE = 1024  # pixels, which are metres
OVERSAMPLING = 2
MARGIN = 30
GRAIN = 16


def write_imagery(plan: Plan, path: Path, progress: Progress) -> None:
    """Write an RGB GeoTIFF at 1 m a pixel."""
    west, south = np.floor(plan.junctions.min(axis=(0, 1))) - MARGIN
    east, north = np.ceil(plan.junctions.max(axis=(0, 1))) + MARGIN
    width, height = int(east - west), int(north - south)
    coats = [
        ((outlines - [west, north]) * [1, -1], colours.clip(0, 255).astype(int))
        for outlines, colours in scenery(plan)
    ]
    grain = _grain(plan.random("grain"))
    options = ["TILED=YES", "COMPRESS=JPEG", "PHOTOMETRIC=YCBCR", "JPEG_QUALITY=90"]
    driver = gdal.GetDriverByName("GTiff")
    with gdal.ExceptionMgr(), driver.Create(str(path), width, height, 3, options=options) as tif:
        tif.SetGeoTransform([west, 1, 0, north, 0, -1])
        tif.SetProjection(f"EPSG:{EPSG}")
        tif.SetMetadataItem("TIFFTAG_IMAGEDESCRIPTION", "Synthetic sample city, not a real place")
        for top in progress.over(range(0, height, TILE)):
            strip = _crossing(coats, 1, top)
            for left in range(0, width, TILE):
                progress.check()
                size = min(TILE, width - left), min(TILE, height - top)
                tile = _paint(_crossing(strip, 0, left), (left, top), size)
                pixels = ImageChops.add(tile, grain, offset=-GRAIN).tobytes()
                tif.WriteRaster(
                    left, top, *size, pixels,
                    buf_pixel_space=3, buf_line_space=3 * size[0], buf_band_space=1,
                )  # fmt: skip
            tif.FlushCache()


def _crossing(coats: list[Coat], axis: int, start: int) -> list[Coat]:
    """The outlines that reach into one column (axis 0) or row (axis 1) of tiles."""
    kept = []
    for outlines, colours in coats:
        along = outlines[..., axis]
        inside = (along.max(axis=1) >= start) & (along.min(axis=1) <= start + TILE)
        kept.append((outlines[inside], colours[inside]))
    return kept


def _paint(coats: list[Coat], corner: tuple[int, int], size: tuple[int, int]) -> Image.Image:
    canvas = Image.new("RGB", (size[0] * OVERSAMPLING, size[1] * OVERSAMPLING), COUNTRYSIDE)
    draw = ImageDraw.Draw(canvas)
    for outlines, colours in coats:
        flat = ((outlines - corner) * OVERSAMPLING).reshape(-1, 2 * outlines.shape[1])
        for outline, colour in zip(flat.tolist(), colours.tolist(), strict=True):
            draw.polygon(outline, fill=tuple(colour))
    return canvas.reduce(OVERSAMPLING)


def _grain(rng: np.random.Generator) -> Image.Image:
    """Mottling at three scales, centred on GRAIN."""
    total = np.full((TILE, TILE), float(GRAIN))
    for cells in (TILE, TILE // 4, TILE // 32):
        noise = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
        total += 3 * np.asarray(noise.resize((TILE, TILE), Image.Resampling.BILINEAR))
    return Image.fromarray(total.clip(0, 255).astype(np.uint8)).convert("RGB")
