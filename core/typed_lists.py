"""Lists that users type into one text parameter."""

from __future__ import annotations

import re


def items_of(text: str | None, *, at_spaces: bool = False) -> list[str]:
    """The items between commas, semicolons or lines, in Western or Chinese punctuation."""
    marks = r"[,;，；、\s]" if at_spaces else r"[,;，；、\n]"
    return [item for part in re.split(marks, text or "") if (item := part.strip())]
