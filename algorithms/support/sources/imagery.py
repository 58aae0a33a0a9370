"""What the parameter IMAGERY says about each unit. Units off the imagery get NaN.

QGIS reads the pixels a window at a time and streams them to the networks in the worker.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from ufa.algorithms.support.job import Job
from ufa.algorithms.support.layers.ground import Ground
from ufa.algorithms.support.sources.raster import Raster
from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.imagery import detection
from ufa.core.imagery.chipping import unit_means
from ufa.core.imagery.windows import Network, Window
from ufa.core.progress import Progress
from ufa.core.sources import Units
from ufa.models.card import BUNDLED, DETECTOR, SCENES, Card, read_card
from ufa.models.hub import VGG16

FEATURE_COUNTS = {"bundled": 256, "vgg16": 512}


def chosen_model(kind: str, model: str | None) -> tuple[str, Card]:
    """The user's model file, or else the bundled one."""
    path = Path(model or BUNDLED[kind]).absolute()
    return str(path), read_card(path, kind)


def scene_confidences(
    job: Job, units: Units, ground: Ground, progress: Progress, model: str | None = None
) -> dict[str, np.ndarray]:
    """Each class's confidence. The bundled classes begin with house, factory and bare."""
    path, card = chosen_model(SCENES, model)
    network = _in_worker(job, "ufa.models.scenes:classify", path)
    values = _means(Raster(job, card, ground), units, network, len(card.classes), progress)
    return dict(zip(card.classes, values.T, strict=True))


def deep_features(
    job: Job,
    units: Units,
    ground: Ground,
    progress: Progress,
    encoder: str = "bundled",
    folder: str | None = None,
    model: str | None = None,
) -> np.ndarray:
    """(units, 256), or (units, 512) from vgg16, whose weights may lie in `folder`."""
    path, card = chosen_model(SCENES, model)
    raster = Raster(job, card, ground)
    if encoder == "vgg16":
        own = Path(folder).absolute() if folder else ""
        found = job.worker.call("ufa.models.hub:model_folder", VGG16, own, "IMAGE_ENCODER_FOLDER")
        weights = Path(found) / "model.safetensors"
        network = _in_worker(job, "ufa.models.scenes:encode_with_vgg16", weights)
    else:
        network = _in_worker(job, "ufa.models.scenes:encode", path)
    return _means(raster, units, network, FEATURE_COUNTS[encoder], progress).astype(np.float32)


def playground_evidence(
    job: Job, units: Units, ground: Ground, progress: Progress, model: str | None = None
) -> np.ndarray:
    """(units, 2): the confidence of each unit's surest playground, and its playground area rate."""
    path, card = chosen_model(DETECTOR, model)
    raster = Raster(job, card, ground)
    shapes = raster.to_pixels(units.shapes)
    found = find_playgrounds(raster, tiles_around(raster, shapes), path, card.threshold, progress)
    return checked_cover(raster, detection.playgrounds_by_unit(shapes, found))


def tiles_around(raster: Raster, shapes: np.ndarray) -> list[Window]:
    _limit_download(raster, shapes)
    return detection.tiles_around(shapes, raster.pixels.bounds)


def find_playgrounds(
    raster: Raster, tiles: list[Window], path: str, threshold: float, progress: Progress
) -> detection.Detections:
    detector = _in_worker(raster.job, "ufa.models.detector:detect", path, threshold)
    found = detection.detect(raster.pixels, tiles, detector, progress)
    # QGIS leaves a tile that fails to arrive blank, and says so only in its own log.
    blank = 1 - shapely.area(found.seen).sum() / max(sum(t.width * t.height for t in tiles), 1)
    if raster.is_web and 0.001 < blank < 1:
        progress.warn(
            tr("The server sent no imagery for {share:.1%} of the area searched.", share=blank)
        )
    return found


def checked_cover(raster: Raster, values: np.ndarray) -> np.ndarray:
    """Say how many units lie off the imagery. If all do, the inputs do not belong together."""
    off = int(np.isnan(values[:, 0]).sum())
    if off == len(values):
        raise UfaError(
            tr(
                "{input} has no pixels in any unit. Check that it covers them, that both have "
                "the right CRS, and that a web layer's server answers at its highest zoom levels.",
                input=raster.label,
            )
        )
    text = tr("{count:,} units lie off the imagery, and get no value from it.", count=off)
    if off and text not in raster.job.progress.notes:
        raster.job.progress.info(text)
    return values


def _means(
    raster: Raster, units: Units, network: Network, width: int, progress: Progress
) -> np.ndarray:
    shapes = raster.to_pixels(units.shapes)
    _limit_download(raster, shapes)
    return checked_cover(raster, unit_means(raster.pixels, shapes, network, width, progress))


def _limit_download(raster: Raster, shapes: np.ndarray) -> None:
    raster.limit_download(shapely.area(shapes).sum(), tr("Give fewer units."))


def _in_worker(job: Job, function: str, *arguments: Any) -> Network:
    def network(pairs: Iterable[tuple[Any, np.ndarray]]) -> Iterator[tuple[Any, np.ndarray]]:
        tags: deque[Any] = deque()
        for tag, images in pairs:
            job.worker.submit(function, images, *arguments)
            tags.append(tag)
            if len(tags) > 1:
                yield tags.popleft(), job.worker.result()
        while tags:
            yield tags.popleft(), job.worker.result()

    return network
