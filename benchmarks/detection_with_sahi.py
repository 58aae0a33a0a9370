"""SAHI's sliced prediction with the same weights: IMAGE SLICE_PIXELS prints the boxes as JSON."""

from __future__ import annotations

import json
import sys
import tempfile
from pathlib import Path

from PIL import Image

from ufa.models.card import BUNDLED, DETECTOR, read_card
from ufa.models.detector import LAYOUT, new_detector
from ufa.models.weights import load_weights

NETWORK_PIXELS = 512


def main(image: str, slice_pixels: int) -> None:
    # These import ultralytics, which the detector's module must first have kept offline.
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction
    from ultralytics import YOLO

    Image.MAX_IMAGE_PIXELS = None
    with tempfile.TemporaryDirectory() as folder:
        layout = Path(folder) / "layout.yaml"
        layout.write_text(json.dumps(LAYOUT))
        yolo = YOLO(layout, task="detect")
    weights = load_weights(new_detector(), BUNDLED[DETECTOR]).state_dict()
    yolo.model.load_state_dict(weights)
    model = AutoDetectionModel.from_pretrained(
        "ultralytics",
        model=yolo,
        image_size=NETWORK_PIXELS,
        confidence_threshold=read_card(BUNDLED[DETECTOR], DETECTOR).threshold,
    )
    found = get_sliced_prediction(
        image, model, slice_pixels, slice_pixels, perform_standard_pred=False, verbose=0
    )
    boxes = [(*each.bbox.to_xyxy(), each.score.value) for each in found.object_prediction_list]
    print(json.dumps([list(map(float, box)) for box in boxes]))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
