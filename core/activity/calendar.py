"""Which days are rest days."""

from __future__ import annotations

import datetime
import gzip
import json
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ufa.core.errors import UfaError
from ufa.core.i18n import tr
from ufa.core.typed_lists import items_of

HOLIDAY_TABLE = Path(__file__).parents[2] / "resources" / "holidays.json.gz"


@dataclass(frozen=True)
class Calendar:
    """The days, as `datetime64[D]`, that depart from a Monday-to-Friday week."""

    rest_days: np.ndarray
    workdays: np.ndarray

    @classmethod
    def of(
        cls, country: str, holidays: str | None, workdays: str | None, *, guessed: bool = False
    ) -> Calendar:
        """A country's calendar, overruled by the user's lists of dates."""
        table = json.loads(gzip.decompress(HOLIDAY_TABLE.read_bytes()))
        if country.upper() not in table and country.lower() != "none" and not guessed:
            raise UfaError(
                tr(
                    "No holidays are known for “{country}”. Set COUNTRY to a two-letter code such "
                    "as CN or US, or to 'none' and list the dates in HOLIDAYS.",
                    country=country,
                )
            )
        steps = table.get(country.upper(), {"rest": [], "work": []})
        rest, work = (np.cumsum(steps[k], dtype=int).astype("M8[D]") for k in ("rest", "work"))
        own_rest, own_work = _dates(holidays, "HOLIDAYS"), _dates(workdays, "WORKDAYS")
        return cls(np.union1d(rest, own_rest), np.union1d(np.setdiff1d(work, own_rest), own_work))

    def is_rest(self, days: np.ndarray) -> np.ndarray:
        rest = ~np.is_busday(days) | np.isin(days, self.rest_days)
        return rest & ~np.isin(days, self.workdays)


def _dates(text: str | None, parameter: str) -> np.ndarray:
    dates = []
    for word in items_of(text, at_spaces=True):
        parts = re.fullmatch(r"(\d{4})\D(\d\d?)\D(\d\d?)日?|(\d{4})(\d\d)(\d\d)", word)
        try:
            year, month, day = (int(part) for part in (parts.groups() if parts else ()) if part)
            dates.append(datetime.date(year, month, day))
        except ValueError:
            raise UfaError(
                tr(
                    "“{text}” in {parameter} is not a date. Write the year first: 2024-05-01.",
                    text=word,
                    parameter=parameter,
                )
            ) from None
    return np.array(dates, dtype="M8[D]")
