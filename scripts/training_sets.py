"""The public image sets behind the bundled models, read from their archives at true scale."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import model_labels
import numpy as np
from PIL import Image

from ufa.models.detector_training import Example
from ufa.models.weights import GREY

# For each folder: its class, and roughly the metres in one of its pixels.
SCENE_FOLDERS = {
    "aid/BareLand": ("bare", 1.6),
    "aid/Commercial": ("commercial", 3.4),
    "aid/DenseResidential": ("house", 2.4),
    "aid/Farmland": ("bare", 2.6),
    "aid/Forest": ("green", 1.4),
    "aid/Industrial": ("factory", 3.4),
    "aid/Meadow": ("bare", 1.4),
    "aid/MediumResidential": ("house", 1.0),
    "aid/Park": ("green", 2.6),
    "aid/Playground": (None, 1.1),
    "aid/Pond": ("water", 1.4),
    "aid/RailwayStation": (None, 1.8),
    "aid/River": ("water", 1.2),
    "aid/School": (None, 3.0),
    "aid/SparseResidential": ("house", 0.8),
    "aid/StorageTanks": ("factory", 1.4),
    "rsscn7/aGrass": ("bare", None),
    "rsscn7/bField": ("bare", None),
    "rsscn7/cIndustry": ("factory", None),
    "rsscn7/dRiverLake": ("water", None),
    "rsscn7/eForest": ("green", None),
    "rsscn7/fResident": ("house", None),
    "rsscn7/gParking": (None, None),
    "ucmerced/agricultural": ("bare", 0.45),
    "ucmerced/denseresidential": ("house", 0.45),
    "ucmerced/forest": ("green", 0.45),
    "ucmerced/mediumresidential": ("house", 0.45),
    "ucmerced/river": ("water", 0.45),
    "ucmerced/sparseresidential": ("house", 0.45),
    "ucmerced/storagetanks": ("factory", 0.45),
}
# RSSCN7 numbers its images in four hundreds, one for each scale.
RSSCN7_METRES = (0.55, 0.9, 1.7, 3.2)
WUHAN_METRES = 0.5
# NWPU states no scale. Its tracks are all of full size, which gives one.
TRACK_METRES = 175
NWPU_METRES = 0.7


def rescaled(image: Image.Image, scale: float) -> np.ndarray:
    size = (round(image.width * scale), round(image.height * scale))
    resample = Image.Resampling.BOX if scale < 0.5 else Image.Resampling.BICUBIC
    return np.array(image.convert("RGBA").resize(size, resample))


def images_in(archive: ZipFile, folder: str) -> Iterator[tuple[PurePosixPath, Image.Image]]:
    for name in sorted(archive.namelist()):
        if name.startswith(f"{folder}/") and name.endswith(".jpg"):
            yield PurePosixPath(name), Image.open(io.BytesIO(archive.read(name)))


def scene_images(
    data: Path, resolution: float, coarsest: float = np.inf
) -> dict[str, list[np.ndarray]]:
    """Images coarser than `coarsest` metres are enlarged only as if they were that."""
    folders: dict[str, list[np.ndarray]] = {folder: [] for folder in SCENE_FOLDERS}
    with ZipFile(data / "scenes.zip") as archive:
        for folder, (_, metres) in SCENE_FOLDERS.items():
            for path, image in images_in(archive, folder):
                size = metres or RSSCN7_METRES[(int(path.stem[1:]) - 1) // 100]
                folders[folder].append(rescaled(image, min(size, coarsest) / resolution))
    return folders


def boxed_images(data: Path, name: str) -> Iterator[tuple[Image.Image, np.ndarray]]:
    """The images of one set in name order, each with its boxes in pixels."""
    with ZipFile(data / "playgrounds.zip") as archive:
        for path, image in images_in(archive, f"{name}/images"):
            rows = archive.read(f"{name}/labels/{path.stem}.txt").split()
            shares = np.array(rows, float).reshape(-1, 5)
            centres, halves = shares[:, 1:3] * image.size, shares[:, 3:] * image.size / 2
            yield image, np.hstack([centres - halves, centres + halves])


def without_filler(image: Image.Image) -> Image.Image:
    """Make Wuhan's grey squares transparent. Only its positives have them, so they would tell."""
    pixels = np.array(image.convert("RGBA"))
    for top in range(0, image.height, 256):
        for left in range(0, image.width, 256):
            square = pixels[top : top + 256, left : left + 256]
            if np.abs(square[..., :3].astype(int) - GREY).mean() < 3:
                square[..., 3] = 0
    return Image.fromarray(pixels)


def wuhan(data: Path, resolution: float) -> tuple[list[Example], list[Example]]:
    """The images to train on, and every fourth one, untouched, to validate on."""
    scale = WUHAN_METRES / resolution
    training, validation = [], []
    for number, (image, boxes) in enumerate(boxed_images(data, "wuhan_luojia3")):
        if number % 4 == 0:
            validation.append(Example(rescaled(image, scale), boxes * scale))
        else:
            weight = 3 if len(boxes) else 8
            training.append(Example(rescaled(without_filler(image), scale), boxes * scale, weight))
    return training, validation


def wuhan_scenes(data: Path, resolution: float) -> dict[str, list[np.ndarray]]:
    images = [image for image, boxes in boxed_images(data, "wuhan_luojia3") if not len(boxes)]
    return {
        name: [rescaled(images[number], WUHAN_METRES / resolution) for number in numbers]
        for name, numbers in model_labels.WUHAN_SCENES.items()
    }


def nwpu(data: Path, resolution: float) -> list[Example]:
    examples = []
    for image, boxes in boxed_images(data, "nwpu_vhr10"):
        metres = TRACK_METRES / (boxes[:, 2:] - boxes[:, :2]).max() if len(boxes) else NWPU_METRES
        scale = metres / resolution
        examples.append(Example(rescaled(image, scale), boxes * scale, 1 if len(boxes) else 8))
    return examples
