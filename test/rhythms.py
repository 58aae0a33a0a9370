"""A row of blocks with planted daily rhythms, for the methods that read trips."""

import datetime

from ufa.test.helpers import box, make_layer, point, trip_layer

AWAY = (-5000, -5000)
# The hours at which trips leave and arrive.
RHYTHMS = {"home": (7, 19), "work": (18, 8), "bar": (23, 13)}
KINDS = list(RHYTHMS) * 4


def centre(block):
    return (700 * block + 50, 50)


def rhythm_town(day="2024-03-04", backwards=False):
    """Twelve blocks of KINDS, nine of them labelled, and a last one without trips."""
    trips = []
    for block, kind in enumerate(KINDS):
        leave, arrive = (f"{day} {hour:02}:10" for hour in RHYTHMS[kind])
        stray = f"{day} {block:02}:10"
        trips += [(centre(block), time, AWAY, time) for time in [leave] * 9 + [stray]]
        trips += [(AWAY, arrive, centre(block), arrive)] * 9
    shapes, labels = [box(700 * n, 0, 100) for n in range(13)], [*KINDS[:9], *[None] * 4]
    step = -1 if backwards else 1
    return {
        "UNITS": make_layer("Polygon", shapes[::step], label=labels[::step]),
        "TRIPS": trip_layer(trips[::step]),
    }


def check_ins(blocks_and_hours):
    return make_layer(
        "Point",
        [point(*centre(block)) for block, _ in blocks_and_hours],
        time=[datetime.datetime(2024, 3, 4, hour) for _, hour in blocks_and_hours],
    )
