"""Large encoders that are not bundled: from the model hub at a pinned revision, or a folder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.progress import Progress


@dataclass(frozen=True)
class HubModel:
    """`revision` is a commit hash, and `files` are all that the model needs."""

    repository: str
    revision: str
    files: tuple[str, ...]
    megabytes: int


RESNET18 = HubModel(
    "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", ("model.safetensors",), 47
)
VGG16 = HubModel(
    "timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f", ("model.safetensors",), 553
)


def model_folder(model: HubModel, folder: str, parameter: str, progress: Progress) -> Path:
    """The user's `folder` if given, else the hub's cached copy, downloaded on first use.

    `parameter` is the name of the folder's parameter, for messages.
    """
    if folder:
        if not (Path(folder) / "model.safetensors").is_file():
            raise UfaError(
                tr(
                    "{folder} holds no model.safetensors. Set {parameter} to the model's folder.",
                    folder=folder,
                    parameter=parameter,
                )
            )
        return Path(folder)

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def is_cached(name: str) -> bool:
        found = try_to_load_from_cache(model.repository, name, revision=model.revision)
        return isinstance(found, str)

    if not all(map(is_cached, model.files)):
        progress.info(
            tr("Downloading {name} ({size} MB).", name=model.repository, size=model.megabytes)
        )
    try:
        paths = [
            # The revision is a commit, which Bandit cannot see.
            hf_hub_download(model.repository, name, revision=model.revision)  # nosec B615
            for name in model.files
        ]
    # The hub's client has changed its HTTP library, and with it the errors that it lets through.
    except Exception as error:
        raise UfaError(
            tr(
                "Could not download {name} ({size} MB). Connect to the internet and run again, or "
                "copy {files} from {address} into a folder and set {parameter} to it.",
                name=model.repository,
                size=model.megabytes,
                files=", ".join(model.files),
                address=f"https://huggingface.co/{model.repository}/tree/{model.revision}",
                parameter=parameter,
            )
        ) from error
    return Path(paths[0]).parents[model.files[0].count("/")]
