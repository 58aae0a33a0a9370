"""The packages that the worker needs and QGIS does not ship."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Package:
    """`module` is what is imported, and `name` what pip installs."""

    module: str
    name: str
    versions: str = ""
    # Limits the install to the Pythons for which the package is built.
    marker: str = ""

    @property
    def requirement(self) -> str:
        return f"{self.name}{self.versions}" + (f"; {self.marker}" if self.marker else "")


LEARNING = (
    Package("numpy", "numpy", ">=1.26,<3"),
    Package("scipy", "scipy", ">=1.11,<2"),
    Package("pyarrow", "pyarrow", ">=15"),
    Package("sklearn", "scikit-learn", ">=1.5,<2"),
    # scikit-fuzzy imports it without declaring it.
    Package("packaging", "packaging"),
    Package("skfuzzy", "scikit-fuzzy", ">=0.5,<1"),
    Package("lightgbm", "lightgbm", ">=4.3,<5"),
    Package("gensim", "gensim", ">=4.4,<5", marker='python_version < "3.14"'),
)
TORCH = (
    Package("torch", "torch", ">=2.2,<3"),
    Package("torchvision", "torchvision", ">=0.17"),
)
IMAGERY_AND_TEXT = (
    *TORCH,
    Package("PIL", "pillow"),
    Package("cv2", "opencv-python"),
    # The detector uses its inner modules, which change between minor releases.
    Package("ultralytics", "ultralytics", ">=8.4.25,<8.5"),
    Package("safetensors", "safetensors"),
    Package("huggingface_hub", "huggingface-hub"),
    Package("transformers", "transformers", ">=4.45,<6"),
)
ALL = (*LEARNING, *IMAGERY_AND_TEXT)

PACKAGE_NAMES = {package.module: package.name for package in ALL}


def offline_ultralytics(settings_folder: str) -> dict[str, str]:
    """The variables that keep ultralytics off the network and out of the user's own settings."""
    return {
        "YOLO_OFFLINE": "true",
        "YOLO_AUTOINSTALL": "false",
        "YOLO_VERBOSE": "false",
        "YOLO_CONFIG_DIR": settings_folder,
    }
