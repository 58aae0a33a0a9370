"""Time zones: from UTC to the local clock, and back."""

from __future__ import annotations

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pandas as pd

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.tables.clock import MINUTE

# Every zone changes its offset on a quarter of an hour.
_STEP = 15 * MINUTE


def find_zone(name: str) -> tzinfo | None:
    """The zone for a name such as `Asia/Shanghai` or `UTC+8`, or None for no name."""
    name = name.strip()
    if not name:
        return None
    if fixed := re.fullmatch(r"(?i)(?:utc|gmt)? ?(?:([-+]?)(0?\d|1[0-4])(?::?([0-5]\d))?)?", name):
        ahead = timedelta(hours=int(fixed[2] or 0), minutes=int(fixed[3] or 0))
        return timezone(-ahead if fixed[1] == "-" else ahead)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.lower().replace(" ", "_"):
                return ZoneInfo(known)
    raise UfaError(
        tr("TIME_ZONE “{name}” is unknown. Give one like Asia/Shanghai or UTC+8.", name=name)
    )


def offsets_at(ms: np.ndarray, zone: tzinfo, *, on_local_clock: bool) -> np.ndarray:
    """The zone's minutes ahead of UTC at each time. A repeated hour counts as its first pass."""
    if not len(ms):
        return np.zeros(0, np.int16)
    rows, steps = pd.factorize(ms // _STEP)
    times = pd.DatetimeIndex((steps * _STEP).astype("datetime64[ms]"))
    if on_local_clock:
        summer = np.ones(len(times), bool)
        zoned = times.tz_localize(zone, ambiguous=summer, nonexistent="shift_forward")
    else:
        zoned = times.tz_localize("UTC").tz_convert(zone)
    ahead = (zoned.tz_localize(None) - zoned.tz_convert(None)) // pd.Timedelta(minutes=1)
    return ahead.to_numpy().astype(np.int16)[rows]
