"""A model file's card. It lies in the safetensors header, so QGIS reads it without PyTorch."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from ufa.core.errors import UfaError
from ufa.core.i18n import tr

FORMAT = 1
DETECTOR = "detector"
SCENES = "scenes"
BUNDLED = {
    DETECTOR: Path(__file__).parent / "bundled" / "playgrounds.safetensors",
    SCENES: Path(__file__).parent / "bundled" / "scenes.safetensors",
}
LARGEST_HEADER = 1_000_000


@dataclass(frozen=True)
class Card:
    """`resolution` is the ground size of a pixel in metres; `coarsest` is the most it accepts."""

    kind: str
    classes: list[str]
    resolution: float
    coarsest: float
    threshold: float
    training_sets: list[str] = field(default_factory=list)
    scores: dict[str, float] = field(default_factory=dict)
    weaknesses: list[str] = field(default_factory=list)

    def fine_tuned(self, classes: list[str], scores: dict[str, float]) -> Card:
        sets = list(dict.fromkeys([*self.training_sets, "The user's own imagery and polygons"]))
        weaknesses = ["Scored only on the imagery that it was fine-tuned on."]
        return replace(
            self, classes=classes, training_sets=sets, scores=scores, weaknesses=weaknesses
        )

    def metadata(self) -> dict[str, str]:
        return {"ufa_format": str(FORMAT), "ufa_card": json.dumps(asdict(self))}


def read_card(path: str | Path, kind: str) -> Card:
    trainer = tr("Train Playground Detector") if kind == DETECTOR else tr("Train Scene Classifier")
    wrong_file = UfaError(
        tr(
            "{path} is not a model made by {trainer}. Choose one that is, or leave the model "
            "empty to use the bundled one.",
            path=path,
            trainer=trainer,
        )
    )
    try:
        with Path(path).open("rb") as file:
            length = int.from_bytes(file.read(8), "little")
            metadata = json.loads(file.read(min(length, LARGEST_HEADER)))["__metadata__"]
        if int(metadata["ufa_format"]) > FORMAT:
            raise UfaError(tr("{path} needs a newer version of this plugin.", path=path))
        card = Card(**json.loads(metadata["ufa_card"]))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise wrong_file from error
    if card.kind != kind:
        raise wrong_file
    return card
