import io
import json
from datetime import date

import openpyxl
import pytest

from homewatt.analysis.readings.series import Readings
from homewatt.analysis.tariff_files import read_tariff, with_options
from homewatt.analysis.tariffs.catalogue import examples
from homewatt.analysis.tariffs.options import TariffOptions
from homewatt.analysis.tariffs.own_format import document_of, tariff_from
from homewatt.shared.errors import Invalid
from homewatt.shared.home import Home
from homewatt.shared.skills import Upload
from services.analysis.tests.billing.building import CHICAGO, TIME_OF_USE, instant, steady
from tests.analysis_shortcuts import bill_readings

HOME = Home(id="h", name="h", timezone="America/Chicago")
MONTHS = [f"{date(2018, month, 1):%B}" for month in range(1, 13)]
WEEK = Readings(steady("2018-07-09", "2018-07-16"))
URDB = {
    "label": "a",
    "name": "Time of use",
    "energyratestructure": [[{"rate": 0.08, "adj": 0.02}], [{"rate": 0.3, "unit": "kWh"}]],
    "energyweekdayschedule": [[0] * 14 + [1] * 6 + [0] * 4] * 12,
    "energyweekendschedule": [[0] * 24] * 12,
}
YAML = """\
energy:
  - name: On
    days: Mon-Fri
    hours: 2pm-8pm
    price: 30c
  - name: Off
    price: $0.10
"""


def hema(weekday, weekend, inclusive):
    spans = [
        (weekday, 0, 14, 0.1),
        (weekday, 14, 20, 0.3),
        (weekday, 20, 24, 0.1),
        (weekend, 0, 24, 0.1),
    ]
    rows = [
        f"{a},{b - inclusive},{m},{day},{p - 0.02:.2f},0.02"
        for m in range(1, 13)
        for day, a, b, p in spans
    ]
    return "\n".join(["hour_start,hour_end,month,day_type_id,rate_kwh,adjustment_kwh", *rows])


def read(content, name="tariff.txt", **options):
    content = json.dumps(content) if isinstance(content, dict) else content
    file = Upload(name=name, content=content.encode() if isinstance(content, str) else content)
    given = TariffOptions(**options)
    return with_options(read_tariff(file, given, HOME), given, HOME)


def workbook(text):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for line in text.splitlines():
        book.active.append([cell if cell[0].isalpha() else float(cell) for cell in line.split(",")])
    book.save(saved)
    return saved.getvalue()


SAME_TARIFF = {
    "URDB": URDB,
    "URDB in its envelope": {"items": [URDB]},
    "YAML": YAML,
    "YAML from Windows": YAML.replace("\n", "\r\n").encode("utf-16"),
    "YAML pasted from a page": "```yaml\n" + YAML.replace("  ", "\xa0\xa0") + "```",
    "JSON": {"energy": TIME_OF_USE},
    "HEMA, exclusive ends": hema(1, 2, inclusive=False),
    "HEMA, inclusive ends": hema(0, 1, inclusive=True),
    "European spreadsheet": "Rates\n\n" + hema(1, 2, False).replace(",", ";").replace(".", ","),
    "xlsx": workbook(hema(1, 2, False)),
}


@pytest.mark.parametrize("form", SAME_TARIFF)
def test_one_tariff_in_every_form_gives_one_bill(form):
    [bill] = bill_readings(WEEK, read(SAME_TARIFF[form]), CHICAGO)
    assert bill.total == 22.80  # 30 peak hours at $0.30 and 138 others at $0.10


def test_hemas_table_of_named_months_is_in_cents():
    rows = [f"{m},{span}" for m in MONTHS for span in ("00:00,17:00,10", "17:00,23:59,20.5")]
    tariff = read("\n".join(["Month,Start Time,End Time,Rate (cents per kWh)", *rows]))
    assert bill_readings(WEEK, tariff, CHICAGO)[0].total == 21.95


@pytest.mark.parametrize(
    "text",
    [
        "start,price\n2018-07-09 00:00,0.125\n2018-07-09 00:30,-0.02",
        "from,to,Price (p/kWh)\n2018-07-09T05:30Z,2018-07-09T06:00Z,-2\n"
        "2018-07-09T05:00Z,2018-07-09T05:30Z,12.5",
        "Datum;Zeit;Preis EUR/MWh\n09.07.2018;00:00;125,0\n09.07.2018;00:30;-20,0",
        "start,price\nlocal,c/kWh\n2018-07-09 00:00,12.5\n2018-07-09 00:30,-2\nTotal,10.5",
        "Interval ending,Price ($/kWh)\n2018-07-09 00:30,0.125\n2018-07-09 01:00,-0.02",
        "Time (UTC),price exc,price inc VAT\n2018-07-09 05:00,9,0.125\n2018-07-09 05:30,9,-0.02",
    ],
)
def test_a_price_series_is_read_in_its_own_units_and_stamps(text):
    series, midnight = read(text).versions[0].series, instant("2018-07-09")
    assert series.start_s == (midnight, midnight + 1800)
    assert (series.end_s[-1], series.price) == (midnight + 3600, (0.125, -0.02))


@pytest.mark.parametrize(("header", "first"), [("hour", 0), ("hour", 1), ("hour ending", 1)])
def test_numbered_hours_start_at_midnight_and_other_figures_are_reported(header, first):
    rows = [f"2018-07-09,{first + n},0.1,0.5" for n in range(24)]
    [rates] = read("\n".join([f"date,{header},price,standing charge", *rows])).versions
    assert rates.series.start_s[0] == instant("2018-07-09")
    assert rates.caveats == ("The column 'standing charge' is not in these bills.",)


def test_a_price_series_keeps_the_repeated_hour_and_leaves_a_gap_open():
    rows = [f"2018-11-04 0{hour}:00,0.1{n}" for n, hour in enumerate((0, 1, 1, 2, 6, 7))]
    series = read("\n".join(["start,price", *rows])).versions[0].series
    assert [(s - series.start_s[0]) / 3600 for s in series.end_s] == [1, 2, 3, 4, 8, 9]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("energy: [{hours: 02:00-24:00, price: 0.1}]", "no price for 00:00-02:00."),
        ("energy: [{days: weekdays, price: 0.1}]", "no price for 00:00-24:00 on weekends"),
        ("energy: [{season: Mar-Dec, price: 0.1}]", "in Jan-Feb"),
        (
            "energy: [{name: A, hours: 0-15, price: 0.1}, {name: B, hours: 14-24, price: 0.2}]",
            "'A' and 'B' overlap at 14:00-15:00",
        ),
        ("energy: {tiers: [{up_to: 500, price: 0.1}]}", "no price above 500"),
        ("energy: 0.1\nfixxed: 10", "`fixxed` is not a field"),
        ("energy: 0.1\nenergy: 0.2", "given twice"),
        ("energy: 12.5", "write it as 12.5c"),
        ("energy: [{hours: 2-8pm, price: 0.1}]", "not a span of hours"),
        ("energy: 0.1\nholidays: [Easter]", "not a holiday"),
        ("energy: &a [*a]", "nested too deeply"),
        (hema(1, 2, False).replace("\n0,24,3,2,0.08,0.02", ""), "on weekends in Mar"),
        (hema(1, 2, False).replace("14,20,2,1,0.28", "14,20,2,1,n/a"), "Row 7 has 'n/a'"),
        ({**URDB, "energyweekendschedule": [[0] * 23] * 12}, "23:00 on weekends in January"),
        ({"items": [URDB, {**URDB, "label": "b"}]}, "Set `label`"),
        ("start,price\n2018-07-09 00:00,12.5\n2018-07-09 01:00,14", "`price_unit`"),
        ("start,price\n2018-07-09 00:00,0,12\n2018-07-09 01:00,0,14", "more cells"),
        ("start,import_kwh,generated\n2018-07-09 00:00,1,2", "readings are imported apart"),
        (b"%PDF-1.7", "paper bill"),
        ("", "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_faulty_tariff_is_refused_with_the_fault_named(content, named):
    with pytest.raises(Invalid) as refusal:
        read(content)
    assert named in refusal.value.detail


def test_urdb_fields_that_cannot_be_billed_are_reported():
    extra = {"lookbackpercent": 0.8, "demandratchetpercentage": [0] * 12, "surcharge": 3}
    caveats = " ".join(read({**URDB, **extra}).versions[0].caveats)
    assert "`lookbackpercent`" in caveats and "`surcharge`" in caveats
    assert "demandratchetpercentage" not in caveats


def test_urdb_monthly_fuel_adjustments_are_billed():
    tariff = read({**URDB, "fueladjustmentsmonthly": [0] * 6 + [0.05] + [0] * 5})
    assert bill_readings(WEEK, tariff, CHICAGO)[0].total == 31.20


def test_a_tariff_written_out_reads_back_the_same():
    changes = [
        {"from": "2020-01-01", "fixed": None, "true_up_month": None},
        {"from": "2021-01-01", "true_up_month": 12},
    ]
    changing = tariff_from({"energy": 0.1, "fixed": 5, "changes": changes})
    for tariff in [changing, read(URDB), *examples().values()]:
        assert tariff_from(document_of(tariff)) == tariff


@pytest.mark.parametrize("blank", ["", "-", "N/A"])
def test_a_price_series_with_an_empty_cell_is_read_with_a_gap_there(blank):
    rows = [f"2018-07-09 {hour:02}:00,{blank if hour == 2 else 0.1}" for hour in range(5)]
    file = Upload(name="prices.csv", content="\n".join(["start,price", *rows]).encode())
    [rates] = read_tariff(file, TariffOptions(), HOME).versions
    hours = [(end_s - instant("2018-07-09")) / 3600 for end_s in rates.series.end_s]
    assert hours == [1, 2, 4, 5] and rates.series.price == (0.1,) * 4
    assert "1 row with a price missing, the first being row 4" in rates.caveats[0]
