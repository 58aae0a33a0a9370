"""Nested values as a zip of JSON and .npy arrays. Saved models and the worker's messages use it."""

from __future__ import annotations

import dataclasses
import io
import json
import pkgutil
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

CONTENTS = "contents.json"


def pack(value: Any, *, stored: bool = False) -> bytes:
    """Pack dicts with text keys, lists, scalars and arrays. Tuples come back as lists.

    What is `stored` is compressed, and may not hold this package's dataclasses, which change.
    """
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        compression = zipfile.ZIP_DEFLATED if stored else zipfile.ZIP_STORED

        def entry(name: str) -> zipfile.ZipInfo:
            # ZipInfo's date is fixed, so equal values give equal bytes.
            info = zipfile.ZipInfo(name)
            info.compress_type = compression
            return info

        def encode(item: Any) -> Any:
            if isinstance(item, np.generic):
                return item.item()
            if isinstance(item, Path):
                return str(item)
            if isinstance(item, np.ndarray) and item.dtype == object:
                return {"$objects": item.tolist()}
            if isinstance(item, np.ndarray):
                name = f"{len(archive.filelist)}.npy"
                with archive.open(entry(name), "w", force_zip64=True) as file:
                    np.save(file, item, allow_pickle=False)
                return {"$array": name}
            if dataclasses.is_dataclass(item) and not stored:
                kind = f"{type(item).__module__}:{type(item).__qualname__}"
                fields = {f.name: getattr(item, f.name) for f in dataclasses.fields(item)}
                return {"$dataclass": [kind, fields]}
            raise TypeError(f"{type(item)} cannot be packed")

        contents = json.dumps(value, default=encode)
        archive.writestr(entry(CONTENTS), contents)
    return buffer.getvalue()


def unpack(data: bytes, *, stored: bool = False) -> Any:
    """What is `stored` may come from anyone, so it yields plain values and arrays only."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:

        def decode(item: dict[str, Any]) -> Any:
            # No key of a user's, such as a class name, is taken for a marker unless it is alone.
            match list(item.items()) if len(item) == 1 else None:
                case [("$objects", objects)]:
                    return np.array(objects, dtype=object)
                case [("$array", name)]:
                    with archive.open(name) as file:
                        return np.lib.format.read_array(file, allow_pickle=False)
                case [("$dataclass", [kind, fields])] if not stored:
                    return pkgutil.resolve_name(kind)(**fields)
            return item

        return json.loads(archive.read(CONTENTS), object_hook=decode)
