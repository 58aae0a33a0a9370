import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from ufa.core.tables import clock
from ufa.core.tables.values import to_counts, to_numbers
from ufa.core.tables.zones import find_zone, offsets_at

SECONDS = np.random.default_rng(0).integers(10**9, 2 * 10**9, 3000)
TIMES = pd.to_datetime(SECONDS, unit="s")


def test_mixed_spellings_in_one_column():
    spellings = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y %I:%M:%S %p", "%d-%b-%y %H.%M.%S", "%Y%m%d%H%M%S"]
    texts = [time.strftime(spellings[row % 4]) for row, time in enumerate(TIMES)]
    texts = [text.replace("/0", "/").replace(" 0", " ") for text in texts]
    assert (clock.read_written(pa.array(texts)[5:]).ms == SECONDS[5:] * 1000).all()


def test_impossible_times_are_unknown():
    texts = ["2023/02/29 1:00", "2024/13/01 1:00", "2024/01/01 25:00", "2024/1/1 1:60", "", None]
    assert not clock.read_written(pa.array(texts)).known.any()


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Australia/Lord_Howe", "Asia/Kathmandu"])
def test_offsets_agree_with_pandas(zone):
    times = TIMES.append(pd.date_range("2024-03-01", "2024-04-15", freq="13min"))
    local = times.tz_localize("UTC").tz_convert(zone).tz_localize(None)
    ms = times.to_numpy().astype("datetime64[ms]").astype(np.int64)
    offsets = offsets_at(ms, find_zone(zone), on_local_clock=False)
    assert (offsets == (local - times) // pd.Timedelta(minutes=1)).all()


def test_numbers_as_people_write_them():
    texts = ["4,419,249.5", "4.419.249,5", "4 419 249,5", " １２．５", "−3,25", "n/a", "12 m"]
    numbers = [4419249.5] * 3 + [12.5, -3.25, np.nan, np.nan]
    np.testing.assert_array_equal(to_numbers(pa.array(texts)), numbers)
    assert to_counts(pa.array(["1,234", "7", "2,5"])).tolist() == [1234, 7, 2.5]
