from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from homewatt.shared.domain.weather.files import read_weather_file
from homewatt.shared.errors import Invalid
from shared.tests.weather_samples import epw

CHICAGO = ZoneInfo("America/Chicago")


def read(content, **options):
    return read_weather_file(
        content.encode() if isinstance(content, str) else content, CHICAGO, **options
    )


def test_an_epw_row_is_the_hour_that_ends_at_its_stamp_in_standard_time():
    found = read(epw(lambda hour: hour)).between(datetime(2026, 7, 4, 18, tzinfo=UTC), 2)
    assert found["temperature_c"].tolist() == [12.5, 13.5]
    assert found["ghi_w_m2"].tolist() == [13, 14]
    assert np.isnan(found["dni_w_m2"]).all()


def test_a_typical_year_serves_a_leap_year():
    days = read(epw(lambda _: 0)).between(datetime(2028, 2, 28, 18, tzinfo=UTC), 49)["dhi_w_m2"]
    assert days[::24].tolist() == [28, 28, 1]


def test_a_real_years_epw_serves_only_that_year_unless_asked():
    file, later = (
        epw(lambda _: 5, year=2018, source="AMY", days=3),
        datetime(2019, 1, 2, tzinfo=UTC),
    )
    assert read(file).between(later.replace(year=2018), 1)["temperature_c"] == [5]
    assert np.isnan(read(file).between(later, 1)["temperature_c"]).all()
    assert read(file, any_year=True).between(later, 1)["temperature_c"] == [5]


@pytest.mark.parametrize(
    "text",
    [
        "datetime,outdoor_temp_c\n2025-08-13 07:00,10\n2025-08-13 08:00,20\n",
        "Station 7\n\nDatum;Zeit;Temperatur (°C)\n13.08.2025;08:00;20,0\n13.08.2025;07:00;10,0\n",
        'Date,Time,Temp (F)\n8/13/2025,7:00 AM,"50"\n8/13/2025,8:00 AM,68\nMean,,59\n',
        "time\tzone_temp_c\toutside_temp_c\n2025-08-13T12:00Z\t1\t10\n2025-08-13T15:00+02:00\t1\t20\n",
        "latitude,utc_offset_seconds\n30,0\n\n"
        "time,temperature_2m (°C)\n2025-08-13T12:00,10\n2025-08-13T13:00,20",
        "timestamp,temp_c\n1755086400,10\n1755088200,NA\n1755090000,20\n",
    ],
)  # fmt: skip
def test_a_csv_is_read_however_it_is_laid_out(text):
    found = read(text).between(datetime(2025, 8, 13, 12, tzinfo=UTC), 1)
    assert found["temperature_c"] == pytest.approx([15])


@pytest.mark.parametrize(
    "form",
    [
        "%m/%d/%y %I:%M %p",
        "%b %d, %Y %I:%M%p",
        "%m/%d/%Y  %I:%M:%S  %p",
        "%d.%m.%Y %H:%M:%S.250",
        "%a %b %d %H:%M:%S %Y",
        "%H:%M %d %B %Y",
        "%d %b %Y %H:%M:%S -05:00",
        "%d/%m/%Y %Hh%M",
    ],
)
def test_freely_written_times_keep_their_day_and_hour(form):
    times = [datetime(2025, 8, 12) + timedelta(hours=hour) for hour in range(48)]
    rows = [f"{time:{form}}\t{hour}" for hour, time in enumerate(times)]
    file = read("\n".join(["time\ttemp_c", *rows]))
    found = file.between(datetime(2025, 8, 12, 5, tzinfo=UTC), 48)
    assert found["read_c"].tolist() == list(range(48))


def test_the_repeated_autumn_hour_is_two_hours():
    rows = [f"2018-11-04 0{hour}:00,{value}" for value, hour in enumerate([0, 1, 1, 2])]
    found = read("\n".join(["time,temp_c", *rows])).between(datetime(2018, 11, 4, 5, tzinfo=UTC), 3)
    assert found["temperature_c"] == pytest.approx([0.5, 1.5, 2.5])


def test_a_long_gap_stays_unknown():
    rows = [f"2025-01-01 {hour:02}:00,5" for hour in (0, 1, 2, 12, 13)]
    file = read("\n".join(["time,temp_c", *rows]))
    assert np.isnan(file.values[0]).sum() == 9


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("time,temp\n2025-01-01 00:00,5\n2025-01-01 01:00,5", "Celsius or Fahrenheit"),
        ("time,temp_c\n01/02/2025 00:00,5\n01/02/2025 01:00,5", "day first or month first"),
        ("time,temp_c\n2025-01-01 00:00,5\n2025-01-01 01:00,95", "Line 3 has 95 °C"),
        ("time,temp_c\n2025-01-01 00:00,5\n2025-01-01 01:00,warm", "Line 3 has 'warm'"),
        ("time,temp_c\n2025-01-01 00:00,5\n2025-13-45 01:00,5", "Line 3 has the time"),
        ("time,temp_c\n1/13/2025 0:00,5\n1/13/2025 25:00,5", "Line 3 has the time"),
        ("date,temp_c\n2025-01-01,5\n2025-01-02,5", "at least every 3 hours"),
        ("a,b\n1,2", "no header"),
        ("", "empty"),
    ],
)
def test_a_file_that_is_unclear_is_refused_with_the_cause(text, said):
    with pytest.raises(Invalid, match=said):
        read(text)


@pytest.mark.parametrize(
    ("cells", "irradiance"),
    [
        (("1.050,5", "980,5"), [1050.5, 980.5]),
        (("1,050", "980"), [1050, 980]),
        (("1.050", "980.125"), [1.05, 980.125]),
        (("1 050", "980"), [1050, 980]),
    ],
)
def test_a_thousands_mark_is_told_from_a_decimal_mark(cells, irradiance):
    rows = [f"2025-06-01 1{hour}:00;30;{cell}" for hour, cell in enumerate(cells)]
    assert read("\n".join(["time;temp_c;ghi", *rows])).values[1].tolist() == irradiance
