"""The messages between QGIS and the worker: packed values, each after its length."""

from __future__ import annotations

from typing import IO, Any

from ufa.core.packing import pack, unpack

LENGTH_BYTES = 8


def framed(message: Any) -> bytes:
    data = pack(message)
    return len(data).to_bytes(LENGTH_BYTES, "little") + data


def receive(stream: IO[bytes]) -> Any:
    """The next message, or None once the other side has gone."""
    length = int.from_bytes(stream.read(LENGTH_BYTES), "little")
    data = stream.read(length)
    return unpack(data) if length and len(data) == length else None
