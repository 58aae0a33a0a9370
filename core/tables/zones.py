"""Time zones: from UTC to the local clock, and back."""

from __future__ import annotations

import re
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from ufa.core.errors import UfaError
from ufa.core.i18n import tr

# Every zone changes its offset on a quarter of an hour.
_STEP, _STEPS_A_DAY = timedelta(minutes=15), 96
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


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

    def ahead(step: int) -> float:
        moment = _EPOCH + step * _STEP
        local = moment.replace(tzinfo=zone) if on_local_clock else moment.astimezone(zone)
        return (local.utcoffset() or timedelta()) / timedelta(minutes=1)

    steps = ms // (_STEP // timedelta(milliseconds=1))
    first = int(steps.min()) // _STEPS_A_DAY * _STEPS_A_DAY
    steps -= first
    days = np.flatnonzero(np.bincount(steps // _STEPS_A_DAY))
    offsets = np.zeros((days[-1] + 1, _STEPS_A_DAY), np.int16)
    for day in days.tolist():
        whole = range(first + day * _STEPS_A_DAY, first + (day + 1) * _STEPS_A_DAY)
        early = ahead(whole[0])
        offsets[day] = early if early == ahead(whole[-1]) else [ahead(step) for step in whole]
    return offsets.ravel()[steps]
