"""Train a bundled model from the public training sets.

    python3 scripts/dev.py exec python scripts/train_models.py detector|scenes TRAINING_FOLDER

The folder holds playgrounds.zip and scenes.zip. ResNet-18's ImageNet weights are downloaded.
"""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path

from ufa.core.worker.client import WORKER_VARIABLES

# The libraries read these as they load.
os.environ.update(WORKER_VARIABLES)

import model_labels
import numpy as np
import torch
import training_sets
from drawn_tracks import drawn_examples
from torch import nn

from ufa.core.progress import Progress
from ufa.models import hub
from ufa.models.card import BUNDLED, DETECTOR, SCENES, Card
from ufa.models.detector import DetectionModel, find_boxes, new_detector
from ufa.models.detector_training import Example, scores_on, train_detector
from ufa.models.scene_training import Scene, train_scenes
from ufa.models.scenes import SceneNetwork, resnet_stages
from ufa.models.weights import (
    IMAGENET_MEAN,
    IMAGENET_STD,
    load_weights,
    ready,
    save_weights,
    to_tensors,
)

SEED = 0
WUHAN_SET = "Luojia-3 playgrounds (a Wuhan University course project): terms not stated"
SCENE_SETS = [
    "AID (Xia and others): research use",
    "RSSCN7 (Zou and others): research use",
    "UC Merced Land Use (Yang and Newsam): public domain",
    "ImageNet weights of timm/resnet18.a1_in1k (Wightman): Apache 2.0",
]
DETECTOR_CARD = Card(
    DETECTOR,
    ["playground"],
    resolution=1.5,
    coarsest=2.5,
    threshold=0.5,
    training_sets=[
        "NWPU VHR-10 (Cheng, Han and others): research use",
        WUHAN_SET,
        *SCENE_SETS,
        "Model-labelled boxes on AID's playgrounds, and drawn tracks",
    ],
    weaknesses=[
        "Is less sure of faint or overgrown tracks, and of those under about 60 m long.",
        "Can take an oval lawn, a rink, a pool or a football ground for a track.",
        "Boxes are upright and a little loose, so the area rate overstates a slanted track.",
        "The held-out images hold only 11 playgrounds, so their scores are rough.",
    ],
)
SCENES_CARD = Card(
    SCENES,
    ["house", "factory", "bare", "commercial", "green", "water"],
    resolution=1.25,
    coarsest=3.0,
    threshold=0.5,
    training_sets=[
        *SCENE_SETS,
        f"Model-labelled scenes from {WUHAN_SET}",
        "Model-labelled apartment blocks, factories and city centres in AID and RSSCN7",
    ],
    weaknesses=[
        "Can take schools, malls and other large flat roofs for factories.",
        "Commercial means the look of a city centre, and takes in residential towers.",
        "Grass counts as bare, and woods with clearings can pass for housing.",
        "A unit under about 30 m across gives it little to go on.",
    ],
)
# These are full of apartment blocks, whatever their name.
PARTLY_HOUSING = {"aid/Commercial": 0.5, "aid/School": 0.5}
# These often hold a running track that nobody boxed.
MAY_HOLD_TRACKS = ("Commercial", "DenseResidential", "Industrial", "Park", "Station", "fResident")


SCORE_NAMES = {
    "average_precision": "Average precision at IoU 0.5, on every fourth Wuhan image",
    "precision": "Precision there, at the threshold",
    "recall": "Recall there, at the threshold",
    "accuracy": "Accuracy of the likeliest class, on every tenth image of the three scene sets",
    "accuracy_in_wuhan": "The same, on 24 model-labelled Wuhan scenes",
}


def save_with_card(network: nn.Module, card: Card, output: Path) -> None:
    """The card goes into the file's header, and beside it as a page."""
    save_weights(network, card, output)
    sections = {
        "Use": [
            f"Classes: {', '.join(card.classes)}",
            f"Ground resolution: {card.resolution} m a pixel",
            f"Coarsest imagery: {card.coarsest} m a pixel",
            f"Threshold: {card.threshold}",
        ],
        "Training sets and their terms": card.training_sets,
        "Held-out scores": [f"{SCORE_NAMES[k]}: {value:.3f}" for k, value in card.scores.items()],
        "Known weaknesses": card.weaknesses,
    }
    lines = [f"# {output.name}"]
    for title, items in sections.items():
        lines += ["", f"## {title}", "", *(f"- {item}" for item in items)]
    output.with_suffix(".md").write_text("\n".join(lines) + "\n", encoding="utf-8")


def imagenet_stages() -> nn.Sequential:
    folder = hub.model_folder(hub.RESNET18, "", "", Progress())
    return load_weights(resnet_stages(), folder / "model.safetensors")


def imagenet_detector() -> DetectionModel:
    """YOLO takes colours from 0 to 1, so ImageNet's scaling is folded into the first layer."""
    stages = imagenet_stages().cpu()
    with torch.no_grad():
        stages.conv1.weight /= IMAGENET_STD
        stages.bn1.running_mean += (stages.conv1.weight * IMAGENET_MEAN).sum((1, 2, 3))
    network = new_detector()
    network.model[0].m = nn.Sequential(*stages)
    return ready(network)


def model_labelled(network: DetectionModel, images: list[np.ndarray]) -> list[Example]:
    """Those of AID's playgrounds in which the detector is sure of one running track."""
    examples = []
    for image in images:
        margin = 16
        padded = np.pad(image, ((margin, margin), (margin, margin), (0, 0)))
        best = find_boxes(network, padded, 0.5)[:1, :4]
        if len(best):
            examples.append(Example(image, (best - margin).clip(0, len(image))))
    return examples


def weighted_by_error(network: DetectionModel, ground: Example, may_hold_track: bool) -> Example:
    """Ground that fools the detector is drawn more often, unless the detector may be right."""
    confidence = find_boxes(network, ground.image, 0.02)[:, 4].max(initial=0)
    if may_hold_track and confidence > 0.5:
        return replace(ground, weight=0)
    return replace(ground, weight=ground.weight + 40 * confidence)


def make_detector(data: Path, output: Path, effort: float, progress: Progress) -> None:
    card = DETECTOR_CARD
    wuhan, validation = training_sets.wuhan(data, card.resolution)
    boxed = wuhan + training_sets.nwpu(data, card.resolution)
    folders = training_sets.scene_images(data, card.resolution, coarsest=2)
    playgrounds = folders.pop("aid/Playground")
    del folders["aid/School"]
    grounds = [
        (Example(image, weight=(len(image) / 200) ** 2), folder.endswith(MAY_HOLD_TRACKS))
        for folder, images in folders.items()
        for image in images
    ]
    network = imagenet_detector()

    def train(examples: list[Example], steps: int, rate: float, seed: int, part: Progress) -> None:
        steps = round(steps * effort)
        train_detector(network, examples, steps, rate, seed, part, keep_statistics=False)
        scores = scores_on(network, validation, card.threshold)
        print(scores, flush=True)
        save_with_card(network, replace(card, scores=scores), output)

    plain = boxed + [ground for ground, _ in grounds]
    train(plain, 1000, 1e-3, SEED, progress.part(0, 0.25))

    # The second round adds AID's playgrounds, and dwells on the first round's mistakes.
    labelled = model_labelled(network, playgrounds)
    grounds += [(example, False) for example in boxed if not len(example.boxes)]
    examples = [example for example in boxed if len(example.boxes)] + labelled
    examples += [weighted_by_error(network, *ground) for ground in grounds]
    train(examples, 2400, 1e-3, SEED + 1, progress.part(0.25, 0.8))

    # The third tells tracks from pitches, and adds small tracks.
    tracks = model_labelled(network, [playgrounds[number] for number in model_labels.AID_TRACKS])
    pitches = [Example(playgrounds[number], weight=3) for number in model_labels.AID_PITCHES]
    towns = [example.image for example in boxed if not len(example.boxes)]
    towns += folders["rsscn7/fResident"] + folders["rsscn7/cIndustry"]
    lawns = folders["rsscn7/aGrass"] + folders["aid/Meadow"]
    drawn = drawn_examples(1200, SEED, towns, lawns, folders["aid/Forest"])
    train(plain + tracks + pitches + drawn, 800, 5e-4, SEED + 2, progress.part(0.8, 1))


@torch.inference_mode()
def scene_accuracy(network: SceneNetwork, scenes: list[Scene]) -> float:
    """The share of scenes whose class has the largest confidence."""
    right = []
    for scene in scenes:
        side = len(scene.image) // 16 * 16
        logits = network(*to_tensors(scene.image[None, :side, :side]))
        right.append(scene.classes[int(logits.argmax())])
    return float(np.mean(right))


def scene_label(folder: str, number: int) -> tuple[str | None, float]:
    """An image's class, and how often it is drawn. Kinds with few examples are drawn more."""
    if number in model_labels.APARTMENTS.get(folder, ()):
        return "house", 3
    if folder == "rsscn7/cIndustry":
        if number in model_labels.RSSCN7_FACTORIES:
            return "factory", 4
        return "commercial", float(number in model_labels.RSSCN7_CENTRES)
    if folder == "aid/Industrial":
        return "factory", 0 if number in model_labels.AID_DISTANT_FACTORIES else 2
    name = training_sets.SCENE_FOLDERS[folder][0]
    return name, 1 if name else 0.5


def make_scenes(data: Path, output: Path, effort: float, progress: Progress) -> None:
    card = SCENES_CARD
    folders = training_sets.scene_images(data, card.resolution)
    del folders["aid/RailwayStation"]

    def targets(name: str | None) -> np.ndarray:
        return np.array([name == other for other in card.classes], float)

    training, validation, wuhan_validation = [], [], []
    for folder, images in folders.items():
        housing = PARTLY_HOUSING.get(folder, 0) * targets("house")
        for number, image in enumerate(images):
            name, weight = scene_label(folder, number)
            if number % 10:
                training.append(Scene(image, np.maximum(targets(name), housing), weight))
            elif name and weight:
                validation.append(Scene(image, targets(name)))
    for name, images in training_sets.wuhan_scenes(data, card.resolution).items():
        training += [Scene(image, targets(name), 12) for image in images[::2]]
        wuhan_validation += [Scene(image, targets(name)) for image in images[1::2]]
    network = SceneNetwork(len(card.classes))
    network.stages = imagenet_stages()
    steps = round(3000 * effort)
    train_scenes(ready(network), training, steps, 7e-4, SEED, progress, keep_statistics=False)
    scores = {
        "accuracy": scene_accuracy(network, validation),
        "accuracy_in_wuhan": scene_accuracy(network, wuhan_validation),
    }
    print(scores)
    save_with_card(network, replace(card, scores=scores), output)


def main() -> None:
    makers = {DETECTOR: make_detector, SCENES: make_scenes}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=makers)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, help="default: the bundled file")
    parser.add_argument("--effort", type=float, default=1, help="a factor on the number of steps")
    arguments = parser.parse_args()
    torch.manual_seed(SEED)
    progress = Progress(show=lambda done: print(f"{done:.1%}", end="\r", flush=True))
    output = arguments.output or BUNDLED[arguments.model]
    makers[arguments.model](arguments.data, output, arguments.effort, progress)


if __name__ == "__main__":
    main()
