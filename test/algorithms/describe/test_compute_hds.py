import pytest
from qgis.core import QgsProcessingException

from ufa.test.helpers import Log, box, column, make_layer, reprojected, run, trip_layer

HERE, AWAY = (50, 50), (5000, 5000)


def spectra(starts, crs="EPSG:32633", log=None, **parameters):
    units = reprojected(make_layer("Polygon", [box(0, 0, 100), box(900, 0, 100)]), crs)
    trips = trip_layer([(HERE, start, AWAY, start) for start in starts])
    output = run("computehds", log, UNITS=units, TRIPS=trips, **parameters)["OUTPUT"]
    return lambda code, unit=0: [column(output, f"ufa_{code}{h:02}")[unit] for h in range(24)]


def day(**hours):
    return pytest.approx([hours.get(f"h{hour}", 0) for hour in range(24)])


# A Monday, a Tuesday and a Saturday.
WEEK = [
    *["2024-03-04 08:00", "2024-03-04 08:30", "2024-03-04 18:00"],
    *["2024-03-05 08:10", "2024-03-05 08:20"],
    *["2024-03-09 11:00", "2024-03-09 11:30", "2024-03-09 18:00"],
]


def test_means_divide_by_the_days_of_each_type():
    spectrum = spectra(WEEK, NORMALIZE=False)
    assert spectrum("pw") == day(h8=4 / 2, h18=1 / 2)
    assert spectrum("pr") == day(h11=2, h18=1)
    assert spectrum("pa") == day(h8=4 / 3, h11=2 / 3, h18=2 / 3)


@pytest.mark.parametrize("crs", ["EPSG:32633", "EPSG:4326", "EPSG:3857"])
def test_scaled_spectra_equal_hand_values_in_any_crs(crs):
    spectrum = spectra(WEEK, crs)
    assert spectrum("pw") == day(h8=1, h18=0.25)
    assert spectrum("pr") == day(h11=1, h18=0.5)
    assert spectrum("pa") == day(h8=1, h11=0.5, h18=0.5)
    assert spectrum("da") == day()
    assert spectrum("pa", unit=1) == [None] * 24


@pytest.mark.parametrize(
    ("date", "parameters", "kind"),
    [
        # The test spot lies in Czechia, where 8 May is a holiday.
        ("2024-05-08", {}, "pr"),
        ("2024-05-08", {"COUNTRY": "none"}, "pw"),
        ("2008-05-26", {"COUNTRY": "us"}, "pr"),
        ("2024-10-02", {"COUNTRY": "CN"}, "pr"),
        # A make-up working Saturday.
        ("2024-10-12", {"COUNTRY": "CN"}, "pw"),
        ("2024-03-05", {"HOLIDAYS": "2024-01-02; 2024/3/5"}, "pr"),
        ("2024-03-09", {"WORKDAYS": "2024年3月9日"}, "pw"),
    ],
)
def test_day_types(date, parameters, kind):
    spectrum = spectra([f"{date} 08:00"], **parameters)
    assert spectrum(kind) == day(h8=1)
    assert spectrum({"pr": "pw", "pw": "pr"}[kind]) == [None] * 24


def test_hours_that_the_data_never_covers_are_left_out():
    log = Log()
    starts = [f"2024-03-04 {h:02}:{m:02}" for h in range(6, 24) for m in range(20 + h)]
    spectrum = spectra(starts, log=log)("pw")
    assert spectrum[:6] == [None] * 6
    assert spectrum[6:] == pytest.approx([(hour - 6) / 17 for hour in range(6, 24)])
    assert "0, 1, 2, 3, 4, 5" in log.text


def test_a_half_day_and_a_stray_date_do_not_lower_the_means():
    starts = [
        f"2024-03-{d:02} {h:02}:{m:02}"
        for d, hours in ((4, 24), (5, 12))
        for h in range(hours)
        for m in range(40)
    ]
    means = spectra([*starts, "2001-03-05 03:00"], NORMALIZE=False)("pw")
    assert means == pytest.approx([40] * 24, abs=0.5)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [({"COUNTRY": "Atlantis"}, "Set COUNTRY"), ({"HOLIDAYS": "03/04/2024"}, "year first")],
)
def test_unclear_calendars_are_refused(parameters, message):
    with pytest.raises(QgsProcessingException, match=message):
        spectra(WEEK, **parameters)
