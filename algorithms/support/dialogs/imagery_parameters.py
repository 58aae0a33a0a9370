"""The parameters that choose the imagery's models."""

from __future__ import annotations

from ufa.algorithms.support.dialogs import parameters as p
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr
from ufa.models.hub import VGG16

NEEDS_FOR_SCENES = ("torch", "torchvision", "safetensors")
NEEDS_FOR_DETECTOR = (*NEEDS_FOR_SCENES, "ultralytics")
MODEL_FILES = tr("Image models (*.safetensors)")


def detector_model(name: str = "DETECTOR_MODEL") -> Parameter:
    return p.path(
        name,
        tr("Playground detector"),
        tr("A file from Train Playground Detector. Empty: the bundled model."),
        MODEL_FILES,
    )


def scene_model(name: str = "SCENE_MODEL") -> Parameter:
    return p.path(
        name,
        tr("Scene classifier"),
        tr("A file from Train Scene Classifier. Empty: the bundled model."),
        MODEL_FILES,
    )


def image_encoder() -> list[Parameter]:
    return p.advanced(
        p.choice(
            "IMAGE_ENCODER",
            tr("Image network (vgg16 downloads {size} MB)", size=VGG16.megabytes),
            tr(
                "bundled: the scene classifier's network, which works offline and gives 256 "
                "values. vgg16: the ASOE paper's network, which gives 512 values and is about ten "
                "times slower. Its first use downloads {size} MB from the model hub.",
                size=VGG16.megabytes,
            ),
            ["bundled", "vgg16"],
            "bundled",
        ),
        p.path(
            "IMAGE_ENCODER_FOLDER",
            tr("VGG16 folder"),
            tr(
                "For vgg16 without a download: a folder with the model.safetensors of {name}.",
                name=VGG16.repository,
            ),
            folder=True,
        ),
    )


def training(steps: int) -> list[Parameter]:
    return [
        p.number(
            "STEPS",
            tr("Training steps"),
            tr("More steps learn more, and take longer in proportion."),
            steps,
            1,
            100_000,
            whole=True,
        ),
        p.file_output(
            "MODEL_OUTPUT",
            tr("Trained model"),
            tr("The weights, with a card of their classes, resolution and held-out scores."),
            MODEL_FILES,
            optional=False,
        ),
    ]
