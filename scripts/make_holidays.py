"""Write resources/holidays.json.gz from the `holidays` package, which QGIS does not ship.

Run it again when countries announce a new year's holidays.
"""

import datetime
import gzip
import json
import warnings

import holidays

from ufa.core.activity.calendar import HOLIDAY_TABLE

YEARS = range(2000, 2041)


def exceptions(country: str) -> dict[str, list[int]]:
    """The days that depart from a Monday-to-Friday week, each as days since the one before."""
    calendar = holidays.country_holidays(country, years=YEARS)
    first, epoch = datetime.date(YEARS.start, 1, 1), datetime.date(1970, 1, 1)
    days = (datetime.date(YEARS.stop, 1, 1) - first).days
    steps: dict[str, list[int]] = {"rest": [], "work": []}
    previous = dict.fromkeys(steps, epoch)
    for day in (first + datetime.timedelta(offset) for offset in range(days)):
        working = calendar.is_working_day(day)
        if working != (day.weekday() < 5):
            kind = "work" if working else "rest"
            steps[kind].append((day - previous[kind]).days)
            previous[kind] = day
    return steps


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    countries = holidays.list_supported_countries(include_aliases=False)
    table = {country: exceptions(country) for country in sorted(countries)}
    HOLIDAY_TABLE.write_bytes(gzip.compress(json.dumps(table).encode(), mtime=0))
