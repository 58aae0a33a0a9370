"""The saved model: a versioned zip of JSON and arrays, which outlives library versions."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.packing import pack, unpack

FORMAT = "ufa-model"
FORMAT_VERSION = 1
LARGEST_BYTES = 2 * 1024**3


@dataclass(frozen=True)
class SavedModel:
    # The id of the algorithm that made it, without "ufa:".
    algorithm: str
    # The parameters, such as TRIPS, that were filled, and must be again.
    sources: list[str]
    settings: dict[str, Any]
    classes: list[str]
    state: dict[str, Any]
    # See `novelty`.
    familiar: dict[str, Any] | None

    def write(self, path: Path) -> None:
        contents = {"format": FORMAT, "format_version": FORMAT_VERSION, **vars(self)}
        path.write_bytes(pack(contents, stored=True))

    @classmethod
    def read(cls, path: Path) -> SavedModel:
        with cls.blamed_for_errors(path):
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > LARGEST_BYTES:
                    raise ValueError("too large")
            contents = unpack(path.read_bytes(), stored=True)
            if contents.pop("format") != FORMAT:
                raise ValueError("another format")
            if contents.pop("format_version") > FORMAT_VERSION:
                raise UfaError(
                    tr("{path} was saved by a newer release. Update the plugin.", path=path.name)
                )
            return cls(**contents)

    @staticmethod
    @contextmanager
    def blamed_for_errors(path: Path) -> Iterator[None]:
        try:
            yield
        except (
            zipfile.BadZipFile,
            zlib.error,
            AttributeError,
            EOFError,
            LookupError,
            NotImplementedError,
            TypeError,
            ValueError,
        ) as error:
            raise UfaError(
                tr(
                    "{path} is damaged, or is not a saved model. Set MODEL to a file that an "
                    "Identify algorithm wrote as its saved model.",
                    path=path.name,
                )
            ) from error
