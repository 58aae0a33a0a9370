"""The playground detector: an ultralytics YOLO head on three stages of ResNet-18."""

from __future__ import annotations

import copy
import functools
import os
import tempfile

import numpy as np
import torch
from torchvision.ops import box_convert, nms

from ufa.core.environment.packages import offline_ultralytics
from ufa.core.imagery.boxes import iou
from ufa.models.weights import fuse_normalisation, load_weights, quickest, ready, to_tensors

# ultralytics reads these on import. Left alone it probes the network, sends analytics, installs
# packages and writes into the user's own ultralytics settings.
with tempfile.TemporaryDirectory() as _settings:
    os.environ.update(offline_ultralytics(_settings))
    from ultralytics.nn.tasks import DetectionModel

STRIDE = 16
# Boxes with a confidence in this range get a second look, with this many pixels around them.
DOUBTFUL = (0.25, 0.5)
CONTEXT = 56
# Playgrounds are all 30 to 170 pixels long at the model's resolution, so one level is enough.
# The layout is never read from a model file, since ultralytics would run what it names.
LAYOUT = {
    "nc": 1,
    "backbone": [[-1, 1, "TorchVision", [256, "resnet18", None, True, 3, False]]],
    "head": [[-1, 1, "Conv", [128, 1]], [-1, 2, "C2f", [128, True]], [[-1], 1, "Detect", ["nc"]]],
}


def new_detector() -> DetectionModel:
    return DetectionModel(copy.deepcopy(LAYOUT), verbose=False)


@torch.inference_mode()
def find_boxes(network: DetectionModel, image: np.ndarray, threshold: float) -> np.ndarray:
    """Rows of left, top, right, bottom and confidence in an RGBA image, most confident first."""
    height, width = image.shape[:2]
    padded = np.pad(image, ((0, -height % STRIDE), (0, -width % STRIDE), (0, 0)))
    cells = network(to_tensors(padded[None])[0])[0][0].T.cpu()
    cells = cells[cells[:, 4] >= threshold]
    boxes = box_convert(cells[:, :4], "cxcywh", "xyxy")
    kept = nms(boxes, cells[:, 4], 0.45)
    return torch.column_stack([boxes, cells[:, 4]])[kept].numpy().astype(float)


def second_look(network: DetectionModel, image: np.ndarray, box: np.ndarray) -> np.ndarray:
    """The surest view of `box` with the network's cells moved by half, each way.

    A faint track's confidence depends on where the cells fall, and so on the raster's corner.
    """
    corner = (box[:2] - CONTEXT).clip(0).astype(int) // STRIDE * STRIDE
    right, bottom = (box[2:4] + CONTEXT).astype(int)
    views = [box[None]]
    for left, top in corner + np.array([[1, 0], [0, 1], [1, 1]]) * (STRIDE // 2):
        if (crop := image[top:bottom, left:right]).size:
            found = find_boxes(network, crop, box[4]) + np.array([left, top, left, top, 0])
            views.append(found[iou(found, box[None])[:, 0] >= 0.5])
    return max(np.vstack(views), key=lambda view: view[4])


@functools.cache
def loaded_detector(path: str) -> DetectionModel:
    network = load_weights(new_detector(), path)
    fuse_normalisation(network)
    # ReLU and max pooling commute, and after pooling there is a quarter as much to do.
    stages = network.model[0].m
    stages[2], stages[3] = stages[3], stages[2]
    network.model[0].m = quickest(stages)
    return ready(network)


def detect(image: np.ndarray, path: str, threshold: float) -> np.ndarray:
    network = loaded_detector(path)
    boxes = find_boxes(network, image, min(threshold, DOUBTFUL[0]))
    for row in np.flatnonzero((boxes[:, 4] >= DOUBTFUL[0]) & (boxes[:, 4] < DOUBTFUL[1])):
        boxes[row] = second_look(network, image, boxes[row])
    return boxes[boxes[:, 4] >= threshold]
