"""From a raster's values to the bytes that the networks were trained on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

# The median brightness of ordinary aerial photographs.
USUAL_MEDIAN = 0.38
# No roof is pure white over this many pixels each way.
WHITE_COLLAR = 49


@dataclass(frozen=True)
class Stretch:
    """Takes each band's haze off, and scales all alike so that colours keep their balance."""

    dark: np.ndarray
    span: float
    gamma: float

    @classmethod
    def fit(cls, sample: np.ndarray) -> Stretch:
        """`sample` is (n, 3), from the whole raster, so that every window is treated alike."""
        # A white collar would set the scale.
        unsaturated = (sample < sample.max()).any(axis=1)
        sample = sample[unsaturated] if unsaturated.any() else sample
        if 16 < sample.max() <= 255 and sample.min() >= 0:
            return cls(np.zeros(3, np.float32), 255.0, 1.0)
        dark = np.percentile(sample, 0.05, axis=0).astype(np.float32)
        span = float(np.percentile(sample - dark, 99.8)) or 1.0
        # Reflectance is linear, and so much darker than a photograph.
        median = float(np.clip(np.median(sample - dark) / span, 0.05, USUAL_MEDIAN))
        return cls(dark, span, float(np.log(USUAL_MEDIAN) / np.log(median)))

    def to_bytes(self, values: np.ndarray) -> np.ndarray:
        scaled = ((np.nan_to_num(values) - self.dark) / self.span).clip(0, 1) ** self.gamma
        return np.rint(scaled * 255).astype(np.uint8)


def collar(bands: list[np.ndarray]) -> np.ndarray:
    """The black or white border that many mosaics have without declaring it as no-data."""
    red, green, blue = bands
    is_collar = (red == 0) & (green == 0) & (blue == 0)
    white = (red == 255) & (green == 255) & (blue == 255)
    if white[::8, ::8].sum() >= (WHITE_COLLAR // 8) ** 2:
        cores = ndimage.minimum_filter(white, WHITE_COLLAR)
        is_collar |= ndimage.maximum_filter(cores, WHITE_COLLAR)
    return is_collar
